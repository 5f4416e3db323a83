/* SwoopNrfLink: the host's side of the nRF Profiler's dialogue over RTT.
 *
 * It asks for the event types, starts the events once the recording's clock runs, and passes both
 * to the queue, so that events follow the types that explain them. Firmware whose buffer overflows
 * stops itself, so once started it must be served often, and stopped before leaving.
 *
 * Ownership: borrows the RTT and the queue. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/source-queue.h"
#include "target/rtt.h"

typedef struct SwoopNrfLink SwoopNrfLink;

SwoopNrfLink *swoop_nrf_link_new(SwoopRtt *rtt, SwoopSourceQueue *queue);

/* Warns of whatever is left unfinished. */
void swoop_nrf_link_close(SwoopNrfLink *self);

/* Whether a ring is one of the profiler's. */
gboolean swoop_nrf_link_owns(const SwoopRttRing *ring);

/* Call it after each look at the control block. */
gboolean swoop_nrf_link_serve(SwoopNrfLink *self, GError **error);

/* Says that the probe has gone away, so the buffer fills until it is next served. */
void swoop_nrf_link_note_outage(SwoopNrfLink *self);

/* From now on, serving sends the stop command, and drains what comes until that takes effect. */
void swoop_nrf_link_stop(SwoopNrfLink *self);

typedef enum {
    SWOOP_NRF_ABSENT, /* the firmware has no such rings, or not yet */
    SWOOP_NRF_ASKING, /* for the types */
    SWOOP_NRF_READY,
    SWOOP_NRF_BEHIND, /* the buffer was filling when it was last served */
    SWOOP_NRF_STOPPING,
    SWOOP_NRF_STOPPED,
} SwoopNrfState;

SwoopNrfState swoop_nrf_link_state(const SwoopNrfLink *self);
