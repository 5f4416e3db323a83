#include "ui/document/instruments-model.h"

#include "base/error.h"
#include "elf/code/timed-function.h"
#include "elf/image/function-names.h"
#include "elf/variables/expression.h"

#define KEY "instruments-model"

/* The recording tells its methods only when asked, and a frozen view brings no snapshots. */
#define FOLLOW_MS 250

static const char *const option_keys[] = {[SWOOP_WATCHED] = "watch", [SWOOP_TIMED] = "time"};

/* What holds for one recording. */
typedef struct {
    SwoopControl *control; /* NULL unless one is live */
    SwoopProgram *program;
    char **watched, **timed; /* what it was last given */
    gboolean by_halting;
    gboolean may_halt, is_asking, has_judged;
} Live;

struct _SwoopInstrumentsModel {
    GObject parent_instance;
    SwoopDocument *document; /* NULL once disposed of */
    SwoopOptionsModel *options;
    Live live;
    guint timer;

    SwoopChoices *choices;
    GError *error;
    char **judged[SWOOP_N_CHOICE_KINDS]; /* the lists of the newest look-up */
    guint look_up, hand_over;            /* a job that is not the newest of its kind is dropped */
    gboolean is_looking;
};

G_DEFINE_FINAL_TYPE(SwoopInstrumentsModel, swoop_instruments_model, G_TYPE_OBJECT)

/* The input of work on another thread. */
typedef struct {
    guint number;
    SwoopConfig config;    /* with the lists to use */
    SwoopProgram *program; /* NULL if it is to be loaded */
    SwoopChoiceKind kind;  /* of what is to be added */
    char *text;
} Job;

static void job_free(gpointer data)
{
    Job *job = data;
    swoop_config_clear(&job->config);
    g_clear_pointer(&job->program, swoop_program_unref);
    g_free(job->text);
    g_free(job);
}

static Job *job_new(SwoopInstrumentsModel *self, guint number)
{
    return SWOOP_NEW(Job, number, swoop_config_copy(swoop_options_model_config(self->options)),
                     self->live.program != NULL ? swoop_program_ref(self->live.program) : NULL);
}

static void run(SwoopInstrumentsModel *self, Job *job, GTaskThreadFunc work,
                GAsyncReadyCallback done, gpointer data)
{
    g_autoptr(GTask) task = g_task_new(self, NULL, done, data);
    g_task_set_task_data(task, job, job_free);
    g_task_run_in_thread(task, work);
}

static gboolean load_program(GTask *task, Job *job)
{
    GError *error = NULL;
    if (job->program == NULL)
        job->program = swoop_config_load_program(&job->config, &error);
    if (job->program == NULL)
        g_task_return_error(task, error);
    return job->program != NULL;
}

static gboolean lists_equal(char **a, char **b)
{
    return a == NULL || b == NULL ? a == b
                                  : g_strv_equal((const char *const *)a, (const char *const *)b);
}

static void set_list(char ***slot, char **list)
{
    g_auto(GStrv) old = *slot;
    *slot = g_strdupv(list);
}

char **swoop_instruments_model_list(SwoopInstrumentsModel *self, SwoopChoiceKind kind)
{
    const SwoopConfig *config = swoop_options_model_config(self->options);
    return kind == SWOOP_WATCHED ? config->watches : config->timed;
}

gboolean swoop_instruments_model_can_choose(SwoopInstrumentsModel *self)
{
    return swoop_options_model_config(self->options)->stream == NULL;
}

gboolean swoop_instruments_model_is_live(SwoopInstrumentsModel *self)
{
    return self->live.control != NULL;
}

SwoopControlState swoop_instruments_model_state(SwoopInstrumentsModel *self)
{
    return self->live.control != NULL ? swoop_control_state(self->live.control)
                                      : (SwoopControlState){0};
}

SwoopWatchMethod swoop_instruments_model_method(SwoopInstrumentsModel *self,
                                                const SwoopWatch *watch)
{
    return self->live.control != NULL ? swoop_control_watch_method(self->live.control, watch->name)
                                      : SWOOP_WATCH_UNREAD;
}

SwoopTimingWay swoop_instruments_model_way(SwoopInstrumentsModel *self, const SwoopChoice *choice)
{
    SwoopControlState state = swoop_instruments_model_state(self);
    return !state.knows_timing || choice->bounds == NULL       ? SWOOP_TIMING_UNKNOWN
           : choice->bounds->function->isr && state.timing.swo ? SWOOP_TIMING_BY_EXCEPTIONS
           : state.timing.comparators                          ? SWOOP_TIMING_BY_COMPARATORS
           : !state.timing.halting                             ? SWOOP_TIMING_IMPOSSIBLE
           : self->live.may_halt                               ? SWOOP_TIMING_BY_HALTING
                                                               : SWOOP_TIMING_NEEDS_CONSENT;
}

static void prepare_in_thread(GTask *task, gpointer self, gpointer data, GCancellable *unused)
{
    const Job *job = data;
    g_task_return_pointer(task,
                          swoop_instruments_new(job->program, job->config.watches,
                                                job->config.timed, job->config.time_by_halting,
                                                NULL),
                          (GDestroyNotify)swoop_instruments_unref);
}

static void on_prepared(GObject *object, GAsyncResult *result, gpointer unused)
{
    SwoopInstrumentsModel *self = SWOOP_INSTRUMENTS_MODEL(object);
    const Job *job = g_task_get_task_data(G_TASK(result));
    g_autoptr(SwoopInstruments) instruments = g_task_propagate_pointer(G_TASK(result), NULL);
    if (job->number == self->hand_over && instruments != NULL)
        swoop_control_set_instruments(self->live.control, instruments);
}

/* Each change costs the recording a gap, so it is given only what differs. A function that it has
 * no way to time is given too, for its warning to say why. */
static void steer(SwoopInstrumentsModel *self)
{
    Live *live = &self->live;
    if (live->control == NULL || self->is_looking || self->choices == NULL)
        return;
    g_auto(GStrv) watched = swoop_choices_sound(self->choices, SWOOP_WATCHED);
    g_auto(GStrv) timed = swoop_choices_sound(self->choices, SWOOP_TIMED);
    gboolean needs_consent = FALSE, by_halting = FALSE;
    SWOOP_FOR_ARRAY (const SwoopChoice, choice, self->choices->of[SWOOP_TIMED]) {
        SwoopTimingWay way = swoop_instruments_model_way(self, choice);
        needs_consent |= way == SWOOP_TIMING_NEEDS_CONSENT;
        by_halting |= way == SWOOP_TIMING_BY_HALTING;
    }
    if (!lists_equal(watched, live->watched) || !lists_equal(timed, live->timed) ||
        by_halting != live->by_halting) {
        Job *job = job_new(self, ++self->hand_over);
        set_list(&job->config.watches, watched);
        set_list(&job->config.timed, timed);
        set_list(&live->watched, watched);
        set_list(&live->timed, timed);
        live->by_halting = job->config.time_by_halting = by_halting;
        run(self, job, prepare_in_thread, on_prepared, NULL);
    }
    if (needs_consent && !live->is_asking) {
        live->is_asking = TRUE;
        g_signal_emit_by_name(self, "needs-halting");
    }
}

static void look_up_in_thread(GTask *task, gpointer self, gpointer data, GCancellable *unused)
{
    Job *job = data;
    if (load_program(task, job))
        g_task_return_pointer(
            task, swoop_choices_new(job->program, job->config.watches, job->config.timed),
            (GDestroyNotify)swoop_choices_free);
}

static void on_looked_up(GObject *object, GAsyncResult *result, gpointer unused)
{
    SwoopInstrumentsModel *self = SWOOP_INSTRUMENTS_MODEL(object);
    if (((const Job *)g_task_get_task_data(G_TASK(result)))->number != self->look_up)
        return;
    g_clear_pointer(&self->choices, swoop_choices_free);
    g_clear_error(&self->error);
    self->choices = g_task_propagate_pointer(G_TASK(result), &self->error);
    self->is_looking = FALSE;
    if (self->live.control != NULL && !self->live.has_judged) {
        self->live.has_judged = TRUE;
        g_signal_emit_by_name(self, "skipped");
    }
    steer(self);
    g_signal_emit_by_name(self, "changed");
}

static void look_up(SwoopInstrumentsModel *self, SwoopProgram *loaded)
{
    Job *job = job_new(self, ++self->look_up);
    if (job->program == NULL && loaded != NULL)
        job->program = swoop_program_ref(loaded);
    for (guint kind = 0; kind < SWOOP_N_CHOICE_KINDS; kind++)
        set_list(&self->judged[kind], swoop_instruments_model_list(self, kind));
    self->is_looking = TRUE;
    run(self, job, look_up_in_thread, on_looked_up, NULL);
}

void swoop_instruments_model_reload(SwoopInstrumentsModel *self)
{
    if (self->live.control == NULL) {
        g_clear_pointer(&self->choices, swoop_choices_free);
        g_clear_error(&self->error);
    }
    look_up(self, NULL);
}

/* No file is read for the lists' sake unless something has asked about them. */
static void on_options_changed(SwoopInstrumentsModel *self)
{
    gboolean differs = FALSE;
    for (guint kind = 0; kind < SWOOP_N_CHOICE_KINDS; kind++)
        differs |= !lists_equal(self->judged[kind], swoop_instruments_model_list(self, kind));
    if (differs && (self->choices != NULL || self->is_looking))
        look_up(self, self->choices != NULL ? self->choices->program : NULL);
    g_signal_emit_by_name(self, "changed");
}

static gboolean follow(gpointer data)
{
    SwoopInstrumentsModel *self = data;
    if (self->judged[SWOOP_WATCHED] != NULL || self->judged[SWOOP_TIMED] != NULL)
        steer(self);
    g_signal_emit_by_name(self, "changed");
    return G_SOURCE_CONTINUE;
}

static void end_live(SwoopInstrumentsModel *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    g_clear_pointer(&self->live.control, swoop_control_unref);
    g_clear_pointer(&self->live.program, swoop_program_unref);
    g_strfreev(self->live.watched);
    g_strfreev(self->live.timed);
    self->live = (Live){0};
    self->hand_over++;
}

/* The document's config has been prepared by the time of the first snapshot. */
static void on_document_changed(SwoopInstrumentsModel *self)
{
    const SwoopConfig *config = swoop_document_config(self->document);
    const SwoopSnapshot *snapshot = swoop_document_snapshot(self->document);
    gboolean is_live = swoop_document_state(self->document) == SWOOP_DOCUMENT_RECORDING &&
                       config->stream == NULL && snapshot != NULL;
    SwoopControl *control = is_live ? config->control : NULL;
    if (control == self->live.control)
        return;
    end_live(self);
    if (control != NULL) {
        self->live =
            (Live){swoop_control_ref(control), swoop_program_ref(snapshot->profile->program),
                   g_strdupv(config->watches), g_strdupv(config->timed)};
        self->timer = g_timeout_add(FOLLOW_MS, follow, self);
        look_up(self, NULL);
    }
    g_signal_emit_by_name(self, "changed");
}

static void check_in_thread(GTask *task, gpointer self, gpointer data, GCancellable *unused)
{
    Job *job = data;
    if (!load_program(task, job))
        return;
    gboolean is_watch = job->kind == SWOOP_WATCHED;
    char ***list = is_watch ? &job->config.watches : &job->config.timed;
    if (!swoop_query_list_has(*list, job->text))
        swoop_query_list_set(list, job->text, TRUE);
    g_autoptr(SwoopChoices) choices =
        swoop_choices_new(job->program, is_watch ? *list : NULL, is_watch ? NULL : *list);
    const SwoopChoice *added = swoop_choices_find(choices, job->kind, job->text);
    if (added->problem != NULL) {
        g_task_return_new_error(task, SWOOP_ERROR, SWOOP_ERROR_BAD_VALUE, "%s", added->problem);
    } else if (is_watch) {
        g_autoptr(SwoopExpression) parsed = swoop_expression_parse(job->text, NULL);
        g_task_return_pointer(task, swoop_expression_spell(parsed), g_free);
    } else {
        /* Another spelling may be listed already, and an address would not outlast a rebuild. */
        const SwoopChoice *first = &g_array_index(choices->of[SWOOP_TIMED], SwoopChoice, 0);
        while (first->bounds == NULL || first->bounds->function != added->bounds->function)
            first++;
        g_task_return_pointer(task,
                              first == added && g_ascii_isdigit(*job->text)
                                  ? swoop_timed_function_text(job->program, added->bounds->function)
                                  : g_strdup(first->text),
                              g_free);
    }
}

static void change_list(SwoopInstrumentsModel *self, SwoopChoiceKind kind, const char *text,
                        gboolean listed)
{
    g_auto(GStrv) list = g_strdupv(swoop_instruments_model_list(self, kind));
    if (swoop_query_list_has(list, text) == listed)
        return;
    swoop_query_list_set(&list, text, listed);
    swoop_options_model_set_list(self->options, option_keys[kind], list);
    swoop_options_model_remember(self->options);
}

static void on_checked(GObject *object, GAsyncResult *result, gpointer data)
{
    SwoopInstrumentsModel *self = SWOOP_INSTRUMENTS_MODEL(object);
    g_autoptr(GTask) outer = data;
    GError *error = NULL;
    char *text = g_task_propagate_pointer(G_TASK(result), &error);
    if (text != NULL && self->document != NULL)
        change_list(self, ((const Job *)g_task_get_task_data(G_TASK(result)))->kind, text, TRUE);
    if (text != NULL)
        g_task_return_pointer(outer, text, g_free);
    else
        g_task_return_error(outer, error);
}

void swoop_instruments_model_add(SwoopInstrumentsModel *self, SwoopChoiceKind kind,
                                 const char *text, GAsyncReadyCallback done, gpointer data)
{
    Job *job = job_new(self, 0);
    job->kind = kind;
    job->text = g_strstrip(g_strdup(text));
    if (job->program == NULL && self->choices != NULL)
        job->program = swoop_program_ref(self->choices->program);
    run(self, job, check_in_thread, on_checked, g_task_new(self, NULL, done, data));
}

void swoop_instruments_model_remove(SwoopInstrumentsModel *self, SwoopChoiceKind kind,
                                    const char *text)
{
    g_autofree char *copy = g_strdup(text); /* it may be the list's own */
    change_list(self, kind, copy, FALSE);
}

const char *swoop_instruments_model_entry_for(SwoopInstrumentsModel *self, SwoopProgram *program,
                                              const SwoopFunction *function)
{
    for (char **text = swoop_instruments_model_list(self, SWOOP_TIMED);
         function != NULL && text != NULL && *text != NULL; text++)
        if (swoop_function_matches(program, function, *text))
            return *text;
    return NULL;
}

gboolean swoop_instruments_model_is_asking(SwoopInstrumentsModel *self)
{
    return self->live.is_asking;
}

void swoop_instruments_model_answer(SwoopInstrumentsModel *self, gboolean may_halt)
{
    if (!self->live.is_asking)
        return;
    self->live.may_halt = may_halt;
    SWOOP_FOR_ARRAY (const SwoopChoice, choice, self->choices->of[SWOOP_TIMED])
        if (swoop_instruments_model_way(self, choice) == SWOOP_TIMING_NEEDS_CONSENT)
            change_list(self, SWOOP_TIMED, choice->text, FALSE);
    self->live.is_asking = FALSE;
    steer(self);
    g_signal_emit_by_name(self, "changed");
}

const SwoopChoices *swoop_instruments_model_choices(SwoopInstrumentsModel *self)
{
    return self->choices;
}

const GError *swoop_instruments_model_error(SwoopInstrumentsModel *self)
{
    return self->error;
}

SwoopInstrumentsModel *swoop_instruments_model_new(SwoopDocument *document,
                                                   SwoopOptionsModel *options)
{
    SwoopInstrumentsModel *self = g_object_new(SWOOP_TYPE_INSTRUMENTS_MODEL, NULL);
    self->document = document;
    self->options = g_object_ref(options);
    g_object_set_data_full(G_OBJECT(document), KEY, g_object_ref(self), g_object_unref);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_document_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(document, "updated", G_CALLBACK(on_document_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(options, "changed", G_CALLBACK(on_options_changed), self,
                            G_CONNECT_SWAPPED);
    return self;
}

SwoopInstrumentsModel *swoop_instruments_model_of(SwoopDocument *document)
{
    return g_object_get_data(G_OBJECT(document), KEY);
}

static void instruments_model_dispose(GObject *object)
{
    SwoopInstrumentsModel *self = SWOOP_INSTRUMENTS_MODEL(object);
    end_live(self);
    self->look_up++;
    self->document = NULL;
    G_OBJECT_CLASS(swoop_instruments_model_parent_class)->dispose(object);
}

static void instruments_model_finalize(GObject *object)
{
    SwoopInstrumentsModel *self = SWOOP_INSTRUMENTS_MODEL(object);
    g_clear_pointer(&self->choices, swoop_choices_free);
    g_clear_error(&self->error);
    for (guint kind = 0; kind < SWOOP_N_CHOICE_KINDS; kind++)
        g_strfreev(self->judged[kind]);
    g_object_unref(self->options);
    G_OBJECT_CLASS(swoop_instruments_model_parent_class)->finalize(object);
}

static void swoop_instruments_model_class_init(SwoopInstrumentsModelClass *class)
{
    static const char *const signals[] = {"changed", "skipped", "needs-halting"};
    G_OBJECT_CLASS(class)->dispose = instruments_model_dispose;
    G_OBJECT_CLASS(class)->finalize = instruments_model_finalize;
    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
        g_signal_new(signals[i], SWOOP_TYPE_INSTRUMENTS_MODEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                     NULL, G_TYPE_NONE, 0);
}

static void swoop_instruments_model_init(SwoopInstrumentsModel *self)
{
}
