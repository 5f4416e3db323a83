/* SwoopWeights: how much time each sample stands for, where the sampling rate may have changed.
 *
 * Until weighing starts, every sample weighs 1. From then on samples are held in blocks of at least
 * 25 ms, and a block's samples share its time. Marks of a new rate and of a gap end a block, and a
 * gap's time belongs to none.
 */
#pragma once

#include "model/store/chunk.h"

typedef void (*SwoopWeighedFunc)(const SwoopSamples *samples, double weight, gpointer data);

typedef struct {
    GArray *marks; /* those that no sample has passed yet */
    gboolean marks_sorted;
    gboolean weighing;
    gboolean rate_changed;

    SwoopChunk block;   /* empty unless weighing */
    double block_count; /* of samples, also before weighing */
    gint64 begin_ns;    /* of the block's time; SWOOP_NO_TIME after a gap */
    gint64 first_ns;    /* of the block's samples */
    gint64 last_ns;
    double unweighed_ns; /* the time of the samples that came before weighing */
    double unit_ns;      /* what a weight of 1 stands for */
    double last_weight;

    GArray *excess; /* double, by key: its weight less its count */
    double blocks, samples, weight, squared_weights;
} SwoopWeights;

void swoop_weights_init(SwoopWeights *self);
void swoop_weights_copy(SwoopWeights *copy, const SwoopWeights *self);
void swoop_weights_clear(SwoopWeights *self);

/* A mark takes effect at its time, or at once if that has passed. A new rate starts the weighing.
 */
void swoop_weights_add_mark(SwoopWeights *self, const SwoopMark *mark);

/* For a sampler whose rate changes without a mark. */
void swoop_weights_start(SwoopWeights *self);

/* The samples must have times. Each goes to `func` once its weight is known, which for those of the
 * last block takes swoop_weights_finish(). */
void swoop_weights_add(SwoopWeights *self, const SwoopSamples *samples, SwoopWeighedFunc func,
                       gpointer data);
void swoop_weights_finish(SwoopWeights *self, SwoopWeighedFunc func, gpointer data);

/* Instead of all of the above: adds up samples whose weight another has found. */
void swoop_weights_add_weighed(SwoopWeights *self, const SwoopSamples *samples, double weight);

/* Takes note of samples that the caller does not decode. Returns FALSE if they are needed. */
gboolean swoop_weights_skip(SwoopWeights *self, guint64 count, SwoopRange covered);

/* Whether the weights differ. With `beyond_chance`, by more than they would between samples taken
 * at random times, unless a mark says that the rate changed. */
gboolean swoop_weights_are_uneven(const SwoopWeights *self, gboolean beyond_chance);
