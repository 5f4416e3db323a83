/* Deadlines: the longest that the runs of a name may take, from beginning to end.
 *
 * A name is that of a row of events (model/timeline/events.h), so a thread goes by its name.
 */
#pragma once

#include "model/session/session.h"

#define SWOOP_MAX_DEADLINES 1024

/* From names to nanoseconds, of which 0 says that there is none. Free it with
 * g_hash_table_unref(). */
typedef GHashTable SwoopDeadlines;

SwoopDeadlines *swoop_deadlines_new(void);
void swoop_deadlines_set(SwoopDeadlines *self, const char *name, gint64 deadline_ns);
gint64 swoop_deadlines_get(SwoopDeadlines *self, const char *name);

/* Those of `more` take the place of any of the same names. */
void swoop_deadlines_set_all(SwoopDeadlines *self, SwoopDeadlines *more);

/* Reads "NAME=2ms" into a new `name` and a time above 0. */
gboolean swoop_parse_deadline(const char *text, char **name, gint64 *deadline_ns, GError **error);

/* Those that are saved with the session. Setting them changes no file: see
 * model/file/session-file.h. */
SwoopDeadlines *swoop_session_deadlines(const SwoopSession *session);

/* In nanoseconds, or 0. A run misses it if swoop_span_times() gives a `least_ns` above it. */
gint64 swoop_session_deadline(const SwoopSession *session, const char *name);
