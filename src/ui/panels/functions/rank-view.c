#include "ui/panels/functions/rank-view.h"

#include "ui/panels/functions/table-cells.h"
#include "ui/widgets/index-model.h"
#include "ui/widgets/paint.h"
#include "ui/widgets/widgets.h"

#define LEAST_ROW_HEIGHT 16
#define USUAL_WIDTH 630 /* assumed until the view has been given a width */

typedef struct {
    SwoopSnapshot *snapshot;
    const SwoopRanking *ranking;
} Shown;

struct _SwoopRankView {
    AdwBin parent_instance;
    GtkColumnView *view;
    GtkWidget *menu;
    SwoopIndexModel *positions;
    GtkSingleSelection *selection;
    SwoopLineTexts *texts;

    GtkColumnViewColumn *columns[SWOOP_N_COLUMNS];
    GHashTable *items; /* the GtkListItems that have a position */
    guint edition;     /* counts rankings, so that a cell knows if it is out of date */
    guint fit_source;
    guint compared; /* the column whose sorter was asked last */

    Shown shown;
    Shown waiting; /* while the rows hold still */
    gboolean pressed;
    guint hold_source;

    gboolean has_selection;
    SwoopRowId selected;
    gboolean must_scroll;
    gboolean syncing;
};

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
    gboolean applies = ranking != NULL && swoop_column_title(slot->column, ranking) != NULL;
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

#define ANY_ROW (GTK_INVALID_LIST_POSITION - 1)

static GtkWidget *row_around(GtkWidget *widget)
{
    while (widget != NULL &&
           gtk_accessible_get_accessible_role(GTK_ACCESSIBLE(widget)) != GTK_ACCESSIBLE_ROLE_ROW)
        widget = gtk_widget_get_parent(widget);
    return widget;
}

/* NULL unless the row is in or near the view. ANY_ROW gives one that is laid out. */
static GtkWidget *row_at(SwoopRankView *self, guint position)
{
    SWOOP_FOR_TABLE (item, slot, self->items) {
        GtkWidget *cell = gtk_list_item_get_child(item);
        if (position == ANY_ROW ? gtk_widget_get_mapped(cell) && gtk_widget_get_height(cell) > 0
                                : ((Slot *)slot)->position == position)
            return row_around(cell);
    }
    return NULL;
}

/* The position of the row that holds `widget`, else GTK_INVALID_LIST_POSITION. */
static guint position_of(SwoopRankView *self, GtkWidget *widget)
{
    GtkWidget *row = row_around(widget);
    SWOOP_FOR_TABLE (item, slot, self->items)
        if (row != NULL && gtk_widget_is_ancestor(gtk_list_item_get_child(item), row))
            return ((Slot *)slot)->position;
    return GTK_INVALID_LIST_POSITION;
}

static int row_height(SwoopRankView *self)
{
    GtkWidget *row = row_at(self, ANY_ROW);
    return MAX(row != NULL ? gtk_widget_get_allocated_height(row) : 0, LEAST_ROW_HEIGHT);
}

/* Fails while no row has been laid out. The list's action is reached from any row. */
static gboolean scroll_to(SwoopRankView *self, guint position)
{
    GtkWidget *row = row_at(self, ANY_ROW);
    return row != NULL && gtk_widget_activate_action(row, "list.scroll-to-item", "u", position);
}

/* GTK keeps 200 rows ready. Those out of sight are rewritten only when they come into it. */
static void show_cells(SwoopRankView *self)
{
    GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view));
    guint count = g_list_model_get_n_items(G_LIST_MODEL(self->positions));
    double height = row_height(self);
    double top = gtk_adjustment_get_value(scroll), page = gtk_adjustment_get_page_size(scroll);
    double first = top / height - 2, last = page > 0 ? (top + page) / height + 1 : count;

    SWOOP_FOR_TABLE (item, data, self->items) {
        Slot *slot = data;
        if (slot->edition != self->edition && slot->position >= first && slot->position <= last)
            show_cell(item, slot);
    }
}

static gboolean on_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                 GtkTooltip *tooltip)
{
    SwoopCell cell = cell_of(slot_of(widget));
    return cell.rank != NULL && swoop_tooltip_take(tooltip, slot_of(widget)->column->tip(&cell));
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
    slot->position = swoop_index_of(gtk_list_item_get_item(item));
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

static void add_columns(SwoopRankView *self)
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

static void choose_columns(const SwoopRanking *ranking, int room, gboolean chosen[SWOOP_N_COLUMNS])
{
    for (guint importance = 10; importance-- > 0;)
        for (guint i = 0; i < SWOOP_N_COLUMNS; i++) {
            const SwoopColumn *column = &swoop_columns[i];
            if (column->importance != importance || swoop_column_title(column, ranking) == NULL)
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
    if (chosen[SWOOP_COLUMN_EXCESS] && !is_present(self, SWOOP_COLUMN_EXCESS)) {
        sorting = SWOOP_COLUMN_EXCESS; /* what sets the selected runs apart comes first */
        reversed = FALSE;
    }
    self->syncing = TRUE;
    for (guint i = first; i < SWOOP_N_COLUMNS; i++) {
        if (is_present(self, i))
            gtk_column_view_remove_column(self->view, self->columns[i]);
        if (chosen[i])
            gtk_column_view_append_column(self->view, self->columns[i]);
    }
    gtk_column_view_column_set_expand(self->columns[SWOOP_COLUMN_LINE], !chosen[SWOOP_COLUMN_CODE]);
    gtk_column_view_sort_by_column(self->view, NULL, GTK_SORT_ASCENDING); /* or its arrow stays */
    gtk_column_view_sort_by_column(
        self->view, self->columns[chosen[sorting] ? sorting : SWOOP_COLUMN_SHARE],
        chosen[sorting] && reversed ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
    self->syncing = FALSE;
    g_signal_emit_by_name(self, "sorted");
}

static void fit_columns(SwoopRankView *self)
{
    int width = gtk_widget_get_width(GTK_WIDGET(self));
    if (self->shown.ranking == NULL)
        return;
    gboolean chosen[SWOOP_N_COLUMNS] = {0};
    choose_columns(self->shown.ranking, width > 0 ? width : USUAL_WIDTH, chosen);
    guint first_change = SWOOP_N_COLUMNS;
    for (guint i = SWOOP_N_COLUMNS; i-- > 0;) {
        const char *title = swoop_column_title(&swoop_columns[i], self->shown.ranking);
        if (chosen[i] && g_strcmp0(gtk_column_view_column_get_title(self->columns[i]), title) != 0)
            gtk_column_view_column_set_title(self->columns[i], title);
        if (chosen[i] != is_present(self, i))
            first_change = i;
    }
    if (first_change < SWOOP_N_COLUMNS)
        replace_columns(self, first_change, chosen);
}

G_DEFINE_FINAL_TYPE(SwoopRankView, swoop_rank_view, ADW_TYPE_BIN)

static guint selected_position(SwoopRankView *self)
{
    return gtk_single_selection_get_selected(self->selection);
}

SwoopSnapshot *swoop_rank_view_snapshot(SwoopRankView *self)
{
    return self->shown.snapshot;
}

const SwoopRanking *swoop_rank_view_ranking(SwoopRankView *self)
{
    return self->shown.ranking;
}

const SwoopRank *swoop_rank_view_selected(SwoopRankView *self)
{
    return swoop_ranking_at(self->shown.ranking, selected_position(self));
}

static void show_selection(SwoopRankView *self)
{
    guint position = self->has_selection ? swoop_ranking_find(self->shown.ranking, self->selected)
                                         : GTK_INVALID_LIST_POSITION;
    self->syncing = TRUE;
    gtk_single_selection_set_selected(self->selection, position);
    self->syncing = FALSE;
    if (self->must_scroll)
        self->must_scroll = position != GTK_INVALID_LIST_POSITION ? !scroll_to(self, position)
                                                                  : row_at(self, ANY_ROW) == NULL;
}

void swoop_rank_view_select(SwoopRankView *self, SwoopRowId id)
{
    self->selected = id;
    self->has_selection = self->must_scroll = TRUE;
    show_selection(self);
}

static void rewrite_cells(SwoopRankView *self)
{
    self->edition++;
    show_cells(self);
}

static void show_waiting(SwoopRankView *self)
{
    g_autoptr(SwoopSnapshot) old = self->shown.snapshot;
    self->shown = self->waiting;
    self->waiting = (Shown){0};
    if (old != NULL && (self->shown.snapshot == NULL ||
                        self->shown.snapshot->profile->program != old->profile->program))
        self->has_selection = FALSE;

    self->syncing = TRUE;
    swoop_index_model_set_count(self->positions,
                                self->shown.ranking != NULL ? self->shown.ranking->ranks->len : 0);
    self->syncing = FALSE;
    rewrite_cells(self);
    show_selection(self);
    fit_columns(self);
    g_signal_emit_by_name(self, "shown");
}

static gboolean holds_still(SwoopRankView *self)
{
    return self->pressed || self->hold_source != 0 || gtk_widget_get_visible(self->menu);
}

void swoop_rank_view_show(SwoopRankView *self, SwoopSnapshot *snapshot, const SwoopRanking *ranking)
{
    swoop_snapshot_set(&self->waiting.snapshot, snapshot);
    self->waiting.ranking = ranking;
    if (ranking == NULL || self->shown.ranking == NULL || !holds_still(self) ||
        snapshot->profile->program != self->shown.snapshot->profile->program)
        show_waiting(self);
}

static gboolean end_hold(gpointer data)
{
    SwoopRankView *self = data;
    self->hold_source = 0;
    if (self->waiting.snapshot != NULL && !holds_still(self))
        show_waiting(self);
    return G_SOURCE_REMOVE;
}

static void hold_briefly(SwoopRankView *self)
{
    int double_click_ms;
    g_object_get(gtk_widget_get_settings(GTK_WIDGET(self)), "gtk-double-click-time",
                 &double_click_ms, NULL);
    g_clear_handle_id(&self->hold_source, g_source_remove);
    self->hold_source = g_timeout_add(double_click_ms, end_hold, self);
}

static void on_press_ended(SwoopRankView *self)
{
    if (self->pressed)
        hold_briefly(self);
    self->pressed = FALSE;
}

static void on_selection_changed(SwoopRankView *self)
{
    const SwoopRank *rank = swoop_rank_view_selected(self);
    if (self->syncing || rank == NULL)
        return;
    self->selected = rank->id;
    self->has_selection = TRUE;
    g_signal_emit_by_name(self, "selected");
}

static void pop_up_menu(SwoopRankView *self, double x, double y)
{
    gtk_popover_set_pointing_to(GTK_POPOVER(self->menu), &(GdkRectangle){(int)x, (int)y, 1, 1});
    gtk_popover_popup(GTK_POPOVER(self->menu));
}

static void click(SwoopRankView *self, GtkGesture *gesture, double x, double y)
{
    GtkWidget *picked = gtk_widget_pick(GTK_WIDGET(self->view), x, y, GTK_PICK_DEFAULT);
    guint position = position_of(self, picked);
    const SwoopRank *rank = swoop_ranking_at(self->shown.ranking, position);
    if (rank == NULL)
        return;
    gtk_single_selection_set_selected(self->selection, position);
    gboolean for_menu = gdk_event_triggers_context_menu(
        gtk_event_controller_get_current_event(GTK_EVENT_CONTROLLER(gesture)));
    if (!for_menu && !swoop_cell_is_expander(picked)) {
        self->pressed = TRUE;
        g_signal_emit_by_name(self, "opened");
        return;
    }
    gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
    gtk_widget_grab_focus(row_at(self, position));
    if (for_menu)
        pop_up_menu(self, x, y);
    else
        g_signal_emit_by_name(self, "expand", !rank->expanded);
}

static gboolean is_touch(GtkGesture *gesture)
{
    return gtk_gesture_single_get_current_sequence(GTK_GESTURE_SINGLE(gesture)) != NULL;
}

/* A mouse acts at the press, when the row is still the one that the user saw. A finger may have
 * come down to scroll. */
static void on_pressed(SwoopRankView *self, int presses, double x, double y, GtkGesture *gesture)
{
    if (is_touch(gesture))
        self->pressed = TRUE;
    else
        click(self, gesture, x, y);
}

static void on_released(SwoopRankView *self, int presses, double x, double y, GtkGesture *gesture)
{
    if (is_touch(gesture) && presses > 0)
        click(self, gesture, x, y);
}

/* A screen reader's action on a row. */
static void on_activate(SwoopRankView *self, guint position)
{
    if (self->pressed || self->hold_source != 0)
        return; /* a double click, of which each press has been taken */
    gtk_single_selection_set_selected(self->selection, position);
    g_signal_emit_by_name(self, "opened");
}

/* How many rows a key moves by; 0 if it is no such key. */
static gint64 step_of(SwoopRankView *self, guint key)
{
    GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view));
    int page = MAX((int)gtk_adjustment_get_page_size(scroll) / row_height(self) - 1, 1);
    const struct {
        guint key;
        gint64 step;
    } steps[] = {{GDK_KEY_Up, -1},          {GDK_KEY_Down, 1},         {GDK_KEY_Page_Up, -page},
                 {GDK_KEY_Page_Down, page}, {GDK_KEY_Home, -G_MAXINT}, {GDK_KEY_End, G_MAXINT}};
    for (gsize i = 0; i < G_N_ELEMENTS(steps); i++)
        if (steps[i].key == key)
            return steps[i].step;
    return 0;
}

/* Returns where the row is. */
static graphene_rect_t go_to_row(SwoopRankView *self, guint position)
{
    gtk_single_selection_set_selected(self->selection, position);
    scroll_to(self, position);
    GtkWidget *row = row_at(self, position);
    graphene_rect_t bounds = {0};
    if (row == NULL || !gtk_widget_grab_focus(row) ||
        !gtk_widget_compute_bounds(row, GTK_WIDGET(self), &bounds))
        return (graphene_rect_t){0};
    return bounds;
}

/* The list's own keys start from its focus, which stays with a position while the selection goes
 * with its row. */
static gboolean on_key(SwoopRankView *self, guint key, guint code, GdkModifierType state)
{
    state &= gtk_accelerator_get_default_mod_mask();
    gboolean for_menu = key == GDK_KEY_Menu || (key == GDK_KEY_F10 && state == GDK_SHIFT_MASK);
    gboolean opens = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space;
    gboolean expands = key == GDK_KEY_Left || key == GDK_KEY_Right;
    gint64 step = step_of(self, key);
    if (swoop_ranking_at(self->shown.ranking, 0) == NULL || gtk_widget_get_visible(self->menu) ||
        !(for_menu || (state == 0 && (opens || expands || step != 0))))
        return GDK_EVENT_PROPAGATE;

    gint64 from = swoop_rank_view_selected(self) != NULL ? (gint64)selected_position(self) : -1;
    graphene_rect_t row =
        go_to_row(self, CLAMP(from + step, 0, self->shown.ranking->ranks->len - 1));
    if (for_menu)
        pop_up_menu(
            self, row.size.width / 4,
            CLAMP(row.origin.y + row.size.height, 0, gtk_widget_get_height(GTK_WIDGET(self))));
    else if (opens)
        g_signal_emit_by_name(self, "opened");
    else if (expands)
        g_signal_emit_by_name(self, "expand", key == GDK_KEY_Right);
    return GDK_EVENT_STOP;
}

static gboolean fit_when_idle(gpointer data)
{
    SwoopRankView *self = data;
    self->fit_source = 0;
    fit_columns(self);
    show_cells(self);
    if (self->must_scroll)
        show_selection(self);
    return G_SOURCE_REMOVE;
}

/* Widgets may not be changed while they are being laid out. */
static void on_resized(SwoopRankView *self)
{
    if (self->fit_source == 0)
        self->fit_source = g_idle_add_full(G_PRIORITY_HIGH_IDLE, fit_when_idle, self, NULL);
}

static void on_sorted(SwoopRankView *self)
{
    if (!self->syncing)
        g_signal_emit_by_name(self, "sorted");
}

static gboolean rank_view_grab_focus(GtkWidget *widget)
{
    SwoopRankView *self = SWOOP_RANK_VIEW(widget);
    GtkWidget *row = row_at(self, selected_position(self));
    if (row != NULL && gtk_widget_grab_focus(row))
        return TRUE;
    /* The view itself keeps the focus, since rows may come yet. */
    return GTK_WIDGET_CLASS(swoop_rank_view_parent_class)->grab_focus(widget);
}

static void add_controllers(SwoopRankView *self)
{
    GtkEventController *keys = gtk_event_controller_key_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    SWOOP_CONNECT(keys, "key-pressed", on_key, self);
    gtk_widget_add_controller(GTK_WIDGET(self), keys);

    /* The view's own single-click mode would select whatever the pointer passes over. */
    GtkEventController *clicks = g_object_new(GTK_TYPE_GESTURE_CLICK, "button", 0,
                                              "propagation-phase", GTK_PHASE_CAPTURE, NULL);
    SWOOP_CONNECT(clicks, "pressed", on_pressed, self);
    SWOOP_CONNECT(clicks, "released", on_released, self);
    g_signal_connect_object(clicks, "end", G_CALLBACK(on_press_ended), self,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    gtk_widget_add_controller(GTK_WIDGET(self->view), clicks);
}

SwoopRankView *swoop_rank_view_new(const char *name, GMenuModel *menu, SwoopLineTexts *texts)
{
    SwoopRankView *self = g_object_new(SWOOP_TYPE_RANK_VIEW, "focusable", TRUE, NULL);
    swoop_set_accessible_name(self, "Table of samples");
    self->texts = g_object_ref(texts);
    self->selection = gtk_single_selection_new(G_LIST_MODEL(self->positions));
    g_object_set(self->selection, "autoselect", FALSE, "can-unselect", TRUE, NULL);
    self->view = GTK_COLUMN_VIEW(gtk_column_view_new(GTK_SELECTION_MODEL(self->selection)));
    gtk_column_view_set_reorderable(self->view, FALSE);
    gtk_widget_add_css_class(GTK_WIDGET(self->view), "function-table");
    swoop_set_accessible_name(self->view, name);
    add_columns(self);
    adw_bin_set_child(ADW_BIN(self), swoop_scrolled_new(GTK_WIDGET(self->view)));

    self->menu = gtk_popover_menu_new_from_model(menu);
    g_object_set(self->menu, "has-arrow", FALSE, "halign", GTK_ALIGN_START, NULL);
    gtk_widget_set_parent(self->menu, GTK_WIDGET(self));

    GtkAdjustment *down = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view)),
                  *across = gtk_scrollable_get_hadjustment(GTK_SCROLLABLE(self->view));
    SWOOP_CONNECT(down, "value-changed", on_resized, self);
    SWOOP_CONNECT(down, "changed", on_resized, self);
    SWOOP_CONNECT(across, "changed", on_resized, self);
    SWOOP_CONNECT(self, "map", on_resized, self);
    SWOOP_CONNECT(self->menu, "closed", hold_briefly, self);
    SWOOP_CONNECT(texts, "changed", rewrite_cells, self);
    SWOOP_CONNECT(gtk_column_view_get_sorter(self->view), "changed", on_sorted, self);
    SWOOP_CONNECT(self->selection, "notify::selected", on_selection_changed, self);
    SWOOP_CONNECT(self->view, "activate", on_activate, self);
    add_controllers(self);
    return self;
}

static void rank_view_dispose(GObject *object)
{
    SwoopRankView *self = SWOOP_RANK_VIEW(object);
    self->syncing = TRUE;
    if (self->menu != NULL) {
        g_signal_handlers_disconnect_by_data(gtk_column_view_get_sorter(self->view), self);
        g_signal_handlers_disconnect_by_data(self->texts, self);
    }
    g_clear_pointer(&self->menu, gtk_widget_unparent);
    G_OBJECT_CLASS(swoop_rank_view_parent_class)->dispose(object);
    g_clear_handle_id(&self->fit_source, g_source_remove);
    g_clear_handle_id(&self->hold_source, g_source_remove);
}

static void rank_view_finalize(GObject *object)
{
    SwoopRankView *self = SWOOP_RANK_VIEW(object);
    for (guint i = 0; i < SWOOP_N_COLUMNS; i++)
        g_object_unref(self->columns[i]);
    swoop_snapshot_set(&self->shown.snapshot, NULL);
    swoop_snapshot_set(&self->waiting.snapshot, NULL);
    g_hash_table_unref(self->items);
    g_object_unref(self->texts);
    G_OBJECT_CLASS(swoop_rank_view_parent_class)->finalize(object);
}

static void swoop_rank_view_class_init(SwoopRankViewClass *class)
{
    G_OBJECT_CLASS(class)->dispose = rank_view_dispose;
    G_OBJECT_CLASS(class)->finalize = rank_view_finalize;
    GTK_WIDGET_CLASS(class)->grab_focus = rank_view_grab_focus;
    static const char *const signals[] = {"expand", "selected", "opened", "sorted", "shown"};
    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
        g_signal_new(signals[i], SWOOP_TYPE_RANK_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                     G_TYPE_NONE, i == 0, G_TYPE_BOOLEAN);
}

static void swoop_rank_view_init(SwoopRankView *self)
{
    self->positions = g_object_new(SWOOP_TYPE_INDEX_MODEL, NULL);
    self->items = g_hash_table_new(NULL, NULL);
}
