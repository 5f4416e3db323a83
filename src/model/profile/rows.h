/* A profile's samples, grouped for a table. Rows borrow from the profile. */
#pragma once

#include "model/profile/profile.h"

typedef enum {
    SWOOP_BY_FUNCTION,
    SWOOP_BY_INLINE,
    SWOOP_BY_LINE,
    SWOOP_BY_ADDRESS,
    SWOOP_BY_FILE,
    SWOOP_BY_THREAD,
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
    gboolean has_inlined;          /* some of its samples are in inlined code */
    gboolean idle;                 /* all of its samples count as idle time */
    guint64 total;                 /* see swoop_rows_have_totals() */
    const SwoopThreadInfo *thread; /* by thread; NULL if the session knows none */
    SwoopShare share;
    SwoopShare total_share; /* if rows have totals */
    double weight;          /* as in SwoopPart */

    /* In the ordinary runs, if the profile's query splits them. The share may be NAN. */
    guint64 ordinary_samples;
    SwoopShare ordinary_share;
} SwoopRow;

/* The detail that a profile needs for a grouping. */
SwoopDetail swoop_grouping_detail(SwoopGrouping by);

/* Whether rows count in `total` the samples that have them anywhere in the stack. Callers without
 * samples of their own are then rows too. */
gboolean swoop_rows_have_totals(const SwoopProfile *profile, SwoopGrouping by);

/* Whether rows have their shares in the ordinary runs beside their own. */
gboolean swoop_rows_have_ordinary(const SwoopProfile *profile);

/* By how much its share exceeds that in the ordinary runs; NAN if that is not known. */
static inline double swoop_row_excess(const SwoopRow *row)
{
    return row->share.value - row->ordinary_share.value;
}

/* An array of SwoopRow, hottest first. */
GArray *swoop_profile_rows(const SwoopProfile *profile, SwoopGrouping by);

/* The same, of the samples in one function. */
GArray *swoop_profile_rows_within(const SwoopProfile *profile, SwoopGrouping by,
                                  const SwoopFunction *function);
