#include "model/timeline/occurrences.h"

#include "base/text.h"
#include "model/timeline/run-tally.h"

typedef struct {
    SwoopRunSearch wanted;
    const SwoopQueryFilter *filter;
    GArray *longest;
    gint64 least_ns; /* shorter ones cannot be among the longest */
    GArray *starts;  /* gint64, not yet paired: twice the time, plus 1 for the other name */
    gboolean in_order;
    gint64 unanswered_ns; /* the last start that has not been paired; or SWOOP_NO_TIME */
    SwoopDurations *until_other;
} Search;

static gint64 length_ns(const Search *search, const SwoopSpan *span)
{
    SwoopRunTimes times = swoop_span_times(span);
    return search->wanted.order == SWOOP_BY_OWN_TIME && times.own_ns != SWOOP_NO_TIME
               ? times.own_ns
               : times.least_ns;
}

static int compare_spans(gconstpointer left, gconstpointer right, gpointer search)
{
    const SwoopSpan *a = left, *b = right;
    int order = SWOOP_COMPARE(length_ns(search, b), length_ns(search, a));
    return order != 0 ? order : SWOOP_COMPARE(b->begin_ns, a->begin_ns);
}

static void trim(Search *search)
{
    guint limit = search->wanted.limit;
    g_array_sort_with_data(search->longest, compare_spans, search);
    if (search->longest->len <= limit)
        return;
    search->least_ns = length_ns(search, &g_array_index(search->longest, SwoopSpan, limit));
    g_array_set_size(search->longest, limit);
}

static gboolean has_name(const Search *search, SwoopSpanKind kind, const char *name)
{
    const char *own = swoop_run_name(search->filter, kind.lane, kind.name, kind.thread);
    return own != NULL && name != NULL && swoop_text_shows_as(own, name);
}

static gboolean is_wanted(const Search *search, SwoopSpanKind kind)
{
    return has_name(search, kind, search->wanted.name) &&
           (search->wanted.lane == NULL || g_str_equal(kind.lane, search->wanted.lane));
}

static gboolean is_other(const Search *search, SwoopSpanKind kind)
{
    return has_name(search, kind, search->wanted.other) &&
           !has_name(search, kind, search->wanted.name);
}

static gboolean may_matter(const SwoopTrackSummary *summary, gpointer data)
{
    const Search *search = data;
    return is_wanted(search, summary->kind)
               ? search->wanted.other != NULL || summary->longest_ns >= search->least_ns
               : is_other(search, summary->kind);
}

static void visit(const SwoopSpan *span, gpointer data)
{
    Search *search = data;
    SwoopSpanKind kind = {span->lane, span->name, span->thread};
    gboolean wanted = is_wanted(search, kind);
    if (g_strcmp0(search->wanted.name, search->wanted.other) == 0) {
        if (wanted && span->period_ns > 0) /* the source knows which starts were late or lost */
            swoop_durations_add(search->until_other, span->period_ns);
    } else if (search->wanted.other != NULL && span->begin_ns != SWOOP_NO_TIME &&
               (wanted || is_other(search, kind))) {
        gint64 start = 2 * (span->begin_ns - span->waited_ns) + !wanted;
        GArray *starts = search->starts;
        search->in_order &=
            starts->len == 0 || g_array_index(starts, gint64, starts->len - 1) <= start;
        g_array_append_val(starts, start);
    }
    if (!wanted || length_ns(search, span) < search->least_ns)
        return;
    swoop_span_list_add(search->longest, span);
    if (search->longest->len / 4 >= search->wanted.limit)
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
    if (!search->in_order)
        g_array_sort(search->starts, compare_times);
    search->in_order = TRUE;
    guint done = 0;
    for (; done < search->starts->len; done++) {
        gint64 start = g_array_index(search->starts, gint64, done);
        gboolean answers = start % 2 != 0;
        gint64 start_ns = (start - answers) / 2;
        if (start_ns >= time_ns)
            break;
        if (answers && search->unanswered_ns != SWOOP_NO_TIME)
            swoop_durations_add(search->until_other, MAX(start_ns - search->unanswered_ns, 0));
        search->unanswered_ns = answers ? SWOOP_NO_TIME : start_ns;
    }
    g_array_remove_range(search->starts, 0, done);
}

SwoopOccurrences *swoop_occurrences_new(SwoopSession *session, const SwoopQuery *query,
                                        SwoopRunSearch wanted, GError **error)
{
    g_autoptr(SwoopOccurrences) self = g_new0(SwoopOccurrences, 1);
    self->longest = swoop_span_list_new();
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(gint64));
    g_autoptr(SwoopQueryFilter) filter = swoop_query_filter_new(session, query);
    Search search = {wanted, filter, self->longest, SWOOP_NO_TIME,
                     starts, TRUE,   SWOOP_NO_TIME, &self->until_other};
    if (!swoop_session_foreach_span(
            session, query, &(SwoopSpanVisitor){visit, &search, pair_up, may_matter}, error))
        return NULL;
    trim(&search);
    pair_up(G_MAXINT64, &search);
    return g_steal_pointer(&self);
}

void swoop_occurrences_free(SwoopOccurrences *self)
{
    g_array_unref(self->longest);
    swoop_durations_clear(&self->until_other);
    g_free(self);
}
