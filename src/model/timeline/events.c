#include "model/timeline/events.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "model/records/warning.h"
#include "model/session/session-private.h"
#include "model/timeline/session-bins.h"

/* A loss is marked up to a slice of SWO after it happened, or with the first of a run of them. */
#define LOSS_SLACK_NS (400 * SWOOP_NS_PER_MS)

static SwoopSpanTally *read_tally(SwoopSession *session, SwoopRange range, GError **error)
{
    swoop_session_begin_reading(session);
    g_autoptr(SwoopSpanTally) tally = swoop_store_tally_spans(session->store, range);
    return swoop_session_end_reading(session, error) ? g_steal_pointer(&tally) : NULL;
}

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
    SwoopSpanTotal *row = data;
    g_free(row->lane);
    g_free(row->name);
}

static int compare_names(gconstpointer left, gconstpointer right)
{
    const SwoopSpanTotal *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order != 0 ? order : strcmp(a->lane, b->lane);
}

static int compare_rows(gconstpointer left, gconstpointer right)
{
    const SwoopSpanTotal *a = left, *b = right;
    if (a->own.total_ns != b->own.total_ns)
        return a->own.total_ns > b->own.total_ns ? -1 : 1;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return compare_names(a, b);
}

static GArray *merge_threads(const SwoopSpanTally *tally, const SwoopQueryFilter *filter)
{
    GArray *rows = swoop_array_new(sizeof(SwoopSpanTotal), row_clear);
    g_autoptr(GTree) places = g_tree_new(compare_names);
    SWOOP_FOR_POINTERS (SwoopSpanTotal, total, tally->totals) {
        if (g_str_equal(total->lane, SWOOP_LANE_THREADS) ||
            !swoop_query_filter_passes_span(filter, total->thread, total->core))
            continue;
        guint number = GPOINTER_TO_UINT(g_tree_lookup(places, total));
        if (number == 0) {
            g_array_append_vals(rows,
                                &(SwoopSpanTotal){g_strdup(total->lane), g_strdup(total->name)}, 1);
            g_tree_insert(places, total, GUINT_TO_POINTER(number = rows->len));
        }
        SwoopSpanTotal *row = &g_array_index(rows, SwoopSpanTotal, number - 1);
        row->count += total->count;
        row->longest_elapsed_ns = MAX(row->longest_elapsed_ns, total->longest_elapsed_ns);
        swoop_durations_merge(&row->own, &total->own);
        swoop_durations_merge(&row->waited, &total->waited);
    }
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

/* Interrupts come with the trace, and other events by a way of their own. */
static void mark_lower_bounds(GArray *rows, gboolean lost_trace, gboolean lost_events)
{
    SWOOP_FOR_ARRAY (SwoopSpanTotal, row, rows) {
        gboolean is_interrupt = g_str_equal(row->lane, SWOOP_LANE_INTERRUPTS);
        row->count_is_lower_bound = is_interrupt ? lost_trace : lost_events;
        row->total_is_lower_bound =
            row->own.count > 0 &&
            (row->count_is_lower_bound || (is_interrupt && row->own.count < row->count));
    }
}

SwoopEvents *swoop_events_new(SwoopSession *session, const SwoopQuery *query, GError **error)
{
    gboolean ranged = swoop_query_has_range(query);
    SwoopRange range = swoop_session_range(session, query);
    if (ranged && !swoop_session_check_time(session, error))
        return NULL;
    g_autoptr(SwoopSpanTally) part = ranged ? read_tally(session, range, error) : NULL;
    const SwoopSpanTally *tally =
        ranged ? if_whole(part, error) : swoop_session_span_totals(session, error);
    gboolean lost_trace;
    if (tally == NULL || !find_trace_loss(session, query, &lost_trace, error))
        return NULL;

    g_autoptr(SwoopQueryFilter) filter = swoop_query_filter_new(session, query);
    SwoopEvents *self = SWOOP_NEW(SwoopEvents, merge_threads(tally, filter),
                                  swoop_session_length_ns(session, range));
    mark_lower_bounds(self->rows, lost_trace,
                      swoop_warnings_find(session->warnings, SWOOP_WARNING_EVENTS_LOST) != NULL);
    return self;
}

void swoop_events_free(SwoopEvents *self)
{
    g_array_unref(self->rows);
    g_free(self);
}

double swoop_events_rate(const SwoopEvents *self, const SwoopSpanTotal *row)
{
    return self->span_ns > 0 ? (double)row->count * 1e9 / (double)self->span_ns : NAN;
}

static SwoopQuantity at_least(SwoopQuantity figure, gboolean is_lower_bound)
{
    SwoopQuantity shown = {""};
    g_strlcpy(shown.text, is_lower_bound ? "≥" : "", sizeof shown.text);
    g_strlcat(shown.text, figure.text, sizeof shown.text);
    return shown;
}

SwoopEventTexts swoop_events_texts(const SwoopEvents *self, const SwoopSpanTotal *row)
{
    double rate = swoop_events_rate(self, row);
    return (SwoopEventTexts){
        at_least(swoop_format_count(row->count), row->count_is_lower_bound),
        at_least(swoop_format_frequency(rate), row->count_is_lower_bound && !isnan(rate)),
        at_least(swoop_format_duration(swoop_durations_figures(&row->own).total),
                 row->total_is_lower_bound)};
}

SwoopDurationFigures swoop_durations_figures(const SwoopDurations *self)
{
    if (self->count == 0)
        return (SwoopDurationFigures){NAN, NAN, NAN, NAN};
    return (SwoopDurationFigures){self->total_ns, (double)self->min_ns,
                                  self->total_ns / (double)self->count, (double)self->max_ns};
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
    const char *const *names = visit->visitor->names;
    return names == NULL || g_strv_contains(names, summary->kind.name);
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
    SwoopRange range = swoop_session_range(session, query);
    swoop_session_begin_reading(session);
    swoop_store_read_tracks(session->store, range,
                            &(SwoopTrackReader){visit_span, NULL, &(Visit){filter, visitor},
                                                .wants = wants_kind, .reached = pass_time});
    return swoop_session_end_reading(session, error);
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
