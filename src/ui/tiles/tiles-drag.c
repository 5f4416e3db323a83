/* Arranging tiles with the pointer.
 *
 * A tab never leaves the window, so a plain gesture carries it instead of the display's drag and
 * drop. That is the same on X11 and Wayland, and no page mistakes the tab for something to drop.
 */
#include "ui/panels/panels.h"
#include "ui/tiles/tiles-private.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

#define EDGE_ZONE 0.25 /* of a tile: a drop there splits it */
#define RIM 14         /* pixels along the window's edge: a drop there spans every tile */
#define RIM_SHARE 0.3

/* The side that is nearest, given the distance to each. */
static SwoopEdge nearest(const double distances[4])
{
    SwoopEdge best = SWOOP_EDGE_LEFT;
    for (SwoopEdge side = SWOOP_EDGE_RIGHT; side <= SWOOP_EDGE_BOTTOM; side++)
        if (distances[side] < distances[best])
            best = side;
    return best;
}

static SwoopDrop split_drop(SwoopTiling *node, graphene_rect_t area, SwoopEdge side, double share)
{
    gboolean vertical = side == SWOOP_EDGE_TOP || side == SWOOP_EDGE_BOTTOM;
    float *start = vertical ? &area.origin.y : &area.origin.x;
    float *length = vertical ? &area.size.height : &area.size.width;
    if (side == SWOOP_EDGE_RIGHT || side == SWOOP_EDGE_BOTTOM)
        *start += *length * (1 - share);
    *length *= share;
    return (SwoopDrop){node, TRUE, side, share, .area = area};
}

static SwoopDrop drop_in_tile(SwoopTiles *self, SwoopTiling *tile, graphene_rect_t box)
{
    double x = self->pointer.x - box.origin.x, y = self->pointer.y - box.origin.y;
    SwoopDrop drop = {tile};
    if (swoop_tile_gap_at(tile->view, x, y, &drop.index, &drop.area)) {
        graphene_rect_offset(&drop.area, box.origin.x, box.origin.y);
        return drop;
    }

    double width = gtk_widget_get_width(GTK_WIDGET(self));
    double height = gtk_widget_get_height(GTK_WIDGET(self));
    const double to_rim[] = {self->pointer.x, width - self->pointer.x, self->pointer.y,
                             height - self->pointer.y};
    if (self->layout->tabs == NULL && !self->maximized && to_rim[nearest(to_rim)] < RIM)
        return split_drop(self->layout, GRAPHENE_RECT_INIT(0, 0, width, height), nearest(to_rim),
                          RIM_SHARE);

    gboolean is_own = swoop_tiling_find(tile, self->dragged, NULL) != NULL;
    x /= box.size.width;
    y = (y - drop.area.size.height) / (box.size.height - drop.area.size.height);
    const double to_edge[] = {x, 1 - x, y, 1 - y};
    if (to_edge[nearest(to_edge)] < EDGE_ZONE && !(is_own && tile->tabs->len == 1))
        return split_drop(tile, box, nearest(to_edge), 0.5);
    return (SwoopDrop){is_own ? NULL : tile, .index = G_MAXUINT, .area = box};
}

static SwoopDrop find_drop(SwoopTiles *self)
{
    g_autoptr(GPtrArray) tiles = swoop_tiling_tiles(self->layout);
    SWOOP_FOR_POINTERS (SwoopTiling, tile, tiles) {
        graphene_rect_t box;
        if (gtk_widget_get_visible(tile->view) &&
            gtk_widget_compute_bounds(tile->view, GTK_WIDGET(self), &box) &&
            graphene_rect_contains_point(&box, &self->pointer))
            return drop_in_tile(self, tile, box);
    }
    return (SwoopDrop){0};
}

void swoop_tiles_end_drag(SwoopTiles *self)
{
    g_clear_pointer(&self->dragged, g_free);
    self->divider = NULL;
    self->dragging = FALSE;
    self->drop = (SwoopDrop){0};
    gtk_widget_hide(self->highlight);
    gtk_widget_hide(self->ghost);
}

/* The gesture sees every press first, to learn which tile is active. It claims only the presses on
 * a tab or a divider. */
static void on_drag_begin(SwoopTiles *self, double x, double y, GtkGesture *drag)
{
    GdkEvent *event = gtk_event_controller_get_current_event(GTK_EVENT_CONTROLLER(drag));
    gboolean in_popover = gdk_event_get_surface(event) !=
                          gtk_native_get_surface(gtk_widget_get_native(GTK_WIDGET(self)));
    GtkWidget *widget =
        in_popover ? NULL : gtk_widget_pick(GTK_WIDGET(self), x, y, GTK_PICK_DEFAULT);
    SwoopTiling *node = swoop_tiles_node_of(widget);
    guint button = gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(drag));
    gboolean on_close = widget != NULL && button == GDK_BUTTON_PRIMARY &&
                        gtk_widget_get_ancestor(widget, GTK_TYPE_BUTTON) != NULL;
    g_autofree char *id = on_close ? NULL : g_strdup(swoop_tile_tab_id(widget));

    if (node != NULL && node->tabs == NULL) {
        self->divider = node->view;
    } else if (node != NULL && id != NULL && button == GDK_BUTTON_MIDDLE) {
        g_action_group_activate_action(self->actions, "close", g_variant_new_string(id));
    } else if (node != NULL && id != NULL) {
        swoop_tiling_find(node, id, &node->current);
        swoop_tiles_sync(self, node);
        if (button == GDK_BUTTON_SECONDARY)
            swoop_tile_pop_up_menu(node->view);
        else
            self->dragged = g_steal_pointer(&id);
    } else if (node != NULL) {
        swoop_tiles_activate(self, node);
    }
    gtk_gesture_set_state(drag, self->divider != NULL || self->dragged != NULL
                                    ? GTK_EVENT_SEQUENCE_CLAIMED
                                    : GTK_EVENT_SEQUENCE_DENIED);
}

static void on_drag_update(SwoopTiles *self, double dx, double dy, GtkGestureDrag *drag)
{
    double x, y;
    gtk_gesture_drag_get_start_point(drag, &x, &y);
    self->pointer = GRAPHENE_POINT_INIT(x + dx, y + dy);
    if (self->divider != NULL)
        swoop_tiles_move_divider(self, self->divider, self->pointer);
    self->dragging |=
        self->dragged != NULL && gtk_drag_check_threshold(GTK_WIDGET(self), 0, 0, dx, dy);
    if (!self->dragging)
        return;

    g_autofree char *title = swoop_panel_title(self->dragged);
    self->drop = find_drop(self);
    gtk_label_set_text(GTK_LABEL(self->ghost), title);
    gtk_widget_show(self->ghost);
    gtk_widget_set_visible(self->highlight, self->drop.node != NULL);
    gtk_widget_queue_allocate(GTK_WIDGET(self));
}

static void on_drag_end(SwoopTiles *self)
{
    const SwoopDrop *drop = &self->drop;
    if (drop->node == NULL) {
        swoop_tiles_end_drag(self);
        return;
    }
    SwoopTiling *tile = drop->splits
                            ? swoop_tiling_split(&self->layout, drop->node, drop->side, drop->share)
                            : drop->node;
    self->maximized &= !drop->splits;
    swoop_tiling_put(&self->layout, tile, self->dragged, drop->index);
    swoop_tiles_sync(self, tile);
}

static gboolean on_key(SwoopTiles *self, guint key)
{
    if (key != GDK_KEY_Escape || !self->dragging)
        return FALSE;
    swoop_tiles_end_drag(self);
    return TRUE;
}

void swoop_tiles_add_gestures(SwoopTiles *self)
{
    self->highlight = g_object_new(ADW_TYPE_BIN, "css-name", "drophighlight", "can-target", FALSE,
                                   "visible", FALSE, NULL);
    swoop_set_accessible_name(self->highlight, "Where the tab will go");
    self->ghost = swoop_label_new("", "tab-ghost");
    g_object_set(self->ghost, "can-target", FALSE, "visible", FALSE, NULL);
    gtk_widget_set_parent(self->highlight, GTK_WIDGET(self));
    gtk_widget_set_parent(self->ghost, GTK_WIDGET(self));

    gpointer drag = swoop_control(self, gtk_gesture_drag_new(), self, "drag-begin", on_drag_begin,
                                  "drag-update", on_drag_update, "drag-end", on_drag_end, "cancel",
                                  swoop_tiles_end_drag, NULL);
    gtk_gesture_single_set_button(drag, 0);
    gtk_event_controller_set_propagation_phase(drag, GTK_PHASE_CAPTURE);

    GtkEventController *keys =
        swoop_control(self, gtk_event_controller_key_new(), self, "key-pressed", on_key, NULL);
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
}
