/* USB transfers, and the packets that wait on a device's IN endpoint.
 *
 * Ownership: a transfer borrows its buffer; a pipe is embedded in its probe. Threading: none.
 */
#pragma once

#include <glib.h>

#define SIM_USB_IN 0x80

/* The first five are also the socket protocol's status codes. */
typedef enum {
    SIM_USB_OK,
    SIM_USB_TIMEOUT,
    SIM_USB_STALL,
    SIM_USB_OVERFLOW,
    SIM_USB_GONE,
    SIM_USB_PENDING, /* the device is not ready: offer the transfer again later */
} SimUsbStatus;

typedef struct {
    guint8 endpoint;
    guint8 *data;
    guint32 length;
    guint32 actual;
} SimTransfer;

typedef struct {
    GQueue packets;
    guint packet_size;
} SimPipe;

/* Adds no zero-length packet, so a reply that fills its last packet does not end a longer read. */
void sim_pipe_write(SimPipe *self, const guint8 *bytes, gsize size);
void sim_pipe_write_empty(SimPipe *self);
SimUsbStatus sim_pipe_read(SimPipe *self, SimTransfer *transfer);
gboolean sim_pipe_is_empty(const SimPipe *self);
void sim_pipe_clear(SimPipe *self);
