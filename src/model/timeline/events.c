#include "model/timeline/events.h"

#include <string.h>

#include "base/nearest.h"
#include "base/text.h"
#include "model/records/warning.h"
#include "model/selection/chosen-records.h"
#include "model/session/session-private.h"
#include "model/timeline/run-tally.h"
#include "model/timeline/session-bins.h"

/* A loss is marked up to a slice of SWO after it happened, or with the first of a run of them. */
#define LOSS_SLACK_NS (400 * SWOOP_NS_PER_MS)

static const SwoopSpanTally *if_whole(const SwoopSpanTally *tally, GError **error)
{
    if (tally == NULL || !tally->overfull)
        return tally;
    swoop_fail(error, SWOOP_ERROR_TOO_LARGE,
               "The events are past the limit of 32,768 kinds, counting each thread's apart. "
               "Only a time range with fewer can be listed.");
    return NULL;
}

const SwoopSpanTally *swoop_session_span_totals(SwoopSession *self, GError **error)
{
    return if_whole(self->span_totals, error);
}

static void row_clear(gpointer data)
{
    SwoopEventRow *row = data;
    g_free(row->lane);
    g_free(row->name);
    swoop_runs_clear(&row->runs);
}

gboolean swoop_event_row_was_asked_for(const SwoopEventRow *row)
{
    return g_str_equal(row->lane, SWOOP_LANE_FUNCTIONS) ||
           g_str_equal(row->lane, SWOOP_LANE_MARKERS);
}

/* Other events come by a way of their own, and with a clock of their own. */
static gboolean comes_with_trace(const SwoopEventRow *row)
{
    return swoop_event_row_was_asked_for(row) || g_str_equal(row->lane, SWOOP_LANE_INTERRUPTS) ||
           g_str_equal(row->lane, SWOOP_LANE_THREADS);
}

static int compare_names(gconstpointer left, gconstpointer right)
{
    const SwoopEventRow *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order != 0 ? order : strcmp(a->lane, b->lane);
}

static int rank_of(const SwoopEventRow *row)
{
    return g_str_equal(row->lane, SWOOP_LANE_THREADS) - swoop_event_row_was_asked_for(row);
}

static double time_of(const SwoopEventRow *row)
{
    return row->runs.own.count > 0 ? row->runs.own.total_ns : row->runs.elapsed.total_ns;
}

static int compare_rows(gconstpointer left, gconstpointer right)
{
    const SwoopEventRow *a = left, *b = right;
    if (rank_of(a) != rank_of(b))
        return rank_of(a) - rank_of(b);
    if (time_of(a) != time_of(b))
        return time_of(a) > time_of(b) ? -1 : 1;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return compare_names(a, b);
}

/* The row for a total's runs, which is added if need be; NULL if the filter leaves them out. */
static SwoopEventRow *row_of(GTree *rows, const SwoopSpanTotal *total,
                             const SwoopQueryFilter *filter, gboolean add)
{
    const char *name = swoop_run_name(filter, total->lane, total->name, total->thread);
    if (name == NULL || !swoop_query_filter_passes_span(filter, total->thread, total->core))
        return NULL;
    SwoopEventRow *row = g_tree_lookup(rows, &(SwoopEventRow){total->lane, (char *)name});
    if (row == NULL && add) {
        row = SWOOP_NEW(SwoopEventRow, g_strdup(total->lane), g_strdup(name),
                        .misses = {total->misses.deadline_ns},
                        .thread = g_str_equal(total->lane, SWOOP_LANE_THREADS) ? total->thread : 0);
        g_tree_insert(rows, row, row);
    }
    return row;
}

static gboolean move_row(gpointer row, gpointer unused, gpointer rows)
{
    g_array_append_vals(rows, row, 1);
    g_free(row);
    return FALSE;
}

static GArray *merge_threads(const SwoopSpanTally *tally, const SwoopQueryFilter *filter)
{
    g_autoptr(GTree) found = g_tree_new(compare_names);
    SWOOP_FOR_POINTERS (const SwoopSpanTotal, total, tally->totals) {
        SwoopEventRow *row = row_of(found, total, filter, TRUE);
        if (row == NULL)
            continue;
        row->count += total->count;
        swoop_runs_merge(&row->runs, &total->runs);
        swoop_misses_merge(&row->misses, &total->misses);
        row->misses.deadline_ns = MIN(row->misses.deadline_ns, total->misses.deadline_ns);
    }

    /* It may be a run after the range that tells of unseen ones within it. */
    gint64 from_ns = swoop_session_range(filter->session, &filter->query).from_ns;
    SWOOP_FOR_POINTERS (const SwoopSpanTotal, total, filter->session->span_totals->totals) {
        SwoopEventRow *row = total->runs.has_unseen ? row_of(found, total, filter, FALSE) : NULL;
        if (row != NULL && total->runs.unseen_until_ns >= from_ns)
            row->runs.has_unseen = TRUE;
    }

    GArray *rows = swoop_array_new(sizeof(SwoopEventRow), row_clear);
    g_tree_foreach(found, move_row, rows);
    g_array_sort(rows, compare_rows);
    return rows;
}

static gboolean is_loss(SwoopMarkKind kind)
{
    return kind == SWOOP_MARK_GAP || kind == SWOOP_MARK_OVERFLOW || kind == SWOOP_MARK_DAMAGE ||
           kind == SWOOP_MARK_MISSING;
}

static void note_loss(const SwoopMark *mark, gpointer lost)
{
    *(gboolean *)lost |= is_loss(mark->kind);
}

static gboolean find_trace_loss(SwoopSession *session, const SwoopQuery *query, gboolean *lost,
                                GError **error)
{
    *lost = FALSE;
    for (SwoopMarkKind kind = 0; kind < SWOOP_N_MARK_KINDS; kind++)
        *lost |= is_loss(kind) && swoop_tally_marks(session->totals, 0, kind) > 0;
    if (!*lost || !swoop_query_has_range(query))
        return TRUE;

    SwoopRange range = swoop_session_range(session, query);
    if (range.from_ns != SWOOP_NO_TIME)
        range.from_ns = MAX(range.from_ns, LOSS_SLACK_NS) - LOSS_SLACK_NS;
    if (range.until_ns != SWOOP_NO_TIME)
        range.until_ns = MIN(range.until_ns, SWOOP_MAX_TIME_NS) + LOSS_SLACK_NS;
    *lost = FALSE;
    swoop_session_begin_reading(session);
    swoop_store_read_marks(session->store, range, note_loss, lost);
    return swoop_session_end_reading(session, error);
}

/* Damaged trace is marked instead, so the session's own warning of damage is about its events. */
static gboolean has_lost_events(const SwoopSession *session)
{
    return swoop_session_warning(session, SWOOP_WARNING_EVENTS_LOST) != NULL ||
           swoop_session_warning(session, SWOOP_WARNING_DAMAGED) != NULL ||
           swoop_session_warning(session, SWOOP_WARNING_DATASET_CHANGED) != NULL;
}

static void mark_lower_bounds(SwoopEventRow *row)
{
    const SwoopRuns *runs = &row->runs;
    gboolean some_unseen = row->has_losses || runs->has_unseen;
    gboolean some_unknown = some_unseen || runs->untimed > 0;
    gboolean all_end = comes_with_trace(row); /* an event may be a mere moment */
    gint64 longest_ns = swoop_runs_longest_ns(runs);
    row->count_is_lower_bound = some_unseen;
    row->total_is_lower_bound =
        runs->own.count > 0 && (some_unseen || (all_end && runs->own.count < row->count));
    row->total_elapsed_is_lower_bound =
        runs->elapsed.count > 0 && (some_unseen || (all_end && runs->elapsed.count < row->count));
    row->max_is_lower_bound =
        runs->own.count > 0 && (some_unknown || runs->own_most_ns > runs->own.max_ns);
    row->max_elapsed_is_lower_bound =
        longest_ns != SWOOP_NO_TIME && (some_unknown || runs->most_ns > longest_ns);
    row->misses_are_lower_bound =
        row->misses.deadline_ns > 0 && (some_unseen || row->misses.undecided > 0);
}

static guint64 steady_clock_hz(const SwoopSettings *settings)
{
    return settings->clock_changed || swoop_mode_has(settings->mode, SWOOP_TRAIT_OWN_CLOCK)
               ? 0
               : settings->clock_hz;
}

SwoopEvents *swoop_events_new_against(SwoopSession *session, const SwoopQuery *query,
                                      SwoopDeadlines *deadlines, GError **error)
{
    g_autoptr(SwoopQueryFilter) filter = swoop_query_filter_new(session, query);
    g_autoptr(SwoopSpanTally) part = NULL;
    gint64 length_ns;
    SwoopSpanTally *tally = swoop_tally_runs(filter, &part, &length_ns, error);
    gboolean lost_trace;
    if (if_whole(tally, error) == NULL || !swoop_count_misses(filter, tally, deadlines, error) ||
        !find_trace_loss(session, query, &lost_trace, error))
        return NULL;

    SwoopEvents *self = SWOOP_NEW(SwoopEvents, merge_threads(tally, filter), length_ns);
    gboolean lost_events = has_lost_events(session);
    SWOOP_FOR_ARRAY (SwoopEventRow, row, self->rows) {
        row->has_losses = comes_with_trace(row) ? lost_trace : lost_events;
        row->clock_hz = comes_with_trace(row) ? steady_clock_hz(&session->settings) : 0;
        mark_lower_bounds(row);
    }
    return self;
}

SwoopEvents *swoop_events_new(SwoopSession *session, const SwoopQuery *query, GError **error)
{
    return swoop_events_new_against(session, query, session->deadlines, error);
}

void swoop_events_free(SwoopEvents *self)
{
    g_array_unref(self->rows);
    g_free(self);
}

const SwoopEventRow *swoop_events_find(const SwoopEvents *self, const char *lane, const char *name)
{
    SWOOP_FOR_ARRAY (const SwoopEventRow, row, self->rows)
        if (g_str_equal(row->name, name) && (lane == NULL || g_str_equal(row->lane, lane)))
            return row;
    return NULL;
}

gboolean swoop_session_check_run_name(SwoopSession *session, const char *name, GError **error)
{
    g_autoptr(SwoopQueryFilter) filter =
        swoop_query_filter_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    SWOOP_FOR_POINTERS (const SwoopSpanTotal, total, session->span_totals->totals) {
        const char *known = swoop_run_name(filter, total->lane, total->name, total->thread);
        if (g_strcmp0(known, name) == 0)
            return TRUE;
        if (known != NULL)
            g_ptr_array_add(names, (gpointer)known);
    }
    g_autofree char *nearest = swoop_nearest_names(name, names);
    return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                      "No handler, function, marker, thread or event called “%s” was timed.%s",
                      name,
                      nearest[0] != '\0' ? nearest
                      : names->len > 0   ? " `swoop-cli events` lists those that were."
                                         : " Record with --time FUNCTION or --exceptions.");
}

typedef struct {
    const SwoopQueryFilter *filter;
    const SwoopSpanVisitor *visitor;
} Visit;

static void visit_span(const SwoopSpan *span, gpointer data)
{
    const Visit *visit = data;
    if (swoop_query_filter_passes_span(visit->filter, span->thread, span->core))
        visit->visitor->span(span, visit->visitor->data);
}

static gboolean wants_kind(const SwoopTrackSummary *summary, gpointer data)
{
    const Visit *visit = data;
    return visit->visitor->wants == NULL || visit->visitor->wants(summary, visit->visitor->data);
}

static void pass_time(gint64 time_ns, gpointer data)
{
    const Visit *visit = data;
    if (visit->visitor->reached != NULL && time_ns != SWOOP_NO_TIME)
        visit->visitor->reached(time_ns - visit->filter->session->span_totals->longest_wait_ns,
                                visit->visitor->data);
}

gboolean swoop_session_foreach_span(SwoopSession *session, const SwoopQuery *query,
                                    const SwoopSpanVisitor *visitor, GError **error)
{
    g_return_val_if_fail(session->store != NULL, FALSE);
    g_autoptr(SwoopQueryFilter) filter = swoop_query_filter_new(session, query);
    SwoopTrackReader reader = {visit_span, NULL, &(Visit){filter, visitor}, .wants = wants_kind,
                               .reached = pass_time};
    return swoop_session_read_chosen(session, query, &reader, NULL, NULL, error);
}

static void span_clear(gpointer data)
{
    SwoopSpan *span = data;
    g_free((char *)span->lane);
    g_free((char *)span->name);
    g_free((char *)span->arguments);
}

GArray *swoop_span_list_new(void)
{
    return swoop_array_new(sizeof(SwoopSpan), span_clear);
}

void swoop_span_list_add(GArray *list, const SwoopSpan *span)
{
    SwoopSpan copy = *span;
    copy.lane = swoop_clean_text(span->lane, -1, FALSE);
    copy.name = swoop_clean_text(span->name, -1, FALSE);
    copy.arguments = span->arguments != NULL ? swoop_clean_text(span->arguments, -1, FALSE) : NULL;
    g_array_append_val(list, copy);
}
