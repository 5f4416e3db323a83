#include "ui/listing-page.h"

#include "model/annotation.h"
#include "model/heat.h"
#include "ui/code-view.h"
#include "ui/widgets.h"

struct _SwoopListingPage {
    AdwBin parent_instance;
    SwoopSnapshot *first; /* the worker reads it; it also keeps the program alive */
    const SwoopFunction *function;
    SwoopAnnotation *annotation;
    SwoopCodeView *view;
};

G_DEFINE_FINAL_TYPE(SwoopListingPage, swoop_listing_page, ADW_TYPE_BIN)

/* Returns the hottest line. */
static guint show_counts(SwoopListingPage *self)
{
    g_autoptr(GArray) heat = g_array_new(FALSE, FALSE, sizeof(SwoopLineHeat));
    SwoopLineHeat hottest = {1, 0, 0};
    for (guint i = 0; i < self->annotation->lines->len; i++) {
        SwoopLineHeat line = {
            i + 1, g_array_index(self->annotation->lines, SwoopAnnotatedLine, i).samples, 0};
        if (line.own > 0)
            g_array_append_val(heat, line);
        if (line.own > hottest.own)
            hottest = line;
    }
    swoop_code_view_set_heat(self->view, heat);
    return hottest.line;
}

void swoop_listing_page_show(SwoopListingPage *self, SwoopSnapshot *snapshot)
{
    if (self->annotation == NULL)
        return;
    swoop_annotation_recount(self->annotation, snapshot->profile);
    show_counts(self);
}

static void list_in_thread(GTask *task, gpointer page, gpointer data, GCancellable *unused)
{
    SwoopListingPage *self = page;
    GError *error = NULL;
    SwoopAnnotation *annotation =
        swoop_annotate_instructions(self->first->profile, self->function, &error);
    if (annotation != NULL)
        g_task_return_pointer(task, annotation, (GDestroyNotify)swoop_annotation_free);
    else
        g_task_return_error(task, error);
}

static void on_listed(GObject *object, GAsyncResult *result, gpointer data)
{
    SwoopListingPage *self = SWOOP_LISTING_PAGE(object);
    g_autoptr(GError) error = NULL;
    if (gtk_widget_get_root(GTK_WIDGET(self)) == NULL)
        return;
    if ((self->annotation = g_task_propagate_pointer(G_TASK(result), &error)) == NULL) {
        GtkWidget *status = adw_status_page_new();
        swoop_status_set(status, NULL, "No Instructions", error->message);
        adw_bin_set_child(ADW_BIN(self), status);
        return;
    }

    const SwoopAnnotatedLine *lines = (void *)self->annotation->lines->data;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < self->annotation->lines->len; i++) {
        g_autofree char *line = swoop_annotated_line_text(&lines[i]);
        g_string_append_printf(text, "%s\n", line);
    }
    self->view = g_object_new(SWOOP_TYPE_CODE_VIEW, NULL);
    adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->view));
    swoop_code_view_set_text(self->view, text->str, NULL);
    for (guint i = 0; i < self->annotation->lines->len; i++)
        if (!lines[i].is_instruction)
            swoop_code_view_dim_line(self->view, i + 1);
    swoop_code_view_go_to(self->view, show_counts(self));
}

SwoopListingPage *swoop_listing_page_new(SwoopSnapshot *snapshot, const SwoopFunction *function)
{
    SwoopListingPage *self = g_object_new(SWOOP_TYPE_LISTING_PAGE, NULL);
    self->first = swoop_snapshot_ref(snapshot);
    self->function = function;
    g_autoptr(GTask) task = g_task_new(self, NULL, on_listed, NULL);
    g_task_run_in_thread(task, list_in_thread);
    return self;
}

static void listing_page_finalize(GObject *object)
{
    SwoopListingPage *self = SWOOP_LISTING_PAGE(object);
    g_clear_pointer(&self->annotation, swoop_annotation_free);
    swoop_snapshot_unref(self->first);
    G_OBJECT_CLASS(swoop_listing_page_parent_class)->finalize(object);
}

static void swoop_listing_page_class_init(SwoopListingPageClass *class)
{
    G_OBJECT_CLASS(class)->finalize = listing_page_finalize;
}

static void swoop_listing_page_init(SwoopListingPage *self)
{
}
