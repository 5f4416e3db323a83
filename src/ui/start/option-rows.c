#include "ui/start/option-rows.h"

#include "import/detect.h"
#include "target/coresight/interval.h"
#include "ui/widgets/widgets.h"

#define INTERVAL_STEP 64
#define ENTRY_CHARS 12

static const struct {
    const char *title;
    const char *detail;
} modes[] = {
    [SWOOP_MODE_AUTOMATIC] = {"Automatic", "SWO as densely as the link allows, or else polling"},
    [SWOOP_MODE_SAMPLING] = {"Sampling", "SWO, every 16384 cycles"},
    [SWOOP_MODE_TRACE] = {"On-chip trace", "SWO, at the interval below, with interrupts"},
    [SWOOP_MODE_POLLING] = {"Polling", "Over SWD; needs no SWO pin"},
    [SWOOP_MODE_STACKS] = {"Call stacks", "Halts the core briefly for each sample"},
};

/* What a row's handlers need. The row owns it. */
typedef struct Binding Binding;
struct Binding {
    SwoopOptionsModel *options;
    const SwoopOption *option;
    GtkWidget *row;
    GtkWidget *control;
    void (*show)(Binding *self);
    void (*edited)(Binding *self);
    gboolean busy; /* so that neither of the two sets off the other */
};

static void run(Binding *self, void (*func)(Binding *self))
{
    if (self->busy)
        return;
    self->busy = TRUE;
    func(self);
    self->busy = FALSE;
}

static void on_options_changed(GObject *row)
{
    Binding *self = g_object_get_data(row, "binding");
    run(self, self->show);
}

static void on_edited(GObject *row)
{
    Binding *self = g_object_get_data(row, "binding");
    if (gtk_widget_get_root(self->control) != NULL)
        run(self, self->edited);
}

static GtkWidget *bind(Binding binding, const char *signal)
{
    g_object_set_data_full(G_OBJECT(binding.row), "binding", g_memdup2(&binding, sizeof binding),
                           g_free);
    on_options_changed(G_OBJECT(binding.row));
    g_signal_connect_object(binding.options, "changed", G_CALLBACK(on_options_changed), binding.row,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(binding.control, signal, G_CALLBACK(on_edited), binding.row,
                            G_CONNECT_SWAPPED);
    return binding.row;
}

static void show_switch(Binding *self)
{
    g_autofree char *value = swoop_options_model_get(self->options, self->option->key);
    gtk_switch_set_active(GTK_SWITCH(self->control), value != NULL);
}

static void switch_edited(Binding *self)
{
    swoop_options_model_set(self->options, self->option->key,
                            gtk_switch_get_active(GTK_SWITCH(self->control)) ? "true" : NULL, NULL);
}

static void show_entry(Binding *self)
{
    g_autofree char *value = swoop_options_model_get(self->options, self->option->key);
    gtk_editable_set_text(GTK_EDITABLE(self->control), value != NULL ? value : "");
    swoop_row_show_problem(self->row, self->control, NULL, self->option->detail);
}

static void entry_edited(Binding *self)
{
    g_autoptr(GError) error = NULL;
    swoop_options_model_set(self->options, self->option->key,
                            gtk_editable_get_text(GTK_EDITABLE(self->control)), &error);
    swoop_row_show_problem(self->row, self->control, error, self->option->detail);
}

static GtkWidget *plain_row_new(SwoopOptionsModel *options, const SwoopOption *option)
{
    gboolean is_flag = option->kind == SWOOP_OPTION_FLAG;
    GtkWidget *row = swoop_row_new(option->title, option->detail);
    GtkWidget *control =
        is_flag ? g_object_new(GTK_TYPE_SWITCH, "valign", GTK_ALIGN_CENTER, NULL)
                : swoop_entry_new(option->title,
                                  option->unset != NULL ? option->unset : "Automatic", ENTRY_CHARS);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), control);
    adw_action_row_set_activatable_widget(ADW_ACTION_ROW(row), control);
    return is_flag ? bind((Binding){options, option, row, control, show_switch, switch_edited},
                          "notify::active")
                   : bind((Binding){options, option, row, control, show_entry, entry_edited},
                          "changed");
}

static GtkStringList *items_of(GtkWidget *row)
{
    return GTK_STRING_LIST(adw_combo_row_get_model(ADW_COMBO_ROW(row)));
}

static void show_listed(Binding *self)
{
    g_autofree char *value = swoop_options_model_get(self->options, self->option->key);
    guint index = g_list_model_get_n_items(G_LIST_MODEL(items_of(self->row))) - 1;
    while (index > 0 &&
           g_strcmp0(gtk_string_list_get_string(items_of(self->row), index), value) != 0)
        index--;
    adw_combo_row_set_selected(ADW_COMBO_ROW(self->row), index);
}

static void listed_edited(Binding *self)
{
    guint index = adw_combo_row_get_selected(ADW_COMBO_ROW(self->row));
    swoop_options_model_set(
        self->options, self->option->key,
        index > 0 ? gtk_string_list_get_string(items_of(self->row), index) : NULL, NULL);
}

GtkWidget *swoop_option_row_new(SwoopOptionsModel *options, const SwoopOption *option)
{
    gboolean is_format = g_str_equal(option->key, "input-format");
    if (option->values == NULL && !is_format)
        return plain_row_new(options, option);
    g_autoptr(GtkStringList) items = gtk_string_list_new((const char *[]){"Automatic", NULL});
    gtk_string_list_splice(items, 1, 0, option->values);
    for (gsize i = 0; is_format && swoop_formats[i] != NULL; i++)
        gtk_string_list_append(items, swoop_formats[i]->id);
    GtkWidget *row = g_object_new(ADW_TYPE_COMBO_ROW, "title", option->title, "subtitle",
                                  option->detail, "model", items, NULL);
    return bind((Binding){options, option, row, row, show_listed, listed_edited},
                "notify::selected");
}

static void show_mode(Binding *self)
{
    adw_combo_row_set_selected(ADW_COMBO_ROW(self->row), swoop_options_model_mode(self->options));
    swoop_row_set_subtitle(self->row, modes[swoop_options_model_mode(self->options)].detail);
}

static void mode_edited(Binding *self)
{
    guint mode = adw_combo_row_get_selected(ADW_COMBO_ROW(self->row));
    if (mode < G_N_ELEMENTS(modes))
        swoop_options_model_set_mode(self->options, mode);
    show_mode(self);
}

static GtkWidget *mode_row_new(SwoopOptionsModel *options)
{
    g_autoptr(GtkStringList) titles = gtk_string_list_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++)
        gtk_string_list_append(titles, modes[i].title);
    GtkWidget *row = g_object_new(ADW_TYPE_COMBO_ROW, "title", "Mode", "model", titles, NULL);
    return bind((Binding){options, NULL, row, row, show_mode, mode_edited}, "notify::selected");
}

/* Each of the row's strings begins with its number of cycles, but the first, which stands for 0. */
static guint64 interval_at(GtkWidget *row, guint index)
{
    const char *text = gtk_string_list_get_string(items_of(row), index);
    return text != NULL ? g_ascii_strtoull(text, NULL, 10) : 0;
}

static void show_interval(Binding *self)
{
    guint index = g_list_model_get_n_items(adw_combo_row_get_model(ADW_COMBO_ROW(self->row))) - 1;
    while (interval_at(self->row, index) >
           swoop_options_model_config(self->options)->interval_cycles)
        index--;
    adw_combo_row_set_selected(ADW_COMBO_ROW(self->row), index);
}

static void interval_edited(Binding *self)
{
    guint64 cycles = interval_at(self->row, adw_combo_row_get_selected(ADW_COMBO_ROW(self->row)));
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, cycles);
    swoop_options_model_set(self->options, "interval", cycles > 0 ? text : NULL, NULL);
}

static GtkWidget *interval_row_new(SwoopOptionsModel *options)
{
    g_autoptr(GtkStringList) titles = gtk_string_list_new((const char *[]){"Automatic", NULL});
    for (guint cycles = INTERVAL_STEP; cycles <= SWOOP_LONGEST_INTERVAL; cycles += INTERVAL_STEP)
        if (swoop_interval_check(cycles, NULL))
            gtk_string_list_take(titles, g_strdup_printf("%u cycles", cycles));
    GtkWidget *row = g_object_new(ADW_TYPE_COMBO_ROW, "title", "Interval", "model", titles, NULL);
    return bind((Binding){options, NULL, row, row, show_interval, interval_edited},
                "notify::selected");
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
    g_signal_connect_object(options, "changed", G_CALLBACK(show_rows_of_mode), list,
                            G_CONNECT_SWAPPED);
    return GTK_WIDGET(list);
}
