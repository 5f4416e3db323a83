/* SwoopTraceQueue: writes Chrome trace events in the order of their times, and moves a span that
 * would not nest in its track to another row of it. */
#pragma once

#include "base/sink.h"

typedef struct SwoopTraceQueue SwoopTraceQueue;

typedef struct {
    char phase; /* X, i or C. Not B and E, which Chrome's parser pairs across tracks */
    const char *track;
    const char *name;
    const char *category;
    gint64 time_ns;
    gint64 length_ns;      /* of an X */
    const char *arguments; /* a JSON object, or NULL */
} SwoopTraceEvent;

SwoopTraceQueue *swoop_trace_queue_new(SwoopSink *out, const char *process);
void swoop_trace_queue_free(SwoopTraceQueue *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopTraceQueue, swoop_trace_queue_free)

void swoop_trace_queue_add(SwoopTraceQueue *self, const SwoopTraceEvent *event);

/* Writes the events from before `time_ns`; none that is earlier should be added after. */
void swoop_trace_queue_flush(SwoopTraceQueue *self, gint64 time_ns);

/* Writes the rest, and returns how many events were added in all. */
guint64 swoop_trace_queue_end(SwoopTraceQueue *self);
