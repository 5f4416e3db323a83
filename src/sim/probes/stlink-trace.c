/* The ST-LINK's SWO capture: a UART that fills a buffer of two halves. */
#include "sim/probes/stlink.h"

/* Bounds the grace that a simulator which is always late would give a host that never polls. */
#define MAX_EXCUSED_BYTES (4 * 1024 * 1024)

static void on_byte(guint8 byte, void *data)
{
    Stlink *self = data;

    if (self->probe.board->running_late && self->trace_excused < MAX_EXCUSED_BYTES) {
        self->trace_excused++;
    } else if (self->trace->len - self->trace_excused >= self->trace_capacity) {
        /* The half being filled starts over, and nothing tells the host. */
        g_byte_array_set_size(self->trace, self->trace->len - self->trace_capacity / 2);
        self->trace_overwritten = TRUE;
    }
    g_byte_array_append(self->trace, &byte, 1);
}

guint8 stlink_start_trace(Stlink *self, const guint8 *request, guint8 *reply)
{
    const StlinkDetails *details = self->details;
    guint32 capacity = sim_get_le(request + 2, 2);
    guint32 baud = sim_get_le(request + 4, 4);

    if (capacity < 2 || capacity > details->max_trace_buffer || baud == 0) {
        stlink_violation(self, "Trace was started with a buffer of %u bytes at %u baud", capacity,
                         baud);
        return STLINK_COMMAND_ERROR;
    }
    if (baud > details->max_baud)
        stlink_violation(self, "Trace was started at %u baud, above this probe's %u", baud,
                         details->max_baud);

    /* The probe divides its own clock, and does not report what it got. */
    baud = MIN(baud, details->max_baud);
    guint32 divider = (details->uart_clock_hz + baud / 2) / baud;

    stlink_stop_trace(self, request, reply);
    sim_uart_init(&self->uart, (double)details->uart_clock_hz / divider, on_byte, self);
    self->trace_capacity = capacity;
    self->probe.board->swo_receiver = &self->uart;
    return STLINK_OK;
}

guint8 stlink_stop_trace(Stlink *self, const guint8 *request, guint8 *reply)
{
    self->probe.board->swo_receiver = NULL;
    g_byte_array_set_size(self->trace, 0);
    self->trace_excused = 0;
    self->trace_overwritten = FALSE;
    sim_pipe_clear(&self->trace_pipe);
    return STLINK_OK;
}

guint8 stlink_count_trace(Stlink *self, const guint8 *request, guint8 *reply)
{
    guint count = MIN(self->trace->len, self->trace_capacity / 2);

    if (self->trace_overwritten)
        stlink_violation(self, "Trace was polled too late, and the probe overwrote its buffer");
    sim_put_le(reply, 2, count);
    sim_pipe_write(&self->trace_pipe, self->trace->data, count);
    if (count != 0)
        g_byte_array_remove_range(self->trace, 0, count);
    self->trace_excused = MIN(self->trace_excused, self->trace->len);
    self->trace_overwritten = FALSE;
    return STLINK_OK;
}
