#include "ui/panels/stacks/flame-view.h"

#include "ui/widgets/paint.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

#define ROW 21
#define MARGIN 6
#define LEAST_BOX 0.6F
#define LEAST_LABELLED_BOX 26
#define NO_NODE G_MAXUINT

struct _SwoopFlameView {
    GtkWidget parent_instance;
    SwoopFlameStyle style;
    const SwoopCallTree *tree;
    guint zoomed;
    guint current;
    guint hovered;
    const SwoopFunction *marked;
    char *search; /* or NULL */
    gboolean *matches;
    double found;
};

G_DEFINE_FINAL_TYPE(SwoopFlameView, swoop_flame_view, GTK_TYPE_WIDGET)

static gboolean is_within(const SwoopCallTree *tree, guint node, guint outer)
{
    return node >= outer && node < tree->nodes[outer].end;
}

/* The zoomed node's ancestors keep their rows, at full width. Empty if the node is out of sight. */
static graphene_rect_t box_of(SwoopFlameView *self, guint index)
{
    const SwoopCallNode *node = &self->tree->nodes[index], *top = &self->tree->nodes[self->zoomed];
    double width = MAX(gtk_widget_get_width(GTK_WIDGET(self)) - 2 * MARGIN, 0);
    graphene_rect_t box = GRAPHENE_RECT_INIT(MARGIN, MARGIN + node->depth * ROW, 0, ROW - 1);
    if (is_within(self->tree, self->zoomed, index)) {
        box.size.width = (float)width;
    } else if (is_within(self->tree, index, self->zoomed)) {
        box.origin.x += (float)(width * (node->start - top->start) / top->weight);
        box.size.width = (float)(width * node->weight / top->weight);
    }
    return box;
}

static guint node_at(SwoopFlameView *self, double x, double y)
{
    for (guint i = 0; self->tree != NULL && i < self->tree->count;) {
        graphene_rect_t box = box_of(self, i);
        if (x < box.origin.x || x >= box.origin.x + box.size.width || y < box.origin.y)
            i = self->tree->nodes[i].end;
        else if (y < box.origin.y + ROW)
            return i;
        else
            i++;
    }
    return NO_NODE;
}

static GdkRGBA usual_colour(SwoopFlameView *self, const SwoopCallStep *step)
{
    gboolean dark = swoop_theme_is_dark();
    float grey = dark ? 0.27F : 0.88F;
    if (step->function == NULL)
        return (GdkRGBA){grey, grey, grey + 0.015F, 1};

    guint file = g_str_hash(step->defined.file != NULL ? step->defined.file : step->name);
    float warmth = (float)(file * 2654435761U >> 24) / 255;
    float shade = (float)(g_str_hash(step->name) * 2654435761U >> 24) / 255;
    float hue = step->function->isr ? 0.73F + 0.04F * shade : 0.035F + 0.095F * warmth;
    float saturation = (step->function->isr ? 0.26F : 0.44F) + 0.14F * shade + (dark ? 0.2F : 0);
    GdkRGBA colour = {.alpha = 1};
    gtk_hsv_to_rgb(hue, saturation * (step->kind == SWOOP_CALL_STEP_INLINED ? 0.55F : 1),
                   dark ? 0.56F : 0.99F, &colour.red, &colour.green, &colour.blue);
    return colour;
}

static void paint_outline(GtkSnapshot *snapshot, const graphene_rect_t *box, float width,
                          GdkRGBA colour)
{
    GskRoundedRect outline;
    gsk_rounded_rect_init_from_rect(&outline, box, 0);
    gtk_snapshot_append_border(snapshot, &outline, (float[]){width, width, width, width},
                               (GdkRGBA[]){colour, colour, colour, colour});
}

static void paint_label(GtkSnapshot *snapshot, PangoLayout *layout, const graphene_rect_t *box,
                        const char *text, GdkRGBA colour)
{
    int height;
    pango_layout_set_width(layout, (int)(box->size.width - 7) * PANGO_SCALE);
    pango_layout_set_text(layout, text, -1);
    pango_layout_get_pixel_size(layout, NULL, &height);
    int above = (ROW - 1 - height) / 2;
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot,
                           &GRAPHENE_POINT_INIT(box->origin.x + 4, box->origin.y + above));
    gtk_snapshot_append_layout(snapshot, layout, &colour);
    gtk_snapshot_restore(snapshot);
}

static void paint_node(SwoopFlameView *self, GtkSnapshot *snapshot, PangoLayout *layout,
                       guint index, graphene_rect_t box)
{
    const SwoopCallStep *step = &self->tree->nodes[index].step;
    float right = roundf(box.origin.x + box.size.width);
    box.origin.x = roundf(box.origin.x);
    box.size.width = MAX(right - box.origin.x - 1, 1);

    GdkRGBA colour = self->style.colour != NULL ? self->style.colour(self->style.data, index)
                                                : usual_colour(self, step);
    gboolean dimmed = self->search != NULL
                          ? !self->matches[index]
                          : index != self->zoomed && is_within(self->tree, self->zoomed, index);
    if (index == self->hovered)
        colour = swoop_mix_colours(colour, swoop_text_colour(self, 1), 0.12F);
    colour.alpha *= dimmed ? 0.3F : 1;
    gtk_snapshot_append_color(snapshot, &colour, &box);
    if (box.size.width >= LEAST_LABELLED_BOX)
        paint_label(snapshot, layout, &box, step->short_name,
                    swoop_text_colour(self, dimmed ? 0.65F : 1));

    if (index == self->current && gtk_widget_has_visible_focus(GTK_WIDGET(self)))
        paint_outline(snapshot, &box, 2, swoop_theme_colour(self, "accent_color", 1));
    else if (step->kind == SWOOP_CALL_STEP_FUNCTION && step->function == self->marked)
        paint_outline(snapshot, &box, 1, swoop_text_colour(self, 0.9F));
}

static void flame_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    SwoopFlameView *self = SWOOP_FLAME_VIEW(widget);
    g_autoptr(PangoLayout) layout = swoop_small_layout_new(self);
    for (guint i = 0; self->tree != NULL && i < self->tree->count;) {
        graphene_rect_t box = box_of(self, i);
        if (box.size.width >= LEAST_BOX)
            paint_node(self, snapshot, layout, i, box);
        i = box.size.width >= LEAST_BOX ? i + 1 : self->tree->nodes[i].end;
    }
}

static void find_matches(SwoopFlameView *self)
{
    g_clear_pointer(&self->matches, g_free);
    self->found = 0;
    if (self->search != NULL && self->tree != NULL) {
        self->matches = g_new(gboolean, self->tree->count);
        self->found = swoop_call_tree_search(self->tree, self->search, self->matches);
    }
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

void swoop_flame_view_set_tree(SwoopFlameView *self, const SwoopCallTree *tree)
{
    gboolean carry = tree != NULL && self->tree != NULL;
    self->zoomed = carry ? swoop_call_tree_find(tree, self->tree, self->zoomed) : 0;
    self->current = carry ? swoop_call_tree_find(tree, self->tree, self->current) : 0;
    if (self->hovered != NO_NODE)
        self->hovered = carry ? swoop_call_tree_find(tree, self->tree, self->hovered) : NO_NODE;
    self->tree = tree;
    gtk_widget_set_size_request(GTK_WIDGET(self), -1,
                                tree != NULL ? (int)(tree->max_depth + 1) * ROW + 2 * MARGIN : 0);
    find_matches(self);
}

void swoop_flame_view_search(SwoopFlameView *self, const char *text)
{
    g_free(self->search);
    self->search = text[0] != '\0' ? g_strdup(text) : NULL;
    find_matches(self);
}

double swoop_flame_view_found(SwoopFlameView *self)
{
    return self->found;
}

void swoop_flame_view_mark(SwoopFlameView *self, const SwoopFunction *function)
{
    self->marked = function;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

guint swoop_flame_view_current(SwoopFlameView *self)
{
    return self->current;
}

guint swoop_flame_view_zoomed(SwoopFlameView *self)
{
    return self->zoomed;
}

static void move_to(SwoopFlameView *self, guint node)
{
    if (!is_within(self->tree, node, self->zoomed))
        self->zoomed = node;
    self->current = node;
    g_autofree char *description = self->style.describe(self->style.data, node);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   description, -1);
    GtkWidget *scrolled = gtk_widget_get_ancestor(GTK_WIDGET(self), GTK_TYPE_SCROLLED_WINDOW);
    double y = self->tree->nodes[node].depth * ROW;
    if (scrolled != NULL)
        gtk_adjustment_clamp_page(
            gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scrolled)), y,
            y + ROW + 2 * MARGIN);
    gtk_widget_queue_draw(GTK_WIDGET(self));
    g_signal_emit_by_name(self, "selected");
}

void swoop_flame_view_zoom(SwoopFlameView *self, guint node)
{
    if (self->tree != NULL)
        move_to(self, self->zoomed = node);
}

/* A click zooms, which leaves the node under the pointer for the second click of two. */
static void on_pressed(SwoopFlameView *self, int presses, double x, double y)
{
    gtk_widget_grab_focus(GTK_WIDGET(self));
    guint node = node_at(self, x, y);
    if (node != NO_NODE && presses == 1)
        swoop_flame_view_zoom(self, node);
    else if (node != NO_NODE && presses == 2)
        g_signal_emit_by_name(self, "activated");
}

static void on_motion(SwoopFlameView *self, double x, double y)
{
    guint node = node_at(self, x, y);
    if (node != self->hovered)
        gtk_widget_queue_draw(GTK_WIDGET(self));
    self->hovered = node;
}

static void on_leave(SwoopFlameView *self)
{
    on_motion(self, -1, -1);
}

static guint widest_child(const SwoopCallTree *tree, guint node)
{
    guint widest = node;
    for (guint child = node + 1; child < tree->nodes[node].end; child = tree->nodes[child].end)
        if (widest == node || tree->nodes[child].weight > tree->nodes[widest].weight)
            widest = child;
    return widest;
}

static guint next_in_row(SwoopFlameView *self, int step)
{
    const SwoopCallTree *tree = self->tree;
    for (guint i = self->current + step; is_within(tree, i, self->zoomed); i += step)
        if (tree->nodes[i].depth == tree->nodes[self->current].depth)
            return i;
    return self->current;
}

static gboolean on_key(SwoopFlameView *self, guint key, guint code, GdkModifierType modifiers)
{
    if (self->tree == NULL || (modifiers & gtk_accelerator_get_default_mod_mask()) != 0)
        return FALSE;
    if (key == GDK_KEY_Up)
        move_to(self, self->tree->nodes[self->current].parent);
    else if (key == GDK_KEY_Down)
        move_to(self, widest_child(self->tree, self->current));
    else if (key == GDK_KEY_Left || key == GDK_KEY_Right)
        move_to(self, next_in_row(self, key == GDK_KEY_Left ? -1 : 1));
    else if (key == GDK_KEY_space || key == GDK_KEY_Escape)
        swoop_flame_view_zoom(self, key == GDK_KEY_space ? self->current : 0);
    else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
        g_signal_emit_by_name(self, "activated");
    else
        return FALSE;
    return TRUE;
}

static gboolean flame_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                         GtkTooltip *tooltip)
{
    SwoopFlameView *self = SWOOP_FLAME_VIEW(widget);
    guint node = node_at(self, x, y);
    return node != NO_NODE &&
           swoop_tooltip_take(tooltip, self->style.describe(self->style.data, node));
}

SwoopFlameView *swoop_flame_view_new(const SwoopFlameStyle *style)
{
    SwoopFlameView *self = g_object_new(SWOOP_TYPE_FLAME_VIEW, "focusable", TRUE, "has-tooltip",
                                        TRUE, "hexpand", TRUE, "vexpand", TRUE, NULL);
    self->style = *style;
    return self;
}

static void flame_view_finalize(GObject *object)
{
    g_free(SWOOP_FLAME_VIEW(object)->search);
    g_free(SWOOP_FLAME_VIEW(object)->matches);
    G_OBJECT_CLASS(swoop_flame_view_parent_class)->finalize(object);
}

static void swoop_flame_view_class_init(SwoopFlameViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = flame_view_finalize;
    GTK_WIDGET_CLASS(class)->snapshot = flame_view_snapshot;
    GTK_WIDGET_CLASS(class)->query_tooltip = flame_view_query_tooltip;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
    swoop_class_add_signal(class, "selected");
    swoop_class_add_signal(class, "activated");
}

static void swoop_flame_view_init(SwoopFlameView *self)
{
    self->hovered = NO_NODE;
    swoop_set_accessible_name(self, "Flames");
    swoop_control(self, gtk_gesture_click_new(), self, "pressed", on_pressed, NULL);
    swoop_control(self, gtk_event_controller_motion_new(), self, "motion", on_motion, "leave",
                  on_leave, NULL);
    swoop_control(self, gtk_event_controller_key_new(), self, "key-pressed", on_key, NULL);
}
