/* A profile's samples, grouped for a table. Rows borrow from the profile. */
#pragma once

#include "model/profile.h"

typedef enum {
    SWOOP_BY_FUNCTION,
    SWOOP_BY_INLINE,
    SWOOP_BY_LINE,
    SWOOP_BY_ADDRESS,
    SWOOP_BY_FILE,
} SwoopGrouping;

typedef struct {
    const char *name; /* the function; NULL if the row has none */
    const char *short_name;
    const SwoopFunction *function; /* NULL unless the row lies within one */
    gboolean has_address;
    guint64 address;
    SwoopLocation location;
    const SwoopFrame *inlined; /* by address: the inlined functions, innermost first */
    guint inlined_count;
    guint64 samples;
    guint64 recent;
    gboolean has_inlined; /* some of its samples are in inlined code */
} SwoopRow;

/* The detail that a profile needs for a grouping. */
SwoopDetail swoop_grouping_detail(SwoopGrouping by);

/* An array of SwoopRow, hottest first. */
GArray *swoop_profile_rows(const SwoopProfile *profile, SwoopGrouping by);

/* The same, of the samples in one function. */
GArray *swoop_profile_rows_within(const SwoopProfile *profile, SwoopGrouping by,
                                  const SwoopFunction *function);
