/* SwoopDap: a CMSIS-DAP probe's commands and replies, shared by the driver's files.
 *
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "probe/cmsis-dap/cmsis-dap-pipe.h"
#include "probe/swd/swd.h"

enum {
    DAP_INFO = 0x00,
    DAP_CONNECT = 0x02,
    DAP_DISCONNECT = 0x03,
    DAP_TRANSFER_CONFIGURE = 0x04,
    DAP_TRANSFER = 0x05,
    DAP_DELAY = 0x09,
    DAP_SWJ_CLOCK = 0x11,
    DAP_SWJ_SEQUENCE = 0x12,
    DAP_SWD_CONFIGURE = 0x13,
    DAP_SWO_TRANSPORT = 0x17,
    DAP_SWO_MODE = 0x18,
    DAP_SWO_BAUDRATE = 0x19,
    DAP_SWO_CONTROL = 0x1A,
    DAP_SWO_STATUS = 0x1B,
    DAP_SWO_DATA = 0x1C,
    DAP_SWD_SEQUENCE = 0x1D,
    DAP_UNKNOWN = 0xFF,
};

/* A command's bytes and size, as two arguments. */
#define DAP_COMMAND(...) (const guint8[]){__VA_ARGS__}, sizeof((const guint8[]){__VA_ARGS__})

typedef struct {
    SwoopSwd swd;
    SwoopDapPipe *pipe;
    guint depth;     /* how many commands may await their replies */
    GError *failure; /* once replies are out of step, every later command fails with it */
    gboolean connected;
    guint wait_retries;
    gboolean can_delay; /* it takes a command while it waits in DAP_Delay */
    gboolean scatters;  /* the next transfers, after `scatter_us` */
    guint scatter_us;
    GRand *random;
    guint8 reply[DAP_MAX_PACKET];
    gsize reply_bytes;

    gboolean tracing;
    gboolean streams;    /* SWO comes from an endpoint of its own */
    double uart_hz;      /* what the probe divides to get a baud; 0 if it takes any */
    guint trace_packets; /* how many to ask for at the next poll */
} SwoopDap;

gboolean swoop_dap_send(SwoopDap *self, const guint8 *command, gsize size, GError **error);

/* Fills `reply` with the answer to `command`, of at least `size` bytes. */
gboolean swoop_dap_receive(SwoopDap *self, guint8 command, gsize size, GError **error);
gboolean swoop_dap_exchange(SwoopDap *self, const guint8 *command, gsize size, gsize reply_size,
                            GError **error);

/* For commands that answer with a status. A refusal is SWOOP_PROBE_ERROR_UNSUPPORTED. */
gboolean swoop_dap_command(SwoopDap *self, const guint8 *command, gsize size, GError **error);

/* For a reply that makes no sense. Returns FALSE. */
gboolean swoop_dap_reject(SwoopDap *self, GError **error);

extern const SwoopSwdLink swoop_dap_link;

guint swoop_dap_scatter(SwoopProbe *probe);

/* Sets the probe's `max_baud`. For a probe that claims to have SWO. */
gboolean swoop_dap_trace_init(SwoopDap *self, GError **error);
guint32 swoop_dap_nearest_baud(SwoopProbe *probe, guint32 baud);
gboolean swoop_dap_trace_start(SwoopProbe *probe, guint32 baud, GError **error);
gboolean swoop_dap_trace_stop(SwoopProbe *probe, GError **error);
gboolean swoop_dap_trace_read(SwoopProbe *probe, GByteArray *bytes, gboolean *overrun,
                              GError **error);
