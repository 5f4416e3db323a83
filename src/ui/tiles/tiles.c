#include "ui/document/preferences.h"
#include "ui/panels/panels.h"
#include "ui/tiles/tiles-private.h"
#include "ui/widgets/widgets.h"

#define LAYOUT_FILE "layout.json"
#define SAVE_DELAY_MS 500
#define LEAST_WIDTH 360
#define LEAST_HEIGHT 200

G_DEFINE_FINAL_TYPE(SwoopTiles, swoop_tiles, GTK_TYPE_WIDGET)

SwoopTiling *swoop_tiles_node_of(GtkWidget *widget)
{
    SwoopTiling *node = NULL;
    for (; widget != NULL && node == NULL; widget = gtk_widget_get_parent(widget))
        node = g_object_get_data(G_OBJECT(widget), "layout");
    return node;
}

GActionGroup *swoop_tiles_actions(SwoopTiles *self)
{
    return self->actions;
}

void swoop_tiles_save(SwoopTiles *self)
{
    if (self->save_source == 0)
        return;
    g_clear_handle_id(&self->save_source, g_source_remove);
    g_autofree char *text = swoop_tiling_to_json(self->layout);
    swoop_preferences_write(LAYOUT_FILE, text);
    if (self->project != NULL)
        g_settings_set_string(swoop_preferences(), "layout-project", self->project);
}

static gboolean on_save_due(gpointer self)
{
    swoop_tiles_save(self);
    return G_SOURCE_REMOVE;
}

void swoop_tiles_save_soon(SwoopTiles *self)
{
    g_clear_handle_id(&self->save_source, g_source_remove);
    self->save_source = g_timeout_add(SAVE_DELAY_MS, on_save_due, self);
}

void swoop_tiles_activate(SwoopTiles *self, SwoopTiling *tile)
{
    self->active = tile;
    for (GtkWidget *child = gtk_widget_get_first_child(GTK_WIDGET(self)); child != NULL;
         child = gtk_widget_get_next_sibling(child))
        if (SWOOP_IS_TILE(child))
            swoop_set_css_class(child, "active", child == tile->view);
    const char *id = swoop_tiling_current(tile);
    if (id != NULL && swoop_panel_file(id) != NULL) {
        g_free(self->last_file);
        self->last_file = g_strdup(id);
    }
}

static void show_node(SwoopTiles *self, SwoopTiling *node, GHashTable *views, GtkWidget **last_tile)
{
    if (node->view == NULL) {
        node->view = node->tabs != NULL ? g_object_new(SWOOP_TYPE_TILE, NULL)
                                        : swoop_tiles_divider_new(node);
        g_object_set_data(node->view, "layout", node);
    }
    /* Tiles are in reading order. Dividers lie over them, and what a drag shows lies over both. */
    if (node->tabs != NULL)
        gtk_widget_insert_after(node->view, GTK_WIDGET(self), *last_tile);
    else if (gtk_widget_get_parent(node->view) == NULL)
        gtk_widget_insert_before(node->view, GTK_WIDGET(self), self->highlight);
    g_hash_table_add(views, node->view);
    gtk_widget_set_visible(node->view, !self->maximized || node == self->active);
    if (node->tabs == NULL) {
        show_node(self, node->first, views, last_tile);
        show_node(self, node->second, views, last_tile);
        return;
    }
    const char *id = swoop_tiling_current(node);
    if (id != NULL && self->project != NULL && !g_hash_table_contains(self->pages, id))
        g_hash_table_insert(self->pages, g_strdup(id),
                            g_object_ref_sink(swoop_panel_create(id, self->document)));
    swoop_tile_show(node->view, node, self->pages);
    *last_tile = node->view;
}

static void release_page(gpointer page)
{
    gtk_widget_unparent(page);
    g_object_unref(page);
}

static gboolean is_closed(gpointer id, gpointer page, gpointer layout)
{
    return swoop_tiling_find(layout, id, NULL) == NULL;
}

/* The active tile may just have been freed, so it is looked for by its view. */
static SwoopTiling *surviving_active(SwoopTiles *self)
{
    g_autoptr(GPtrArray) tiles = swoop_tiling_tiles(self->layout);
    SWOOP_FOR_POINTERS (SwoopTiling, tile, tiles)
        if (tile->view != NULL && gtk_widget_has_css_class(tile->view, "active"))
            return tile;
    self->maximized = FALSE;
    return tiles->pdata[0];
}

static void show_layout(SwoopTiles *self, SwoopTiling *active)
{
    self->syncing = TRUE;
    swoop_tiles_end_drag(self);
    self->active = active != NULL ? active : surviving_active(self);
    self->maximized &= self->layout->tabs == NULL;

    g_autoptr(GHashTable) views = g_hash_table_new(NULL, NULL);
    g_hash_table_foreach_remove(self->pages, is_closed, self->layout);
    show_node(self, self->layout, views, &(GtkWidget *){NULL});
    for (GtkWidget *child = gtk_widget_get_first_child(GTK_WIDGET(self)), *next;
         child != self->highlight; child = next) {
        next = gtk_widget_get_next_sibling(child);
        if (!g_hash_table_contains(views, child)) {
            g_object_set_data(G_OBJECT(child), "layout", NULL);
            gtk_widget_unparent(child);
        }
    }
    swoop_tiles_activate(self, self->active);
    g_simple_action_set_state(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self->actions), "maximize")),
        g_variant_new_boolean(self->maximized));
    gtk_widget_queue_allocate(GTK_WIDGET(self));
    self->syncing = FALSE;
}

void swoop_tiles_sync(SwoopTiles *self, SwoopTiling *active)
{
    show_layout(self, active);
    GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(self));
    GtkWidget *focus = root != NULL ? gtk_root_get_focus(root) : NULL;
    if (gtk_widget_get_mapped(GTK_WIDGET(self)) &&
        (active != NULL || focus == NULL || !gtk_widget_get_mapped(focus)))
        swoop_tile_focus(self->active->view);
    swoop_tiles_save_soon(self);
}

void swoop_tiles_open(SwoopTiles *self, const char *id)
{
    if (swoop_panel_find(id) == NULL)
        return;
    SwoopTiling *tile = swoop_tiles_place(self, id, NULL);
    self->maximized &= tile == self->active;
    swoop_tiles_sync(self, NULL);
}

/* Behind the tab that is in front, and only once for a session, so that it can be closed. */
static void offer(SwoopTiles *self, const char *id, gboolean has_some, gboolean *offered)
{
    gboolean is_news = has_some && !*offered;
    *offered = has_some;
    if (is_news && swoop_tiles_place_behind(self, id))
        show_layout(self, NULL);
}

/* In front, since it explains all else that the session shows. */
static void offer_fault(SwoopTiles *self, const SwoopSnapshot *snapshot)
{
    gboolean has_some = snapshot != NULL && snapshot->has_fault_report;
    gboolean is_news = has_some && !self->offered_fault;
    self->offered_fault = has_some;
    if (is_news)
        swoop_tiles_open(self, "fault");
}

static void offer_panels(SwoopTiles *self, const SwoopSnapshot *snapshot)
{
    offer(self, "variables", snapshot != NULL && snapshot->has_variables, &self->offered_variables);
    offer(self, "stack-use", snapshot != NULL && snapshot->stack_use->len > 0,
          &self->offered_stack_use);
    offer_fault(self, snapshot);
}

/* Files belong to one firmware. They come back with it, and close when another is opened. */
static void on_updated(SwoopTiles *self)
{
    const SwoopSnapshot *snapshot = swoop_document_snapshot(self->document);
    offer_panels(self, snapshot);
    if (snapshot == NULL)
        return;
    const SwoopProgram *program = snapshot->profile->program;
    g_autofree char *project =
        g_filename_display_name(swoop_program_image_count(program) > 0
                                    ? swoop_image_path(swoop_program_image(program, 0, NULL))
                                    : "");
    if (g_strcmp0(project, self->project) == 0)
        return;
    g_autofree char *last = self->project != NULL
                                ? self->project
                                : g_settings_get_string(swoop_preferences(), "layout-project");
    self->project = g_steal_pointer(&project);
    if (g_strcmp0(last, self->project) != 0)
        swoop_tiles_close_files(self);
    show_layout(self, NULL);
}

static gboolean is_known(const char *id)
{
    return swoop_panel_find(id) != NULL;
}

SwoopTiles *swoop_tiles_new(SwoopDocument *document)
{
    SwoopTiles *self = g_object_new(SWOOP_TYPE_TILES, NULL);
    g_autofree char *text = swoop_preferences_read(LAYOUT_FILE);
    self->document = g_object_ref(document);
    self->layout = swoop_tiling_from_json(text, is_known);
    if (self->layout == NULL)
        self->layout = swoop_tiles_default_layout();
    show_layout(self, NULL);
    SWOOP_CONNECT(document, "updated", on_updated, self);
    return self;
}

static void tiles_set_focus_child(GtkWidget *widget, GtkWidget *child)
{
    SwoopTiles *self = SWOOP_TILES(widget);
    if (!self->syncing && SWOOP_IS_TILE(child) && swoop_tiles_node_of(child) != NULL)
        swoop_tiles_activate(self, swoop_tiles_node_of(child));
    GTK_WIDGET_CLASS(swoop_tiles_parent_class)->set_focus_child(widget, child);
}

/* When the widget with the focus goes away, GTK passes the focus on as Tab would. The user has not
 * chosen another tile, so it stays in the active one. */
static gboolean tiles_focus(GtkWidget *widget, GtkDirectionType direction)
{
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(widget));
    if (focus == NULL || gtk_widget_get_mapped(focus))
        return GTK_WIDGET_CLASS(swoop_tiles_parent_class)->focus(widget, direction);
    return gtk_widget_grab_focus(widget);
}

static gboolean tiles_grab_focus(GtkWidget *widget)
{
    swoop_tile_focus(SWOOP_TILES(widget)->active->view);
    return TRUE;
}

static void tiles_dispose(GObject *object)
{
    SwoopTiles *self = SWOOP_TILES(object);
    self->syncing = TRUE;
    swoop_tiles_save(self);
    g_clear_pointer(&self->pages, g_hash_table_unref);
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(self))) != NULL;)
        gtk_widget_unparent(child);
    g_clear_pointer(&self->layout, swoop_tiling_free);
    g_clear_pointer(&self->last_file, g_free);
    g_clear_pointer(&self->project, g_free);
    g_clear_pointer(&self->dragged, g_free);
    g_clear_object(&self->actions);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(swoop_tiles_parent_class)->dispose(object);
}

static void swoop_tiles_class_init(SwoopTilesClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = tiles_dispose;
    widget->size_allocate = swoop_tiles_size_allocate;
    widget->set_focus_child = tiles_set_focus_child;
    widget->focus = tiles_focus;
    widget->grab_focus = tiles_grab_focus;
    gtk_widget_class_set_css_name(widget, "tiles");
}

static void swoop_tiles_init(SwoopTiles *self)
{
    self->pages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_page);
    gtk_widget_set_size_request(GTK_WIDGET(self), LEAST_WIDTH, LEAST_HEIGHT);
    gtk_widget_set_vexpand(GTK_WIDGET(self), TRUE);
    gtk_widget_set_overflow(GTK_WIDGET(self), GTK_OVERFLOW_HIDDEN);
    swoop_tiles_add_actions(self);
    swoop_tiles_add_gestures(self);
}
