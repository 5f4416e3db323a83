/* SwoopBins: a session's records summed over equal slices of time, for the timeline.
 *
 * The session adds to it as records arrive, so a live timeline costs the same at any age.
 * Threading: belongs to its session's thread.
 */
#pragma once

#include "model/profile/query-filter.h"
#include "model/records/span-tally.h"
#include "model/records/tally.h"
#include "model/selection/selection.h"
#include "model/timeline/value-bins.h"

/* A row takes 8 KiB, so no table has more entries. Later functions count as other code. */
#define SWOOP_MAX_BIN_ROWS 8192
#define SWOOP_MAX_PLOTS 1024 /* of variables, each of which takes 56 KiB */

/* What happens when a record lies past the last bin. */
typedef enum {
    SWOOP_BINS_FIXED,  /* it is left out */
    SWOOP_BINS_WIDEN,  /* bins are merged in pairs */
    SWOOP_BINS_FOLLOW, /* the oldest are dropped */
} SwoopBinsGrowth;

typedef struct {
    double at[SWOOP_BIN_COUNT];
} SwoopBinRow;

/* Spans of one kind (nanoseconds and count), or the readings of one counter (sum and count). */
typedef struct {
    SwoopSpanKind kind;
    SwoopBinRow *sum;
    SwoopBinRow *count;
    gint64 deadline_ns;  /* as it was when these were made, or 0 */
    SwoopBinRow *missed; /* above 0 where a run began that missed it; NULL without one */
} SwoopBinPair;

typedef struct {
    SwoopQueryFilter *filter;
    SwoopBinsGrowth growth;
    guint shift;  /* a bin lasts 1 << shift nanoseconds */
    gint64 first; /* the number of the first bin, counted from time 0 */

    SwoopBinRow *sleep;
    SwoopBinRow *idle;
    SwoopBinRow *busy;
    SwoopBinRow *left_out; /* samples that the choice of threads or stretches leaves out */
    SwoopBinRow *chosen;   /* the nanoseconds in the stretches */
    SwoopBinRow *marks[SWOOP_N_MARK_KINDS];
    GHashTable *functions; /* rows of busy samples, by SwoopFunction */
    GHashTable *threads;   /* rows of samples, by id */
    GHashTable *spans;     /* a set of SwoopBinPair */
    GHashTable *counters;  /* a set of SwoopBinPair */
    GHashTable *variables; /* SwoopValueBins, by name */

    SwoopSelection *selection; /* NULL unless the query has stretches */
    SwoopChanges changes;      /* to those, since the samples were read */

    GPtrArray *rows; /* owns every row above */
    GArray *targets; /* by key: the rows that its samples go to */
} SwoopBins;

/* Takes the filter, and the selection, which may be NULL. */
SwoopBins *swoop_bins_new(SwoopQueryFilter *filter, SwoopSelection *selection,
                          SwoopBinsGrowth growth, guint shift, gint64 first);
void swoop_bins_free(SwoopBins *self);

SwoopRange swoop_bins_range(const SwoopBins *self);

/* Grows, if it can, until it holds this time. */
void swoop_bins_reach(SwoopBins *self, gint64 time_ns);

/* These are callbacks for a session and for the readers of its store. Samples must have times. */
void swoop_bins_add_samples(const SwoopSamples *samples, gpointer bins);
void swoop_bins_spread(const SwoopTally *tally, SwoopRange covered, gpointer bins);
void swoop_bins_add_span(const SwoopSpan *span, gpointer bins);
void swoop_bins_add_mark(const SwoopMark *mark, gpointer bins);
void swoop_bins_add_counter(const SwoopCounter *counter, gpointer bins);
void swoop_bins_add_reading(const SwoopReading *reading, gpointer bins);

/* The summary must have times, and pass the filter. */
void swoop_bins_spread_track(const SwoopTrackSummary *summary, gpointer bins);

/* The deadline of the runs in one lane, or 0. */
gint64 swoop_bins_deadline(const SwoopBins *self, const SwoopSpanKind *kind);

/* With a selection, swoop_bins_add_samples() does nothing, and these take its place. Forgetting
 * empties the bin of that time and all later ones, and returns where that bin begins. */
gint64 swoop_bins_forget_samples(SwoopBins *self, gint64 from_ns);
void swoop_bins_add_sample(SwoopBins *self, const SwoopSamples *samples, gsize index,
                           gboolean chosen);
void swoop_bins_spread_left_out(SwoopBins *self, const SwoopTally *tally, SwoopRange covered,
                                SwoopRange within);
void swoop_bins_add_stretch(SwoopBins *self, SwoopRange stretch);
