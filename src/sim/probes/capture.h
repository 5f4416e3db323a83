/* SimCapture: a probe's SWO receiver with a buffer that drops what does not fit, and says so.
 *
 * Ownership: embedded in a probe; borrows the board. Threading: the board's.
 */
#pragma once

#include "sim/core/bus.h"
#include "sim/probes/uart.h"

typedef struct {
    SimBoard *board;
    SimUart uart;
    GByteArray *bytes;
    guint capacity;
    guint excused; /* bytes that came while the simulator ran late */
    gboolean overrun;
} SimCapture;

void sim_capture_init(SimCapture *self, SimBoard *board);
void sim_capture_clear(SimCapture *self);

/* Starting empties the buffer; stopping leaves it to be read. */
void sim_capture_start(SimCapture *self, double baud, guint capacity);
void sim_capture_stop(SimCapture *self);
gboolean sim_capture_running(const SimCapture *self);

/* How many bytes a host may take now. */
guint sim_capture_count(const SimCapture *self);

/* Moves `count` of those bytes to the end of `reply`. */
void sim_capture_take(SimCapture *self, guint count, GByteArray *reply);

/* Whether bytes were lost since the last call. */
gboolean sim_capture_take_overrun(SimCapture *self);
