/* SwoopScatter: how much some samples scatter between neighbouring stretches of a recording.
 *
 * Time is cut into windows. A window's contrast is its first half less its second, shaped as a
 * sine, so that neither slow phases nor quick periods of the firmware show in it. Each contrast is
 * added, with a random sign, to one of a few replicates, whose squares then add up to the variance.
 * The size is fixed, and the scatter of a group of keys is the sum of theirs.
 */
#pragma once

#include "model/statistics/stats.h"

#define SWOOP_SCATTER_REPLICATES 32

/* Windows last 12, 48, 192 and 768 ms. */
#define SWOOP_SCATTER_SCALES 4

typedef struct {
    float replicates[SWOOP_SCATTER_SCALES][SWOOP_SCATTER_REPLICATES];
    double weight;
    double samples;
} SwoopScatter;

/* Adds `more`, which may be NULL, to `*sum`, which is allocated when it is first needed. */
void swoop_scatter_add(SwoopScatter **sum, const SwoopScatter *more);

/* Of the share that `part` is of `whole`, from the scales from `finest` on. `windows` is how many
 * each scale has. `measured` is as in SwoopEstimate. Returns FALSE if they are too few, or if the
 * part is none or all of the whole. */
gboolean swoop_scatter_precision(const SwoopScatter *part, const SwoopScatter *whole,
                                 const guint64 windows[SWOOP_SCATTER_SCALES], guint finest,
                                 SwoopPrecision measured[2]);

/* The scatter of each key. To bound the memory, a rare key that comes after thousands of others has
 * none. */
typedef struct {
    GArray *slots;    /* gint32, by key: its scatter's index plus one, or its samples negated */
    GArray *keys;     /* guint32: the key of each scatter */
    GArray *scatters; /* SwoopScatter */
    guint64 samples;
    guint64 windows[SWOOP_SCATTER_SCALES];

    /* Of the present window of each scale. */
    guint64 numbers[SWOOP_SCATTER_SCALES]; /* plus one */
    float signs[SWOOP_SCATTER_SCALES];
} SwoopScatterTable;

void swoop_scatter_table_init(SwoopScatterTable *self);
void swoop_scatter_table_copy(SwoopScatterTable *copy, const SwoopScatterTable *self);
void swoop_scatter_table_clear(SwoopScatterTable *self);

/* Samples without times are taken to be a millisecond apart. */
void swoop_scatter_table_add(SwoopScatterTable *self, const guint32 *keys, const gint64 *times_ns,
                             gsize count, double weight);
