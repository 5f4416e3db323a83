#include "base/text.h"
#include "ui/panels/code/code-view-private.h"
#include "ui/widgets/shortcuts.h"
#include "ui/widgets/widgets.h"

G_DEFINE_FINAL_TYPE(SwoopCodeView, swoop_code_view, GTK_TYPE_BOX)

static GtkWidget *tool_new(const char *action, const char *icon, const char *name)
{
    GtkWidget *button =
        icon != NULL ? swoop_icon_button_new(icon, name) : swoop_button_new(name, NULL, "flat");
    g_object_set(button, "action-name", action, "focus-on-click", FALSE, NULL);
    return button;
}

void swoop_code_view_add_button(SwoopCodeView *self, const char *action, const char *icon,
                                const char *name, const char *tip)
{
    GtkWidget *button = tool_new(action, icon, name);
    gtk_widget_set_tooltip_text(button, tip);
    gtk_box_append(GTK_BOX(self->buttons), button);
}

void swoop_code_view_set_title(SwoopCodeView *self, const char *title, PangoEllipsizeMode ellipsize)
{
    g_autofree char *clean = swoop_clean_text(title, -1, FALSE);
    if (!g_str_equal(gtk_label_get_text(GTK_LABEL(self->title)), clean))
        g_object_set(self->title, "label", clean, "tooltip-text", clean, "ellipsize", ellipsize,
                     NULL);
}

void swoop_code_view_set_notice(SwoopCodeView *self, GtkWidget *notice)
{
    adw_bin_set_child(ADW_BIN(self->notice), notice);
}

void swoop_code_view_set_heat(SwoopCodeView *self, GArray *heat, double whole)
{
    g_autoptr(GArray) old = self->heat;
    self->heat = g_array_ref(heat);
    self->whole = whole;
    swoop_heat_gutter_set(self->gutter, heat);
    swoop_heat_strip_set(self->strip, heat);
    swoop_code_view_show_status(self);
    if ((heat->len > 0) != (old->len > 0)) {
        gtk_widget_action_set_enabled(GTK_WIDGET(self), "code.next-hot", heat->len > 0);
        gtk_widget_action_set_enabled(GTK_WIDGET(self), "code.previous-hot", heat->len > 0);
    }
}

static void on_hot(GtkWidget *widget, const char *action, GVariant *parameter)
{
    SwoopCodeView *self = SWOOP_CODE_VIEW(widget);
    swoop_code_view_jump(
        self, swoop_heat_next_hot(self->heat, self->line, g_str_equal(action, "code.next-hot")));
}

static void on_find(GtkWidget *widget, const char *action, GVariant *parameter)
{
    SwoopFindBar *find = SWOOP_CODE_VIEW(widget)->find;
    if (g_str_equal(action, "code.find"))
        swoop_find_bar_open(find);
    else
        swoop_find_bar_step(find, g_str_equal(action, "code.find-next"));
}

static void on_signalled(GtkWidget *widget, const char *action, GVariant *parameter)
{
    g_signal_emit_by_name(widget, g_str_equal(action, "code.edit") ? "edit" : "activated");
}

static gboolean code_view_grab_focus(GtkWidget *widget)
{
    return gtk_widget_grab_focus(GTK_WIDGET(SWOOP_CODE_VIEW(widget)->view));
}

static void code_view_finalize(GObject *object)
{
    g_array_unref(SWOOP_CODE_VIEW(object)->heat);
    G_OBJECT_CLASS(swoop_code_view_parent_class)->finalize(object);
}

static void swoop_code_view_class_init(SwoopCodeViewClass *class)
{
    static const struct {
        const char *name;
        GtkWidgetActionActivateFunc activate;
    } actions[] = {
        {"code.next-hot", on_hot},     {"code.previous-hot", on_hot},   {"code.find", on_find},
        {"code.find-next", on_find},   {"code.find-previous", on_find}, {"code.edit", on_signalled},
        {"code.switch", on_signalled},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(actions); i++)
        gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), actions[i].name, NULL,
                                        actions[i].activate);
    static const char *const signals[] = {"moved", "activated", "edit"};
    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
        g_signal_new(signals[i], SWOOP_TYPE_CODE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                     G_TYPE_NONE, 0);
    g_signal_new("name-line", SWOOP_TYPE_CODE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_STRING, 1, G_TYPE_UINT);
    G_OBJECT_CLASS(class)->finalize = code_view_finalize;
    GTK_WIDGET_CLASS(class)->grab_focus = code_view_grab_focus;
}

static GtkWidget *toolbar_new(SwoopCodeView *self)
{
    self->title = swoop_label_new("", "panel-title");
    gtk_widget_set_hexpand(self->title, TRUE);
    self->buttons =
        swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 2,
                      tool_new("code.previous-hot", "go-up-symbolic", "Previous Hot Line"),
                      tool_new("code.next-hot", "go-down-symbolic", "Next Hot Line"),
                      tool_new("code.find", "edit-find-symbolic", "Find"), NULL);
    GtkWidget *toolbar =
        swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 8, self->title, self->buttons, NULL);
    gtk_widget_add_css_class(toolbar, "panel-tools");
    return toolbar;
}

static GtkWidget *status_bar_new(SwoopCodeView *self)
{
    self->status = swoop_label_new("", "numeric");
    g_object_set(self->status, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    self->note = swoop_label_new("", "dim-label");
    gtk_label_set_ellipsize(GTK_LABEL(self->note), PANGO_ELLIPSIZE_END);
    GtkWidget *bar = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 12, self->status, self->note, NULL);
    gtk_widget_add_css_class(bar, "panel-status");
    return bar;
}

static void swoop_code_view_init(SwoopCodeView *self)
{
    self->heat = g_array_new(FALSE, FALSE, sizeof(SwoopLineHeat));
    self->find = g_object_new(SWOOP_TYPE_FIND_BAR, NULL);
    self->notice = adw_bin_new();
    self->body = g_object_new(ADW_TYPE_BIN, "vexpand", TRUE, NULL);
    gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
    gtk_widget_add_css_class(GTK_WIDGET(self), "code-view");
    gtk_box_append(GTK_BOX(self), toolbar_new(self));
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->find));
    gtk_box_append(GTK_BOX(self), self->notice);
    gtk_box_append(GTK_BOX(self), self->body);
    gtk_box_append(GTK_BOX(self), status_bar_new(self));
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "code.next-hot", FALSE);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "code.previous-hot", FALSE);
    swoop_code_view_set_text(self, "", NULL);

    swoop_shortcuts_attach(self, "code.");
    g_signal_connect_swapped(self->find, "found", G_CALLBACK(swoop_code_view_centre_cursor), self);
    g_signal_connect_after(self, "map", G_CALLBACK(swoop_code_view_resume_scrolling), NULL);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(swoop_code_view_follow_theme), self, G_CONNECT_SWAPPED);
}
