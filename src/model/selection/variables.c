#include "model/selection/variables.h"

#include <math.h>

#include "model/selection/chosen-records.h"
#include "model/session/session-private.h"

typedef struct {
    const SwoopQueryFilter *filter;
    GHashTable *rows; /* by name */
} Table;

static void add_reading(const SwoopReading *reading, gpointer data)
{
    const Table *self = data;
    SwoopVariableInfo *row = g_hash_table_lookup(self->rows, reading->name);
    if (row != NULL && swoop_query_filter_passes_span(self->filter, 0, reading->core))
        swoop_value_totals_add(&row->totals, row->type, reading);
}

static gboolean count_anew(SwoopVariables *self, const SwoopQueryFilter *filter, GError **error)
{
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    SWOOP_FOR_ARRAY (SwoopVariableInfo, row, self->rows) {
        row->totals = (SwoopValueTotals){0};
        g_hash_table_insert(rows, row->name, row);
    }
    return swoop_session_read_chosen(
        filter->session, &filter->query,
        &(SwoopTrackReader){.data = &(Table){filter, rows}, .reading = add_reading}, NULL,
        &self->span_ns, error);
}

SwoopVariables *swoop_variables_new(SwoopSession *session, const SwoopQuery *query, GError **error)
{
    if (swoop_query_has_range(query) && !swoop_session_check_time(session, error))
        return NULL;
    g_autoptr(SwoopQueryFilter) filter = swoop_query_filter_new(session, query);
    g_autoptr(SwoopVariables) self =
        SWOOP_NEW(SwoopVariables,
                  swoop_array_new(sizeof(SwoopVariableInfo), (GDestroyNotify)swoop_variable_clear),
                  swoop_session_length_ns(session, SWOOP_ALL_TIME));
    gboolean is_whole = !swoop_query_has_range(query) && !swoop_query_has_stretches(query);
    SWOOP_FOR_POINTERS (const SwoopVariableInfo, variable, session->variables) {
        if (variable->core == SWOOP_SEVERAL_CORES)
            is_whole &= filter->core <= 0 || session->store == NULL;
        else if (!swoop_query_filter_passes_span(filter, 0, variable->core))
            continue;
        SwoopVariableInfo row = swoop_variable_copy(variable);
        g_array_append_val(self->rows, row);
    }
    return is_whole || count_anew(self, filter, error) ? g_steal_pointer(&self) : NULL;
}

void swoop_variables_free(SwoopVariables *self)
{
    g_array_unref(self->rows);
    g_free(self);
}

double swoop_variables_rate(const SwoopVariables *self, const SwoopVariableInfo *row)
{
    return self->span_ns > 0
               ? (double)swoop_value_totals_count(&row->totals) * 1e9 / (double)self->span_ns
               : NAN;
}

typedef struct {
    const SwoopQueryFilter *filter;
    const SwoopVariableInfo *variable;
    SwoopValueFunc func;
    gpointer data;
    gboolean stopped;
} Listing;

static gboolean is_listed(const SwoopTrackSummary *summary, gpointer data)
{
    const Listing *self = data;
    return !self->stopped && g_str_equal(summary->kind.name, self->variable->name);
}

static void list_reading(const SwoopReading *reading, gpointer data)
{
    Listing *self = data;
    if (self->stopped || reading->kind == SWOOP_READING_UNKNOWN ||
        !g_str_equal(reading->name, self->variable->name) ||
        !swoop_query_filter_passes_span(self->filter, 0, reading->core))
        return;
    SwoopReading cut = *reading;
    cut.value = swoop_value_cut(self->variable->type, reading->value);
    self->stopped = !self->func(&cut, self->data);
}

gboolean swoop_session_read_values(SwoopSession *session, const SwoopQuery *query,
                                   const SwoopVariableInfo *variable, SwoopValueFunc func,
                                   gpointer data, GError **error)
{
    if (swoop_query_has_range(query) && !swoop_session_check_time(session, error))
        return FALSE;
    g_autoptr(SwoopQueryFilter) filter = swoop_query_filter_new(session, query);
    return swoop_session_read_chosen(
        session, query,
        &(SwoopTrackReader){.data = &(Listing){filter, variable, func, data},
                            .wants = is_listed,
                            .reading = list_reading},
        variable, NULL, error);
}
