/* What the queries of the timeline and the events keep with a session. */
#pragma once

#include "model/selection/stretches.h"
#include "model/session/session-private.h"
#include "model/timeline/bins.h"

/* In events.c. */
const SwoopSpanTally *swoop_session_span_totals(SwoopSession *self, GError **error);

/* Bins that cover a window, which are the session's until the next call. */
const SwoopBins *swoop_session_bins(SwoopSession *self, const SwoopQuery *query, SwoopRange window,
                                    SwoopBinsGrowth growth, GError **error);

/* In chosen-bins.c: brings the samples of bins with a selection up to date. It reads the store. */
void swoop_bins_refill_chosen(SwoopBins *bins, gint64 coarse_ns);
