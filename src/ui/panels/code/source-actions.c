#include "ui/panels/code/source-actions.h"

#include "elf/code/timed-function.h"
#include "elf/variables/expression.h"
#include "model/annotation/heat.h"
#include "model/annotation/hotspot.h"
#include "ui/document/instruments-model.h"
#include "ui/panels/timing-menu.h"
#include "ui/widgets/shortcuts.h"
#include "ui/widgets/widgets.h"

#define KEY "source-actions"
#define MOST_SCANNED_BYTES 65536

typedef enum {
    FOR_MENU,
    TO_WATCH,
    TO_TIME,
} Purpose;

/* Finds the function that a line was written in. */
typedef struct {
    Purpose purpose;
    SwoopProfile *profile;
    SwoopLocation location;
    char *expression; /* to watch; it gets its variable's scope */

    const SwoopFunction *function; /* NULL if the line is of an inlined one, or of none */
    char *text;                    /* that names it for timing, or NULL */
} Job;

typedef struct {
    SwoopDocument *document;
    const char *file;
    GSimpleActionGroup *actions;
    GMenu *timing;
    guint line; /* that the menu is of, or soon will be */
    Job known;  /* of that line; without a profile until it has been looked up */
} State;

static State *state_of(gpointer view)
{
    return g_object_get_data(view, KEY);
}

static void job_clear(Job *job)
{
    g_clear_pointer(&job->profile, swoop_profile_unref);
    g_clear_pointer(&job->expression, g_free);
    g_clear_pointer(&job->text, g_free);
}

static void job_free(gpointer job)
{
    job_clear(job);
    g_free(job);
}

/* The name of the inlined function that has the line, or NULL if it is the host's own. */
static const char *inlined_at(SwoopProgram *program, const SwoopFunction *host, SwoopLocation line)
{
    for (guint64 offset = 0; offset < MIN(host->size, MOST_SCANNED_BYTES); offset += 2) {
        SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
        guint depth = swoop_program_frames_at(program, host->address + offset, frames);
        for (guint level = depth; level-- > 0;)
            if (frames[level].at.line == line.line &&
                swoop_same_source(frames[level].at.file, line.file))
                return level + 1 < depth ? frames[level].short_name : NULL;
    }
    return NULL;
}

static void qualify(Job *job, const char *function)
{
    g_autoptr(SwoopExpression) parsed = swoop_expression_parse(job->expression, NULL);
    if (parsed == NULL || parsed->variable == NULL)
        return;
    g_autoptr(SwoopGlobals) globals = swoop_globals_new(job->profile->program);
    g_autofree char *name =
        swoop_globals_qualify(globals, parsed->variable, function, job->location.file);
    g_free(job->expression);
    job->expression = swoop_expression_spell_steps(name, parsed->steps);
}

static void look_up_in_thread(GTask *task, gpointer view, gpointer data, GCancellable *unused)
{
    Job *job = data;
    SwoopProgram *program = job->profile->program;
    const SwoopFunction *host = swoop_hotspot_of_line(job->profile, job->location, NULL).function;
    const char *inlined = host != NULL ? inlined_at(program, host, job->location) : NULL;
    job->function = inlined == NULL ? host : NULL;
    job->text =
        job->function != NULL ? swoop_timed_function_text(program, host) : g_strdup(inlined);
    if (job->purpose == TO_WATCH)
        qualify(job, job->function != NULL ? host->short_name : inlined);
    g_task_return_boolean(task, TRUE);
}

/* The entry of the timed list that means the line's function, or NULL. */
static const char *timed_entry(const State *state, const Job *job)
{
    SwoopInstrumentsModel *model = swoop_instruments_model_of(state->document);
    if (job->text != NULL &&
        swoop_query_list_has(swoop_instruments_model_list(model, SWOOP_TIMED), job->text))
        return job->text;
    return swoop_instruments_model_entry_for(model, job->profile->program, job->function);
}

static void enable(const State *state, const char *name, gboolean enabled)
{
    g_simple_action_set_enabled(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(state->actions), name)), enabled);
}

static void update(SwoopCodeView *view)
{
    const State *state = state_of(view);
    if (gtk_widget_get_root(GTK_WIDGET(view)) == NULL)
        return;
    gboolean can = swoop_instruments_model_can_choose(swoop_instruments_model_of(state->document));
    const Job *job = state->known.profile != NULL ? &state->known : NULL;
    g_autofree char *expression = swoop_code_view_expression(view);
    enable(state, "watch", can && expression != NULL);
    enable(state, "time", can && (job == NULL || job->text != NULL));
    swoop_timing_menu_update(state->timing, "line.time",
                             job != NULL && timed_entry(state, job) != NULL);
}

static void toggle_timing(GtkWidget *view, const Job *job)
{
    const State *state = state_of(view);
    const char *entry = timed_entry(state, job);
    if (entry != NULL)
        swoop_instruments_model_remove(swoop_instruments_model_of(state->document), SWOOP_TIMED,
                                       entry);
    else if (job->text != NULL)
        gtk_widget_activate_action(view, "win.time", "s", job->text);
    else
        swoop_toast(view, "This line is in no function that has code");
}

static void on_looked_up(GObject *view, GAsyncResult *result, gpointer unused)
{
    State *state = state_of(view);
    Job *job = g_task_get_task_data(G_TASK(result));
    if (gtk_widget_get_root(GTK_WIDGET(view)) == NULL)
        return;
    if (job->purpose == TO_WATCH)
        gtk_widget_activate_action(GTK_WIDGET(view), "win.watch", "s", job->expression);
    else if (job->purpose == TO_TIME)
        toggle_timing(GTK_WIDGET(view), job);
    if (job->location.line == state->line) {
        job_clear(&state->known);
        state->known = *job;
        *job = (Job){0};
    }
    update(SWOOP_CODE_VIEW(view));
}

static void look_up(SwoopCodeView *view, Purpose purpose)
{
    const State *state = state_of(view);
    const SwoopSnapshot *snapshot = swoop_document_snapshot(state->document);
    if (snapshot == NULL)
        return;
    g_autoptr(GTask) task = g_task_new(view, NULL, on_looked_up, NULL);
    g_task_set_task_data(task,
                         SWOOP_NEW(Job, purpose, swoop_profile_ref(snapshot->profile),
                                   {state->file, swoop_code_view_line(view)},
                                   swoop_code_view_expression(view)),
                         job_free);
    g_task_run_in_thread(task, look_up_in_thread);
}

static void on_watch(SwoopCodeView *view, GVariant *parameter)
{
    look_up(view, TO_WATCH);
}

static void on_time(SwoopCodeView *view, GVariant *parameter)
{
    look_up(view, TO_TIME);
}

static void on_pointed(SwoopCodeView *view)
{
    State *state = state_of(view);
    if (state->line != swoop_code_view_line(view)) {
        state->line = swoop_code_view_line(view);
        job_clear(&state->known);
        look_up(view, FOR_MENU);
    }
    update(view);
}

static void state_free(gpointer data)
{
    State *state = data;
    job_clear(&state->known);
    g_object_unref(state->actions);
    g_object_unref(state->timing);
    g_free(state);
}

void swoop_source_actions_attach(SwoopCodeView *view, SwoopDocument *document, const char *file)
{
    State *state = SWOOP_NEW(State, document, file, g_simple_action_group_new(), g_menu_new());
    g_object_set_data_full(G_OBJECT(view), KEY, state, state_free);
    swoop_action_add(state->actions, "watch", NULL, FALSE, G_CALLBACK(on_watch), view);
    swoop_action_add(state->actions, "time", NULL, FALSE, G_CALLBACK(on_time), view);
    gtk_widget_insert_action_group(GTK_WIDGET(view), "line", G_ACTION_GROUP(state->actions));
    swoop_shortcuts_attach(view, "line.");

    g_autoptr(GMenu) menu =
        swoop_menu_new((const SwoopMenuItem[]){{"_Watch Variable", "line.watch"}, {NULL}});
    swoop_timing_menu_update(state->timing, "line.time", FALSE);
    g_menu_append_section(menu, NULL, G_MENU_MODEL(state->timing));
    swoop_code_view_set_menu(view, G_MENU_MODEL(menu));
    g_signal_connect(view, "pointed", G_CALLBACK(on_pointed), NULL);
    SWOOP_CONNECT(swoop_instruments_model_of(document), "changed", update, view);
}
