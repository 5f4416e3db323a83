#include "sim/probes/capture.h"

#include "sim/core/board.h"

/* Bounds the grace that a simulator which is always late would give a host that never polls. */
#define MAX_EXCUSED_BYTES (4 * 1024 * 1024)

static void on_byte(guint8 byte, void *data)
{
    SimCapture *self = data;

    if (self->board->running_late && self->excused < MAX_EXCUSED_BYTES) {
        self->excused++;
    } else if (self->bytes->len - self->excused >= self->capacity) {
        self->overrun = TRUE;
        return;
    }
    g_byte_array_append(self->bytes, &byte, 1);
}

void sim_capture_init(SimCapture *self, SimBoard *board)
{
    *self = (SimCapture){board, .bytes = g_byte_array_new()};
}

void sim_capture_clear(SimCapture *self)
{
    sim_capture_stop(self);
    g_byte_array_unref(self->bytes);
}

void sim_capture_start(SimCapture *self, double baud, guint capacity)
{
    g_byte_array_set_size(self->bytes, 0);
    self->capacity = capacity;
    self->excused = 0;
    self->overrun = FALSE;
    sim_uart_init(&self->uart, baud, on_byte, self);
    self->board->swo_receiver = &self->uart;
}

void sim_capture_stop(SimCapture *self)
{
    self->board->swo_receiver = NULL;
}

gboolean sim_capture_running(const SimCapture *self)
{
    return self->board->swo_receiver != NULL;
}

guint sim_capture_count(const SimCapture *self)
{
    return MIN(self->bytes->len, self->capacity);
}

void sim_capture_take(SimCapture *self, guint count, GByteArray *reply)
{
    if (count == 0)
        return;
    g_byte_array_append(reply, self->bytes->data, count);
    g_byte_array_remove_range(self->bytes, 0, count);
    self->excused = MIN(self->excused, self->bytes->len);
}

gboolean sim_capture_take_overrun(SimCapture *self)
{
    gboolean overrun = self->overrun;

    self->overrun = FALSE;
    return overrun;
}
