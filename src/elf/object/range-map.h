/* Address ranges that carry a number, flattened for binary search. Pure functions. */
#pragma once

#include <glib.h>

#define SWOOP_SPAN_NONE G_MAXUINT

typedef struct {
    guint64 start;
    guint64 end; /* exclusive */
    guint value;
} SwoopSpan;

GArray *swoop_spans_new(void);

/* Ignores an empty or reversed range. */
void swoop_spans_add(GArray *spans, guint64 start, guint64 end, guint value);

void swoop_spans_sort(GArray *spans); /* by start */

/* Returns new spans, sorted and disjoint. Where the given ones overlap, the later one wins. */
GArray *swoop_spans_flatten(const GArray *spans);

/* How many of the sorted `spans` start at or before `address`. */
guint swoop_spans_rank(const GArray *spans, guint64 address);

/* The value at `address` in flattened spans, or SWOOP_SPAN_NONE. */
guint swoop_spans_find(const GArray *spans, guint64 address);

static inline int swoop_compare(guint64 a, guint64 b)
{
    return (a > b) - (a < b);
}
