#include "ui/start/setup.h"

#include <string.h>

#include "probe/probe.h"
#include "ui/start/option-rows.h"
#include "ui/widgets/widgets.h"

#define OPENOCD "openocd"
#define ADDRESS_CHARS 20

/* A source that is not plugged in, but has an address. */
typedef struct {
    GtkCheckButton *check;
    GtkEditable *address;
} Remote;

struct _SwoopSetup {
    GtkBox parent_instance;
    SwoopOptionsModel *options;
    SwoopHotplug *hotplug;
    gboolean listing;
    gboolean stale;   /* a device came or went meanwhile */
    gboolean showing; /* so a change of the widgets is not the user's */
    GtkListBox *sources;
    guint probe_rows; /* at the top of `sources` */
    Remote openocd;
    Remote stream;
    Remote on_target;
    GtkWidget *elf;
    GtkWidget *board_row;
    GtkWidget *instruments_row;
};

G_DEFINE_FINAL_TYPE(SwoopSetup, swoop_setup, GTK_TYPE_BOX)

static gboolean is_openocd(const char *probe)
{
    return probe != NULL && g_str_has_prefix(probe, OPENOCD);
}

static void on_probe_toggled(SwoopSetup *self, GtkCheckButton *check)
{
    if (gtk_check_button_get_active(check))
        swoop_options_model_set_source(self->options, g_object_get_data(G_OBJECT(check), "spec"),
                                       NULL, FALSE);
}

static void on_remote_changed(SwoopSetup *self)
{
    if (self->showing)
        return;
    const char *address = gtk_editable_get_text(self->openocd.address);
    g_autofree char *probe = g_strconcat(OPENOCD, address[0] != '\0' ? ":" : "", address, NULL);
    if (gtk_check_button_get_active(self->openocd.check))
        swoop_options_model_set_source(self->options, probe, NULL, FALSE);
    if (gtk_check_button_get_active(self->stream.check))
        swoop_options_model_set_source(self->options, NULL,
                                       gtk_editable_get_text(self->stream.address), FALSE);
    if (gtk_check_button_get_active(self->on_target.check))
        swoop_options_model_set_source(self->options, NULL,
                                       gtk_editable_get_text(self->on_target.address), TRUE);
}

static GtkCheckButton *add_check(SwoopSetup *self, GtkWidget *row)
{
    GtkWidget *check = g_object_new(GTK_TYPE_CHECK_BUTTON, "group", self->openocd.check, "valign",
                                    GTK_ALIGN_CENTER, NULL);
    adw_action_row_add_prefix(ADW_ACTION_ROW(row), check);
    adw_action_row_set_activatable_widget(ADW_ACTION_ROW(row), check);
    return GTK_CHECK_BUTTON(check);
}

static void add_probe_row(SwoopSetup *self, GtkWidget *row, const char *icon)
{
    if (icon != NULL)
        adw_action_row_add_prefix(
            ADW_ACTION_ROW(row),
            g_object_new(GTK_TYPE_IMAGE, "icon-name", icon, "width-request", 26, NULL));
    gtk_list_box_insert(self->sources, row, self->probe_rows++);
}

/* "stlink" means any of that kind, and a serial number that has gone must not keep the probe that
 * took its place from being used. */
static void show_probes(SwoopSetup *self, GPtrArray *infos)
{
    for (; self->probe_rows > 0; self->probe_rows--)
        gtk_list_box_remove(self->sources,
                            GTK_WIDGET(gtk_list_box_get_row_at_index(self->sources, 0)));

    const SwoopConfig *config = swoop_options_model_config(self->options);
    GtkCheckButton *chosen = NULL;
    gboolean is_plugged_in = FALSE;
    SWOOP_FOR_POINTERS (const SwoopProbeInfo, info, infos) {
        g_autofree char *spec = swoop_probe_info_spec(info);
        gboolean ready = info->state == SWOOP_PROBE_READY;
        gboolean wanted = !is_plugged_in && (g_strcmp0(config->probe, spec) == 0 ||
                                             g_strcmp0(config->probe, info->ops->id) == 0);
        GtkWidget *row =
            swoop_row_new(info->name, info->remedy != NULL ? info->remedy : info->serial);
        GtkCheckButton *check = ready ? add_check(self, row) : NULL;
        add_probe_row(self, row, ready ? NULL : "dialog-warning-symbolic");
        if (wanted || (chosen == NULL && !is_plugged_in))
            chosen = check;
        is_plugged_in |= wanted;
        if (!ready)
            continue;
        g_object_set_data_full(G_OBJECT(check), "spec", g_steal_pointer(&spec), g_free);
        g_signal_connect_swapped(check, "toggled", G_CALLBACK(on_probe_toggled), self);
    }
    if (infos->len == 0)
        add_probe_row(self,
                      swoop_row_new("No Probe Found",
                                    "Plug in a debug probe, with a cable that carries data"),
                      "drive-removable-media-symbolic");

    if (config->stream != NULL || is_openocd(config->probe))
        return;
    if (chosen != NULL)
        gtk_check_button_set_active(chosen, TRUE);
    else if (!is_plugged_in)
        swoop_options_model_set_source(self->options, NULL, NULL, FALSE);
}

static void list_in_thread(GTask *task, gpointer self, gpointer data, GCancellable *unused)
{
    g_task_return_pointer(task, swoop_probe_list(), (GDestroyNotify)g_ptr_array_unref);
}

static void list_probes(gpointer data);

static void on_listed(GObject *object, GAsyncResult *result, gpointer unused)
{
    SwoopSetup *self = SWOOP_SETUP(object);
    g_autoptr(GPtrArray) infos = g_task_propagate_pointer(G_TASK(result), NULL);
    self->listing = FALSE;
    if (self->hotplug == NULL)
        return;
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        show_probes(self, infos);
    if (self->stale)
        list_probes(self);
    if (!self->listing)
        g_signal_emit_by_name(self, "listed");
}

/* Only a visible page lists, since it would get in the way of a recording. */
static void list_probes(gpointer data)
{
    SwoopSetup *self = data;
    self->stale = self->listing;
    if (self->listing || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    self->listing = TRUE;
    g_autoptr(GTask) task = g_task_new(self, NULL, on_listed, NULL);
    g_task_run_in_thread(task, list_in_thread);
}

gboolean swoop_setup_is_listing(SwoopSetup *self)
{
    return self->listing;
}

static void show_remote(const Remote *remote, const char *address)
{
    gtk_check_button_set_active(remote->check, address != NULL);
    gtk_widget_set_visible(GTK_WIDGET(remote->address), address != NULL);
    g_autofree char *valid = address != NULL ? g_utf8_make_valid(address, -1) : NULL;
    if (valid != NULL && !g_str_equal(gtk_editable_get_text(remote->address), valid))
        gtk_editable_set_text(remote->address, valid);
}

static void show_instruments(SwoopSetup *self, const SwoopConfig *config)
{
    g_autofree char *watched = config->watches != NULL ? g_strjoinv(", ", config->watches) : NULL;
    g_autofree char *timed = config->timed != NULL ? g_strjoinv(", ", config->timed) : NULL;
    g_autofree char *both =
        g_strjoin(" · ", watched != NULL ? watched : timed, watched != NULL ? timed : NULL, NULL);
    swoop_row_set_subtitle(self->instruments_row, config->stream != NULL ? "These need a probe"
                                                  : *both != '\0'        ? both
                                                                         : "Values and call times");
}

static void show_options(SwoopSetup *self)
{
    const SwoopConfig *config = swoop_options_model_config(self->options);
    const char *address = is_openocd(config->probe) ? config->probe + strlen(OPENOCD) : NULL;
    self->showing = TRUE;
    show_remote(&self->openocd, address != NULL && address[0] == ':' ? address + 1 : address);
    gboolean on_target = swoop_options_model_is_on_target(self->options);
    show_remote(&self->stream, on_target ? NULL : config->stream);
    show_remote(&self->on_target, on_target ? config->stream : NULL);
    self->showing = FALSE;
    show_instruments(self, config);

    g_autofree char *elves = config->elves != NULL ? g_strjoinv("\n", config->elves) : NULL;
    g_autofree char *overrides = swoop_options_model_describe(self->options);
    swoop_row_set_subtitle(self->elf,
                           elves != NULL ? elves : "The ELF file that runs on the board");
    swoop_row_set_subtitle(self->board_row, overrides[0] != '\0'
                                                ? overrides
                                                : "Core, clocks, SWO pin and more images");
}

static Remote add_remote(SwoopSetup *self, const char *title, const char *detail,
                         const char *example)
{
    g_autofree char *name = g_strconcat(title, " address", NULL);
    GtkWidget *row = swoop_row_new(title, detail);
    GtkWidget *entry = swoop_entry_new(name, example, ADDRESS_CHARS);
    Remote remote = {add_check(self, row), GTK_EDITABLE(entry)};
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), entry);
    g_signal_connect_swapped(remote.check, "toggled", G_CALLBACK(on_remote_changed), self);
    g_signal_connect_swapped(entry, "changed", G_CALLBACK(on_remote_changed), self);
    gtk_list_box_append(self->sources, row);
    return remote;
}

SwoopSetup *swoop_setup_new(SwoopOptionsModel *options)
{
    SwoopSetup *self = g_object_new(SWOOP_TYPE_SETUP, NULL);
    self->options = g_object_ref(options);
    add_probe_row(self, swoop_row_new("Looking for Probes…", " "), "content-loading-symbolic");
    self->openocd =
        add_remote(self, "OpenOCD", "Share the probe with a debugger", "localhost:6666");
    self->stream =
        add_remote(self, "Stream", "SWO from a socket or a serial adapter", "tcp:localhost:3443");
    self->on_target = add_remote(self, "Profiler in the Firmware",
                                 "Zephyr’s perf shell, or oveRTOS at ws://", "serial:/dev/ttyACM0");

    gtk_box_append(GTK_BOX(self), swoop_mode_list_new(options));
    show_options(self);
    SWOOP_CONNECT(options, "changed", show_options, self);
    self->hotplug = swoop_hotplug_new(list_probes, self);
    g_signal_connect_after(self, "map", G_CALLBACK(list_probes), NULL);
    return self;
}

static void setup_dispose(GObject *object)
{
    SwoopSetup *self = SWOOP_SETUP(object);
    self->showing = TRUE;
    g_clear_pointer(&self->hotplug, swoop_hotplug_free);
    G_OBJECT_CLASS(swoop_setup_parent_class)->dispose(object);
    g_clear_object(&self->options);
}

static void swoop_setup_class_init(SwoopSetupClass *class)
{
    GtkWidgetClass *widget = swoop_class_set_template(class, "setup");
    G_OBJECT_CLASS(class)->dispose = setup_dispose;
    gtk_widget_class_bind_template_child(widget, SwoopSetup, sources);
    gtk_widget_class_bind_template_child(widget, SwoopSetup, elf);
    gtk_widget_class_bind_template_child(widget, SwoopSetup, board_row);
    gtk_widget_class_bind_template_child(widget, SwoopSetup, instruments_row);
    swoop_class_add_signal(class, "listed");
}

static void swoop_setup_init(SwoopSetup *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
