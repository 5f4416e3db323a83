#include "ui/document/baseline-model.h"

#include "base/error.h"
#include "base/text.h"
#include "capture/baseline.h"
#include "model/compare/compare-sessions.h"

struct SwoopBaseline {
    SwoopBaseline *itself; /* the bytes of its variant */
    char *name;
    SwoopSession *session; /* a kept one is taken at the first comparison */
    SwoopSources *kept;    /* which tell that session from others; NULL for a file */
    SwoopRange range;
};

static SwoopBaseline *baseline_new(char *name)
{
    SwoopBaseline *self = g_atomic_rc_box_new(SwoopBaseline);
    *self = (SwoopBaseline){self, name, .range = SWOOP_ALL_TIME};
    return self;
}

SwoopBaseline *swoop_baseline_new_from_view(const SwoopSnapshot *snapshot)
{
    SwoopRange range = snapshot->profile->range;
    if (range.until_ns == SWOOP_NO_TIME && snapshot->growing)
        range.until_ns = snapshot->end_ns;
    gint64 from_ns = MAX(range.from_ns, 0), end_ns = snapshot->profile->end_ns;
    gint64 until_ns = range.until_ns != SWOOP_NO_TIME ? MIN(range.until_ns, end_ns) : end_ns;
    gint64 step_ns = until_ns > from_ns ? MAX((until_ns - from_ns) / 100, 1) : 1;
    SwoopBaseline *self = baseline_new(
        snapshot->profile->span_ns == SWOOP_NO_TIME
            ? g_strdup("all samples, as they were")
            : g_strdup_printf("%s to %s", swoop_format_instant(from_ns, step_ns).text,
                              swoop_format_instant(MAX(until_ns, from_ns), step_ns).text));
    self->kept = swoop_sources_ref(snapshot->profile->sources);
    self->range = range;
    return self;
}

typedef struct {
    char **paths;
    SwoopConfig config;
    SwoopProgram *program;
} Opening;

static void opening_free(gpointer data)
{
    Opening *opening = data;
    g_strfreev(opening->paths);
    swoop_config_clear(&opening->config);
    swoop_program_unref(opening->program);
    g_free(opening);
}

static void open_in_thread(GTask *task, gpointer unused, gpointer data, GCancellable *cancellable)
{
    Opening *opening = data;
    SwoopConfig config = opening->config;
    g_auto(GStrv) elves = swoop_capture_sort_files(opening->paths, (const char **)&config.file);
    config.elves = elves[0] != NULL ? elves : NULL;
    if (config.file == NULL)
        config.file = opening->paths[0]; /* its reader says what is wrong with that */

    GError *error = NULL;
    g_autoptr(SwoopSession) session =
        swoop_capture_baseline(&config, opening->program, &(SwoopObserver){0}, cancellable, &error);
    if (session == NULL) {
        g_task_return_error(task, error);
        return;
    }
    /* DWARF is read now, so that a recording does not have to wait for it. */
    swoop_profile_unref(swoop_profile_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_LINES), NULL));
    g_autofree char *file = g_filename_display_basename(config.file);
    g_autofree char *name = g_strconcat(
        file, swoop_capture_shares_images(session, opening->program) ? ", with this ELF" : "",
        NULL);
    SwoopBaseline *self = baseline_new(swoop_clean_text(name, -1, FALSE));
    self->session = g_steal_pointer(&session);
    g_task_return_pointer(task, self, (GDestroyNotify)swoop_baseline_unref);
}

void swoop_baseline_open(char **paths, const SwoopConfig *config, SwoopProgram *program,
                         GCancellable *cancellable, GAsyncReadyCallback callback, gpointer data)
{
    Opening opening = {g_strdupv(paths),
                       {.clock_hz = config->clock_hz, .interval_cycles = config->interval_cycles},
                       swoop_program_ref(program)};
    g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, data);
    g_task_set_task_data(task, g_memdup2(&opening, sizeof opening), opening_free);
    g_task_run_in_thread(task, open_in_thread);
}

SwoopBaseline *swoop_baseline_ref(SwoopBaseline *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void baseline_clear(gpointer data)
{
    SwoopBaseline *self = data;
    g_clear_pointer(&self->session, swoop_session_free);
    g_clear_pointer(&self->kept, swoop_sources_unref);
    g_free(self->name);
}

void swoop_baseline_unref(SwoopBaseline *self)
{
    g_atomic_rc_box_release_full(self, baseline_clear);
}

const char *swoop_baseline_name(const SwoopBaseline *self)
{
    return self->name;
}

GVariant *swoop_baseline_to_variant(SwoopBaseline *self)
{
    return g_variant_new_from_data(G_VARIANT_TYPE_BYTESTRING, &self->itself, sizeof self->itself,
                                   TRUE, (GDestroyNotify)swoop_baseline_unref,
                                   swoop_baseline_ref(self));
}

SwoopBaseline *swoop_baseline_from_variant(GVariant *variant)
{
    return *(SwoopBaseline *const *)g_variant_get_data(variant);
}

/* A thread's id is an address, which another build does not share. */
static char **thread_names(const SwoopProfile *profile)
{
    char **names = NULL;
    for (char **text = profile->query.threads; text != NULL && *text != NULL; text++)
        SWOOP_FOR_ARRAY (const SwoopThreadInfo, thread, profile->threads)
            if (swoop_thread_matches(thread, *text))
                swoop_query_list_set(&names, thread->name, TRUE);
    return names;
}

SwoopComparison *swoop_baseline_compare(SwoopBaseline *self, SwoopSession *session,
                                        const SwoopSnapshot *snapshot, GError **error)
{
    if (self->session == NULL && self->kept == snapshot->profile->sources)
        self->session = swoop_session_ref(session);
    if (self->session == NULL) {
        swoop_fail(error, SWOOP_ERROR_FAILED,
                   "Its session was closed before the baseline could be kept. Open that "
                   "session as the baseline.");
        return NULL;
    }
    g_auto(GStrv) threads = thread_names(snapshot->profile);
    SwoopQuery query = snapshot->profile->query;
    query.from_ns = self->range.from_ns;
    query.until_ns = self->range.until_ns;
    query.last_ns = 0;
    query.threads = threads;
    /* A kept session's marks have passed to the open one, and may have been taken away there. */
    query.no_saved_idle = self->kept != NULL && self->session != session;
    return swoop_compare_sessions((SwoopComparisonSide){self->session, query},
                                  (SwoopComparisonSide){session, snapshot->profile->query}, FALSE,
                                  error);
}
