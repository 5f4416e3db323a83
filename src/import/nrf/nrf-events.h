/* SwoopNrfEvents: turns the nRF Profiler's events into spans, joining each submission to the start
 * and the end of its processing.
 *
 * Ownership: borrows the session. Threading: belongs to the session's thread.
 */
#pragma once

#include "import/nrf/nrf-types.h"
#include "model/session/session.h"

typedef struct {
    gint64 number;
    const char *text; /* for an argument that is text; it has `number` bytes */
} SwoopNrfValue;

typedef struct {
    const SwoopNrfType *type;
    guint32 ticks;                    /* only on the wire */
    SwoopNrfValue values[G_MAXUINT8]; /* one for each of the type's arguments */
} SwoopNrfEvent;

/* Decodes the event at the start of `bytes`, which it borrows from, and returns its size: 0 if it
 * is cut short, and -1 if its type is unknown. With `wide`, every number has four bytes, as it had
 * in early SDKs. */
gssize swoop_nrf_decode(const SwoopNrfTypes *types, gboolean wide, const guint8 *bytes, gsize size,
                        SwoopNrfEvent *event);

/* Whether `bytes` are whole events of known types. It changes `*wide` if only that makes it so. */
gboolean swoop_nrf_is_whole(const SwoopNrfTypes *types, gboolean *wide, const guint8 *bytes,
                            gsize size);

typedef struct SwoopNrfEvents SwoopNrfEvents;

SwoopNrfEvents *swoop_nrf_events_new(SwoopSession *session);
void swoop_nrf_events_free(SwoopNrfEvents *self);

/* From now on, `offset_ns` is added to the target's times to give the session's, and events that
 * are not submitted within `range` of those are left out. */
void swoop_nrf_events_place(SwoopNrfEvents *self, gint64 offset_ns, SwoopRange range);

/* Takes events in the order in which the target sent them. */
void swoop_nrf_events_add(SwoopNrfEvents *self, const SwoopNrfEvent *event, gint64 time_ns);

/* Takes a submission that is already joined to its processing. `end_ns` may be SWOOP_NO_TIME. */
void swoop_nrf_events_add_processed(SwoopNrfEvents *self, const SwoopNrfEvent *event,
                                    gint64 time_ns, gint64 start_ns, gint64 end_ns);

/* Says that events may be missing here. */
void swoop_nrf_events_note_loss(SwoopNrfEvents *self);

/* Adds the events that are still waiting or being processed, without their ends. Any that follow
 * come after a loss, or else belong to another capture. */
void swoop_nrf_events_flush(SwoopNrfEvents *self);
void swoop_nrf_events_end_capture(SwoopNrfEvents *self);
