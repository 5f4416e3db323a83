#include "ui/function-table.h"

#include <string.h>

#include "ui/widgets.h"

struct _SwoopFunctionTable {
    AdwBin parent_instance;
    GtkColumnView *view;
    GtkColumnViewColumn *recent_column;
    GtkWidget *empty;
    GListStore *ranks;
    GtkSingleSelection *selection;
    SwoopRank *scratch[2]; /* the view's sorter compares objects */

    SwoopSnapshot *snapshot;
    char *search;         /* in lower case */
    GHashTable *expanded; /* SwoopFunction */

    /* The selection is a function, and follows it from rank to rank. */
    const SwoopFunction *selected_owner;
    const char *selected_inlined;
    gboolean refreshing;
};

G_DEFINE_FINAL_TYPE(SwoopFunctionTable, swoop_function_table, ADW_TYPE_BIN)

static const SwoopTableEntry *entry_at(SwoopFunctionTable *self, guint position)
{
    g_autoptr(SwoopRank) rank = g_list_model_get_item(G_LIST_MODEL(self->ranks), position);
    return rank != NULL ? &rank->entry : NULL;
}

const SwoopTableEntry *swoop_function_table_current(SwoopFunctionTable *self)
{
    const SwoopTableEntry *entry =
        entry_at(self, gtk_single_selection_get_selected(self->selection));
    return entry != NULL ? entry : entry_at(self, 0);
}

static gboolean contains(const char *text, const char *lower_case)
{
    g_autofree char *folded = g_utf8_strdown(text != NULL ? text : "", -1);
    return strstr(folded, lower_case) != NULL;
}

static int compare_rows(gconstpointer a, gconstpointer b, gpointer data)
{
    SwoopFunctionTable *self = data;
    self->scratch[0]->entry.row = **(const SwoopRow *const *)a;
    self->scratch[1]->entry.row = **(const SwoopRow *const *)b;
    return gtk_sorter_compare(gtk_column_view_get_sorter(self->view), self->scratch[0],
                              self->scratch[1]);
}

static GPtrArray *visible_rows(SwoopFunctionTable *self)
{
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; self->snapshot != NULL && i < self->snapshot->functions->len; i++) {
        SwoopRow *row = &g_array_index(self->snapshot->functions, SwoopRow, i);
        if (self->search[0] == '\0' || contains(row->name, self->search) ||
            contains(row->location.file, self->search))
            g_ptr_array_add(rows, row);
    }
    g_ptr_array_sort_with_data(rows, compare_rows, self); /* stable, so ties stay hottest first */
    return rows;
}

static GArray *list_entries(SwoopFunctionTable *self)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(SwoopTableEntry));
    g_autoptr(GPtrArray) rows = visible_rows(self);
    for (guint i = 0; i < rows->len; i++) {
        const SwoopRow *row = rows->pdata[i];
        double hottest = (double)g_array_index(self->snapshot->functions, SwoopRow, 0).samples;
        SwoopTableEntry entry = {*row, row->function, self->snapshot->profile,
                                 row->samples / hottest,
                                 .expanded = g_hash_table_contains(self->expanded, row->function)};
        g_array_append_val(entries, entry);

        g_autoptr(GArray) parts =
            entry.expanded ? swoop_profile_rows_within(entry.profile, SWOOP_BY_INLINE, entry.owner)
                           : NULL;
        for (guint part = 0; parts != NULL && part < parts->len; part++) {
            entry.row = g_array_index(parts, SwoopRow, part);
            entry.bar = entry.row.samples / hottest;
            entry.is_inlined = TRUE;
            g_array_append_val(entries, entry);
        }
    }
    return entries;
}

static const char *inlined_name(const SwoopTableEntry *entry)
{
    return entry->is_inlined ? entry->row.name : NULL;
}

static void refresh(SwoopFunctionTable *self)
{
    g_autoptr(GArray) entries = list_entries(self);
    g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(g_object_unref);
    guint had = g_list_model_get_n_items(G_LIST_MODEL(self->ranks)), kept = MIN(had, entries->len);
    guint selected = GTK_INVALID_LIST_POSITION;

    self->refreshing = TRUE;
    for (guint i = 0; i < entries->len; i++) {
        const SwoopTableEntry *entry = &g_array_index(entries, SwoopTableEntry, i);
        g_autoptr(SwoopRank) rank = i < had ? g_list_model_get_item(G_LIST_MODEL(self->ranks), i)
                                            : g_object_new(SWOOP_TYPE_RANK, NULL);
        swoop_rank_set(rank, entry);
        if (i >= had)
            g_ptr_array_add(added, g_object_ref(rank));
        if (entry->owner == self->selected_owner &&
            g_strcmp0(inlined_name(entry), self->selected_inlined) == 0)
            selected = i;
    }
    if (had != entries->len)
        g_list_store_splice(self->ranks, kept, had - kept, added->pdata, added->len);
    gtk_single_selection_set_selected(self->selection, selected);
    self->refreshing = FALSE;

    gboolean searching = self->search[0] != '\0';
    gtk_widget_set_visible(self->empty, self->snapshot != NULL && entries->len == 0);
    if (gtk_widget_get_visible(self->empty))
        swoop_status_set(
            self->empty, NULL, searching ? "No Function Matches" : "No Samples in Any Function",
            searching ? "Only functions with samples are listed."
                      : "Sleep and samples outside the ELF are counted in the band above.");
}

void swoop_function_table_show(SwoopFunctionTable *self, SwoopSnapshot *snapshot)
{
    if (snapshot == NULL) {
        self->selected_owner = NULL;
        self->selected_inlined = NULL;
        g_hash_table_remove_all(self->expanded);
    }
    SwoopSnapshot *old = g_steal_pointer(&self->snapshot); /* the ranks still borrow from it */
    swoop_snapshot_set(&self->snapshot, snapshot);
    refresh(self);
    swoop_table_show_recent(self->view, self->recent_column,
                            snapshot != NULL && snapshot->profile->live);
    swoop_snapshot_set(&old, NULL);
}

void swoop_function_table_search(SwoopFunctionTable *self, const char *text)
{
    g_free(self->search);
    self->search = g_strstrip(g_utf8_strdown(text, -1));
    refresh(self);
}

static void on_selected(SwoopFunctionTable *self)
{
    const SwoopTableEntry *entry =
        entry_at(self, gtk_single_selection_get_selected(self->selection));
    if (self->refreshing || entry == NULL)
        return;
    self->selected_owner = entry->owner;
    self->selected_inlined = inlined_name(entry);
}

static void emit_opened(SwoopFunctionTable *self)
{
    if (gtk_single_selection_get_selected(self->selection) != GTK_INVALID_LIST_POSITION)
        g_signal_emit_by_name(self, "opened");
}

static void on_activate(SwoopFunctionTable *self, guint position)
{
    gtk_single_selection_set_selected(self->selection, position);
    emit_opened(self);
}

static gboolean open_when_idle(gpointer self)
{
    if (gtk_widget_get_mapped(self))
        emit_opened(self);
    return G_SOURCE_REMOVE;
}

/* The view's own single-click mode would select whatever the pointer passes over. */
static void on_released(SwoopFunctionTable *self, int presses, double x, double y)
{
    GtkWidget *picked = gtk_widget_pick(GTK_WIDGET(self->view), x, y, GTK_PICK_DEFAULT);
    if (picked != NULL && !GTK_IS_LIST_VIEW(picked) &&
        gtk_widget_get_ancestor(picked, GTK_TYPE_LIST_VIEW) != NULL &&
        gtk_widget_get_ancestor(picked, GTK_TYPE_BUTTON) ==
            NULL) /* once the row has been selected */
        g_idle_add_full(G_PRIORITY_HIGH_IDLE, open_when_idle, g_object_ref(self), g_object_unref);
}

static void set_expanded(SwoopFunctionTable *self, const SwoopTableEntry *entry, gboolean expanded)
{
    if (expanded && entry->row.has_inlined)
        g_hash_table_add(self->expanded, (gpointer)entry->owner);
    if (!expanded)
        g_hash_table_remove(self->expanded, entry->owner);
    if (!expanded && entry->owner == self->selected_owner)
        self->selected_inlined = NULL;
    refresh(self);
}

static void on_expand(GtkWidget *widget, const char *action, GVariant *position)
{
    SwoopFunctionTable *self = SWOOP_FUNCTION_TABLE(widget);
    const SwoopTableEntry *entry = entry_at(self, g_variant_get_uint32(position));
    if (entry != NULL)
        set_expanded(self, entry, !entry->expanded);
}

static gboolean on_key(SwoopFunctionTable *self, guint key)
{
    const SwoopTableEntry *entry = swoop_function_table_current(self);
    if (entry == NULL || (key != GDK_KEY_Left && key != GDK_KEY_Right))
        return GDK_EVENT_PROPAGATE;
    set_expanded(self, entry, key == GDK_KEY_Right);
    return GDK_EVENT_STOP;
}

static void function_table_dispose(GObject *object)
{
    SwoopFunctionTable *self = SWOOP_FUNCTION_TABLE(object);
    if (adw_bin_get_child(ADW_BIN(self)) != NULL) {
        g_signal_handlers_disconnect_by_data(gtk_column_view_get_sorter(self->view), self);
        g_signal_handlers_disconnect_by_data(self->selection, self);
    }
    G_OBJECT_CLASS(swoop_function_table_parent_class)->dispose(object);
}

static void function_table_finalize(GObject *object)
{
    SwoopFunctionTable *self = SWOOP_FUNCTION_TABLE(object);
    swoop_snapshot_set(&self->snapshot, NULL);
    g_object_unref(self->recent_column);
    g_object_unref(self->scratch[0]);
    g_object_unref(self->scratch[1]);
    g_hash_table_unref(self->expanded);
    g_free(self->search);
    G_OBJECT_CLASS(swoop_function_table_parent_class)->finalize(object);
}

static void swoop_function_table_class_init(SwoopFunctionTableClass *class)
{
    G_OBJECT_CLASS(class)->dispose = function_table_dispose;
    G_OBJECT_CLASS(class)->finalize = function_table_finalize;
    gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "table.expand", "u", on_expand);
    g_signal_new("opened", SWOOP_TYPE_FUNCTION_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void add_controller(SwoopFunctionTable *self, gpointer controller, const char *signal,
                           GCallback callback)
{
    gtk_event_controller_set_propagation_phase(controller, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(controller, signal, callback, self);
    gtk_widget_add_controller(GTK_WIDGET(self->view), controller);
}

static void swoop_function_table_init(SwoopFunctionTable *self)
{
    self->search = g_strdup("");
    self->expanded = g_hash_table_new(NULL, NULL);
    self->scratch[0] = g_object_new(SWOOP_TYPE_RANK, NULL);
    self->scratch[1] = g_object_new(SWOOP_TYPE_RANK, NULL);
    self->ranks = g_list_store_new(SWOOP_TYPE_RANK);
    self->selection = gtk_single_selection_new(G_LIST_MODEL(self->ranks));
    g_object_set(self->selection, "autoselect", FALSE, "can-unselect", TRUE, NULL);

    self->view = GTK_COLUMN_VIEW(gtk_column_view_new(GTK_SELECTION_MODEL(self->selection)));
    self->recent_column = swoop_table_add_columns(self->view);
    gtk_column_view_set_reorderable(self->view, FALSE);
    gtk_widget_add_css_class(GTK_WIDGET(self->view), "function-table");
    swoop_set_accessible_name(self->view, "Functions");

    g_signal_connect_swapped(gtk_column_view_get_sorter(self->view), "changed", G_CALLBACK(refresh),
                             self);
    g_signal_connect_swapped(self->selection, "notify::selected", G_CALLBACK(on_selected), self);
    g_signal_connect_swapped(self->view, "activate", G_CALLBACK(on_activate), self);
    add_controller(self, gtk_gesture_click_new(), "released", G_CALLBACK(on_released));
    add_controller(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));

    self->empty = g_object_new(ADW_TYPE_STATUS_PAGE, "visible", FALSE, "can-target", FALSE, NULL);
    gtk_widget_add_css_class(self->empty, "compact");
    GtkWidget *overlay =
        g_object_new(GTK_TYPE_OVERLAY, "child", swoop_scrolled_new(GTK_WIDGET(self->view)), NULL);
    gtk_overlay_add_overlay(GTK_OVERLAY(overlay), self->empty);
    adw_bin_set_child(ADW_BIN(self), overlay);
}
