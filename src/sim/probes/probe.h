/* SimProbe: a USB debug probe wired to the board. A new probe is a model and a row in probe.c.
 *
 * Ownership: borrows the board, which must outlive it. Threading: the board's.
 */
#pragma once

#include "sim/config.h"
#include "sim/core/bus.h"
#include "sim/usb/usb.h"

#define SIM_PROBE_MAX_ENDPOINTS 4

typedef struct {
    const SimProbeModel *model;
    SimBoard *board;
    GBytes *serial;   /* one byte for each character of the string descriptor */
    guint64 ready_ns; /* it takes no transfer before this time */
    guint64 wake_ns;  /* a transfer that is pending may finish then */
    guint64 now_ns;   /* the host's time, during a transfer */
} SimProbe;

struct SimProbeModel {
    const char *name;
    const char *manufacturer;
    const char *product;
    const char *interface_name; /* or NULL */
    guint16 vendor_id;
    guint16 product_id;
    gboolean high_speed;
    gboolean hid; /* its endpoints are interrupt IN and OUT, not bulk */
    guint8 endpoints[SIM_PROBE_MAX_ENDPOINTS]; /* on interface 0; unused ones are 0 */
    guint8 interface_class[3];                 /* with its subclass and protocol */
    const void *details;

    gboolean (*check_serial)(const SimProbeModel *model, const char *text, GError **error);
    SimProbe *(*create)(const SimProbeModel *model, SimBoard *board);
    SimUsbStatus (*transfer)(SimProbe *self, SimTransfer *transfer);
    void (*released)(SimProbe *self); /* the program that held it has let go */
    void (*free)(SimProbe *self);
};

extern const SimProbeModel sim_stlink_v2, sim_stlink_v2_1, sim_stlink_v3, sim_stlink_old, sim_jlink,
    sim_cmsis_dap, sim_cmsis_dap_hid, sim_cmsis_dap_stream, sim_debugprobe_old;

const SimProbeModel *sim_probe_model_find(const char *name, GError **error);
gboolean sim_probe_check_text_serial(const SimProbeModel *model, const char *text, GError **error);
guint sim_probe_packet_size(const SimProbeModel *model);

guint64 sim_probe_usb_ns(const SimProbeModel *model, gsize bytes); /* their time on the bus */

void sim_probe_free(SimProbe *self);

/* Offers a transfer. `now_ns` is the host's time since power-on. */
SimUsbStatus sim_probe_transfer(SimProbe *self, SimTransfer *transfer, guint64 now_ns);
