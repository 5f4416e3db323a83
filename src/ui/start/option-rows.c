#include "ui/start/option-rows.h"

#include <string.h>

#include "import/detect.h"
#include "target/coresight/interval.h"
#include "ui/widgets/widgets.h"

#define INTERVAL_STEP 64
#define ENTRY_CHARS 12
#define MODE(id, traits, title, name, detail) {name, detail},

static const struct {
    const char *title;
    const char *detail;
} modes[] = {
    [SWOOP_MODE_AUTOMATIC] = {"Automatic", "SWO as densely as the link allows, or else polling"},
    [SWOOP_MODE_SAMPLING] = {"Sampling", "SWO, every 16384 cycles"},
    SWOOP_BOARD_MODES(MODE)};

#define BOTH_WAYS (G_BINDING_SYNC_CREATE | G_BINDING_BIDIRECTIONAL)

static void show_problem(GtkWidget *row, GParamSpec *spec, SwoopOptionsModel *options)
{
    const GError *problem;
    const SwoopOption *option = swoop_option_find(gtk_widget_get_name(row));
    gboolean is_mine = swoop_options_model_unreadable(options, &problem) == option;
    swoop_row_show_problem(row, adw_action_row_get_activatable_widget(ADW_ACTION_ROW(row)),
                           is_mine ? problem : NULL, option->detail);
}

static GtkWidget *plain_row_new(SwoopOptionsModel *options, const SwoopOption *option)
{
    gboolean is_flag = option->kind == SWOOP_OPTION_FLAG;
    GtkWidget *row = swoop_row_new(option->title, option->detail);
    GtkWidget *control =
        is_flag ? g_object_new(GTK_TYPE_SWITCH, "valign", GTK_ALIGN_CENTER, NULL)
                : swoop_entry_new(option->title,
                                  option->unset != NULL ? option->unset : "Automatic", ENTRY_CHARS);
    gtk_widget_set_name(row, option->key);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), control);
    adw_action_row_set_activatable_widget(ADW_ACTION_ROW(row), control);
    g_object_bind_property(options, option->key, control, is_flag ? "active" : "text", BOTH_WAYS);
    SWOOP_CONNECT(options, "notify::unreadable", show_problem, row);
    return row;
}

/* The value that an item of a list stands for: its first word. The first item is the default. */
static char *value_at(GtkStringList *items, guint index)
{
    const char *text = index > 0 ? gtk_string_list_get_string(items, index) : "";
    return g_strndup(text, strcspn(text, " "));
}

static gboolean value_to_index(GBinding *binding, const GValue *from, GValue *to, gpointer items)
{
    guint index = g_list_model_get_n_items(items) - 1;
    for (; index > 0; index--) {
        g_autofree char *value = value_at(items, index);
        if (g_str_equal(value, g_value_get_string(from)))
            break;
    }
    g_value_set_uint(to, index);
    return TRUE;
}

/* A row loses its selection when it is destroyed, which is no choice of the user's. */
static gboolean index_to_value(GBinding *binding, const GValue *from, GValue *to, gpointer items)
{
    guint index = g_value_get_uint(from);
    if (index >= g_list_model_get_n_items(items))
        return FALSE;
    if (G_VALUE_HOLDS_UINT(to))
        g_value_set_uint(to, index);
    else
        g_value_take_string(to, value_at(items, index));
    return TRUE;
}

GtkWidget *swoop_option_row_new(SwoopOptionsModel *options, const SwoopOption *option)
{
    gboolean is_format = g_str_equal(option->key, "input-format");
    if (option->values == NULL && !is_format)
        return plain_row_new(options, option);
    GtkStringList *items = gtk_string_list_new((const char *[]){"Automatic", NULL});
    gtk_string_list_splice(items, 1, 0, option->values);
    for (gsize i = 0; is_format && swoop_formats[i] != NULL; i++)
        gtk_string_list_append(items, swoop_formats[i]->id);
    GtkWidget *row = g_object_new(ADW_TYPE_COMBO_ROW, "title", option->title, "subtitle",
                                  option->detail, "model", items, NULL);
    g_object_bind_property_full(options, option->key, row, "selected", BOTH_WAYS, value_to_index,
                                index_to_value, items, g_object_unref);
    return row;
}

static gboolean mode_to_detail(GBinding *binding, const GValue *from, GValue *to, gpointer unused)
{
    g_value_set_string(to, modes[g_value_get_uint(from)].detail);
    return TRUE;
}

static GtkWidget *mode_row_new(SwoopOptionsModel *options)
{
    GtkStringList *items = gtk_string_list_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++)
        gtk_string_list_append(items, modes[i].title);
    GtkWidget *row = g_object_new(ADW_TYPE_COMBO_ROW, "title", "Mode", "model", items, NULL);
    g_object_bind_property_full(options, "mode-choice", row, "selected", BOTH_WAYS, NULL,
                                index_to_value, items, g_object_unref);
    g_object_bind_property_full(options, "mode-choice", row, "subtitle", G_BINDING_SYNC_CREATE,
                                mode_to_detail, NULL, NULL, NULL);
    return row;
}

/* A stream may have an interval that is not listed, which shows as the next shorter one. */
static gboolean interval_to_index(GBinding *binding, const GValue *from, GValue *to, gpointer items)
{
    g_autoptr(GObject) options = g_binding_dup_source(binding);
    guint index = g_list_model_get_n_items(items) - 1;
    while (g_ascii_strtoull(gtk_string_list_get_string(items, index), NULL, 10) >
           swoop_options_model_config(SWOOP_OPTIONS_MODEL(options))->interval_cycles)
        index--;
    g_value_set_uint(to, index);
    return TRUE;
}

static GtkWidget *interval_row_new(SwoopOptionsModel *options)
{
    GtkStringList *items = gtk_string_list_new((const char *[]){"Automatic", NULL});
    for (guint cycles = INTERVAL_STEP; cycles <= SWOOP_LONGEST_INTERVAL; cycles += INTERVAL_STEP)
        if (swoop_interval_check(cycles, NULL))
            gtk_string_list_take(items, g_strdup_printf("%u cycles", cycles));
    GtkWidget *row = g_object_new(ADW_TYPE_COMBO_ROW, "title", "Interval", "model", items, NULL);
    g_object_bind_property_full(options, "interval", row, "selected", BOTH_WAYS, interval_to_index,
                                index_to_value, items, g_object_unref);
    return row;
}

static void show_rows_of_mode(GtkListBox *list, SwoopOptionsModel *options)
{
    int index = 0;
    SWOOP_FOR_OPTIONS (option, SWOOP_OPTION_UNDER_MODE) {
        GtkWidget *row = GTK_WIDGET(gtk_list_box_get_row_at_index(list, index++));
        gboolean in_use = (gtk_widget_get_state_flags(row) & GTK_STATE_FLAG_FOCUS_WITHIN) != 0;
        gtk_widget_set_visible(row, in_use || swoop_options_model_offers(options, option));
    }
}

GtkWidget *swoop_mode_list_new(SwoopOptionsModel *options)
{
    GtkListBox *list = GTK_LIST_BOX(swoop_list_new());
    SWOOP_FOR_OPTIONS (option, SWOOP_OPTION_UNDER_MODE)
        gtk_list_box_append(list, g_str_equal(option->key, "mode") ? mode_row_new(options)
                                  : g_str_equal(option->key, "interval")
                                      ? interval_row_new(options)
                                      : swoop_option_row_new(options, option));
    show_rows_of_mode(list, options);
    SWOOP_CONNECT(options, "changed", show_rows_of_mode, list);
    return GTK_WIDGET(list);
}
