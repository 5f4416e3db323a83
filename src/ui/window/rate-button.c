#include "ui/window/rate-button.h"

#include "base/units.h"
#include "ui/widgets/widgets.h"

typedef struct {
    SwoopDocument *document;
    SwoopOptionsModel *options;
    GtkMenuButton *button;
    GtkWidget *scale;
    GtkWidget *status;
    gboolean showing; /* so a change of the scale is not the user's */
} RateButton;

static SwoopControlState control_state(RateButton *self)
{
    SwoopControl *control = swoop_document_config(self->document)->control;
    return control != NULL && swoop_document_state(self->document) == SWOOP_DOCUMENT_RECORDING
               ? swoop_control_state(control)
               : (SwoopControlState){0};
}

static void show(GtkWidget *bin)
{
    RateButton *self = g_object_get_data(G_OBJECT(bin), "state");
    SwoopControlState state = control_state(self);
    gtk_widget_set_visible(bin, state.max_rate_hz > 0);
    if (state.max_rate_hz == 0)
        return;
    g_autofree char *label = state.rate_hz >= state.max_rate_hz
                                 ? g_strdup("Full Rate")
                                 : g_strconcat(swoop_format_count(state.rate_hz).text, "/s", NULL);
    g_autofree char *status = g_strdup_printf(
        "Getting %s; at most %s", swoop_format_count((guint64)(state.achieved_hz + 0.5)).text,
        swoop_format_count(state.max_rate_hz).text);
    if (g_strcmp0(gtk_menu_button_get_label(self->button), label) != 0)
        swoop_menu_button_set_label(self->button, label);
    gtk_label_set_text(GTK_LABEL(self->status), status);

    self->showing = TRUE;
    gtk_range_set_range(GTK_RANGE(self->scale), 0,
                        MAX(swoop_control_step_of(state.max_rate_hz), 1));
    if (!gtk_widget_get_mapped(self->scale)) /* else the user may be holding it */
        gtk_range_set_value(GTK_RANGE(self->scale), swoop_control_step_of(state.rate_hz));
    self->showing = FALSE;
}

static void on_slid(RateButton *self, GtkRange *scale)
{
    guint64 rate_hz = MIN(swoop_control_rate_at((guint)(gtk_range_get_value(scale) + 0.5)),
                          control_state(self).max_rate_hz);
    if (self->showing || rate_hz == 0)
        return;
    swoop_control_set_rate(swoop_document_config(self->document)->control, rate_hz);

    /* After a fallback to polling, the next recording may have SWO again, which this would slow. */
    const char *mode = swoop_options_model_config(self->options)->mode;
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, rate_hz);
    if (swoop_mode_has(mode, SWOOP_TRAIT_HOST_PACED) &&
        g_strcmp0(swoop_options_model_config(self->options)->mode,
                  swoop_document_config(self->document)->mode) == 0)
        swoop_options_model_set(self->options, "rate", text);
}

GtkWidget *swoop_rate_button_new(SwoopDocument *document, SwoopOptionsModel *options)
{
    RateButton *self = SWOOP_NEW(RateButton, document, options);
    self->scale = gtk_scale_new_with_range(GTK_ORIENTATION_HORIZONTAL, 0, 1, 1);
    g_object_set(self->scale, "width-request", 260, "round-digits", 0, NULL);
    gtk_range_set_increments(GTK_RANGE(self->scale), 1, 3);
    swoop_set_accessible_name(self->scale, "Samples a second");
    g_signal_connect_swapped(self->scale, "value-changed", G_CALLBACK(on_slid), self);
    self->status = swoop_label_new("", "numeric");

    GtkWidget *column =
        swoop_box_new(GTK_ORIENTATION_VERTICAL, 4, swoop_label_new("Samples a Second", "heading"),
                      self->scale, self->status, NULL);
    gtk_widget_add_css_class(column, "padded");
    self->button = g_object_new(GTK_TYPE_MENU_BUTTON, "tooltip-text", "Sampling Rate", "popover",
                                g_object_new(GTK_TYPE_POPOVER, "child", column, NULL), NULL);
    gtk_widget_add_css_class(GTK_WIDGET(self->button), "flat");
    GtkWidget *bin = g_object_new(ADW_TYPE_BIN, "visible", FALSE, "child", self->button, NULL);
    g_object_set_data_full(G_OBJECT(bin), "state", self, g_free);
    SWOOP_CONNECT(document, "changed", show, bin);
    SWOOP_CONNECT(document, "updated", show, bin);
    return bin;
}
