/* Reading spans and variables where a query's stretches are. */
#pragma once

#include "model/selection/stretches.h"
#include "model/store/store.h"

/* Gives `reader` the spans and readings that begin in the query's range and in its stretches, if it
 * has any. With stretches, summaries never stand in for records. `length_ns`, which may be NULL,
 * gets the time that was chosen, or SWOOP_NO_TIME. `subject` is the one variable that is read, or
 * NULL. The session needs a store. */
gboolean swoop_session_read_chosen(SwoopSession *session, const SwoopQuery *query,
                                   const SwoopTrackReader *reader, const SwoopVariableInfo *subject,
                                   gint64 *length_ns, GError **error);

/* A part of the above, for one who has the stretches and is reading the store. */
void swoop_stretches_read_tracks(SwoopStretches *stretches, const SwoopSelection *selection,
                                 const SwoopTrackReader *reader);
