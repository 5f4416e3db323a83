/* Address ranges that carry a number, flattened for binary search. Pure functions. */
#pragma once

#include <glib.h>

#define SWOOP_RANGE_MAP_NONE G_MAXUINT

typedef struct {
    guint64 start;
    guint64 end; /* exclusive */
    guint value;
} SwoopMappedRange;

GArray *swoop_range_map_new(void);

/* Ignores an empty or reversed range. */
void swoop_range_map_add(GArray *ranges, guint64 start, guint64 end, guint value);

void swoop_range_map_sort(GArray *ranges); /* by start */

/* Returns new ranges, sorted and disjoint. Where the given ones overlap, the later one wins. */
GArray *swoop_range_map_flatten(const GArray *ranges);

/* How many of the sorted `ranges` start at or before `address`. */
guint swoop_range_map_rank(const GArray *ranges, guint64 address);

/* The value at `address` in flattened ranges, or SWOOP_RANGE_MAP_NONE. */
guint swoop_range_map_find(const GArray *ranges, guint64 address);
