/* SwoopValueBins: one variable's readings over the timeline's bins, with the extremes of each. */
#pragma once

#include "model/records/span-tally.h"
#include "model/records/variable.h"

#define SWOOP_BIN_COUNT 1024

typedef struct {
    SwoopValueSpread spread;
    gboolean has_readings;
    SwoopReadingKind last_kind;
    guint64 last;
} SwoopValueBin;

typedef struct {
    const SwoopVariableInfo *variable; /* the session's */
    SwoopValueBin before;              /* all that came before the first bin */
    SwoopValueBin at[SWOOP_BIN_COUNT];
} SwoopValueBins;

/* In the order of their times. A bin below 0 is `before`, and one past the last is left out. */
void swoop_value_bins_add(SwoopValueBins *self, gint64 bin, const SwoopReading *reading);
void swoop_value_bins_add_summary(SwoopValueBins *self, gint64 first_bin, gint64 last_bin,
                                  const SwoopTrackSummary *summary);

/* Merges the bins in pairs; drops the first `count`. */
void swoop_value_bins_widen(SwoopValueBins *self);
void swoop_value_bins_slide(SwoopValueBins *self, gsize count);

/* A new array of the values in `count` bins from `first`, each with the one that it began with.
 * Nothing is known after a polled reading that lies in the bin `newest`, or in an earlier one. */
SwoopValueSpread *swoop_value_bins_cut(const SwoopValueBins *self, guint first, guint count,
                                       gint64 newest);
