#include "model/selection/variables.h"

#include <math.h>

#include "model/selection/chosen-records.h"
#include "model/selection/running-sum.h"
#include "model/selection/sharpness.h"
#include "model/session/session-private.h"

/* Sums are tables of SwoopValueTotals, by the names that the session's variables own. */
static gpointer sums_new(const SwoopSelection *unused)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
}

static gpointer sums_copy(gconstpointer sums)
{
    GHashTable *copy = sums_new(NULL);
    SWOOP_FOR_TABLE (name, totals, (GHashTable *)sums)
        g_hash_table_insert(copy, name, g_memdup2(totals, sizeof(SwoopValueTotals)));
    return copy;
}

typedef struct {
    const SwoopQueryFilter *filter;
    GHashTable *sums;
} Count;

static SwoopValueTotals *totals_of(const Count *self, const SwoopVariableInfo *variable)
{
    SwoopValueTotals *totals = g_hash_table_lookup(self->sums, variable->name);
    if (totals == NULL)
        g_hash_table_insert(self->sums, variable->name, totals = g_new0(SwoopValueTotals, 1));
    return totals;
}

/* NULL if the reading does not count. */
static const SwoopVariableInfo *variable_of(const Count *self, const SwoopReading *reading)
{
    return swoop_query_filter_passes_span(self->filter, 0, reading->core)
               ? g_hash_table_lookup(self->filter->session->variables_by_name, reading->name)
               : NULL;
}

static void add_reading(const SwoopReading *reading, gpointer data)
{
    const SwoopVariableInfo *variable = variable_of(data, reading);
    if (variable == NULL)
        return;
    SwoopValueTotals *totals = totals_of(data, variable);
    swoop_value_totals_add(totals, variable->type, reading);
    if (reading->kind != SWOOP_READING_UNKNOWN)
        swoop_value_spread_add(&totals->held, variable->type, reading->value);
}

/* A pass over the variables whose writes were traced, for those that reach into a stretch. */
typedef struct {
    Count count;
    SwoopStretches *stretches; /* NULL for all of the part */
    SwoopRange part;
    GHashTable *last; /* SwoopReading, by variable */
} Sweep;

static void hold_until(Sweep *self, const SwoopVariableInfo *variable, const SwoopReading *last,
                       gint64 until_ns)
{
    SwoopRange time = {MAX(last->time_ns, self->part.from_ns), until_ns};
    if (last->kind == SWOOP_READING_TRACED && time.from_ns < time.until_ns &&
        swoop_query_filter_passes_span(self->count.filter, 0, last->core) &&
        (self->stretches == NULL || swoop_stretches_first(self->stretches, time, &time)))
        swoop_value_spread_add(&totals_of(&self->count, variable)->held, variable->type,
                               last->value);
}

static void sweep_reading(const SwoopReading *reading, gpointer data)
{
    Sweep *self = data;
    const SwoopVariableInfo *variable = variable_of(&self->count, reading);
    SwoopReading *last = g_hash_table_lookup(self->last, variable);
    if (last == NULL)
        return;
    hold_until(self, variable, last, reading->time_ns);
    *last = *reading;
}

static gboolean is_swept(const SwoopTrackSummary *summary, gpointer data)
{
    const Sweep *self = data;
    return g_hash_table_contains(
        self->last,
        g_hash_table_lookup(self->count.filter->session->variables_by_name, summary->kind.name));
}

static void add_earlier_writes(Count count, SwoopStretches *stretches, SwoopRange part)
{
    SwoopSession *session = count.filter->session;
    g_autoptr(GHashTable) last = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    SWOOP_FOR_POINTERS (SwoopVariableInfo, variable, session->variables) {
        if (variable->totals.traced == 0)
            continue;
        SwoopReading before =
            swoop_store_reading_before(session->store, variable->name, part.from_ns);
        g_hash_table_insert(last, variable, g_memdup2(&before, sizeof before));
    }
    Sweep sweep = {count, stretches, part, last};
    if (g_hash_table_size(last) > 0)
        swoop_store_read_tracks(
            session->store, part,
            &(SwoopTrackReader){.data = &sweep, .wants = is_swept, .reading = sweep_reading});
    SWOOP_FOR_TABLE (variable, reading, last)
        hold_until(&sweep, variable, reading, part.until_ns);
}

static void sums_add(gpointer sums, const SwoopSelection *selection, SwoopStretches *stretches,
                     SwoopRange range)
{
    Count count = {selection->filter, sums};
    swoop_stretches_read_tracks(stretches, selection,
                                &(SwoopTrackReader){.data = &count, .reading = add_reading});
    for (guint index = 0; swoop_stretches_next_part(stretches, &index, &range);)
        add_earlier_writes(count, stretches, range);
}

static GHashTable *sum_stretches(const SwoopQueryFilter *filter, gint64 *length_ns, GError **error)
{
    static const SwoopSumOps ops = {sums_new, sums_copy, (GDestroyNotify)g_hash_table_unref,
                                    sums_add};
    SwoopRunningSum all = swoop_session_sum_stretches(filter->session, &filter->query, &ops, error);
    g_autoptr(GHashTable) sums = all.sums;
    *length_ns = all.totals.length_ns;
    return sums != NULL && swoop_selection_check_flips(all.selection, &all.totals, NULL, error)
               ? g_steal_pointer(&sums)
               : NULL;
}

static GHashTable *sum_range(const SwoopQueryFilter *filter, gint64 *length_ns, GError **error)
{
    g_autoptr(GHashTable) sums = sums_new(NULL);
    SwoopSession *session = filter->session;
    Count count = {filter, sums};
    if (!swoop_session_read_chosen(session, &filter->query,
                                   &(SwoopTrackReader){.data = &count, .reading = add_reading},
                                   NULL, length_ns, error))
        return NULL;
    gint64 from_ns = swoop_session_range(session, &filter->query).from_ns;
    swoop_session_begin_reading(session);
    if (from_ns > 0 && *length_ns > 0)
        add_earlier_writes(count, NULL, (SwoopRange){from_ns, from_ns + 1});
    return swoop_session_end_reading(session, error) ? g_steal_pointer(&sums) : NULL;
}

static gboolean count_anew(SwoopVariables *self, const SwoopQueryFilter *filter, GError **error)
{
    g_autoptr(GHashTable) sums =
        (swoop_query_has_stretches(&filter->query) ? sum_stretches
                                                   : sum_range)(filter, &self->span_ns, error);
    if (sums == NULL)
        return FALSE;
    SWOOP_FOR_ARRAY (SwoopVariableInfo, row, self->rows) {
        const SwoopValueTotals *totals = g_hash_table_lookup(sums, row->name);
        row->totals = totals != NULL ? *totals : (SwoopValueTotals){0};
    }
    return TRUE;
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
    self->is_part = !is_whole;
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
