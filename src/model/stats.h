#pragma once

#include <glib.h>

typedef struct {
    double value; /* NAN when the total is 0 */
    double low;   /* the Wilson 95 % interval */
    double high;
} SwoopShare;

SwoopShare swoop_share(guint64 part, guint64 total);

/* The same for samples that came in bursts, `burst` of which count as one independent sample. The
 * interval is then a safe one: a function that runs briefly and often is known better. */
SwoopShare swoop_share_in_bursts(guint64 part, guint64 total, guint64 burst);
