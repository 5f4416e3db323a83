#include "ui/setup.h"

#include "probe/interval.h"
#include "probe/probe.h"
#include "ui/widgets.h"

#define FIRST_CHOSEN_INTERVAL 4096

typedef enum {
    AUTOMATIC,
    SAMPLING,
    TRACE,
    POLLING
} Mode;

static const struct {
    const char *title;
    const char *detail;
    const char *mode;
} modes[] = {
    [AUTOMATIC] = {"Automatic", "SWO as densely as the link allows; polling if SWO is silent",
                   "auto"},
    [SAMPLING] = {"Sampling", "SWO, every 16384 cycles", "swo"},
    [TRACE] = {"On-chip trace", "SWO, at the interval below", "swo"},
    [POLLING] = {"Polling", "Over SWD; needs no SWO pin", "poll"},
};

struct _SwoopSetup {
    GtkBox parent_instance;
    SwoopConfig config;
    SwoopProbeWatch *watch;
    guint job; /* a listing that is not the newest is dropped */
    GtkWidget *probes;
    gboolean picked; /* the probe is from the list, not the command line */
    AdwActionRow *elf;
    AdwComboRow *mode;
    AdwComboRow *interval;
    GArray *intervals; /* guint, as in the combo row */
};

G_DEFINE_FINAL_TYPE(SwoopSetup, swoop_setup, GTK_TYPE_BOX)

const SwoopConfig *swoop_setup_config(SwoopSetup *self)
{
    return &self->config;
}

static void on_probe_toggled(GtkCheckButton *check, SwoopSetup *self)
{
    if (!gtk_check_button_get_active(check))
        return;
    self->picked = TRUE;
    g_clear_pointer(&self->config.stream, g_free);
    g_free(self->config.probe);
    self->config.probe = g_strdup(g_object_get_data(G_OBJECT(check), "spec"));
    g_signal_emit_by_name(self, "changed");
}

static GtkWidget *probe_row_new(SwoopSetup *self, const SwoopProbeInfo *info,
                                GtkCheckButton **group)
{
    GtkWidget *row = swoop_row_new(info->name, info->remedy != NULL ? info->remedy : info->serial);
    if (info->state != SWOOP_PROBE_READY) {
        adw_action_row_add_prefix(ADW_ACTION_ROW(row),
                                  gtk_image_new_from_icon_name("dialog-warning-symbolic"));
        return row;
    }
    char *spec = swoop_probe_info_spec(info);
    GtkWidget *check =
        g_object_new(GTK_TYPE_CHECK_BUTTON, "group", *group, "valign", GTK_ALIGN_CENTER, NULL);
    g_object_set_data_full(G_OBJECT(check), "spec", spec, g_free);
    swoop_set_accessible_name(check, info->name);
    g_signal_connect(check, "toggled", G_CALLBACK(on_probe_toggled), self);
    adw_action_row_add_prefix(ADW_ACTION_ROW(row), check);
    adw_action_row_set_activatable_widget(ADW_ACTION_ROW(row), check);

    const char *chosen = self->config.probe;
    if (g_strcmp0(chosen, spec) == 0 ||
        (*group == NULL && chosen == NULL && self->config.stream == NULL))
        gtk_check_button_set_active(GTK_CHECK_BUTTON(check), TRUE);
    *group = GTK_CHECK_BUTTON(check);
    return row;
}

static void list_in_thread(GTask *task, gpointer self, gpointer data, GCancellable *unused)
{
    g_task_return_pointer(task, swoop_probe_list(), (GDestroyNotify)g_ptr_array_unref);
}

/* A probe that was picked from the list and has gone must not keep its successor from being used.
 */
static void forget_unplugged(SwoopSetup *self, GPtrArray *infos)
{
    for (guint i = 0; i < infos->len; i++) {
        g_autofree char *spec = swoop_probe_info_spec(infos->pdata[i]);
        if (g_strcmp0(spec, self->config.probe) == 0)
            return;
    }
    if (self->picked)
        g_clear_pointer(&self->config.probe, g_free);
}

static void on_listed(GObject *object, GAsyncResult *result, gpointer job)
{
    SwoopSetup *self = SWOOP_SETUP(object);
    g_autoptr(GPtrArray) infos = g_task_propagate_pointer(G_TASK(result), NULL);
    if (GPOINTER_TO_UINT(job) != self->job || self->watch == NULL)
        return;

    forget_unplugged(self, infos);
    swoop_list_clear(self->probes);
    GtkCheckButton *group = NULL;
    for (guint i = 0; i < infos->len; i++)
        gtk_list_box_append(GTK_LIST_BOX(self->probes),
                            probe_row_new(self, infos->pdata[i], &group));
    if (infos->len == 0)
        gtk_list_box_append(GTK_LIST_BOX(self->probes),
                            swoop_row_new("No Probe Found",
                                          "Plug in a debug probe, with a cable that carries data"));
    g_signal_emit_by_name(self, "changed");
}

/* Listing tries each probe, which would get in the way of a recording, so only a visible page does.
 */
static void list_probes(gpointer data)
{
    SwoopSetup *self = data;
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    g_autoptr(GTask) task = g_task_new(self, NULL, on_listed, GUINT_TO_POINTER(++self->job));
    g_task_run_in_thread(task, list_in_thread);
}

static void show_elves(SwoopSetup *self)
{
    char **elves = self->config.elves;
    g_autofree char *joined =
        elves != NULL ? g_strjoinv("\n", elves) : g_strdup("The ELF file that runs on the board");
    g_autofree char *valid = g_utf8_make_valid(joined, -1);
    g_autofree char *markup = g_markup_escape_text(valid, -1);
    adw_action_row_set_subtitle(self->elf, markup);
}

void swoop_setup_set_elves(SwoopSetup *self, char **elves)
{
    g_strfreev(self->config.elves);
    self->config.elves = g_strdupv(elves);
    show_elves(self);
    g_signal_emit_by_name(self, "changed");
}

static void show_mode(SwoopSetup *self, Mode mode)
{
    adw_action_row_set_subtitle(ADW_ACTION_ROW(self->mode), modes[mode].detail);
    gtk_widget_set_visible(GTK_WIDGET(self->interval), mode == TRACE);
}

static void on_mode_chosen(SwoopSetup *self)
{
    Mode mode = adw_combo_row_get_selected(self->mode);
    g_free(self->config.mode);
    self->config.mode = g_strdup(modes[mode].mode);
    self->config.interval_cycles =
        mode == SAMPLING ? SWOOP_LONGEST_INTERVAL
        : mode == TRACE
            ? g_array_index(self->intervals, guint, adw_combo_row_get_selected(self->interval))
            : 0;
    show_mode(self, mode);
}

static Mode mode_of(const SwoopConfig *config)
{
    if (g_strcmp0(config->mode, "poll") == 0)
        return POLLING;
    return config->interval_cycles == 0                        ? AUTOMATIC
           : config->interval_cycles == SWOOP_LONGEST_INTERVAL ? SAMPLING
                                                               : TRACE;
}

static GtkWidget *choices_new(SwoopSetup *self)
{
    self->elf = ADW_ACTION_ROW(swoop_row_new("Firmware", NULL));
    adw_action_row_add_suffix(self->elf, swoop_button_new("Choose…", "win.choose-elf", NULL));

    g_autoptr(GtkStringList) titles = gtk_string_list_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++)
        gtk_string_list_append(titles, modes[i].title);
    self->mode = g_object_new(ADW_TYPE_COMBO_ROW, "title", "Mode", "model", titles, NULL);
    adw_combo_row_set_selected(self->mode, mode_of(&self->config));

    g_autoptr(GtkStringList) intervals = gtk_string_list_new(NULL);
    self->interval =
        g_object_new(ADW_TYPE_COMBO_ROW, "title", "Interval", "model", intervals, NULL);
    for (guint cycles = 64; cycles <= SWOOP_LONGEST_INTERVAL; cycles += 64) {
        if (!swoop_interval_check(cycles, NULL))
            continue;
        g_array_append_val(self->intervals, cycles);
        gtk_string_list_take(intervals, g_strdup_printf("%u cycles", cycles));
        if (cycles == (self->config.interval_cycles > 0 ? self->config.interval_cycles
                                                        : FIRST_CHOSEN_INTERVAL))
            adw_combo_row_set_selected(self->interval, self->intervals->len - 1);
    }

    GtkWidget *list = swoop_list_new();
    gtk_list_box_append(GTK_LIST_BOX(list), GTK_WIDGET(self->elf));
    gtk_list_box_append(GTK_LIST_BOX(list), GTK_WIDGET(self->mode));
    gtk_list_box_append(GTK_LIST_BOX(list), GTK_WIDGET(self->interval));
    g_signal_connect_object(self->mode, "notify::selected", G_CALLBACK(on_mode_chosen), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->interval, "notify::selected", G_CALLBACK(on_mode_chosen), self,
                            G_CONNECT_SWAPPED);
    return list;
}

SwoopSetup *swoop_setup_new(const SwoopConfig *config)
{
    SwoopSetup *self = g_object_new(SWOOP_TYPE_SETUP, "orientation", GTK_ORIENTATION_VERTICAL,
                                    "spacing", 12, NULL);
    self->config = swoop_config_copy(config);
    g_clear_pointer(&self->config.file, g_free);
    g_clear_pointer(&self->config.save_raw, g_free); /* it was meant for one recording */
    if (g_strcmp0(self->config.probe, "demo") == 0)
        g_clear_pointer(&self->config.probe, g_free);

    gtk_box_append(GTK_BOX(self), self->probes = swoop_list_new());
    gtk_list_box_append(GTK_LIST_BOX(self->probes), swoop_row_new("Looking for Probes…", " "));
    gtk_box_append(GTK_BOX(self), choices_new(self));
    show_elves(self);
    show_mode(self, mode_of(config));
    self->watch = swoop_probe_watch_new(list_probes, self);
    g_signal_connect_after(self, "map", G_CALLBACK(list_probes), NULL);
    return self;
}

static void setup_dispose(GObject *object)
{
    SwoopSetup *self = SWOOP_SETUP(object);
    g_clear_pointer(&self->watch, swoop_probe_watch_free);
    if (self->mode != NULL) {
        g_signal_handlers_disconnect_by_data(self->mode, self);
        g_signal_handlers_disconnect_by_data(self->interval, self);
        self->mode = self->interval = NULL;
    }
    g_clear_pointer(&self->intervals, g_array_unref);
    swoop_config_clear(&self->config);
    G_OBJECT_CLASS(swoop_setup_parent_class)->dispose(object);
}

static void swoop_setup_class_init(SwoopSetupClass *class)
{
    G_OBJECT_CLASS(class)->dispose = setup_dispose;
    g_signal_new("changed", SWOOP_TYPE_SETUP, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 0);
}

static void swoop_setup_init(SwoopSetup *self)
{
    self->intervals = g_array_new(FALSE, FALSE, sizeof(guint));
}
