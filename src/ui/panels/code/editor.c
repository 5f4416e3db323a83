#include "ui/panels/code/editor.h"

#include "ui/document/preferences.h"
#include "ui/widgets/widgets.h"

typedef struct {
    SwoopSources *sources;
    char *file;
    guint line;
} Job;

static gboolean is_one_of(const char *program, const char *names)
{
    g_autofree char *name = g_path_get_basename(program);
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    return g_strv_contains((const char *const *)list, name);
}

#define TERMINAL_EDITORS "vi vim nvim nano pico micro joe mg ne kak hx mcedit"

/* $VISUAL names only a program, so the way to give it a line is known by its name. NULL without an
 * error if it is not set. */
static char **visual_argv(const char *path, guint line, GError **error)
{
    const char *command = g_getenv("VISUAL");
    g_auto(GStrv) words = NULL;
    if (command == NULL || command[0] == '\0')
        return NULL;
    if (!g_shell_parse_argv(command, NULL, &words, error)) {
        g_prefix_error(error, "$VISUAL cannot be read. ");
        return NULL;
    }
    g_autofree char *plus_line = g_strdup_printf("+%u", line);
    g_autofree char *path_and_line = g_strdup_printf("%s:%u", path, line);
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_addv(argv, (const char **)words);
    if (is_one_of(words[0], "code codium code-insiders"))
        g_strv_builder_add_many(argv, "--goto", path_and_line, NULL);
    else if (is_one_of(words[0], "subl zed kate qtcreator hx"))
        g_strv_builder_add(argv, path_and_line);
    else if (is_one_of(words[0], TERMINAL_EDITORS " gvim emacs emacsclient gedit geany"))
        g_strv_builder_add_many(argv, plus_line, path, NULL);
    else
        g_strv_builder_add(argv, path);
    return g_strv_builder_end(argv);
}

/* GIO finds a terminal. It splits the command again, and expands only what follows a per cent sign.
 */
static gboolean run_in_terminal(char **argv, GError **error)
{
    g_autoptr(GString) command = g_string_new(NULL);
    for (char **word = argv; *word != NULL; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(command, "%s ", quoted);
    }
    g_string_replace(command, "%", "%%", 0);
    g_autoptr(GAppInfo) editor = g_app_info_create_from_commandline(
        command->str, argv[0], G_APP_INFO_CREATE_NEEDS_TERMINAL, error);
    return editor != NULL && g_app_info_launch(editor, NULL, NULL, error);
}

/* The program for C, whatever the file is called: an ELF may name anything as its source. */
static gboolean run_default(const char *path, GError **error)
{
    g_autoptr(GAppInfo) editor = g_app_info_get_default_for_type("text/x-csrc", FALSE);
    g_autoptr(GFile) file = g_file_new_for_path(path);
    if (editor != NULL)
        return g_app_info_launch(editor, &(GList){file}, NULL, error);
    return swoop_fail(error, SWOOP_ERROR_FAILED, "The desktop has no text editor");
}

static gboolean launch(const char *path, guint line, GError **error)
{
    g_autofree char *setting = g_settings_get_string(swoop_preferences(), "editor");
    g_auto(GStrv) argv = swoop_editor_argv(setting, path, line, error);
    if (argv == NULL && *error == NULL)
        argv = visual_argv(path, line, error);
    if (argv == NULL)
        return *error == NULL && run_default(path, error);
    if (is_one_of(argv[0], TERMINAL_EDITORS) || g_strv_contains((const char *const *)argv, "-nw"))
        return run_in_terminal(argv, error);
    g_autoptr(GSubprocess) editor =
        g_subprocess_newv((const char *const *)argv, G_SUBPROCESS_FLAGS_NONE, error);
    return editor != NULL;
}

static void locate_in_thread(GTask *task, gpointer object, gpointer data, GCancellable *unused)
{
    const Job *job = data;
    GError *error = NULL;
    g_autofree char *path = swoop_sources_locate(job->sources, job->file, &error);
    if (path != NULL)
        g_task_return_pointer(task, g_canonicalize_filename(path, NULL), g_free);
    else
        g_task_return_error(task, error);
}

static void on_located(GObject *object, GAsyncResult *result, gpointer data)
{
    g_autoptr(GtkWidget) widget = data;
    const Job *job = g_task_get_task_data(G_TASK(result));
    g_autoptr(GError) error = NULL;
    g_autofree char *path = g_task_propagate_pointer(G_TASK(result), &error);
    if (path != NULL && launch(path, job->line, &error))
        return;
    g_autofree char *text =
        path == NULL ? g_strconcat(error->message, " Add its folder to Source Roots.", NULL)
                     : g_strconcat("Choose an editor in Preferences. ", error->message, NULL);
    swoop_toast(widget, text);
}

static void job_free(gpointer data)
{
    Job *job = data;
    swoop_sources_unref(job->sources);
    g_free(job->file);
    g_free(job);
}

void swoop_editor_open(gpointer widget, SwoopSources *sources, SwoopLocation line)
{
    Job *job = SWOOP_NEW(Job, swoop_sources_ref(sources), g_strdup(line.file), MAX(line.line, 1));
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_located, g_object_ref(widget));
    g_task_set_task_data(task, job, job_free);
    g_task_run_in_thread(task, locate_in_thread);
}
