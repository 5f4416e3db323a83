/* SwoopVariables: the values that a session's variables had, where a query chooses.
 *
 * Threading: made on the session's thread, and immutable after.
 */
#pragma once

#include "model/records/query.h"
#include "model/session/session.h"

typedef struct {
    GArray *rows;     /* SwoopVariableInfo, as they were declared; their totals are the query's */
    gint64 span_ns;   /* or SWOOP_NO_TIME */
    gboolean is_part; /* of the session, so that a value may have been written before it */
} SwoopVariables;

/* Of a whole session it reads no records. */
SwoopVariables *swoop_variables_new(SwoopSession *session, const SwoopQuery *query, GError **error);
void swoop_variables_free(SwoopVariables *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopVariables, swoop_variables_free)

/* Readings a second; NAN without time. */
double swoop_variables_rate(const SwoopVariables *self, const SwoopVariableInfo *row);

/* Gives one variable's known readings in their order, until `func` returns FALSE. A query that
 * cannot be answered fails before the first. The session needs a store. */
typedef gboolean (*SwoopValueFunc)(const SwoopReading *reading, gpointer data);
gboolean swoop_session_read_values(SwoopSession *session, const SwoopQuery *query,
                                   const SwoopVariableInfo *variable, SwoopValueFunc func,
                                   gpointer data, GError **error);
