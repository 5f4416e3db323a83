/* What a target counted for itself, such as a PMU's events or its sampler's attempts.
 * They are totals of a whole session, and no query applies to them. */
#pragma once

#include <glib.h>

#define SWOOP_MAX_TARGET_COUNTS 10000

typedef struct {
    char *scope; /* such as "CPU 0" */
    char *name;
    guint64 value;
} SwoopTargetCount;

/* An array of SwoopTargetCount that owns their strings, in the order in which they first came. */
GArray *swoop_target_counts_new(void);
GArray *swoop_target_counts_copy(const GArray *target_counts);

/* Adds to a count, which starts at 0. FALSE if it would be one too many. */
gboolean swoop_target_counts_add(GArray *target_counts, const char *scope, const char *name,
                                 guint64 value);

/* A table with a heading, each line ended. */
char *swoop_target_counts_text(const GArray *target_counts);
