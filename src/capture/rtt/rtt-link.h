/* SwoopRttLink: reads a board's RTT while it is being sampled: text, and the nRF Profiler's events.
 *
 * Every function does nothing if `self` is NULL, as it is in a recording without RTT.
 *
 * Ownership: borrows the config, the core and the queue. Threading: belongs to the probe's
 * thread.
 */
#pragma once

#include "capture/config.h"
#include "capture/source-queue.h"
#include "target/rtt.h"

typedef struct SwoopRttLink SwoopRttLink;

/* NULL unless the config asks for RTT. From now on it is served during swoop_core_wait(). */
SwoopRttLink *swoop_rtt_link_new(const SwoopConfig *config, SwoopProgram *program, SwoopCore *core,
                                 SwoopSourceQueue *queue);

/* Warns of whatever was not found or not finished. */
void swoop_rtt_link_close(SwoopRttLink *self);

/* Before the first samples, on a prepared target: gives the firmware a moment to describe its
 * events, so that they begin soon after. Later calls do nothing. */
gboolean swoop_rtt_link_begin(SwoopRttLink *self, GError **error);

/* Call it every few milliseconds: it returns at once unless a turn is due. `share` is NULL if
 * the samples are read over SWD, and so pause meanwhile. */
gboolean swoop_rtt_link_serve(SwoopRttLink *self, const SwoopRttShare *share, GError **error);

/* Says that the probe has gone away. */
void swoop_rtt_link_note_outage(SwoopRttLink *self);

/* Stops the nRF Profiler, and reads what is left. Once it has succeeded, it does nothing. It may
 * prepare the core, so restore the device afterwards. */
gboolean swoop_rtt_link_finish(SwoopRttLink *self, GError **error);
