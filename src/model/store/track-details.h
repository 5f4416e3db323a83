/* The `details` of a summary in a session file: all of it that has no column of its own. */
#pragma once

#include "model/records/span-tally.h"

GBytes *swoop_track_details_encode(const SwoopTrackSummary *summary);

/* `summary` has its kind and count. Its `runs` must be cleared afterwards, even after a failure. */
gboolean swoop_track_details_decode(SwoopTrackSummary *summary, GBytes *details,
                                    gboolean with_classes);
