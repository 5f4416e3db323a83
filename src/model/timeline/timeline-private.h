/* What timeline.c and timeline-tracks.c share. */
#pragma once

#include "base/text.h"
#include "model/timeline/session-bins.h"
#include "model/timeline/timeline.h"

/* The bins that a timeline shows, which it calls slices. */
typedef struct {
    const SwoopBins *bins;
    guint first;
    guint count;
    guint slices_per_column;
    SwoopRange range;
} SwoopCut;

double swoop_cut_sum(const SwoopCut *cut, const SwoopBinRow *row, guint first, guint count);

/* For each column, a row's part of all samples. */
float *swoop_cut_shares(const SwoopCut *cut, const SwoopBinRow *row);

/* An array of SwoopTrack. It reads from the store. */
GArray *swoop_cut_tracks(const SwoopCut *cut, SwoopSession *session);
