/* A rank view's columns: which of them fit, and keeping their cells up to date. */
#include "ui/panels/functions/rank-view-private.h"

#define LEAST_ROW_HEIGHT 16
#define USUAL_WIDTH 630 /* until it has one */

typedef struct {
    SwoopRankView *view;
    const SwoopColumn *column;
    guint position;
    guint edition;
} Slot;

static Slot *slot_of(gpointer object)
{
    return g_object_get_data(object, "slot");
}

static SwoopCell cell_of(const Slot *slot)
{
    const SwoopRanking *ranking = slot->view->shown.ranking;
    gboolean applies = ranking != NULL && slot->column->title(ranking) != NULL;
    return (SwoopCell){ranking, applies ? swoop_ranking_at(ranking, slot->position) : NULL,
                       slot->view->texts};
}

static void show_cell(GtkListItem *item, Slot *slot)
{
    SwoopCell cell = cell_of(slot);
    slot->edition = slot->view->edition;
    if (cell.rank != NULL)
        slot->column->show(gtk_list_item_get_child(item), &cell);
}

/* GTK keeps 200 rows ready. Those out of sight are rewritten only when they come into it. */
void swoop_rank_view_show_cells(SwoopRankView *self)
{
    GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view));
    guint count = g_list_model_get_n_items(G_LIST_MODEL(self->positions));
    GtkWidget *row = gtk_widget_get_first_child(self->list);
    double height = MAX(row != NULL ? gtk_widget_get_allocated_height(row) : 0, LEAST_ROW_HEIGHT);
    double top = gtk_adjustment_get_value(scroll), page = gtk_adjustment_get_page_size(scroll);
    double first = top / height - 2, last = page > 0 ? (top + page) / height + 1 : count;

    GHashTableIter items;
    g_hash_table_iter_init(&items, self->items);
    for (gpointer item, data; g_hash_table_iter_next(&items, &item, &data);) {
        Slot *slot = data;
        if (slot->edition != self->edition && slot->position >= first && slot->position <= last)
            show_cell(item, slot);
    }
}

guint swoop_rank_view_position_of(SwoopRankView *self, GtkWidget *widget)
{
    while (widget != NULL && gtk_widget_get_parent(widget) != self->list)
        widget = gtk_widget_get_parent(widget);
    for (; widget != NULL; widget = gtk_widget_get_first_child(widget))
        if (slot_of(widget) != NULL)
            return slot_of(widget)->position;
    return GTK_INVALID_LIST_POSITION;
}

GtkWidget *swoop_rank_view_row_at(SwoopRankView *self, guint position)
{
    GtkWidget *row =
        position != GTK_INVALID_LIST_POSITION ? gtk_widget_get_first_child(self->list) : NULL;
    while (row != NULL && swoop_rank_view_position_of(self, row) != position)
        row = gtk_widget_get_next_sibling(row);
    return row;
}

static gboolean on_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                 GtkTooltip *tooltip)
{
    SwoopCell cell = cell_of(slot_of(widget));
    g_autofree char *text = cell.rank != NULL ? slot_of(widget)->column->tip(&cell) : NULL;
    gtk_tooltip_set_text(tooltip, text);
    return text != NULL;
}

static void on_setup(GtkListItemFactory *factory, GtkListItem *item, const Slot *model)
{
    GtkWidget *widget = model->column->make();
    g_object_set_data_full(G_OBJECT(widget), "slot", g_memdup2(model, sizeof *model), g_free);
    gtk_widget_set_has_tooltip(widget, TRUE);
    g_signal_connect(widget, "query-tooltip", G_CALLBACK(on_query_tooltip), NULL);
    gtk_list_item_set_child(item, widget);
}

static void on_bind(GtkListItemFactory *factory, GtkListItem *item)
{
    Slot *slot = slot_of(gtk_list_item_get_child(item));
    slot->position = swoop_position_of(gtk_list_item_get_item(item));
    g_hash_table_insert(slot->view->items, item, slot);
    show_cell(item, slot);
}

static void on_unbind(GtkListItemFactory *factory, GtkListItem *item, GHashTable *items)
{
    g_hash_table_remove(items, item);
}

/* GTK 4.8 does not say which column sorts, or which way. Its sorter tells, if asked to compare. */
static int tell_sort(gconstpointer a, gconstpointer b, gpointer data)
{
    const Slot *model = data;
    model->view->compared = model->column - swoop_columns;
    return -1;
}

static guint sorting_column(SwoopRankView *self, gboolean *reversed)
{
    self->compared = SWOOP_COLUMN_SHARE;
    *reversed = gtk_sorter_compare(gtk_column_view_get_sorter(self->view), self, self->view) ==
                GTK_ORDERING_LARGER;
    return self->compared;
}

SwoopSort swoop_rank_view_sort(SwoopRankView *self, gboolean *reversed)
{
    return swoop_columns[sorting_column(self, reversed)].sort;
}

void swoop_rank_view_add_columns(SwoopRankView *self)
{
    for (guint i = 0; i < SWOOP_N_COLUMNS; i++) {
        const SwoopColumn *column = &swoop_columns[i];
        GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
        Slot *model = g_memdup2(&(Slot){self, column, GTK_INVALID_LIST_POSITION}, sizeof(Slot));
        g_object_set_data_full(G_OBJECT(factory), "slot", model, g_free);
        g_signal_connect(factory, "setup", G_CALLBACK(on_setup), model);
        g_signal_connect(factory, "bind", G_CALLBACK(on_bind), NULL);
        g_signal_connect(factory, "unbind", G_CALLBACK(on_unbind), self->items);
        g_autoptr(GtkCustomSorter) sorter =
            column->sort >= 0 ? gtk_custom_sorter_new(tell_sort, model, NULL) : NULL;
        self->columns[i] = gtk_column_view_column_new(NULL, factory);
        g_object_set(self->columns[i], "fixed-width", column->width, "resizable", TRUE, "expand",
                     column->expands, "sorter", sorter, NULL);
    }
}

static void align_last_title(SwoopRankView *self)
{
    GtkWidget *header = gtk_widget_get_first_child(GTK_WIDGET(self->view));
    GtkWidget *title = gtk_widget_get_last_child(header);
    if (title != NULL && gtk_widget_get_first_child(title) != NULL)
        gtk_widget_set_halign(gtk_widget_get_first_child(title), GTK_ALIGN_END);
}

static void choose_columns(const SwoopRanking *ranking, int room, gboolean chosen[SWOOP_N_COLUMNS])
{
    for (guint importance = 10; importance-- > 0;)
        for (guint i = 0; i < SWOOP_N_COLUMNS; i++) {
            const SwoopColumn *column = &swoop_columns[i];
            if (column->importance != importance || column->title(ranking) == NULL)
                continue;
            chosen[i] = importance == 9 || column->width <= room;
            room -= chosen[i] ? column->width : 0;
        }
}

static gboolean is_present(SwoopRankView *self, guint column)
{
    return gtk_column_view_column_get_column_view(self->columns[column]) != NULL;
}

/* A column that is only hidden would keep its width, and one that is inserted would come last for a
 * screen reader. So all from `first` on are taken out, and the chosen ones appended. */
static void replace_columns(SwoopRankView *self, guint first, const gboolean *chosen)
{
    gboolean reversed;
    guint sorting = sorting_column(self, &reversed);
    self->syncing = TRUE;
    for (guint i = first; i < SWOOP_N_COLUMNS; i++) {
        if (is_present(self, i))
            gtk_column_view_remove_column(self->view, self->columns[i]);
        if (chosen[i])
            gtk_column_view_append_column(self->view, self->columns[i]);
        if (chosen[i] && swoop_columns[i].at_right)
            align_last_title(self);
    }
    gtk_column_view_column_set_expand(self->columns[SWOOP_COLUMN_LINE], !chosen[SWOOP_COLUMN_CODE]);
    gtk_column_view_sort_by_column(
        self->view, self->columns[chosen[sorting] ? sorting : SWOOP_COLUMN_SHARE],
        chosen[sorting] && reversed ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
    self->syncing = FALSE;
    g_signal_emit_by_name(self, "sorted");
}

void swoop_rank_view_fit_columns(SwoopRankView *self)
{
    int width = gtk_widget_get_width(GTK_WIDGET(self));
    if (self->shown.ranking == NULL)
        return;
    gboolean chosen[SWOOP_N_COLUMNS] = {0};
    choose_columns(self->shown.ranking, width > 0 ? width : USUAL_WIDTH, chosen);
    guint first_change = SWOOP_N_COLUMNS;
    for (guint i = SWOOP_N_COLUMNS; i-- > 0;) {
        const char *title = swoop_columns[i].title(self->shown.ranking);
        if (chosen[i] && g_strcmp0(gtk_column_view_column_get_title(self->columns[i]), title) != 0)
            gtk_column_view_column_set_title(self->columns[i], title);
        if (chosen[i] != is_present(self, i))
            first_change = i;
    }
    if (first_change < SWOOP_N_COLUMNS)
        replace_columns(self, first_change, chosen);
}
