/* A source file's tab: its text and samples, or else the counts alone and a way to locate it. */
#include "model/annotation/heat.h"
#include "model/annotation/hotspot.h"
#include "ui/document/panel-query.h"
#include "ui/panels/code/code-view.h"
#include "ui/panels/code/editor.h"
#include "ui/panels/code/source-actions.h"
#include "ui/panels/code/source-notice.h"
#include "ui/panels/panels.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

#define MOST_BLANK_LINES 200000

#define SWOOP_TYPE_SOURCE_PAGE (swoop_source_page_get_type())
G_DECLARE_FINAL_TYPE(SwoopSourcePage, swoop_source_page, SWOOP, SOURCE_PAGE, AdwBin)

struct _SwoopSourcePage {
    AdwBin parent_instance;
    SwoopDocument *document;
    SwoopPanelQuery *panel_query;
    SwoopCodeView *view;
    const char *file;      /* interned, so that a place can outlast the tab */
    SwoopSources *sources; /* that the text is from; NULL if it must be read again */
    guint line;            /* where the cursor belongs; 0 for the hottest */
    guint blank_lines;     /* that stand in for a missing file; 0 if it was read */
    guint reading;         /* of these two, a job that is not the newest is dropped */
    guint lookup;
    gboolean has_text;
    gboolean revealing;
};

G_DEFINE_FINAL_TYPE(SwoopSourcePage, swoop_source_page, ADW_TYPE_BIN)

typedef struct {
    SwoopProfile *profile;
    SwoopLocation location;
    guint number;

    /* Reading the file. */
    char *located; /* where the user said that it is, or NULL */
    SwoopSourceFile source;
    GError *error;
    GError *not_remembered;

    /* Looking up a line's function. */
    SwoopHotspot spot;
    SwoopView view;
} Job;

static void job_free(gpointer data)
{
    Job *job = data;
    swoop_profile_unref(job->profile);
    swoop_source_file_clear(&job->source);
    g_clear_error(&job->error);
    g_clear_error(&job->not_remembered);
    g_free(job->located);
    g_free(job);
}

static void start_job(SwoopSourcePage *self, Job job, GTaskThreadFunc work,
                      GAsyncReadyCallback done)
{
    job.profile = swoop_profile_ref(swoop_panel_query_snapshot(self->panel_query)->profile);
    job.location = (SwoopLocation){self->file, swoop_code_view_line(self->view)};
    g_autoptr(GTask) task = g_task_new(NULL, NULL, done, g_object_ref(self));
    g_task_set_task_data(task, g_memdup2(&job, sizeof job), job_free);
    g_task_run_in_thread(task, work);
}

static gboolean still_applies(SwoopSourcePage *self, const Job *job, guint newest)
{
    if (job->number != newest || gtk_widget_get_root(GTK_WIDGET(self)) == NULL)
        return FALSE;
    const SwoopSnapshot *snapshot = swoop_document_snapshot(self->document);
    return snapshot != NULL && snapshot->profile->program == job->profile->program;
}

static void show_line(SwoopSourcePage *self)
{
    if (!self->has_text || self->line == 0)
        return;
    swoop_code_view_go_to(self->view, self->line);
    swoop_code_view_set_marks(self->view, &self->line, 1, NULL);
}

static void show_heat(SwoopSourcePage *self)
{
    GArray *heat = (GArray *)swoop_panel_query_result(self->panel_query);
    if (heat == NULL || !self->has_text)
        return;
    guint last = heat->len > 0 ? g_array_index(heat, SwoopLineHeat, heat->len - 1).line : 0;
    last = MIN(MAX(last, self->line), MOST_BLANK_LINES);
    gboolean must_grow = self->blank_lines > 0 && self->blank_lines <= last;
    gboolean must_go = must_grow || (self->line == 0 && heat->len > 0);
    if (must_grow) {
        g_autofree char *blank = g_strnfill(self->blank_lines = last + 20, '\n');
        swoop_code_view_set_text(self->view, blank, self->file);
    }
    const SwoopProfile *profile = swoop_panel_query_snapshot(self->panel_query)->profile;
    swoop_code_view_set_heat(self->view, heat, swoop_profile_whole_part(profile)->weight,
                             swoop_profile_has_ordinary(profile));
    if (self->line == 0 && heat->len > 0)
        self->line = swoop_heat_peak(heat)->line;
    if (must_go)
        show_line(self);
}

static void add_map(SwoopSources *sources, char *map)
{
    swoop_sources_add_rules(sources, &(SwoopSourceRules){.maps = (char *[]){map, NULL}});
}

/* A map of the folder finds the neighbouring files too. If the file is still refused, as a doubtful
 * match, it also gets a map of its own. */
static void use_located(SwoopSources *sources, const char *recorded, const char *located)
{
    g_autofree char *general = swoop_source_map_infer(recorded, located);
    g_autofree char *own = g_strconcat(recorded, "=", located, NULL);
    g_auto(SwoopSourceFile) file = {0};
    add_map(sources, general);
    if (!swoop_sources_read(sources, recorded, &file, NULL))
        add_map(sources, own);
}

static void read_in_thread(GTask *task, gpointer object, gpointer data, GCancellable *unused)
{
    Job *job = data;
    const SwoopProfile *profile = job->profile;
    if (job->located != NULL) {
        use_located(profile->sources, job->location.file, job->located);
        g_auto(SwoopSourceRules) rules = swoop_sources_get_rules(profile->sources);
        swoop_source_rules_remember(&rules, profile->program, &job->not_remembered);
    } else {
        swoop_sources_read(profile->sources, job->location.file, &job->source, &job->error);
    }
    g_task_return_boolean(task, TRUE);
}

static void show_file(SwoopSourcePage *self, const SwoopSourceFile *source, const GError *error)
{
    g_autofree char *path = source->local_path != NULL ? g_filename_display_name(source->local_path)
                            : source->text != NULL
                                ? g_strconcat(self->file, " (the copy in the session)", NULL)
                                : g_strdup(self->file);
    swoop_code_view_set_title(self->view, path, PANGO_ELLIPSIZE_START);
    swoop_code_view_set_notice(self->view, swoop_source_notice_new(source, error));
    swoop_code_view_set_text(self->view, source->text != NULL ? source->text : "", self->file);
    self->blank_lines = source->text == NULL;
    self->has_text = TRUE;
    show_line(self);
    show_heat(self);
}

static void on_read(GObject *object, GAsyncResult *result, gpointer data)
{
    g_autoptr(SwoopSourcePage) self = data;
    const Job *job = g_task_get_task_data(G_TASK(result));
    if (!still_applies(self, job, self->reading))
        return;
    if (job->not_remembered != NULL)
        swoop_toast(self, job->not_remembered->message);
    if (job->located != NULL)
        g_signal_emit_by_name(self->document, "sources-changed");
    else
        show_file(self, &job->source, job->error);
}

static void read_file(SwoopSourcePage *self, const char *located)
{
    if (swoop_panel_query_snapshot(self->panel_query) != NULL)
        start_job(self, (Job){.number = ++self->reading, .located = g_strdup(located)},
                  read_in_thread, on_read);
}

static void on_sources_changed(SwoopSourcePage *self)
{
    read_file(self, NULL);
}

static gpointer compute(SwoopSession *session, const SwoopSnapshot *snapshot, GVariant *file)
{
    return swoop_heat_with_calls(snapshot->profile, g_variant_get_bytestring(file));
}

static void show(gpointer panel)
{
    SwoopSourcePage *self = panel;
    const SwoopSnapshot *snapshot = swoop_panel_query_snapshot(self->panel_query);
    SwoopSources *sources = snapshot != NULL ? snapshot->profile->sources : NULL;
    if (sources != self->sources) {
        g_clear_pointer(&self->sources, swoop_sources_unref);
        self->sources = sources != NULL ? swoop_sources_ref(sources) : NULL;
        g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(SwoopLineHeat));
        swoop_code_view_set_heat(self->view, none, 0, FALSE);
        read_file(self, NULL);
    }
    show_heat(self);
}

static void follow_place(SwoopSourcePage *self)
{
    const SwoopPlace *place = swoop_document_place(self->document);
    if (self->revealing)
        return;
    self->lookup++;
    swoop_code_view_set_marks(self->view, NULL, 0, NULL);
    if (!swoop_same_source(place->location.file, self->file))
        return;
    self->line = place->location.line;
    show_line(self);
    if (self->line == 0 || self->blank_lines > 0)
        show_heat(self);
}

static void look_up_in_thread(GTask *task, gpointer object, gpointer data, GCancellable *unused)
{
    Job *job = data;
    job->spot = swoop_hotspot_of_line(job->profile, job->location, job->spot.function);
    g_task_return_boolean(task, TRUE);
}

static void on_looked_up(GObject *object, GAsyncResult *result, gpointer data)
{
    g_autoptr(SwoopSourcePage) self = data;
    const Job *job = g_task_get_task_data(G_TASK(result));
    if (!still_applies(self, job, self->lookup))
        return;
    SwoopPlace place = {job->spot.function, job->spot.location, .view = job->view};
    if (place.function == NULL) {
        place = (SwoopPlace){swoop_document_place(self->document)->function, job->location};
        if (job->view != SWOOP_VIEW_NONE)
            swoop_toast(self, "This line has no instructions");
    }
    self->revealing = TRUE;
    swoop_document_reveal(self->document, &place);
    self->revealing = FALSE;
}

static void reveal_line(SwoopSourcePage *self, SwoopView view)
{
    if (!self->has_text || swoop_panel_query_snapshot(self->panel_query) == NULL)
        return;
    self->line = swoop_code_view_line(self->view);
    swoop_code_view_set_marks(self->view, &self->line, 1, NULL);
    start_job(self,
              (Job){.number = ++self->lookup,
                    .spot.function = swoop_document_place(self->document)->function,
                    .view = view},
              look_up_in_thread, on_looked_up);
}

static void on_moved(SwoopSourcePage *self)
{
    reveal_line(self, SWOOP_VIEW_NONE);
}

static void on_activated(SwoopSourcePage *self)
{
    reveal_line(self, SWOOP_VIEW_DISASSEMBLY);
}

static void on_edit(SwoopSourcePage *self)
{
    if (self->sources != NULL)
        swoop_editor_open(self, self->sources,
                          (SwoopLocation){self->file, swoop_code_view_line(self->view)});
}

static void on_located(gpointer self, char **paths, gboolean option)
{
    read_file(self, paths[0]);
}

static void on_locate(GtkWidget *widget, const char *action, GVariant *path)
{
    SwoopSourcePage *self = SWOOP_SOURCE_PAGE(widget);
    g_autofree char *name = g_path_get_basename(self->file);
    g_autofree char *title = g_strconcat("Locate ", name, NULL);
    if (path != NULL)
        read_file(self, g_variant_get_bytestring(path));
    else
        swoop_choose(self, &(SwoopChooser){title, GTK_FILE_CHOOSER_ACTION_OPEN}, on_located);
}

GtkWidget *swoop_source_panel_new(SwoopDocument *document, const char *file)
{
    SwoopSourcePage *self = g_object_new(SWOOP_TYPE_SOURCE_PAGE, NULL);
    self->document = document;
    self->file = g_intern_string(file);
    self->panel_query =
        swoop_panel_query_new(self, document, show, compute, (GDestroyNotify)g_array_unref);
    swoop_panel_query_ask(self->panel_query, g_variant_new_bytestring(file));
    swoop_source_actions_attach(self->view, document, self->file);
    SWOOP_CONNECT(document, "reveal", follow_place, self);
    SWOOP_CONNECT(document, "sources-changed", on_sources_changed, self);
    follow_place(self);
    return GTK_WIDGET(self);
}

static void source_page_finalize(GObject *object)
{
    g_clear_pointer(&SWOOP_SOURCE_PAGE(object)->sources, swoop_sources_unref);
    G_OBJECT_CLASS(swoop_source_page_parent_class)->finalize(object);
}

static void swoop_source_page_class_init(SwoopSourcePageClass *class)
{
    G_OBJECT_CLASS(class)->finalize = source_page_finalize;
    gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "source.locate", NULL, on_locate);
    gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "source.use", "ay", on_locate);
}

static void swoop_source_page_init(SwoopSourcePage *self)
{
    self->view = g_object_new(SWOOP_TYPE_CODE_VIEW, NULL);
    swoop_code_view_set_title(self->view, "Looking for the file…", PANGO_ELLIPSIZE_END);
    swoop_code_view_add_button(self->view, "code.edit", "document-edit-symbolic", "Open in Editor",
                               "Open in Editor");
    swoop_code_view_add_button(self->view, "code.switch", NULL, "Instructions",
                               "Show this line's instructions");
    g_signal_connect_swapped(self->view, "moved", G_CALLBACK(on_moved), self);
    g_signal_connect_swapped(self->view, "activated", G_CALLBACK(on_activated), self);
    g_signal_connect_swapped(self->view, "edit", G_CALLBACK(on_edit), self);
    adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->view));
    swoop_panel_set_main(self, self->view);
}
