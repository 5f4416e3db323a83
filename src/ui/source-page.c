#include "ui/source-page.h"

#include "model/error.h"
#include "model/heat.h"
#include "model/text.h"
#include "ui/choosers.h"
#include "ui/code-view.h"
#include "ui/widgets.h"

#define MOST_BLANK_LINES 200000
#define MOST_CANDIDATES 5

struct _SwoopSourcePage {
    AdwBin parent_instance;
    SwoopSnapshot *snapshot;
    const char *file;
    guint line;
    guint job;         /* a reading that is not the newest is dropped */
    guint blank_lines; /* that stand in for a missing file; 0 if it was read */
    SwoopCodeView *view;
    GtkWidget *path;
    GtkWidget *notice;
    GtkWidget *body;
};

G_DEFINE_FINAL_TYPE(SwoopSourcePage, swoop_source_page, ADW_TYPE_BIN)

typedef struct {
    SwoopSnapshot *snapshot;
    const char *file;
    char *located; /* where the user said that it is, or NULL */
    guint job;
    SwoopSourceFile source;
    GError *error;
    GError *not_remembered;
} Reading;

static void reading_free(gpointer data)
{
    Reading *reading = data;
    swoop_snapshot_unref(reading->snapshot);
    swoop_source_file_clear(&reading->source);
    g_clear_error(&reading->error);
    g_clear_error(&reading->not_remembered);
    g_free(reading->located);
    g_free(reading);
}

static void read_in_thread(GTask *task, gpointer page, gpointer data, GCancellable *unused)
{
    Reading *reading = data;
    const SwoopProfile *profile = reading->snapshot->profile;
    if (reading->located != NULL) {
        g_autofree char *map = swoop_source_map_infer(reading->file, reading->located);
        swoop_sources_add_rules(profile->sources,
                                &(SwoopSourceRules){.maps = (char *[]){map, NULL}});
        g_auto(SwoopSourceRules) rules = swoop_sources_get_rules(profile->sources);
        swoop_source_rules_remember(&rules, profile->program, &reading->not_remembered);
    }
    swoop_sources_read(profile->sources, reading->file, &reading->source, &reading->error);
    g_task_return_boolean(task, TRUE);
}

static void on_read(GObject *object, GAsyncResult *result, gpointer data);

static void read_file(SwoopSourcePage *self, const char *located)
{
    Reading *reading = g_new0(Reading, 1);
    *reading =
        (Reading){swoop_snapshot_ref(self->snapshot), self->file, g_strdup(located), ++self->job};
    g_autoptr(GTask) task = g_task_new(self, NULL, on_read, NULL);
    g_task_set_task_data(task, reading, reading_free);
    g_task_run_in_thread(task, read_in_thread);
}

void swoop_source_page_reload(SwoopSourcePage *self)
{
    read_file(self, NULL);
}

static void on_located(gpointer self, char **paths, gboolean option)
{
    read_file(self, paths[0]);
}

static void on_locate_clicked(SwoopSourcePage *self)
{
    g_autofree char *name = g_path_get_basename(self->file);
    g_autofree char *title = g_strconcat("Locate ", name, NULL);
    swoop_choose(self, &(SwoopChooser){title, GTK_FILE_CHOOSER_ACTION_OPEN}, on_located);
}

static void on_candidate_clicked(GObject *button, SwoopSourcePage *self)
{
    read_file(self, g_object_get_data(button, "path"));
}

static GtkWidget *notice_new(SwoopSourcePage *self, const Reading *reading)
{
    char **candidates = reading->source.candidates;
    g_autofree char *text =
        reading->error == NULL
            ? g_strdup("This file changed after the ELF was built, so counts may stand beside the "
                       "wrong lines.")
            : g_strconcat(reading->error->message, " ",
                          candidates != NULL
                              ? "Which is it?"
                              : "Locate it, and the files beside it will be found too.",
                          NULL);
    g_autofree char *clean = swoop_clean_text(text, -1, FALSE);
    GtkWidget *label = swoop_label_new(clean, NULL);
    g_object_set(label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "hexpand", TRUE, NULL);
    GtkWidget *line = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 12, label, NULL);
    GtkWidget *notice = swoop_box_new(GTK_ORIENTATION_VERTICAL, 4, line, NULL);
    gtk_widget_add_css_class(notice, "banner");

    if (reading->error != NULL) {
        GtkWidget *locate = swoop_button_new("Locate…", NULL, "suggested-action");
        g_signal_connect_swapped(locate, "clicked", G_CALLBACK(on_locate_clicked), self);
        gtk_box_append(GTK_BOX(line), locate);
    }
    for (guint i = 0; candidates != NULL && candidates[i] != NULL && i < MOST_CANDIDATES; i++) {
        g_autofree char *name = g_filename_display_name(candidates[i]);
        GtkWidget *button = swoop_button_new(name, NULL, NULL);
        gtk_label_set_ellipsize(GTK_LABEL(gtk_button_get_child(GTK_BUTTON(button))),
                                PANGO_ELLIPSIZE_START);
        g_object_set_data_full(G_OBJECT(button), "path", g_strdup(candidates[i]), g_free);
        g_signal_connect(button, "clicked", G_CALLBACK(on_candidate_clicked), self);
        gtk_box_append(GTK_BOX(notice), button);
    }
    return notice;
}

/* New text gets a new view. A scrolled one whose text is replaced moves its scrollbar while it is
 * being drawn, and GTK warns. */
static void show_text(SwoopSourcePage *self, const char *text)
{
    self->view = g_object_new(SWOOP_TYPE_CODE_VIEW, NULL);
    swoop_code_view_set_text(self->view, text, self->file);
    adw_bin_set_child(ADW_BIN(self->body), GTK_WIDGET(self->view));
    swoop_code_view_go_to(self->view, self->line);
}

void swoop_source_page_show(SwoopSourcePage *self, SwoopSnapshot *snapshot)
{
    swoop_snapshot_set(&self->snapshot, snapshot);
    g_autoptr(GArray) heat = swoop_heat_of_file(snapshot->profile, self->file, NULL);
    guint last = heat->len > 0
                     ? MIN(g_array_index(heat, SwoopLineHeat, heat->len - 1).line, MOST_BLANK_LINES)
                     : 0;
    if (self->blank_lines > 0 && self->blank_lines <= last) {
        g_autofree char *blank = g_strnfill(self->blank_lines = last + 20, '\n');
        show_text(self, blank);
    }
    swoop_code_view_set_heat(self->view, heat);
}

static void on_read(GObject *object, GAsyncResult *result, gpointer data)
{
    SwoopSourcePage *self = SWOOP_SOURCE_PAGE(object);
    const Reading *reading = g_task_get_task_data(G_TASK(result));
    if (reading->job != self->job || gtk_widget_get_root(GTK_WIDGET(self)) == NULL)
        return;

    const SwoopSourceFile *source = &reading->source;
    g_autofree char *path = source->local_path != NULL ? g_filename_display_name(source->local_path)
                            : source->text != NULL
                                ? g_strconcat(self->file, " (the copy in the session)", NULL)
                                : g_strdup(self->file);
    gtk_label_set_text(GTK_LABEL(self->path), path);
    adw_bin_set_child(ADW_BIN(self->notice),
                      reading->error != NULL || source->changed ? notice_new(self, reading) : NULL);

    self->blank_lines = source->text == NULL;
    show_text(self, source->text != NULL ? source->text : "");
    swoop_source_page_show(self, self->snapshot);

    if (reading->not_remembered != NULL)
        swoop_toast(self, reading->not_remembered->message);
    if (reading->located != NULL)
        gtk_widget_activate_action(GTK_WIDGET(self), "code.rules-changed", NULL);
}

void swoop_source_page_go_to(SwoopSourcePage *self, guint line)
{
    self->line = line;
    swoop_code_view_go_to(self->view, line);
}

SwoopSourcePage *swoop_source_page_new(SwoopSnapshot *snapshot, const char *file)
{
    SwoopSourcePage *self = g_object_new(SWOOP_TYPE_SOURCE_PAGE, NULL);
    self->snapshot = swoop_snapshot_ref(snapshot);
    self->file = file;
    read_file(self, NULL);
    return self;
}

static void source_page_finalize(GObject *object)
{
    swoop_snapshot_set(&SWOOP_SOURCE_PAGE(object)->snapshot, NULL);
    G_OBJECT_CLASS(swoop_source_page_parent_class)->finalize(object);
}

static void swoop_source_page_class_init(SwoopSourcePageClass *class)
{
    G_OBJECT_CLASS(class)->finalize = source_page_finalize;
}

static void swoop_source_page_init(SwoopSourcePage *self)
{
    self->view = g_object_new(SWOOP_TYPE_CODE_VIEW, NULL);
    self->body = g_object_new(ADW_TYPE_BIN, "child", self->view, NULL);
    self->notice = adw_bin_new();
    self->path = swoop_label_new("Looking for the file…", NULL);
    g_object_set(self->path, "ellipsize", PANGO_ELLIPSIZE_START, "css-classes",
                 (const char *[]){"path-bar", "caption", "dim-label", NULL}, NULL);
    adw_bin_set_child(ADW_BIN(self), swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, self->path,
                                                   self->notice, self->body, NULL));
}
