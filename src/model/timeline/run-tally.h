/* The statistics and the missed deadlines of each kind of span that a query chooses.
 *
 * Threading: all of this belongs to the session's thread.
 */
#pragma once

#include "model/profile/query-filter.h"
#include "model/records/span-tally.h"
#include "model/session/deadlines.h"

/* The name that its runs are listed under: that of its thread for a time slice. NULL for a slice of
 * a thread that the session does not know. */
const char *swoop_run_name(const SwoopQueryFilter *filter, const char *lane, const char *name,
                           guint32 thread);

/* Of all threads and cores. If the query chooses all of the time, it is the session's own tally;
 * otherwise it is also put into `part`, for the caller to free. `length_ns` gets the time that was
 * chosen, or SWOOP_NO_TIME. */
SwoopSpanTally *swoop_tally_runs(const SwoopQueryFilter *filter, SwoopSpanTally **part,
                                 gint64 *length_ns, GError **error);

/* Sets the `misses` of the totals that the filter passes. Only chunks whose summaries cannot tell
 * are decoded. Where that takes a store and the session has none, the total gets no deadline. */
gboolean swoop_count_misses(const SwoopQueryFilter *filter, SwoopSpanTally *tally,
                            SwoopDeadlines *deadlines, GError **error);
