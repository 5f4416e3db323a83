/* Sharing the room out among the tiles, and the dividers that change the shares. */
#include "ui/tiles/tiles-private.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

#define LINE 1  /* between two tiles */
#define REACH 3 /* how far a divider can be grabbed on each side of its line */
#define KEY_STEP 24
#define GHOST_OFFSET 12

static GdkRectangle *room_of(GtkWidget *divider)
{
    return g_object_get_data(G_OBJECT(divider), "room");
}

/* The least length at which no page within the node is clipped. */
static int need(const SwoopTiling *node, gboolean vertical)
{
    if (node->tabs == NULL) {
        int first = need(node->first, vertical), second = need(node->second, vertical);
        return node->vertical == vertical ? first + LINE + second : MAX(first, second);
    }
    int natural;
    gtk_widget_measure(node->view, vertical ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL,
                       -1, NULL, &natural, NULL, NULL);
    return natural;
}

/* The ratio gives way to what the pages need. If there is too little, all go short alike. */
static int first_length(const SwoopTiling *split, int length)
{
    int first = need(split->first, split->vertical), second = need(split->second, split->vertical);
    if (first + second > length)
        return (int)((gint64)length * first / (first + second));
    return CLAMP((int)(split->ratio * length + 0.5), first, length - second);
}

static void allocate_widget(GtkWidget *widget, GdkRectangle area)
{
    int width, height;
    gtk_widget_measure(widget, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
    gtk_widget_measure(widget, GTK_ORIENTATION_VERTICAL, -1, &height, NULL, NULL, NULL);
    area.width = MAX(area.width, width);
    area.height = MAX(area.height, height);
    gtk_widget_size_allocate(widget, &area, -1);
}

static GdkRectangle slice(GdkRectangle room, gboolean vertical, int start, int length)
{
    return vertical ? (GdkRectangle){room.x, room.y + start, room.width, length}
                    : (GdkRectangle){room.x + start, room.y, length, room.height};
}

static void allocate_node(const SwoopTiling *node, GdkRectangle room)
{
    if (node->tabs != NULL) {
        allocate_widget(node->view, room);
        return;
    }
    int length = MAX((node->vertical ? room.height : room.width) - LINE, 0);
    int first = first_length(node, length);
    *room_of(node->view) = room;
    allocate_widget(node->view, slice(room, node->vertical, first - REACH, LINE + 2 * REACH));
    allocate_node(node->first, slice(room, node->vertical, 0, first));
    allocate_node(node->second, slice(room, node->vertical, first + LINE, length - first));
}

void swoop_tiles_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    SwoopTiles *self = SWOOP_TILES(widget);
    allocate_node(self->maximized ? self->active : self->layout,
                  (GdkRectangle){0, 0, width, height});

    const graphene_rect_t *area = &self->drop.area;
    if (gtk_widget_get_visible(self->highlight))
        allocate_widget(self->highlight, (GdkRectangle){area->origin.x, area->origin.y,
                                                        area->size.width, area->size.height});
    if (gtk_widget_get_visible(self->ghost)) {
        GtkRequisition size;
        gtk_widget_get_preferred_size(self->ghost, &size, NULL);
        allocate_widget(self->ghost,
                        (GdkRectangle){MIN(self->pointer.x + GHOST_OFFSET, width - size.width),
                                       MIN(self->pointer.y + GHOST_OFFSET, height - size.height)});
    }
}

void swoop_tiles_move_divider(SwoopTiles *self, GtkWidget *divider, graphene_point_t to)
{
    SwoopTiling *split = swoop_tiles_node_of(divider);
    const GdkRectangle *room = room_of(divider);
    double offset = split->vertical ? to.y - room->y : to.x - room->x;
    swoop_tiling_set_ratio(split, offset / MAX(split->vertical ? room->height : room->width, 1));
    gtk_widget_queue_allocate(GTK_WIDGET(self));
    swoop_tiles_save_soon(self);
}

static gboolean on_key(GtkWidget *divider, guint key)
{
    GtkWidget *tiles = gtk_widget_get_parent(divider);
    gboolean vertical = swoop_tiles_node_of(divider)->vertical;
    int step = key == (vertical ? GDK_KEY_Up : GDK_KEY_Left)      ? -KEY_STEP
               : key == (vertical ? GDK_KEY_Down : GDK_KEY_Right) ? KEY_STEP
                                                                  : 0;
    graphene_point_t to;
    if (step == 0 || !gtk_widget_compute_point(
                         divider, tiles, &GRAPHENE_POINT_INIT(REACH + step, REACH + step), &to))
        return FALSE;
    swoop_tiles_move_divider(SWOOP_TILES(tiles), divider, to);
    return TRUE;
}

GtkWidget *swoop_tiles_divider_new(const SwoopTiling *split)
{
    GtkWidget *divider = g_object_new(ADW_TYPE_BIN, "css-name", "divider", "focusable", TRUE,
                                      "accessible-role", GTK_ACCESSIBLE_ROLE_SEPARATOR, NULL);
    gtk_widget_add_css_class(divider, split->vertical ? "horizontal" : "vertical");
    gtk_widget_set_cursor_from_name(divider, split->vertical ? "row-resize" : "col-resize");
    swoop_set_accessible_name(divider, split->vertical ? "Divider between rows of tiles"
                                                       : "Divider between columns of tiles");
    g_object_set_data_full(G_OBJECT(divider), "room", g_new0(GdkRectangle, 1), g_free);
    swoop_control(divider, gtk_event_controller_key_new(), divider, "key-pressed", on_key, NULL);
    return divider;
}
