#include "ui/widgets/text-table.h"

#include <math.h>

#include "base/arrays.h"
#include "ui/widgets/share-bar.h"
#include "ui/widgets/widgets.h"

typedef struct {
    char *id;
    int added_as;
    guint count;
    SwoopLevel level;
    char *texts[SWOOP_TEXT_TABLE_MAX_COLUMNS];
    double values[SWOOP_TEXT_TABLE_MAX_COLUMNS];
} Cells;

/* The view's items stay, and swap their cells for new ones: new items would lose clicks. */
#define SWOOP_TYPE_TEXT_ROW (swoop_text_row_get_type())
G_DECLARE_FINAL_TYPE(SwoopTextRow, swoop_text_row, SWOOP, TEXT_ROW, GObject)

struct _SwoopTextRow {
    GObject parent_instance;
    Cells cells;
};

G_DEFINE_FINAL_TYPE(SwoopTextRow, swoop_text_row, G_TYPE_OBJECT)

static void text_row_finalize(GObject *object)
{
    Cells *cells = &SWOOP_TEXT_ROW(object)->cells;
    g_free(cells->id);
    for (guint i = 0; i < cells->count; i++)
        g_free(cells->texts[i]);
    G_OBJECT_CLASS(swoop_text_row_parent_class)->finalize(object);
}

static void swoop_text_row_class_init(SwoopTextRowClass *class)
{
    G_OBJECT_CLASS(class)->finalize = text_row_finalize;
    swoop_class_add_signal(class, "changed");
}

static void swoop_text_row_init(SwoopTextRow *self)
{
}

typedef struct {
    guint index;
    SwoopCellKind kind;
} Column;

struct _SwoopTextTable {
    AdwBin parent_instance;
    GtkColumnView *view;
    GListStore *rows;
    GtkSingleSelection *selection;
    GPtrArray *added; /* SwoopTextRow */
    Column columns[SWOOP_TEXT_TABLE_MAX_COLUMNS];
    char *chosen;
    gboolean committing;
};

G_DEFINE_FINAL_TYPE(SwoopTextTable, swoop_text_table, ADW_TYPE_BIN)

static void show_cell(SwoopTextRow *row, GtkWidget *cell)
{
    const Column *column = g_object_get_data(G_OBJECT(cell), "column");
    GtkWidget *label = column->kind == SWOOP_CELL_BAR ? gtk_widget_get_first_child(cell) : cell;
    const char *text = row->cells.texts[column->index];
    if (!g_str_equal(gtk_label_get_text(GTK_LABEL(label)), text))
        gtk_label_set_text(GTK_LABEL(label), text);
    if (column->kind != SWOOP_CELL_BAR)
        return;
    GtkWidget *bar = gtk_widget_get_last_child(cell);
    swoop_share_bar_set_range(SWOOP_SHARE_BAR(bar), row->cells.values[column->index], 0);
    swoop_set_css_class(bar, "warning", row->cells.level == SWOOP_LEVEL_WARNING);
    swoop_set_css_class(bar, "error", row->cells.level == SWOOP_LEVEL_ERROR);
}

static gboolean on_query_tooltip(GtkLabel *label, int x, int y, gboolean keyboard,
                                 GtkTooltip *tooltip)
{
    gtk_tooltip_set_text(tooltip, gtk_label_get_text(label));
    return pango_layout_is_ellipsized(gtk_label_get_layout(label));
}

static void on_setup(Column *column, GtkListItem *item)
{
    gboolean text = column->kind == SWOOP_CELL_TEXT;
    GtkWidget *cell =
        g_object_new(GTK_TYPE_LABEL, "xalign", text ? 0.0 : 1.0, "ellipsize",
                     text ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE, "has-tooltip", text, NULL);
    gtk_widget_add_css_class(cell, "numeric");
    g_signal_connect(cell, "query-tooltip", G_CALLBACK(on_query_tooltip), NULL);
    if (column->kind == SWOOP_CELL_BAR) {
        gtk_label_set_width_chars(GTK_LABEL(cell), 8);
        cell = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 8, cell,
                             g_object_new(SWOOP_TYPE_SHARE_BAR, "hexpand", TRUE, NULL), NULL);
    }
    g_object_set_data(G_OBJECT(cell), "column", column);
    gtk_list_item_set_child(item, cell);
}

static void on_bind(GtkListItemFactory *factory, GtkListItem *item)
{
    GtkWidget *cell = gtk_list_item_get_child(item);
    g_signal_connect_object(gtk_list_item_get_item(item), "changed", G_CALLBACK(show_cell), cell,
                            0);
    show_cell(gtk_list_item_get_item(item), cell);
}

static void on_unbind(GtkListItemFactory *factory, GtkListItem *item)
{
    if (gtk_list_item_get_item(item) != NULL)
        g_signal_handlers_disconnect_by_data(gtk_list_item_get_item(item),
                                             gtk_list_item_get_child(item));
}

static int compare_cells(gconstpointer left, gconstpointer right, gpointer data)
{
    const Column *column = data;
    const Cells *a = &((const SwoopTextRow *)left)->cells,
                *b = &((const SwoopTextRow *)right)->cells;
    if (column->kind == SWOOP_CELL_TEXT)
        return gtk_ordering_from_cmpfunc(
            g_ascii_strcasecmp(a->texts[column->index], b->texts[column->index]));
    double x = fmax(a->values[column->index], -INFINITY);
    double y = fmax(b->values[column->index], -INFINITY);
    return SWOOP_COMPARE(y, x);
}

static int compare_rows(gconstpointer left, gconstpointer right, gpointer sorter)
{
    SwoopTextRow *a = *(SwoopTextRow *const *)left, *b = *(SwoopTextRow *const *)right;
    int order = gtk_sorter_compare(sorter, a, b);
    return order != 0 ? order : a->cells.added_as - b->cells.added_as;
}

void swoop_text_table_add_row(SwoopTextTable *self, const char *id)
{
    SwoopTextRow *row = g_object_new(SWOOP_TYPE_TEXT_ROW, NULL);
    row->cells = (Cells){g_strdup(id), (int)self->added->len};
    g_ptr_array_add(self->added, row);
}

void swoop_text_table_add_cell(SwoopTextTable *self, const char *text, double value)
{
    Cells *cells = &((SwoopTextRow *)self->added->pdata[self->added->len - 1])->cells;
    cells->texts[cells->count] = g_strdup(text);
    cells->values[cells->count++] = value;
}

void swoop_text_table_set_level(SwoopTextTable *self, SwoopLevel level)
{
    ((SwoopTextRow *)self->added->pdata[self->added->len - 1])->cells.level = level;
}

static void swap_cells(SwoopTextRow *a, SwoopTextRow *b)
{
    Cells cells = a->cells;
    a->cells = b->cells;
    b->cells = cells;
}

void swoop_text_table_commit(SwoopTextTable *self)
{
    GPtrArray *added = self->added;
    g_ptr_array_sort_with_data(added, compare_rows, gtk_column_view_get_sorter(self->view));
    guint old = g_list_model_get_n_items(G_LIST_MODEL(self->rows)), kept = MIN(old, added->len);
    guint selected = GTK_INVALID_LIST_POSITION;
    for (guint i = 0; i < added->len; i++)
        if (g_strcmp0(((SwoopTextRow *)added->pdata[i])->cells.id, self->chosen) == 0)
            selected = i;

    self->committing = TRUE;
    for (guint i = 0; i < kept; i++) {
        g_autoptr(SwoopTextRow) row = g_list_model_get_item(G_LIST_MODEL(self->rows), i);
        swap_cells(row, added->pdata[i]);
        g_signal_emit_by_name(row, "changed");
    }
    if (old != added->len)
        g_list_store_splice(self->rows, kept, old - kept,
                            kept < added->len ? added->pdata + kept : NULL, added->len - kept);
    gtk_single_selection_set_selected(self->selection, selected);
    self->committing = FALSE;
    g_ptr_array_set_size(added, 0);
}

static void on_sorted(SwoopTextTable *self)
{
    for (guint i = 0; i < g_list_model_get_n_items(G_LIST_MODEL(self->rows)); i++) {
        g_autoptr(SwoopTextRow) row = g_list_model_get_item(G_LIST_MODEL(self->rows), i);
        g_ptr_array_add(self->added, g_object_new(SWOOP_TYPE_TEXT_ROW, NULL));
        swap_cells(row, self->added->pdata[i]);
    }
    swoop_text_table_commit(self);
}

int swoop_text_table_selected(SwoopTextTable *self)
{
    const SwoopTextRow *row = gtk_single_selection_get_selected_item(self->selection);
    return row != NULL ? row->cells.added_as : -1;
}

void swoop_text_table_choose(SwoopTextTable *self, const char *id)
{
    g_autofree char *old = self->chosen;
    self->chosen = g_strdup(id);
}

static void on_selection_changed(SwoopTextTable *self)
{
    const SwoopTextRow *row = gtk_single_selection_get_selected_item(self->selection);
    if (self->committing || row == NULL)
        return;
    swoop_text_table_choose(self, row->cells.id);
    g_signal_emit_by_name(self, "selected");
}

static void on_activated(SwoopTextTable *self, guint position)
{
    gtk_single_selection_set_selected(self->selection, position);
    g_signal_emit_by_name(self, "activated");
}

void swoop_text_table_show_column(SwoopTextTable *self, guint column, gboolean visible)
{
    g_autoptr(GtkColumnViewColumn) item =
        g_list_model_get_item(gtk_column_view_get_columns(self->view), column);
    if (gtk_column_view_column_get_visible(item) == visible)
        return; /* the user may have resized it */
    gtk_column_view_column_set_visible(item, visible);
    gtk_column_view_column_set_fixed_width(
        item, visible ? GPOINTER_TO_INT(g_object_get_data(G_OBJECT(item), "width")) : 0);
}

static void add_column(SwoopTextTable *self, Column *column, const SwoopTextColumn *wanted)
{
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_signal_connect_swapped(factory, "setup", G_CALLBACK(on_setup), column);
    g_signal_connect(factory, "bind", G_CALLBACK(on_bind), NULL);
    g_signal_connect(factory, "unbind", G_CALLBACK(on_unbind), NULL);
    g_autoptr(GtkColumnViewColumn) item = gtk_column_view_column_new(wanted->title, factory);
    g_autoptr(GtkCustomSorter) sorter = gtk_custom_sorter_new(compare_cells, column, NULL);
    g_object_set(item, "sorter", sorter, "fixed-width", wanted->width, "resizable", TRUE, "expand",
                 wanted->kind == SWOOP_CELL_TEXT, NULL);
    g_object_set_data(G_OBJECT(item), "width", GINT_TO_POINTER(wanted->width));
    gtk_column_view_append_column(self->view, item);
}

SwoopTextTable *swoop_text_table_new(const char *name, const SwoopTextColumn *columns)
{
    SwoopTextTable *self = g_object_new(SWOOP_TYPE_TEXT_TABLE, NULL);
    swoop_set_accessible_name(self->view, name);
    for (guint i = 0; columns[i].title != NULL; i++) {
        self->columns[i] = (Column){i, columns[i].kind};
        add_column(self, &self->columns[i], &columns[i]);
    }
    return self;
}

/* A view that is being taken apart drops its sorting and its selection. */
static void text_table_dispose(GObject *object)
{
    SwoopTextTable *self = SWOOP_TEXT_TABLE(object);
    if (self->view != NULL) {
        g_signal_handlers_disconnect_by_data(gtk_column_view_get_sorter(self->view), self);
        g_signal_handlers_disconnect_by_data(self->selection, self);
    }
    self->view = NULL;
    g_clear_pointer(&self->added, g_ptr_array_unref);
    g_clear_pointer(&self->chosen, g_free);
    G_OBJECT_CLASS(swoop_text_table_parent_class)->dispose(object);
}

static void swoop_text_table_class_init(SwoopTextTableClass *class)
{
    G_OBJECT_CLASS(class)->dispose = text_table_dispose;
    swoop_class_add_signal(class, "selected");
    swoop_class_add_signal(class, "activated");
}

static void swoop_text_table_init(SwoopTextTable *self)
{
    self->added = g_ptr_array_new_with_free_func(g_object_unref);
    self->rows = g_list_store_new(SWOOP_TYPE_TEXT_ROW);
    self->selection = gtk_single_selection_new(G_LIST_MODEL(self->rows));
    g_object_set(self->selection, "autoselect", FALSE, "can-unselect", TRUE, NULL);
    self->view = GTK_COLUMN_VIEW(gtk_column_view_new(GTK_SELECTION_MODEL(self->selection)));
    gtk_column_view_set_reorderable(self->view, FALSE);
    gtk_widget_add_css_class(GTK_WIDGET(self->view), "function-table");
    g_signal_connect_swapped(self->selection, "selection-changed", G_CALLBACK(on_selection_changed),
                             self);
    g_signal_connect_swapped(self->view, "activate", G_CALLBACK(on_activated), self);
    g_signal_connect_swapped(gtk_column_view_get_sorter(self->view), "changed",
                             G_CALLBACK(on_sorted), self);
    gtk_widget_add_css_class(GTK_WIDGET(self), "text-table");
    adw_bin_set_child(ADW_BIN(self), swoop_scrolled_new(GTK_WIDGET(self->view)));
}
