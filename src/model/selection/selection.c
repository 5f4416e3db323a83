#include "model/selection/selection.h"

#include "base/nearest.h"
#include "base/text.h"
#include "model/session/session-private.h"

static gboolean is_slice(const char *lane)
{
    return g_str_equal(lane, SWOOP_LANE_THREADS);
}

/* A handler, function, marker or event comes before a thread of the same name. */
static gboolean find_runs(SwoopSelection *self, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    gboolean found = FALSE;
    guint32 thread = 0;
    SWOOP_FOR_POINTERS (const SwoopSpanTotal, total, self->filter->session->span_totals->totals) {
        const SwoopThreadInfo *owner = swoop_threads_find(self->filter->threads, total->thread);
        if (!is_slice(total->lane)) {
            g_ptr_array_add(names, total->name);
            gboolean matches = g_str_equal(total->name, name);
            found |= matches;
            self->has_nrf_runs |= matches && g_str_equal(total->lane, SWOOP_LANE_EVENTS);
        } else if (owner != NULL) {
            g_ptr_array_add(names, owner->name);
            thread = swoop_thread_matches(owner, name) ? owner->id : thread;
        }
    }
    self->thread = found ? 0 : thread;
    if (found || thread != 0)
        return TRUE;
    g_autofree char *nearest = swoop_nearest_names(name, names);
    return swoop_fail(error, SWOOP_ERROR_BAD_VALUE, "No runs of “%s” were recorded.%s", name,
                      names->len > 0 ? nearest
                                     : " Record a function's with --time, the handlers' with "
                                       "--exceptions, or the threads' with --threads.");
}

static gboolean parse_conditions(SwoopSelection *self, char **texts, GError **error)
{
    if (texts != NULL && g_strv_length(texts) > SWOOP_MAX_CONDITIONS)
        return swoop_fail(error, SWOOP_ERROR_TOO_LARGE,
                          "The conditions are past the limit of %d at a time.",
                          SWOOP_MAX_CONDITIONS);
    for (char **text = texts; text != NULL && *text != NULL; text++)
        if (!swoop_condition_parse(&self->conditions[self->condition_count++],
                                   self->filter->session, *text, error))
            return FALSE;
    return TRUE;
}

SwoopSelection *swoop_selection_new(SwoopSession *session, const SwoopQuery *query, GError **error)
{
    g_autoptr(SwoopSelection) self =
        SWOOP_NEW(SwoopSelection, swoop_query_filter_new(session, query));
    if ((query->during != NULL && !find_runs(self, query->during, error)) ||
        !parse_conditions(self, query->when, error))
        return NULL;
    if (session->end_ns == SWOOP_NO_TIME) {
        swoop_fail(error, SWOOP_ERROR_NO_TIME,
                   "These records have no times, so they cannot be chosen by runs or values. A raw "
                   "capture gets them from --clock and --interval.");
        return NULL;
    }
    g_return_val_if_fail(session->store != NULL, NULL);
    SwoopRange range = swoop_session_range(session, query);
    self->range.until_ns =
        range.until_ns == SWOOP_NO_TIME ? session->end_ns : MIN(range.until_ns, session->end_ns);
    self->range.from_ns = MIN(MAX(range.from_ns, 0), self->range.until_ns);
    return g_steal_pointer(&self);
}

void swoop_selection_free(SwoopSelection *self)
{
    swoop_query_filter_free(self->filter);
    g_free(self);
}

gboolean swoop_selection_equal(const SwoopSelection *a, const SwoopSelection *b)
{
    const SwoopQuery *one = &a->filter->query, *other = &b->filter->query;
    return a->thread == b->thread && g_strcmp0(one->during, other->during) == 0 &&
           one->longer_than_ns == other->longer_than_ns &&
           one->shorter_than_ns == other->shorter_than_ns && one->ordinary == other->ordinary &&
           a->condition_count == b->condition_count &&
           (one->when == NULL || other->when == NULL ||
            g_strv_equal((const char *const *)one->when, (const char *const *)other->when)) &&
           swoop_query_filter_equal(a->filter, b->filter);
}

SwoopChanges swoop_selection_changes(const SwoopSelection *self)
{
    return (SwoopChanges){G_MAXINT64, self->filter->query.during, self->thread};
}

gboolean swoop_selection_names(const SwoopSelection *self, const SwoopSpanKind *kind)
{
    if (!swoop_query_filter_passes_span(self->filter, kind->thread, kind->core))
        return FALSE;
    if (self->thread != 0)
        return kind->thread == self->thread && is_slice(kind->lane);
    const char *wanted = self->filter->query.during;
    if (g_str_equal(kind->name, wanted))
        return TRUE;
    for (const char *c = kind->name; *c != '\0'; c++)
        if (!g_ascii_isprint(*c)) { /* it is known by the name that it is shown under */
            g_autofree char *shown = swoop_clean_text(kind->name, -1, FALSE);
            return g_str_equal(shown, wanted);
        }
    return FALSE;
}

gboolean swoop_selection_takes_run(const SwoopSelection *self, gint64 elapsed_ns)
{
    const SwoopQuery *query = &self->filter->query;
    gboolean within = (query->longer_than_ns == 0 || elapsed_ns > query->longer_than_ns) &&
                      (query->shorter_than_ns == 0 || elapsed_ns < query->shorter_than_ns);
    return elapsed_ns != SWOOP_NO_TIME && within == !query->ordinary;
}

char *swoop_query_describe_runs(const SwoopQuery *query)
{
    SwoopQuantity least = swoop_format_duration((double)query->longer_than_ns);
    SwoopQuantity most = swoop_format_duration((double)query->shorter_than_ns);
    g_autofree char *name = swoop_clean_text(query->during, -1, FALSE);
    if (query->longer_than_ns > 0 && query->shorter_than_ns > 0)
        return g_strdup_printf("%s from %s to %s", name, least.text, most.text);
    if (query->longer_than_ns > 0)
        return g_strdup_printf("%s longer than %s", name, least.text);
    if (query->shorter_than_ns > 0)
        return g_strdup_printf("%s shorter than %s", name, most.text);
    return g_steal_pointer(&name);
}

char *swoop_query_describe_stretches(const SwoopQuery *query)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *runs = query->during != NULL ? swoop_query_describe_runs(query) : NULL;
    if (runs != NULL)
        g_string_printf(text, "in the runs of %s", runs);
    for (char **it = query->when; it != NULL && *it != NULL; it++)
        g_string_append_printf(text, "%s %s",
                               it != query->when ? " and"
                               : runs != NULL    ? ", while"
                                                 : "while",
                               *it);
    return text->len > 0 ? swoop_clean_text(text->str, -1, FALSE) : NULL;
}
