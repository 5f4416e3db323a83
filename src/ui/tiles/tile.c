#include "ui/tiles/tile.h"

#include "base/text.h"
#include "ui/panels/panels.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

#define NARROWEST_TAB_CHARS 5
#define WIDEST_TAB_CHARS 24
#define GAP_WIDTH 3
#define WHEEL_STEP 60

struct _SwoopTile {
    GtkWidget parent_instance;
    GtkWidget *column;
    GtkWidget *bar;
    GtkWidget *strip;
    GtkAdjustment *scroll;
    GtkWidget *menu;
    GtkWidget *body;
    GtkWidget *empty;
    GtkWidget *tab;  /* the current one, or NULL */
    GtkWidget *page; /* its page */
    gboolean must_scroll;
};

G_DEFINE_FINAL_TYPE(SwoopTile, swoop_tile, GTK_TYPE_WIDGET)

const char *swoop_tile_tab_id(GtkWidget *widget)
{
    const char *id = NULL;
    for (; widget != NULL && id == NULL; widget = gtk_widget_get_parent(widget))
        id = g_object_get_data(G_OBJECT(widget), "tab-id");
    return id;
}

static GtkWidget *tab_new(const char *id)
{
    g_autofree char *title = swoop_panel_title(id);
    g_autofree char *close_name = g_strconcat("Close ", title, NULL);
    GtkWidget *close = swoop_icon_button_new("window-close-symbolic", close_name);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(close), "s", id);
    g_object_set(close, "action-name", "tiles.close", "focusable", FALSE, NULL);

    GtkWidget *label = swoop_label_new(title, NULL);
    g_object_set(label, "width-chars", (int)MIN(g_utf8_strlen(title, -1), NARROWEST_TAB_CHARS),
                 "max-width-chars", WIDEST_TAB_CHARS, NULL);
    GtkWidget *tab = g_object_new(GTK_TYPE_BOX, "css-name", "tiletab", "accessible-role",
                                  GTK_ACCESSIBLE_ROLE_TAB, NULL);
    gtk_box_append(GTK_BOX(tab),
                   g_object_new(GTK_TYPE_IMAGE, "icon-name", swoop_panel_find(id)->icon,
                                "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
    gtk_box_append(GTK_BOX(tab), label);
    gtk_box_append(GTK_BOX(tab), close);
    g_object_set_data_full(G_OBJECT(tab), "tab-id", g_strdup(id), g_free);
    swoop_set_accessible_name(tab, title);

    g_autofree char *path =
        swoop_panel_file(id) != NULL ? swoop_clean_text(swoop_panel_file(id), -1, FALSE) : NULL;
    gtk_widget_set_tooltip_text(tab, path != NULL ? path : title);
    return tab;
}

/* Tabs that stay are kept, since one of them may be under the pointer's button. */
static void show_tabs(SwoopTile *self, const SwoopTiling *node)
{
    GtkWidget *before = NULL, *was_current = self->tab;
    self->tab = NULL;
    for (guint i = 0; i < node->tabs->len; i++) {
        GtkWidget *tab = gtk_widget_get_first_child(self->strip);
        while (tab != NULL && !g_str_equal(swoop_tile_tab_id(tab), node->tabs->pdata[i]))
            tab = gtk_widget_get_next_sibling(tab);
        if (tab == NULL)
            gtk_box_append(GTK_BOX(self->strip), tab = tab_new(node->tabs->pdata[i]));
        gtk_box_reorder_child_after(GTK_BOX(self->strip), tab, before);
        before = tab;

        gboolean current = i == node->current;
        GtkWidget *label = gtk_widget_get_prev_sibling(gtk_widget_get_last_child(tab));
        gboolean is_long =
            g_utf8_strlen(gtk_label_get_text(GTK_LABEL(label)), -1) > WIDEST_TAB_CHARS;
        gtk_label_set_ellipsize(GTK_LABEL(label),
                                current && !is_long ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_END);
        swoop_set_css_class(tab, "current", current);
        gtk_widget_set_focusable(tab, current);
        gtk_accessible_update_state(GTK_ACCESSIBLE(tab), GTK_ACCESSIBLE_STATE_SELECTED, current,
                                    -1);
        if (current)
            self->tab = tab;
    }
    for (GtkWidget *last; (last = gtk_widget_get_last_child(self->strip)) != before;)
        gtk_box_remove(GTK_BOX(self->strip), last);
    self->must_scroll |= self->tab != was_current;
}

void swoop_tile_show(SwoopTile *self, const SwoopTiling *node, GHashTable *pages)
{
    show_tabs(self, node);
    self->page = NULL;
    for (guint i = 0; i < node->tabs->len; i++) {
        GtkWidget *page = g_hash_table_lookup(pages, node->tabs->pdata[i]);
        if (page == NULL)
            continue;
        gtk_widget_set_visible(page, i == node->current);
        if (gtk_widget_get_parent(page) != self->body) {
            gtk_widget_unparent(page);
            gtk_widget_set_vexpand(page, TRUE);
            gtk_box_append(GTK_BOX(self->body), page);
        }
        if (i == node->current)
            self->page = page;
    }
    gtk_widget_set_visible(self->empty, node->tabs->len == 0);
    gtk_widget_queue_allocate(GTK_WIDGET(self));
}

void swoop_tile_focus(SwoopTile *self)
{
    GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(self));
    GtkWidget *focus = root != NULL ? gtk_root_get_focus(root) : NULL;
    if (root == NULL || (focus != NULL && gtk_widget_get_mapped(focus) && self->page != NULL &&
                         (focus == self->page || gtk_widget_is_ancestor(focus, self->page))))
        return;
    if (self->page == NULL ||
        !(swoop_panel_focus_main(self->page) || gtk_widget_grab_focus(self->page) ||
          gtk_widget_child_focus(self->page, GTK_DIR_TAB_FORWARD)))
        gtk_widget_grab_focus(self->tab != NULL ? self->tab : self->menu);
}

void swoop_tile_pop_up_menu(SwoopTile *self)
{
    gtk_menu_button_popup(GTK_MENU_BUTTON(self->menu));
}

gboolean swoop_tile_gap_at(SwoopTile *self, double x, double y, guint *index, graphene_rect_t *gap)
{
    int height = gtk_widget_get_allocated_height(self->bar);
    float edge = 0;
    graphene_rect_t box;
    *index = 0;
    for (GtkWidget *tab = gtk_widget_get_first_child(self->strip);
         tab != NULL && gtk_widget_compute_bounds(tab, GTK_WIDGET(self), &box) &&
         x > box.origin.x + box.size.width / 2;
         tab = gtk_widget_get_next_sibling(tab)) {
        edge = box.origin.x + box.size.width;
        ++*index;
    }
    *gap = GRAPHENE_RECT_INIT(CLAMP(edge, 0, gtk_widget_get_width(GTK_WIDGET(self)) - GAP_WIDTH), 0,
                              GAP_WIDTH, height);
    return y < height;
}

GMenu *swoop_panels_menu_new(const char *action)
{
    GMenu *menu = g_menu_new();
    for (const SwoopPanel *panel = swoop_panels; panel->id != NULL; panel++) {
        g_autofree char *detailed = g_strconcat(action, "::", panel->id, NULL);
        g_menu_append(menu, panel->title, detailed);
    }
    return menu;
}

/* Made when it is first wanted: a menu is a good many widgets. */
static void create_menu(GtkMenuButton *button, gpointer unused)
{
    if (gtk_menu_button_get_menu_model(button) != NULL)
        return;
    g_autoptr(GMenu) panels = swoop_panels_menu_new("tiles.open-here");
    g_autoptr(GMenu) menu = swoop_menu_new((const SwoopMenuItem[]){
        {"Split _Left", "tiles.split::left"},
        {"Split _Right", "tiles.split::right"},
        {"Split _Up", "tiles.split::up"},
        {"Split _Down", "tiles.split::down"},
        {"Move to _Next Tile", "tiles.move-tab"},
        {""},
        {"_Maximize Tile", "tiles.maximize"},
        {"_Close Tab", "tiles.close-tab"},
        {NULL},
    });
    g_menu_prepend_submenu(menu, "_Open Here", G_MENU_MODEL(panels));
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

static gboolean on_wheel(GtkAdjustment *scroll, double dx, double dy)
{
    gtk_adjustment_set_value(scroll, gtk_adjustment_get_value(scroll) + (dx + dy) * WHEEL_STEP);
    return TRUE;
}

static void tile_measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                         int *natural, int *minimum_baseline, int *natural_baseline)
{
    gtk_widget_measure(SWOOP_TILE(widget)->column, orientation, -1, natural, NULL, NULL, NULL);
    *minimum = 0;
}

static void tile_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    SwoopTile *self = SWOOP_TILE(widget);
    int least_width, least_height;
    gtk_widget_measure(self->column, GTK_ORIENTATION_HORIZONTAL, -1, &least_width, NULL, NULL,
                       NULL);
    width = MAX(width, least_width);
    gtk_widget_measure(self->column, GTK_ORIENTATION_VERTICAL, width, &least_height, NULL, NULL,
                       NULL);
    height = MAX(height, least_height);
    gtk_widget_allocate(self->column, width, height, -1, NULL);

    graphene_rect_t box;
    if (self->must_scroll && self->tab != NULL &&
        gtk_widget_compute_bounds(self->tab, self->strip, &box)) {
        gtk_adjustment_clamp_page(self->scroll, box.origin.x, box.origin.x + box.size.width);
        gtk_widget_allocate(self->column, width, height, -1, NULL);
    }
    self->must_scroll = FALSE;
}

static void tile_dispose(GObject *object)
{
    g_clear_pointer(&SWOOP_TILE(object)->column, gtk_widget_unparent);
    G_OBJECT_CLASS(swoop_tile_parent_class)->dispose(object);
}

static void swoop_tile_class_init(SwoopTileClass *class)
{
    G_OBJECT_CLASS(class)->dispose = tile_dispose;
    GTK_WIDGET_CLASS(class)->measure = tile_measure;
    GTK_WIDGET_CLASS(class)->size_allocate = tile_size_allocate;
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "tile");
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_GROUP);
}

static GtkWidget *bar_new(SwoopTile *self)
{
    self->strip = g_object_new(GTK_TYPE_BOX, "accessible-role", GTK_ACCESSIBLE_ROLE_TAB_LIST, NULL);
    swoop_set_accessible_name(self->strip, "Tabs");
    GtkScrolledWindow *scrolled =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->strip, "hexpand", TRUE,
                     "hscrollbar-policy", GTK_POLICY_EXTERNAL, "vscrollbar-policy",
                     GTK_POLICY_NEVER, "min-content-width", 120, "kinetic-scrolling", FALSE, NULL);
    self->scroll = gtk_scrolled_window_get_hadjustment(scrolled);
    swoop_control(self->strip,
                  gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL),
                  self->scroll, "scroll", on_wheel, NULL);

    self->menu = swoop_menu_button_new("view-more-symbolic", "Tile Menu", NULL);
    gtk_widget_add_css_class(self->menu, "flat");
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(self->menu), create_menu, NULL, NULL);
    GtkWidget *bar = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 0, scrolled, self->menu, NULL);
    gtk_widget_add_css_class(bar, "tab-bar");
    return bar;
}

static void swoop_tile_init(SwoopTile *self)
{
    self->empty = swoop_empty_state_new("swoop-tiles-symbolic", "No Panels Open",
                                        "Open one from the Panels menu");
    GtkWidget *reset = swoop_button_new("Reset Layout", "tiles.reset", "pill");
    gtk_widget_set_halign(reset, GTK_ALIGN_CENTER);
    adw_status_page_set_child(ADW_STATUS_PAGE(self->empty), reset);
    self->body = swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, self->empty, NULL);
    self->bar = bar_new(self);
    self->column = swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, self->bar, self->body, NULL);
    gtk_widget_set_parent(self->column, GTK_WIDGET(self));
    gtk_widget_set_overflow(GTK_WIDGET(self), GTK_OVERFLOW_HIDDEN);
    swoop_set_accessible_name(self, "Tile");
}
