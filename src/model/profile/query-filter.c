#include "model/profile/query-filter.h"

#include "model/profile/find-function.h"
#include "model/session/idle-marks.h"
#include "model/session/session-private.h"

static void event_clear(gpointer event)
{
    g_free(((SwoopEventKind *)event)->name);
}

SWOOP_DEFINE_ORDER(compare_events, SwoopEventKind, id)

static int lowest_with_spans(const SwoopSession *session)
{
    const GPtrArray *totals = session->span_totals->totals;
    guint core = totals->len > 0 ? SWOOP_MAX_CORES : 0;
    for (guint i = 0; i < totals->len; i++)
        core = MIN(core, ((const SwoopSpanTotal *)totals->pdata[i])->core);
    return (int)core;
}

/* The event and the core are chosen by the whole session, so that every range shows the same. */
static void choose_event(SwoopQueryFilter *self)
{
    SwoopSession *session = self->session;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const GArray *group_totals = swoop_session_group_totals(session);
    SWOOP_FOR_ARRAY (const SwoopKeyCount, group, group_totals) {
        guint16 event = swoop_keys_get(session->keys, group->key)->event;
        if (!g_hash_table_add(seen, GUINT_TO_POINTER(event)))
            continue;
        const char *name = g_hash_table_lookup(session->events, GUINT_TO_POINTER(event));
        SwoopEventKind kind = {event, name != NULL ? g_strdup(name)
                                      : event == 0 ? g_strdup("time")
                                                   : g_strdup_printf("event %u", event)};
        g_array_append_val(self->events, kind);
    }
    g_array_sort(self->events, compare_events);

    self->event = self->query.event != NULL ? -1 : 0;
    for (guint i = self->events->len; i-- > 0;) {
        const SwoopEventKind *kind = &g_array_index(self->events, SwoopEventKind, i);
        if (self->query.event == NULL || g_str_equal(self->query.event, kind->name))
            self->event = kind->id;
    }
}

static void choose_core(SwoopQueryFilter *self)
{
    gboolean sampled[SWOOP_MAX_CORES] = {0};
    swoop_session_sampled_cores(self->session, sampled);
    for (guint8 core = 0; core < SWOOP_MAX_CORES; core++)
        if (sampled[core])
            g_array_append_val(self->cores, core);

    self->core = self->query.core;
    if (!swoop_settings_has_streams(&self->session->settings))
        return;
    if (self->core == SWOOP_ANY_CORE)
        self->core = self->cores->len > 0 ? g_array_index(self->cores, guint8, 0)
                                          : lowest_with_spans(self->session);
    else if (self->cores->len == 1 && sampled[0])
        self->core = 0; /* an unframed stream carries no id, and is the only one */
}

static void choose_threads(SwoopQueryFilter *self)
{
    for (char **text = self->query.threads; text != NULL && *text != NULL; text++)
        SWOOP_FOR_ARRAY (const SwoopThreadInfo, thread, self->threads)
            if (swoop_thread_matches(thread, *text))
                g_hash_table_add(self->chosen_threads, GUINT_TO_POINTER(thread->id));
}

static void choose_idle_functions(SwoopQueryFilter *self)
{
    SwoopProgram *program = self->session->program;
    for (char **text = self->query.idle; text != NULL && *text != NULL; text++)
        SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(program)) {
            if (swoop_function_matches(program, function, *text))
                g_hash_table_add(self->idle_functions, (gpointer)function);
        }
}

static gboolean is_idle_thread(const SwoopQueryFilter *self, guint32 id)
{
    const SwoopThreadInfo *thread = swoop_threads_find(self->threads, id);
    return thread != NULL && thread->idle;
}

/* A handler's samples carry the thread that it interrupted. Where a sample does not say whether it
 * was taken in a handler, its function has to. */
static gboolean is_of_idle_thread(const SwoopQueryFilter *self, const SwoopKey *key,
                                  const SwoopFunction *function)
{
    if (key->exception > 1 || !is_idle_thread(self, key->thread) ||
        (function != NULL && function->isr))
        return FALSE;
    return key->exception == 1 ||
           swoop_idle_code_fits_thread(swoop_resolver_idle_code(self->session->resolver), function);
}

/* A sample whose thread is unknown is judged like most of its function's other samples. */
static void choose_idle_thread_functions(SwoopQueryFilter *self)
{
    SwoopSession *session = self->session;
    if (swoop_threads_find(self->threads, 0) == NULL)
        return;
    guint count = swoop_program_function_count(session->program);
    g_autofree double *idle_lead = g_new0(double, count + 1);
    const GArray *group_totals = swoop_session_group_totals(session);
    SWOOP_FOR_ARRAY (const SwoopKeyCount, own, group_totals) {
        const SwoopKey *key = swoop_keys_get(session->keys, own->key);
        if (key->thread == 0 || key->activity != SWOOP_ACTIVITY_CODE)
            continue;
        const SwoopFunction *function =
            swoop_resolver_get(session->resolver, own->key, key->address, SWOOP_DETAIL_NAMES)
                .function;
        if (function != NULL)
            idle_lead[function->index] +=
                (double)own->samples * (is_of_idle_thread(self, key, function) ? 1 : -1);
    }
    for (guint i = 0; i < count; i++)
        if (idle_lead[i] > 0)
            g_hash_table_add(self->idle_thread_functions,
                             (gpointer)swoop_program_function(session->program, i));
}

/* Without threads or stacks, nothing tells who called a function that the idle loop shares. The
 * loop spends less time in each than in its own code, so with over twice that it is mostly work. */
static void choose_shared_functions(SwoopQueryFilter *self)
{
    SwoopSession *session = self->session;
    SwoopIdleCode *idle_code = swoop_resolver_idle_code(session->resolver);
    if (self->threads->len > 0 || !swoop_idle_code_exists(idle_code))
        return;
    guint count = swoop_program_function_count(session->program);
    g_autofree guint64 *shared = g_new0(guint64, count + 1);
    guint64 idle = 0;
    const GArray *group_totals = swoop_session_group_totals(session);
    SWOOP_FOR_ARRAY (const SwoopKeyCount, own, group_totals) {
        const SwoopKey *key = swoop_keys_get(session->keys, own->key);
        if (key->callers != 0 || key->exception > 1 || key->activity != SWOOP_ACTIVITY_CODE)
            continue;
        const SwoopFunction *function =
            swoop_resolver_get(session->resolver, own->key, key->address, SWOOP_DETAIL_NAMES)
                .function;
        if (swoop_idle_code_shares(idle_code, function))
            shared[function->index] += own->samples;
        else if (swoop_idle_code_has(idle_code, function))
            idle += own->samples;
    }
    for (guint i = 0; i < count; i++)
        if (shared[i] > 0 && shared[i] <= 2 * idle)
            g_hash_table_add(self->idle_thread_functions,
                             (gpointer)swoop_program_function(session->program, i));
}

SwoopQueryFilter *swoop_query_filter_new(SwoopSession *session, const SwoopQuery *query)
{
    SwoopQueryFilter *self =
        SWOOP_NEW(SwoopQueryFilter, .session = session, .query = swoop_query_copy(query),
                  .threads = swoop_session_threads(session),
                  .events = swoop_array_new(sizeof(SwoopEventKind), event_clear),
                  .cores = g_array_new(FALSE, FALSE, sizeof(guint8)),
                  .chosen_threads = g_hash_table_new(NULL, NULL),
                  .idle_functions = g_hash_table_new(NULL, NULL),
                  .idle_thread_functions = g_hash_table_new(NULL, NULL), );
    g_strfreev(self->query.idle);
    self->query.idle = swoop_session_idle_marks_for(session, query);
    choose_core(self);
    choose_event(self);
    choose_threads(self);
    choose_idle_functions(self);
    choose_idle_thread_functions(self);
    choose_shared_functions(self);
    return self;
}

void swoop_query_filter_free(SwoopQueryFilter *self)
{
    swoop_query_clear(&self->query);
    g_array_unref(self->threads);
    g_array_unref(self->events);
    g_array_unref(self->cores);
    g_hash_table_unref(self->chosen_threads);
    g_hash_table_unref(self->idle_functions);
    g_hash_table_unref(self->idle_thread_functions);
    g_free(self);
}

gboolean swoop_query_filter_passes(const SwoopQueryFilter *self, const SwoopKey *key)
{
    return (self->core == SWOOP_ANY_CORE || key->core == self->core) && key->event == self->event &&
           (!self->query.running_only || key->thread_state <= SWOOP_THREAD_STATE_RUNNING);
}

gboolean swoop_query_filter_passes_thread(const SwoopQueryFilter *self, guint32 thread)
{
    return self->query.threads == NULL ||
           g_hash_table_contains(self->chosen_threads, GUINT_TO_POINTER(thread));
}

gboolean swoop_query_filter_passes_mark(const SwoopQueryFilter *self, const SwoopMark *mark)
{
    return swoop_query_filter_passes_span(self, 0, mark->core);
}

gboolean swoop_query_filter_passes_span(const SwoopQueryFilter *self, guint32 thread, guint core)
{
    return (core == 0 || self->core <= 0 || (int)core == self->core) &&
           (thread == 0 || swoop_query_filter_passes_thread(self, thread));
}

static gboolean is_called_by_idle_code(const SwoopQueryFilter *self, const SwoopKey *key)
{
    SwoopResolver *resolver = self->session->resolver;
    SwoopIdleCode *idle_code = swoop_resolver_idle_code(resolver);
    if (key->exception != 1 || !swoop_idle_code_exists(idle_code))
        return FALSE;
    for (const SwoopCaller *caller =
             swoop_resolver_callers(resolver, self->session->keys, key, SWOOP_DETAIL_NAMES);
         caller != NULL; caller = caller->caller)
        if (swoop_idle_code_has(idle_code, caller->resolved.function))
            return TRUE;
    return FALSE;
}

static gboolean is_kernel_idle(const SwoopQueryFilter *self, const SwoopKey *key,
                               const SwoopFunction *function)
{
    return swoop_idle_code_has(swoop_resolver_idle_code(self->session->resolver), function) ||
           is_called_by_idle_code(self, key) || is_of_idle_thread(self, key, function) ||
           (key->thread == 0 && key->exception <= 1 &&
            g_hash_table_contains(self->idle_thread_functions, function));
}

gboolean swoop_query_filter_is_idle(const SwoopQueryFilter *self, const SwoopKey *key,
                                    const SwoopResolved *resolved)
{
    if (is_kernel_idle(self, key, resolved->function))
        return TRUE;
    if (self->query.idle == NULL)
        return FALSE;
    for (char **mark = self->query.idle; *mark != NULL; mark++)
        if (swoop_idle_mark_covers(*mark, resolved))
            return TRUE;
    for (guint level = 0; level + 1 < resolved->depth; level++)
        if (swoop_query_list_has(self->query.idle, resolved->frames[level].name) ||
            swoop_query_list_has(self->query.idle, resolved->frames[level].short_name))
            return TRUE;
    return g_hash_table_contains(self->idle_functions, resolved->function);
}

static gboolean same_set(GHashTable *a, GHashTable *b)
{
    SWOOP_FOR_TABLE (item, unused, a)
        if (!g_hash_table_contains(b, item))
            return FALSE;
    return g_hash_table_size(a) == g_hash_table_size(b);
}

static gboolean same_list(char **a, char **b)
{
    return a == NULL || b == NULL ? a == b
                                  : g_strv_equal((const char *const *)a, (const char *const *)b);
}

static gboolean judges_threads_like(const SwoopQueryFilter *self, const SwoopQueryFilter *other)
{
    for (guint i = 0; i < self->threads->len; i++) {
        guint32 id = g_array_index(self->threads, SwoopThreadInfo, i).id;
        if (is_idle_thread(self, id) != is_idle_thread(other, id) ||
            swoop_query_filter_passes_thread(self, id) !=
                swoop_query_filter_passes_thread(other, id))
            return FALSE;
    }
    return TRUE;
}

gboolean swoop_query_filter_equal(const SwoopQueryFilter *a, const SwoopQueryFilter *b)
{
    return a->core == b->core && a->event == b->event &&
           a->query.running_only == b->query.running_only &&
           same_list(a->query.threads, b->query.threads) &&
           same_list(a->query.idle, b->query.idle) && judges_threads_like(a, b) &&
           judges_threads_like(b, a) &&
           same_set(a->idle_thread_functions, b->idle_thread_functions);
}
