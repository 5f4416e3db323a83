#include "model/timeline/run-tally.h"

#include "model/selection/chosen-records.h"
#include "model/selection/running-sum.h"
#include "model/selection/sharpness.h"
#include "model/session/session-private.h"

const char *swoop_run_name(const SwoopQueryFilter *filter, const char *lane, const char *name,
                           guint32 thread)
{
    if (!g_str_equal(lane, SWOOP_LANE_THREADS))
        return name;
    const SwoopThreadInfo *info = swoop_threads_find(filter->threads, thread);
    return info != NULL ? info->name : NULL;
}

typedef struct {
    const SwoopQueryFilter *filter;
    SwoopSpanTally *tally;
} Chosen;

static gint64 saved_deadline(const SwoopQueryFilter *filter, const SwoopSpanTotal *total)
{
    const char *name = swoop_run_name(filter, total->lane, total->name, total->thread);
    return name != NULL ? swoop_session_deadline(filter->session, name) : 0;
}

static gboolean has_old_deadline(gconstpointer tally, const SwoopSelection *selection)
{
    SWOOP_FOR_POINTERS (const SwoopSpanTotal, total, ((const SwoopSpanTally *)tally)->totals)
        if (total->misses.deadline_ns != saved_deadline(selection->filter, total))
            return TRUE;
    return FALSE;
}

/* Misses of the session's deadlines are counted from a kind's first run, or they would have to be
 * counted afresh with each refresh. */
static void add_chosen(const SwoopSpan *span, gpointer data)
{
    const Chosen *self = data;
    guint kinds = self->tally->totals->len;
    swoop_span_tally_add(self->tally, span);
    if (self->tally->totals->len == kinds)
        return;
    SwoopSpanTotal *total = self->tally->totals->pdata[kinds];
    total->misses.deadline_ns = saved_deadline(self->filter, total);
    if (total->misses.deadline_ns > 0)
        swoop_misses_add(&total->misses, span);
}

static gpointer sums_new(const SwoopSelection *unused)
{
    return swoop_span_tally_new();
}

static gpointer sums_copy(gconstpointer tally)
{
    return swoop_span_tally_copy(tally);
}

static void sums_add(gpointer tally, const SwoopSelection *selection, SwoopStretches *stretches,
                     SwoopRange range)
{
    swoop_stretches_read_tracks(
        stretches, selection,
        &(SwoopTrackReader){add_chosen, .data = &(Chosen){selection->filter, tally}});
}

static gboolean tally_stretches(const SwoopQueryFilter *filter, SwoopSpanTally **part,
                                gint64 *length_ns, GError **error)
{
    static const SwoopSumOps ops = {sums_new, sums_copy, (GDestroyNotify)swoop_span_tally_free,
                                    sums_add, TRUE,      has_old_deadline};
    SwoopRunningSum all = swoop_session_sum_stretches(filter->session, &filter->query, &ops, error);
    *part = all.sums;
    *length_ns = all.totals.length_ns;
    return *part != NULL && swoop_selection_check_flips(all.selection, &all.totals, NULL, error);
}

SwoopSpanTally *swoop_tally_runs(const SwoopQueryFilter *filter, SwoopSpanTally **part,
                                 gint64 *length_ns, GError **error)
{
    SwoopSession *session = filter->session;
    const SwoopQuery *query = &filter->query;
    *length_ns = swoop_session_length_ns(session, SWOOP_ALL_TIME);
    if (swoop_query_has_stretches(query))
        return tally_stretches(filter, part, length_ns, error) ? *part : NULL;
    if (!swoop_query_has_range(query))
        return session->span_totals;
    if (!swoop_session_check_time(session, error))
        return NULL;
    *part = swoop_span_tally_new();
    SwoopTrackReader reader = swoop_tallying_reader(*part);
    return swoop_session_read_chosen(session, query, &reader, NULL, length_ns, error) ? *part
                                                                                      : NULL;
}

typedef struct {
    const SwoopSpanTally *tally;
    GHashTable *open; /* the SwoopMisses that are still to be counted */
} Count;

static SwoopMisses *open_misses(const Count *self, SwoopSpanKind kind)
{
    SwoopSpanTotal *total = swoop_span_tally_find(self->tally, kind);
    return total != NULL && g_hash_table_contains(self->open, &total->misses) ? &total->misses
                                                                              : NULL;
}

static void count_span(const SwoopSpan *span, gpointer count)
{
    SwoopMisses *misses = open_misses(count, swoop_span_kind(span));
    if (misses != NULL)
        swoop_misses_add(misses, span);
}

static gboolean is_open(const SwoopTrackSummary *summary, gpointer count)
{
    return open_misses(count, summary->kind) != NULL;
}

static gboolean can_tell(const SwoopTrackSummary *summary, gpointer count)
{
    SwoopMisses trial = *open_misses(count, summary->kind);
    return swoop_misses_add_runs(&trial, &summary->runs);
}

static void count_summary(const SwoopTrackSummary *summary, gpointer count)
{
    swoop_misses_add_runs(open_misses(count, summary->kind), &summary->runs);
}

gboolean swoop_count_misses(const SwoopQueryFilter *filter, SwoopSpanTally *tally,
                            SwoopDeadlines *deadlines, GError **error)
{
    g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);
    SWOOP_FOR_POINTERS (SwoopSpanTotal, total, tally->totals) {
        const char *name = swoop_run_name(filter, total->lane, total->name, total->thread);
        gint64 deadline_ns = name != NULL ? swoop_deadlines_get(deadlines, name) : 0;
        if (deadline_ns == total->misses.deadline_ns ||
            !swoop_query_filter_passes_span(filter, total->thread, total->core))
            continue;
        total->misses = (SwoopMisses){deadline_ns};
        if (deadline_ns > 0 && !swoop_misses_add_runs(&total->misses, &total->runs))
            g_hash_table_add(open, &total->misses);
    }
    if (g_hash_table_size(open) == 0)
        return TRUE;

    SwoopTrackReader reader = {count_span,
                               .data = &(Count){tally, open},
                               .summary = count_summary,
                               .coarse_ns = G_MAXINT64,
                               .wants = is_open,
                               .with_classes = TRUE,
                               .suffices = can_tell};
    gboolean has_store = filter->session->store != NULL;
    if (has_store &&
        swoop_session_read_chosen(filter->session, &filter->query, &reader, NULL, NULL, error))
        return TRUE;
    SWOOP_FOR_TABLE (misses, unused, open)
        *(SwoopMisses *)misses = (SwoopMisses){0};
    return !has_store;
}
