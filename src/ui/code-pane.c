#include "ui/code-pane.h"

#include "ui/listing-page.h"
#include "ui/source-page.h"
#include "ui/widgets.h"

#define WIDEST_TAB_CHARS 28

struct _SwoopCodePane {
    AdwBin parent_instance;
    GtkNotebook *notebook;
    SwoopSnapshot *snapshot;
};

G_DEFINE_FINAL_TYPE(SwoopCodePane, swoop_code_pane, ADW_TYPE_BIN)

/* Only the tab in front is kept up to date; another catches up when it is chosen. */
static void update_page(SwoopCodePane *self, GtkWidget *page)
{
    if (self->snapshot != NULL && SWOOP_IS_SOURCE_PAGE(page))
        swoop_source_page_show(SWOOP_SOURCE_PAGE(page), self->snapshot);
    if (self->snapshot != NULL && SWOOP_IS_LISTING_PAGE(page))
        swoop_listing_page_show(SWOOP_LISTING_PAGE(page), self->snapshot);
}

static void remove_page(SwoopCodePane *self, int index)
{
    if (gtk_notebook_get_n_pages(self->notebook) == 1) /* an empty notebook warns if it is shown */
        gtk_widget_hide(GTK_WIDGET(self));
    gtk_notebook_remove_page(self->notebook, index);
}

void swoop_code_pane_close_tab(SwoopCodePane *self)
{
    if (gtk_notebook_get_n_pages(self->notebook) > 0)
        remove_page(self, gtk_notebook_get_current_page(self->notebook));
}

void swoop_code_pane_show(SwoopCodePane *self, SwoopSnapshot *snapshot)
{
    swoop_snapshot_set(&self->snapshot, snapshot);
    while (snapshot == NULL && gtk_notebook_get_n_pages(self->notebook) > 0)
        swoop_code_pane_close_tab(self);
    if (gtk_notebook_get_n_pages(self->notebook) > 0)
        update_page(self, gtk_notebook_get_nth_page(self->notebook,
                                                    gtk_notebook_get_current_page(self->notebook)));
}

static void on_close_clicked(GtkWidget *page)
{
    SwoopCodePane *self = SWOOP_CODE_PANE(gtk_widget_get_ancestor(page, SWOOP_TYPE_CODE_PANE));
    remove_page(self, gtk_notebook_page_num(self->notebook, page));
}

/* `subject` is the interned path or the function that the tab shows. */
static GtkWidget *raise_page(SwoopCodePane *self, gconstpointer subject)
{
    for (int i = 0; i < gtk_notebook_get_n_pages(self->notebook); i++) {
        GtkWidget *page = gtk_notebook_get_nth_page(self->notebook, i);
        if (g_object_get_data(G_OBJECT(page), "subject") == subject) {
            gtk_notebook_set_current_page(self->notebook, i);
            return page;
        }
    }
    return NULL;
}

static void add_page(SwoopCodePane *self, GtkWidget *page, gconstpointer subject, const char *title,
                     const char *tip)
{
    GtkWidget *label = swoop_label_new(title, NULL),
              *close = swoop_icon_button_new("window-close-symbolic", "Close Tab");
    g_object_set(label, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "width-chars",
                 (int)MIN(g_utf8_strlen(title, -1), WIDEST_TAB_CHARS), "tooltip-text", tip, NULL);
    g_signal_connect_swapped(close, "clicked", G_CALLBACK(on_close_clicked), page);
    GtkWidget *tab = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 4, label, close, NULL);

    g_object_set_data(G_OBJECT(page), "subject", (gpointer)subject);
    gtk_notebook_append_page(self->notebook, page, tab);
    gtk_notebook_set_tab_reorderable(self->notebook, page, TRUE);
    swoop_set_accessible_name(gtk_widget_get_parent(tab), title);
    gtk_widget_show(GTK_WIDGET(self));
    raise_page(self, subject);
}

void swoop_code_pane_open_source(SwoopCodePane *self, SwoopLocation location)
{
    GtkWidget *page = raise_page(self, location.file);
    if (page == NULL) {
        g_autofree char *name = g_path_get_basename(location.file);
        page = GTK_WIDGET(swoop_source_page_new(self->snapshot, location.file));
        add_page(self, page, location.file, name, location.file);
    }
    swoop_source_page_go_to(SWOOP_SOURCE_PAGE(page), location.line);
}

void swoop_code_pane_open_listing(SwoopCodePane *self, const SwoopFunction *function)
{
    if (raise_page(self, function) == NULL)
        add_page(self, GTK_WIDGET(swoop_listing_page_new(self->snapshot, function)), function,
                 function->short_name, function->name);
}

void swoop_code_pane_reload(SwoopCodePane *self)
{
    for (int i = 0; i < gtk_notebook_get_n_pages(self->notebook); i++) {
        GtkWidget *page = gtk_notebook_get_nth_page(self->notebook, i);
        if (SWOOP_IS_SOURCE_PAGE(page))
            swoop_source_page_reload(SWOOP_SOURCE_PAGE(page));
    }
}

static void on_rules_changed(GtkWidget *widget, const char *action, GVariant *parameter)
{
    swoop_code_pane_reload(SWOOP_CODE_PANE(widget));
}

static void code_pane_dispose(GObject *object)
{
    swoop_snapshot_set(&SWOOP_CODE_PANE(object)->snapshot, NULL);
    G_OBJECT_CLASS(swoop_code_pane_parent_class)->dispose(object);
}

static void swoop_code_pane_class_init(SwoopCodePaneClass *class)
{
    G_OBJECT_CLASS(class)->dispose = code_pane_dispose;
    gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "code.rules-changed", NULL,
                                    on_rules_changed);
}

static void swoop_code_pane_init(SwoopCodePane *self)
{
    self->notebook =
        g_object_new(GTK_TYPE_NOTEBOOK, "scrollable", TRUE, "show-border", FALSE, NULL);
    g_signal_connect_swapped(self->notebook, "switch-page", G_CALLBACK(update_page), self);
    g_object_set(self, "child", self->notebook, "visible", FALSE, "width-request", 320, NULL);
}
