/* A driver's calls as names and numbers, which is how the log keeps them. */
#pragma once

#include "probe/probe.h"

#define SWOOP_CALL_MOST_WORDS 65536

/* The arguments of "access" are a kind, an address, and a value or a count, for each item. */
#define SWOOP_CALL_ITEM_WORDS 3

/* Makes the call, and appends its results to `results`, an array of guint32. Only "trace-read"
 * adds to `trace` and sets `overrun`. A call that does not exist, or has arguments that it cannot
 * take, is SWOOP_PROBE_ERROR_BAD_SPEC. */
typedef struct {
    const char *name;
    const guint32 *args;
    gsize count;
    GArray *results;
    GByteArray *trace;
    gboolean overrun;
} SwoopCall;

gboolean swoop_call_make(SwoopCall *self, SwoopProbe *probe, GError **error);
