#include "ui/dialogs/dialog.h"

enum {
    PROP_BODY = 1,
    PROP_BUTTON
};

typedef struct {
    GtkBox *column;
    AdwHeaderBar *header;
    GCancellable *closed;
} SwoopDialogPrivate;

G_DEFINE_TYPE_WITH_PRIVATE(SwoopDialog, swoop_dialog, ADW_TYPE_WINDOW)

GCancellable *swoop_dialog_closed(gpointer dialog)
{
    return ((SwoopDialogPrivate *)swoop_dialog_get_instance_private(dialog))->closed;
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    SwoopDialogPrivate *self = swoop_dialog_get_instance_private(SWOOP_DIALOG(object));
    GtkWidget *widget = g_value_get_object(value);
    if (id == PROP_BUTTON) {
        adw_header_bar_pack_start(self->header, widget);
    } else {
        gtk_widget_set_vexpand(widget, TRUE);
        gtk_box_append(self->column, widget);
    }
}

static void finalize(GObject *object)
{
    g_object_unref(swoop_dialog_closed(object));
    G_OBJECT_CLASS(swoop_dialog_parent_class)->finalize(object);
}

static void swoop_dialog_class_init(SwoopDialogClass *class)
{
    GObjectClass *object = G_OBJECT_CLASS(class);
    GtkWidgetClass *widget = swoop_class_set_template(class, "dialog");
    object->set_property = set_property;
    object->finalize = finalize;
    g_object_class_install_property(
        object, PROP_BODY, g_param_spec_object("body", "", "", GTK_TYPE_WIDGET, G_PARAM_WRITABLE));
    g_object_class_install_property(
        object, PROP_BUTTON,
        g_param_spec_object("button", "", "", GTK_TYPE_WIDGET, G_PARAM_WRITABLE));
    gtk_widget_class_bind_template_child_private(widget, SwoopDialog, column);
    gtk_widget_class_bind_template_child_private(widget, SwoopDialog, header);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void swoop_dialog_init(SwoopDialog *dialog)
{
    SwoopDialogPrivate *self = swoop_dialog_get_instance_private(dialog);
    self->closed = g_cancellable_new();
    gtk_widget_init_template(GTK_WIDGET(dialog));
    g_signal_connect_swapped(dialog, "unrealize", G_CALLBACK(g_cancellable_cancel), self->closed);
}
