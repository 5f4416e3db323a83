/* SwoopHaltTimer: times calls by a breakpoint at their start and one at their end, and the cycle
 * counter, which stands still during a halt.
 *
 * The halts may take a third of the time, or a twentieth once they are found to keep peripherals'
 * interrupts waiting. Past that it rests, and calls go unseen. Several functions take turns.
 * Signals that would end or suspend the process wait while a breakpoint is set.
 *
 * Ownership: borrows the core and the instruments. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/instruments/instruments.h"
#include "swo/records/routes.h"
#include "target/core.h"

typedef struct SwoopHaltTimer SwoopHaltTimer;

/* `chosen` has a bit for each of the instruments' functions. The cycle counter must be running. */
SwoopHaltTimer *swoop_halt_timer_new(SwoopCore *core, const SwoopInstruments *instruments,
                                     guint32 chosen);

/* Takes the breakpoints away first, as far as the link allows. */
void swoop_halt_timer_free(SwoopHaltTimer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopHaltTimer, swoop_halt_timer_free)

/* Adds its functions, in the order by which its notes number them. */
void swoop_halt_timer_describe(const SwoopHaltTimer *self, SwoopRoutes *routes);

/* The calls of a step for the caller to fill in. */
typedef struct {
    gboolean (*halted)(gpointer data, GError **error); /* before a note, while the core stands */
    void (*note)(SwoopPacket note, gpointer data);     /* SWOOP_PACKET_CALLED or RETURNED */
    gpointer data;
} SwoopHaltListener;

/* Reads the core's status, and deals with a breakpoint that has been hit. Call it every millisecond
 * or so. If the status then says that the core is halted, something else has done that. */
gboolean swoop_halt_timer_step(SwoopHaltTimer *self, const SwoopHaltListener *listener,
                               GError **error);

/* Takes the breakpoints away until the next step, and leaves the core running. */
gboolean swoop_halt_timer_rest(SwoopHaltTimer *self, GError **error);

gboolean swoop_halt_timer_is_armed(const SwoopHaltTimer *self);

/* Whether a call is being timed, so that the cycle counter must be left alone. */
gboolean swoop_halt_timer_is_inside(const SwoopHaltTimer *self);
