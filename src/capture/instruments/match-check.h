/* Tries whether a core's instruction comparators really send packets, on code that it is running.
 * No capture from hardware shows that they do. */
#pragma once

#include "target/coresight/trace.h"

typedef enum {
    SWOOP_MATCHES_UNTRIED, /* or the trial proved nothing, as when SWO itself is silent */
    SWOOP_MATCHES_WORK,
    SWOOP_MATCHES_FAIL,
} SwoopMatchVerdict;

/* Needs a prepared core, and undoes what it sets up. It keeps the clock that it finds in `setup`.
 */
gboolean swoop_match_check(SwoopCore *core, SwoopTraceSetup *setup, guint comparator,
                           SwoopMatchVerdict *verdict, GError **error);
