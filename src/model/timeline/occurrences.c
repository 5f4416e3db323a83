#include "model/timeline/occurrences.h"

typedef struct {
    const char *name;
    const char *other;
    guint limit;
    GArray *longest;
    gint64 least_ns; /* shorter ones cannot be among the longest */
    GArray *starts;
    GArray *other_starts;
} Search;

static gint64 own_ns(const SwoopSpan *span)
{
    gint64 elapsed_ns = swoop_span_elapsed_ns(span);
    return elapsed_ns != SWOOP_NO_TIME ? elapsed_ns - span->paused_ns : SWOOP_NO_TIME;
}

static int compare_spans(gconstpointer left, gconstpointer right)
{
    const SwoopSpan *a = left, *b = right;
    if (own_ns(a) != own_ns(b))
        return own_ns(a) > own_ns(b) ? -1 : 1;
    return (a->begin_ns < b->begin_ns) - (a->begin_ns > b->begin_ns);
}

static void trim(Search *search)
{
    g_array_sort(search->longest, compare_spans);
    if (search->longest->len <= search->limit)
        return;
    search->least_ns = own_ns(&g_array_index(search->longest, SwoopSpan, search->limit));
    g_array_set_size(search->longest, search->limit);
}

static void visit(const SwoopSpan *span, gpointer data)
{
    Search *search = data;
    if (g_str_equal(span->lane, SWOOP_LANE_THREADS))
        return;
    gboolean wanted = g_str_equal(span->name, search->name);
    if (search->other != NULL && span->begin_ns != SWOOP_NO_TIME) {
        gint64 start_ns = span->begin_ns - span->waited_ns;
        if (wanted)
            g_array_append_val(search->starts, start_ns);
        if (g_str_equal(span->name, search->other))
            g_array_append_val(search->other_starts, start_ns);
    }
    if (!wanted || own_ns(span) < search->least_ns)
        return;
    swoop_span_list_add(search->longest, span);
    if (search->longest->len > 4 * search->limit)
        trim(search);
}

static int compare_times(gconstpointer left, gconstpointer right)
{
    gint64 a = *(const gint64 *)left, b = *(const gint64 *)right;
    return (a > b) - (a < b);
}

static void pair_up(GArray *starts, GArray *others, gboolean same, SwoopDurations *durations)
{
    g_array_sort(starts, compare_times);
    g_array_sort(others, compare_times);
    for (guint i = 0, next = 0; i < starts->len; i++) {
        gint64 start_ns = g_array_index(starts, gint64, i);
        while (next < others->len &&
               (same ? next <= i : g_array_index(others, gint64, next) < start_ns))
            next++;
        if (next == others->len)
            return;
        gint64 other_ns = g_array_index(others, gint64, next);
        if (same || i + 1 == starts->len || g_array_index(starts, gint64, i + 1) > other_ns)
            swoop_durations_add(durations, other_ns - start_ns);
    }
}

SwoopOccurrences *swoop_occurrences_new(SwoopSession *session, const SwoopQuery *query,
                                        const char *name, const char *other, guint limit,
                                        GError **error)
{
    g_autoptr(SwoopOccurrences) self = g_new0(SwoopOccurrences, 1);
    self->longest = swoop_span_list_new();
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(gint64));
    g_autoptr(GArray) other_starts = g_array_new(FALSE, FALSE, sizeof(gint64));
    Search search = {name, other, limit, self->longest, SWOOP_NO_TIME, starts, other_starts};
    if (!swoop_session_foreach_span(session, query, visit, &search, error))
        return NULL;
    trim(&search);
    pair_up(starts, other_starts, g_strcmp0(name, other) == 0, &self->until_other);
    return g_steal_pointer(&self);
}

void swoop_occurrences_free(SwoopOccurrences *self)
{
    g_array_unref(self->longest);
    g_free(self);
}
