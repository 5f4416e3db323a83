/* The Disassembly panel: the selected function's instructions, with those of the selected line
 * marked. */
#include "model/annotation/annotation.h"
#include "model/annotation/heat.h"
#include "ui/document/panel-query.h"
#include "ui/panels/code/code-view.h"
#include "ui/panels/code/editor.h"
#include "ui/panels/panels.h"
#include "ui/widgets/widgets.h"

#define ICON "swoop-disassembly-symbolic"

#define SWOOP_TYPE_LISTING_PAGE (swoop_listing_page_get_type())
G_DECLARE_FINAL_TYPE(SwoopListingPage, swoop_listing_page, SWOOP, LISTING_PAGE, GtkBox)

struct _SwoopListingPage {
    GtkBox parent_instance;
    SwoopDocument *document;
    SwoopPanelQuery *panel_query;
    SwoopCodeView *view;
    GtkWidget *empty;
    SwoopProgram *program;         /* that the next two point into */
    const SwoopFunction *function; /* listed, or being listed */
    SwoopAnnotation *annotation;
    guint job; /* one that is not the newest is dropped */
    gboolean must_follow;
    gboolean revealing;
};

G_DEFINE_FINAL_TYPE(SwoopListingPage, swoop_listing_page, GTK_TYPE_BOX)

typedef struct {
    SwoopProfile *profile;
    const SwoopFunction *function;
    guint number;
    SwoopAnnotation *annotation;
    GString *text;
    GError *error;
} Job;

static void job_free(gpointer data)
{
    Job *job = data;
    g_clear_pointer(&job->annotation, swoop_annotation_free);
    g_string_free(job->text, TRUE);
    g_clear_error(&job->error);
    swoop_profile_unref(job->profile);
    g_free(job);
}

/* NULL if there is no such line. */
static const SwoopAnnotatedLine *line_at(SwoopListingPage *self, guint line)
{
    return self->annotation != NULL && line - 1 < self->annotation->lines->len
               ? &g_array_index(self->annotation->lines, SwoopAnnotatedLine, line - 1)
               : NULL;
}

/* For a line of source, its first instruction. */
static const SwoopAnnotatedLine *instruction_at_cursor(SwoopListingPage *self)
{
    guint cursor = swoop_code_view_line(self->view);
    const SwoopAnnotatedLine *line = line_at(self, cursor);
    return line != NULL && !line->is_instruction ? line_at(self, cursor + 1) : line;
}

static void show_empty(SwoopListingPage *self, const char *title, const char *text)
{
    if (title != NULL)
        swoop_status_set(self->empty, ICON, title, text);
    gtk_widget_set_visible(self->empty, title != NULL);
    gtk_widget_set_visible(GTK_WIDGET(self->view), title == NULL);
}

static void show_counts(SwoopListingPage *self)
{
    const SwoopSnapshot *snapshot = swoop_panel_query_snapshot(self->panel_query);
    if (self->annotation == NULL || self->annotation->function != self->function)
        return;
    if (swoop_panel_query_is_current(self->panel_query) &&
        swoop_panel_query_result(self->panel_query) != NULL)
        swoop_annotation_recount(self->annotation,
                                 (GArray *)swoop_panel_query_result(self->panel_query));
    g_autoptr(GArray) heat = g_array_new(FALSE, FALSE, sizeof(SwoopLineHeat));
    for (guint line = 1; line_at(self, line) != NULL; line++)
        if (line_at(self, line)->samples > 0)
            g_array_append_vals(
                heat,
                &(SwoopLineHeat){line, line_at(self, line)->samples,
                                 .weight = line_at(self, line)->weight,
                                 .ordinary_share = line_at(self, line)->ordinary_share},
                1);
    swoop_code_view_set_heat(self->view, heat, swoop_profile_whole_part(snapshot->profile)->weight,
                             swoop_profile_has_ordinary(snapshot->profile));
}

/* Returns the hottest of the marked lines; 0 if there are none. */
static guint mark(SwoopListingPage *self, SwoopLocation source)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(guint));
    guint hottest = 0;
    for (guint line = 1; line_at(self, line) != NULL; line++) {
        if (!swoop_annotated_line_is_of(line_at(self, line), source))
            continue;
        g_array_append_val(marks, line);
        if (hottest == 0 || line_at(self, line)->weight > line_at(self, hottest)->weight)
            hottest = line;
    }
    g_autofree char *name = source.file != NULL ? g_path_get_basename(source.file) : NULL;
    g_autofree char *note = name != NULL && source.line > 0
                                ? g_strdup_printf("%u instruction%s of %s:%u", marks->len,
                                                  marks->len == 1 ? "" : "s", name, source.line)
                                : NULL;
    swoop_code_view_set_marks(self->view, (guint *)marks->data, marks->len, note);
    return hottest;
}

/* Returns whether the place says where in the listing to go. */
static gboolean go_to_place(SwoopListingPage *self)
{
    const SwoopPlace *place = swoop_document_place(self->document);
    guint goal = mark(self, place->location);
    for (guint line = 1; place->has_address && line_at(self, line) != NULL; line++)
        if (place->address - line_at(self, line)->address < line_at(self, line)->size)
            goal = line;
    if (goal != 0)
        swoop_code_view_go_to(self->view, goal);
    return goal != 0;
}

static void show_listing(SwoopListingPage *self, const char *text)
{
    show_empty(self, NULL, NULL); /* first, or newer GTK takes the focus from the new text */
    swoop_code_view_set_title(self->view, self->function->name, PANGO_ELLIPSIZE_END);
    swoop_code_view_set_text(self->view, text, NULL);
    guint hottest = 1;
    for (guint line = 1; line_at(self, line) != NULL; line++) {
        const SwoopAnnotatedLine *entry = line_at(self, line);
        if (entry->is_instruction)
            swoop_code_view_style(self->view, SWOOP_CODE_DIM, line, 0,
                                  SWOOP_ANNOTATION_CODE_COLUMN);
        else
            swoop_code_view_style(self->view, SWOOP_CODE_HEADING, line, 0, G_MAXUINT);
        hottest = entry->weight > line_at(self, hottest)->weight ? line : hottest;
    }
    show_counts(self);
    if (!go_to_place(self))
        swoop_code_view_go_to(self->view, hottest);
}

static void list_in_thread(GTask *task, gpointer object, gpointer data, GCancellable *unused)
{
    Job *job = data;
    job->annotation = swoop_annotate_instructions(job->profile, job->function, &job->error);
    for (guint i = 0; job->annotation != NULL && i < job->annotation->lines->len; i++) {
        g_autofree char *line = swoop_annotated_line_text(
            &g_array_index(job->annotation->lines, SwoopAnnotatedLine, i));
        g_string_append_printf(job->text, "%s%s", i > 0 ? "\n" : "", line);
    }
    g_task_return_boolean(task, TRUE);
}

static void on_listed(GObject *object, GAsyncResult *result, gpointer data)
{
    g_autoptr(SwoopListingPage) self = data;
    Job *job = g_task_get_task_data(G_TASK(result));
    if (job->number != self->job || gtk_widget_get_root(GTK_WIDGET(self)) == NULL)
        return;
    g_clear_pointer(&self->annotation, swoop_annotation_free);
    self->annotation = g_steal_pointer(&job->annotation);
    if (self->annotation != NULL)
        show_listing(self, job->text->str);
    else
        show_empty(self, "No Instructions", job->error->message);
}

static void list(SwoopListingPage *self, const SwoopFunction *function)
{
    self->function = function;
    swoop_panel_query_ask(self->panel_query, g_variant_new_uint32(function->index));
    Job *job =
        SWOOP_NEW(Job, swoop_profile_ref(swoop_panel_query_snapshot(self->panel_query)->profile),
                  function, ++self->job, .text = g_string_new(NULL));
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_listed, g_object_ref(self));
    g_task_set_task_data(task, job, job_free);
    g_task_run_in_thread(task, list_in_thread);
}

/* Until a function is selected, it shows the one that was hottest when it opened. */
static void catch_up(SwoopListingPage *self)
{
    const SwoopSnapshot *snapshot = swoop_panel_query_snapshot(self->panel_query);
    if (snapshot == NULL || !snapshot->has_lines || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    const SwoopFunction *function = swoop_document_place(self->document)->function;
    if (function == NULL && self->function == NULL && snapshot->functions->len > 0)
        function = g_array_index(snapshot->functions, SwoopRow, 0).function;
    if (function != NULL && function != self->function)
        list(self, function);
    else if (self->must_follow && self->annotation != NULL)
        go_to_place(self);
    self->must_follow = FALSE;
}

static gpointer compute(SwoopSession *session, const SwoopSnapshot *snapshot, GVariant *index)
{
    const SwoopProgram *program = snapshot->profile->program;
    if (index == NULL || g_variant_get_uint32(index) >= swoop_program_function_count(program))
        return NULL;
    return swoop_annotation_counts(snapshot->profile,
                                   swoop_program_function(program, g_variant_get_uint32(index)));
}

static void forget(SwoopListingPage *self)
{
    self->job++;
    self->function = NULL;
    g_clear_pointer(&self->annotation, swoop_annotation_free);
    g_clear_pointer(&self->program, swoop_program_unref);
}

static void show(gpointer panel)
{
    SwoopListingPage *self = panel;
    const SwoopSnapshot *snapshot = swoop_panel_query_snapshot(self->panel_query);
    if (snapshot == NULL || snapshot->profile->program != self->program) {
        forget(self);
        self->program = snapshot != NULL ? swoop_program_ref(snapshot->profile->program) : NULL;
        show_empty(self, "No Function Selected",
                   "Select a function or a source line to see its instructions, with the samples "
                   "of each beside it");
    }
    catch_up(self);
    show_counts(self);
}

static void follow_place(SwoopListingPage *self)
{
    self->must_follow = !self->revealing;
    if (self->must_follow)
        catch_up(self);
}

static void on_sources_changed(SwoopListingPage *self)
{
    if (self->function != NULL)
        list(self, self->function);
}

/* An inlined instruction has a line in each of several files. Each is revealed, so that whichever
 * is open follows, and the innermost last. */
static void reveal(SwoopListingPage *self, SwoopView view)
{
    const SwoopAnnotatedLine *line = instruction_at_cursor(self);
    if (line == NULL)
        return;
    SwoopPlace place = {self->annotation->function, .has_address = TRUE, .address = line->address};
    self->revealing = TRUE;
    for (guint level = line->depth; level-- > 1;) {
        place.location = line->chain[level];
        swoop_document_reveal(self->document, &place);
    }
    place.location = line->location;
    place.view = line->location.file != NULL ? view : SWOOP_VIEW_NONE;
    swoop_document_reveal(self->document, &place);
    self->revealing = FALSE;
    mark(self, line->location);
    if (place.view != view)
        swoop_toast(self, "The ELF gives no source line for this instruction");
}

static void on_moved(SwoopListingPage *self)
{
    reveal(self, SWOOP_VIEW_NONE);
}

static void on_activated(SwoopListingPage *self)
{
    reveal(self, SWOOP_VIEW_SOURCE);
}

static void on_edit(SwoopListingPage *self)
{
    const SwoopAnnotatedLine *line = instruction_at_cursor(self);
    if (line != NULL && line->location.file != NULL)
        swoop_editor_open(self, swoop_panel_query_snapshot(self->panel_query)->profile->sources,
                          line->location);
}

static char *name_line(SwoopListingPage *self, guint number)
{
    const SwoopAnnotatedLine *line = line_at(self, number);
    return line != NULL && line->is_instruction
               ? g_strdup_printf("0x%08" G_GINT64_MODIFIER "x", line->address)
               : g_strdup("");
}

GtkWidget *swoop_disassembly_panel_new(SwoopDocument *document)
{
    SwoopListingPage *self = g_object_new(SWOOP_TYPE_LISTING_PAGE, NULL);
    self->document = document;
    self->panel_query =
        swoop_panel_query_new(self, document, show, compute, (GDestroyNotify)g_array_unref);
    g_signal_connect_after(self, "map", G_CALLBACK(catch_up), NULL);
    SWOOP_CONNECT(document, "reveal", follow_place, self);
    SWOOP_CONNECT(document, "sources-changed", on_sources_changed, self);
    return GTK_WIDGET(self);
}

static gboolean listing_page_grab_focus(GtkWidget *widget)
{
    return gtk_widget_grab_focus(GTK_WIDGET(SWOOP_LISTING_PAGE(widget)->view));
}

static void listing_page_finalize(GObject *object)
{
    forget(SWOOP_LISTING_PAGE(object));
    G_OBJECT_CLASS(swoop_listing_page_parent_class)->finalize(object);
}

static void swoop_listing_page_class_init(SwoopListingPageClass *class)
{
    G_OBJECT_CLASS(class)->finalize = listing_page_finalize;
    GTK_WIDGET_CLASS(class)->grab_focus = listing_page_grab_focus;
}

static void swoop_listing_page_init(SwoopListingPage *self)
{
    self->view = g_object_new(SWOOP_TYPE_CODE_VIEW, "hexpand", TRUE, NULL);
    self->empty = swoop_empty_state_new(ICON, "", "");
    g_object_set(self->empty, "visible", FALSE, "hexpand", TRUE, NULL);
    swoop_code_view_add_button(self->view, "code.switch", NULL, "Source Line",
                               "Show this instruction's source line");
    g_signal_connect_swapped(self->view, "moved", G_CALLBACK(on_moved), self);
    g_signal_connect_swapped(self->view, "activated", G_CALLBACK(on_activated), self);
    g_signal_connect_swapped(self->view, "edit", G_CALLBACK(on_edit), self);
    g_signal_connect_swapped(self->view, "name-line", G_CALLBACK(name_line), self);
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->view));
    gtk_box_append(GTK_BOX(self), self->empty);
}
