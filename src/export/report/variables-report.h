/* Variables and their values for programs to read. The fields are described in docs/variables.md.
 */
#pragma once

#include "base/sink.h"
#include "model/selection/variables.h"

typedef enum {
    SWOOP_VALUES_TABLE,
    SWOOP_VALUES_JSON,
    SWOOP_VALUES_CSV,
} SwoopValuesFormat;

/* These give at most `limit` rows. */
char *swoop_variables_json(const SwoopVariables *variables, GPtrArray *warnings, guint limit);
char *swoop_variables_csv(const SwoopVariables *variables, guint limit);

typedef struct {
    SwoopSession *session;
    const SwoopQuery *query;
    const SwoopVariableInfo *variable; /* the session's */
    SwoopValuesFormat format;
    guint64 limit;
    GPtrArray *warnings; /* for JSON */
} SwoopValuesJob;

/* Writes each reading as it is read, and finishes the sink. */
gboolean swoop_values_write(const SwoopValuesJob *job, SwoopSink *out, GError **error);
