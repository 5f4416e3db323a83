#include "model/session/session-private.h"

#include <unistd.h>

#include "base/text.h"
#include "model/records/warning.h"

#define RECENT_NS (2 * SWOOP_NS_PER_S)

typedef struct {
    gint64 time_ns;
    SwoopTally *totals;
} Tick;

static void tick_free(gpointer data)
{
    Tick *tick = data;
    swoop_tally_free(tick->totals);
    g_free(tick);
}

static void thread_free(gpointer data)
{
    SwoopThread *thread = data;
    g_free((char *)thread->name);
    g_free(thread);
}

static void symbol_clear(gpointer symbol)
{
    g_free((char *)((SwoopPlainSymbol *)symbol)->name);
}

static void variable_free(gpointer variable)
{
    swoop_variable_clear(variable);
    g_free(variable);
}

void swoop_home_free(SwoopHome *self)
{
    close(self->file);
    g_free(self->path);
    g_free(self->trouble);
    g_free(self);
}

void swoop_session_set_listener(SwoopSession *self, const SwoopListenerOps *ops, gpointer listener)
{
    if (self->listener != NULL)
        self->listener_ops->free(self->listener);
    self->listener_ops = ops;
    self->listener = listener;
}

SwoopSession *swoop_session_new(SwoopProgram *program)
{
    SwoopSession *self = g_atomic_rc_box_new0(SwoopSession);
    self->keys = swoop_keys_new();
    self->warnings = swoop_warnings_new();
    self->flash = swoop_flash_copy_new();
    self->stuck = swoop_stuck_new(self);
    self->faults = swoop_array_new(sizeof(SwoopFault), NULL);
    self->threads = g_hash_table_new_full(NULL, NULL, NULL, thread_free);
    self->events = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->handler_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->moments = g_array_new(FALSE, FALSE, sizeof(SwoopMoment));
    self->outside = g_array_new(FALSE, FALSE, sizeof(guint32));
    self->target_counts = swoop_target_counts_new();
    self->stack_use = swoop_stack_uses_new();
    self->symbols = swoop_array_new(sizeof(SwoopPlainSymbol), symbol_clear);
    self->variables = g_ptr_array_new_with_free_func(variable_free);
    self->variables_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    self->changes = g_ptr_array_new();
    self->totals = swoop_tally_new();
    self->sampling = swoop_sampling_new(self);
    self->span_totals = swoop_span_tally_new();
    self->deadlines = swoop_deadlines_new();
    self->end_ns = SWOOP_NO_TIME;
    self->trusts_images = TRUE;
    self->program = swoop_program_ref(program);
    self->resolver = swoop_resolver_new(program);
    self->groups = swoop_key_groups_new(self->keys, program);
    self->sources = swoop_sources_new(program);
    return self;
}

SwoopSession *swoop_session_ref(SwoopSession *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void session_clear(gpointer data)
{
    SwoopSession *self = data;
    g_clear_pointer(&self->running_sums, g_ptr_array_unref);
    g_clear_pointer(&self->task_keys, swoop_task_keys_free);
    g_strfreev(self->idle_marks);
    g_hash_table_unref(self->deadlines);
    g_hash_table_unref(self->handler_names);
    g_array_unref(self->outside);
    g_array_unref(self->faults);
    g_array_unref(self->moments);
    g_clear_pointer(&self->store, swoop_store_free);
    swoop_session_end_live(self);
    swoop_sources_unref(self->sources);
    g_clear_pointer(&self->home, swoop_home_free);
    swoop_resolver_unref(self->resolver);
    swoop_program_unref(self->program);
    swoop_tally_free(self->totals);
    swoop_sampling_unref(self->sampling);
    g_clear_pointer(&self->last_range.sampling, swoop_sampling_unref);
    swoop_span_tally_free(self->span_totals);
    swoop_session_set_listener(self, NULL, NULL);
    g_clear_pointer(&self->last_range.tally, swoop_tally_free);
    g_hash_table_unref(self->threads);
    g_hash_table_unref(self->events);
    g_array_unref(self->target_counts);
    g_array_unref(self->stack_use);
    g_array_unref(self->symbols);
    g_hash_table_unref(self->variables_by_name);
    g_ptr_array_unref(self->variables);
    g_ptr_array_unref(self->changes);
    g_ptr_array_unref(self->warnings);
    swoop_flash_copy_free(self->flash);
    g_free(self->stuck);
    swoop_key_groups_free(self->groups);
    g_clear_pointer(&self->group_totals, g_array_unref);
    swoop_keys_free(self->keys);
}

void swoop_session_free(SwoopSession *self)
{
    g_atomic_rc_box_release_full(self, session_clear);
}

SwoopProgram *swoop_session_program(const SwoopSession *self)
{
    return self->program;
}

SwoopSources *swoop_session_sources(const SwoopSession *self)
{
    return self->sources;
}

SwoopKeys *swoop_session_keys(const SwoopSession *self)
{
    return self->keys;
}

const SwoopSettings *swoop_session_settings(const SwoopSession *self)
{
    return &self->settings;
}

void swoop_session_set_settings(SwoopSession *self, const SwoopSettings *settings)
{
    self->settings = *settings;
}

static void outdate_range(SwoopSession *self, gint64 time_ns)
{
    if (self->last_range.until_ns == SWOOP_NO_TIME || time_ns < self->last_range.until_ns)
        g_clear_pointer(&self->last_range.tally, swoop_tally_free);
}

void swoop_session_add_samples(SwoopSession *self, const SwoopSamples *samples)
{
    if (self->task_keys != NULL)
        samples = swoop_task_keys_apply(self->task_keys, samples);
    guint32 key_count = swoop_keys_count(self->keys);
    swoop_tally_add(self->totals, samples, key_count);
    swoop_stuck_add_samples(self->stuck, samples);
    swoop_sampling_add_samples(self->sampling, samples);
    g_clear_pointer(&self->group_totals, g_array_unref);
    if (self->store != NULL)
        swoop_store_add_samples(self->store, samples, key_count);
    if (samples->times_ns == NULL)
        return;
    if (self->listener != NULL)
        self->listener_ops->add_samples(samples, self->listener);
    for (gsize i = 0; i < samples->count && self->last_range.tally != NULL; i++)
        outdate_range(self, samples->times_ns[i]);
    gint64 earliest_ns = G_MAXINT64;
    for (gsize i = 0; self->changes->len > 0 && i < samples->count; i++)
        earliest_ns = MIN(earliest_ns, samples->times_ns[i]);
    swoop_session_note_change(self, earliest_ns);
}

void swoop_session_add_mark(SwoopSession *self, const SwoopMark *mark)
{
    if (mark->kind == SWOOP_MARK_RESET)
        swoop_stuck_conclude(self->stuck, mark->time_ns);
    self->has_events |= mark->kind == SWOOP_MARK_TEXT;
    self->totals->marks[mark->core][mark->kind] += swoop_mark_weight(mark);
    swoop_sampling_add_mark(self->sampling, mark);
    swoop_moments_add(mark, self->moments);
    if (mark->kind == SWOOP_MARK_RATE && self->history.length > 0) { /* Recent cannot mix rates */
        gint64 now_ns = ((const Tick *)g_queue_peek_tail(&self->history))->time_ns;
        swoop_session_end_live(self);
        swoop_session_tick(self, now_ns);
    }
    if (self->store != NULL)
        swoop_store_add_mark(self->store, mark);
    if (self->listener != NULL)
        self->listener_ops->add_mark(mark, self->listener);
    outdate_range(self, mark->time_ns);
    if (mark->kind != SWOOP_MARK_TEXT)
        swoop_session_note_change(self, mark->time_ns);
}

static gboolean has_bearing(const SwoopSpan *span, const SwoopChanges *changes)
{
    if (span->begin_ns == SWOOP_NO_TIME || changes->of_spans || changes->run == NULL)
        return span->begin_ns != SWOOP_NO_TIME && changes->of_spans;
    return changes->thread != 0 ? changes->thread == span->thread
                                : g_strcmp0(changes->run, span->name) == 0;
}

void swoop_session_add_span(SwoopSession *self, const SwoopSpan *span)
{
    self->has_events = TRUE;
    swoop_span_tally_add(self->span_totals, span);
    SWOOP_FOR_POINTERS (SwoopChanges, changes, self->changes)
        if (has_bearing(span, changes))
            changes->since_ns = MIN(changes->since_ns, span->begin_ns);
    if (self->store != NULL)
        swoop_store_add_span(self->store, span);
    if (self->listener != NULL)
        self->listener_ops->add_span(span, self->listener);
}

void swoop_session_add_counter(SwoopSession *self, const SwoopCounter *counter)
{
    self->has_events = TRUE;
    if (self->store != NULL)
        swoop_store_add_counter(self->store, counter);
    if (self->listener != NULL)
        self->listener_ops->add_counter(counter, self->listener);
}

void swoop_session_set_thread(SwoopSession *self, const SwoopThread *thread)
{
    SwoopThread *copy = g_memdup2(thread, sizeof *thread);
    gboolean named = thread->name != NULL && thread->name[0] != '\0';
    copy->name = named ? swoop_clean_text(thread->name, -1, FALSE) : NULL;
    g_hash_table_insert(self->threads, GUINT_TO_POINTER(thread->id), copy);
    self->names_changed = TRUE;
}

void swoop_session_set_event(SwoopSession *self, guint16 event, const char *name)
{
    g_hash_table_insert(self->events, GUINT_TO_POINTER(event), swoop_clean_text(name, -1, FALSE));
    self->names_changed = TRUE;
}

void swoop_session_add_warning(SwoopSession *self, const char *code, const char *message)
{
    swoop_warnings_add(self->warnings, code, "%s", message);
}

void swoop_session_add_warning_during(SwoopSession *self, SwoopRange during, const char *code,
                                      const char *message)
{
    swoop_warnings_add_during(self->warnings, during, code, message);
}

void swoop_session_add_signs(SwoopSession *self, SwoopSigns signs, gint64 time_ns)
{
    swoop_stuck_add_signs(self->stuck, signs, time_ns);
}

void swoop_session_end_samples(SwoopSession *self)
{
    swoop_stuck_conclude(self->stuck, SWOOP_NO_TIME);
}

void swoop_session_set_warning(SwoopSession *self, const char *code, const char *message)
{
    SwoopWarning *warning = swoop_warnings_find(self->warnings, code);
    if (warning == NULL) {
        swoop_session_add_warning(self, code, message);
        return;
    }
    g_free(warning->message);
    warning->message = swoop_clean_text(message, -1, FALSE);
}

const GArray *swoop_session_target_counts(const SwoopSession *self)
{
    return self->target_counts;
}

gboolean swoop_session_add_target_count(SwoopSession *self, const char *scope, const char *name,
                                        guint64 value)
{
    self->target_counts_changed = TRUE;
    return swoop_target_counts_add(self->target_counts, scope, name, value);
}

void swoop_session_set_symbols(SwoopSession *self, const SwoopPlainSymbol *symbols, guint count)
{
    g_array_set_size(self->symbols, 0);
    for (guint i = 0; i < count; i++) {
        SwoopPlainSymbol copy = {symbols[i].start, symbols[i].end, g_strdup(symbols[i].name)};
        g_array_append_val(self->symbols, copy);
    }
    self->symbols_changed = TRUE;

    g_autoptr(SwoopProgram) old = self->program;
    self->program = swoop_program_new_with_symbols(old, symbols, count);
    swoop_session_resolve_anew(self);
}

void swoop_session_resolve_anew(SwoopSession *self)
{
    swoop_resolver_unref(self->resolver);
    self->resolver = swoop_resolver_new(self->program);
    swoop_key_groups_free(self->groups);
    self->groups = swoop_key_groups_new(self->keys, self->program);
    g_clear_pointer(&self->group_totals, g_array_unref);
    swoop_session_set_listener(self, NULL, NULL);
}

SwoopRange swoop_session_range(const SwoopSession *self, const SwoopQuery *query)
{
    SwoopRange range = swoop_query_range(query);
    if (query->last_ns == 0 || self->end_ns == SWOOP_NO_TIME)
        return range;
    gint64 end_ns =
        range.until_ns == SWOOP_NO_TIME ? self->end_ns : MIN(range.until_ns, self->end_ns);
    range.from_ns = MAX(range.from_ns, MAX(end_ns - query->last_ns, 0));
    return range;
}

void swoop_session_extend(SwoopSession *self, gint64 end_ns)
{
    self->end_ns = MAX(self->end_ns, MIN(end_ns, SWOOP_MAX_TIME_NS));
}

gint64 swoop_session_length_ns(const SwoopSession *self, SwoopRange range)
{
    if (self->end_ns == SWOOP_NO_TIME)
        return SWOOP_NO_TIME;
    gint64 until_ns =
        range.until_ns == SWOOP_NO_TIME ? self->end_ns : MIN(range.until_ns, self->end_ns);
    gint64 begin_ns = (gint64)MIN(self->settings.begin_ns, (guint64)SWOOP_MAX_TIME_NS);
    return MAX(until_ns - MAX(range.from_ns, begin_ns), 0);
}

const char *swoop_session_warning(const SwoopSession *self, const char *code)
{
    const SwoopWarning *warning = swoop_warnings_find(self->warnings, code);
    return warning != NULL ? warning->message : NULL;
}

gboolean swoop_session_has_events(const SwoopSession *self)
{
    return self->has_events;
}

gboolean swoop_session_has_samples(const SwoopSession *self)
{
    for (guint32 id = 0; id < self->totals->samples->len; id++)
        if (swoop_tally_get(self->totals, id) > 0 &&
            swoop_keys_get(self->keys, id)->activity != SWOOP_ACTIVITY_UNAVAILABLE)
            return TRUE;
    return FALSE;
}

void swoop_session_tick(SwoopSession *self, gint64 now_ns)
{
    Tick *tick = SWOOP_NEW(Tick, now_ns, swoop_tally_copy(self->totals));
    g_queue_push_tail(&self->history, tick);

    /* Keep as the oldest the tick that lies nearest to the start of the Recent window. */
    while (self->history.length > 2) {
        const Tick *first = self->history.head->data, *second = self->history.head->next->data;
        if (now_ns - (first->time_ns + second->time_ns) / 2 < RECENT_NS)
            break;
        tick_free(g_queue_pop_head(&self->history));
    }
}

void swoop_session_end_live(SwoopSession *self)
{
    g_queue_clear_full(&self->history, tick_free);
}

const SwoopTally *swoop_session_totals_before_recent(SwoopSession *self)
{
    const Tick *oldest = g_queue_peek_head(&self->history);
    return oldest != NULL ? oldest->totals : NULL;
}

const GArray *swoop_session_group_totals(SwoopSession *self)
{
    if (self->group_totals == NULL)
        self->group_totals = swoop_key_groups_count(self->groups, self->totals, NULL);
    return self->group_totals;
}

void swoop_session_sampled_cores(SwoopSession *self, gboolean sampled[SWOOP_MAX_CORES])
{
    const GArray *group_totals = swoop_session_group_totals(self);
    SWOOP_FOR_ARRAY (const SwoopKeyCount, group, group_totals)
        sampled[swoop_keys_get(self->keys, group->key)->core] = TRUE;
}
