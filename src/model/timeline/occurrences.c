#include "model/timeline/occurrences.h"

typedef struct {
    const char *name;
    const char *other;
    guint limit;
    GArray *longest;
    gint64 least_ns; /* shorter ones cannot be among the longest */
    GArray *starts;  /* gint64, not yet paired: twice the time, plus 1 for the other name */
    gboolean in_order;
    gint64 unanswered_ns; /* the last start that has not been paired; or SWOOP_NO_TIME */
    SwoopDurations *until_other;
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
    return SWOOP_COMPARE(b->begin_ns, a->begin_ns);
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
    if (search->other != NULL && span->begin_ns != SWOOP_NO_TIME &&
        (wanted || g_str_equal(span->name, search->other))) {
        gint64 start = 2 * (span->begin_ns - span->waited_ns) + !wanted;
        GArray *starts = search->starts;
        search->in_order &=
            starts->len == 0 || g_array_index(starts, gint64, starts->len - 1) <= start;
        g_array_append_val(starts, start);
    }
    if (!wanted || own_ns(span) < search->least_ns)
        return;
    swoop_span_list_add(search->longest, span);
    if (search->longest->len > 4 * search->limit)
        trim(search);
}

static int compare_times(gconstpointer a, gconstpointer b)
{
    return SWOOP_COMPARE(*(const gint64 *)a, *(const gint64 *)b);
}

/* Pairs the starts before `time_ns`, and forgets them, so that memory does not grow with time. */
static void pair_up(gint64 time_ns, gpointer data)
{
    Search *search = data;
    gboolean same = g_strcmp0(search->name, search->other) == 0;
    if (!search->in_order)
        g_array_sort(search->starts, compare_times);
    search->in_order = TRUE;
    guint done = 0;
    for (; done < search->starts->len; done++) {
        gint64 start = g_array_index(search->starts, gint64, done);
        gboolean is_other = start % 2 != 0;
        gint64 start_ns = (start - is_other) / 2;
        if (start_ns >= time_ns)
            break;
        if ((same || is_other) && search->unanswered_ns != SWOOP_NO_TIME)
            swoop_durations_add(search->until_other, MAX(start_ns - search->unanswered_ns, 0));
        search->unanswered_ns = is_other ? SWOOP_NO_TIME : start_ns;
    }
    g_array_remove_range(search->starts, 0, done);
}

SwoopOccurrences *swoop_occurrences_new(SwoopSession *session, const SwoopQuery *query,
                                        const char *name, const char *other, guint limit,
                                        GError **error)
{
    g_autoptr(SwoopOccurrences) self = g_new0(SwoopOccurrences, 1);
    self->longest = swoop_span_list_new();
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(gint64));
    Search search = {name,   other, limit,         self->longest,     SWOOP_NO_TIME,
                     starts, TRUE,  SWOOP_NO_TIME, &self->until_other};
    if (!swoop_session_foreach_span(
            session, query,
            &(SwoopSpanVisitor){visit, &search, (const char *[]){name, other, NULL}, pair_up},
            error))
        return NULL;
    trim(&search);
    pair_up(G_MAXINT64, &search);
    return g_steal_pointer(&self);
}

void swoop_occurrences_free(SwoopOccurrences *self)
{
    g_array_unref(self->longest);
    g_free(self);
}
