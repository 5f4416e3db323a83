#pragma once

#include <glib.h>

typedef struct {
    double value; /* NAN when the total is 0 */
    double low;   /* the Wilson 95 % interval */
    double high;
} SwoopShare;

SwoopShare swoop_share(guint64 part, guint64 total);
