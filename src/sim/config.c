#include "sim/config.h"

#include "sim/chip.h"
#include "sim/probe.h"

#include <fcntl.h>

#define usage_error(error, ...)                                                                    \
    (g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), FALSE)

typedef struct {
    const char *suffix;
    double factor;
} Unit;

static gboolean parse_quantity(const char *text, const Unit *units, double *value)
{
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);

    for (; g_ascii_isdigit(*text) && units->suffix != NULL; units++) {
        if (g_str_equal(end, units->suffix)) {
            *value = number * units->factor + 0.5;
            return *value < 1e18;
        }
    }
    return FALSE;
}

static gboolean on_time(const char *option, const char *text, gpointer data, GError **error)
{
    static const Unit units[] = {{"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {NULL}};
    SimConfig *self = data;
    double ns = 0;

    if (!parse_quantity(text, units, &ns))
        return usage_error(error, "%s needs a time such as 500ms or 2s, not '%s'", option, text);
    if (g_str_equal(option, "--reset-at"))
        self->reset_at_ns = ns;
    else if (g_str_equal(option, "--unplug-at"))
        self->unplug_at_ns = ns;
    else
        self->usb_latency_ns = ns;
    return TRUE;
}

static gboolean on_clock(const char *option, const char *text, gpointer data, GError **error)
{
    static const Unit units[] = {{"", 1}, {"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}, {NULL}};
    SimConfig *self = data;
    double hz = 0;

    if (!parse_quantity(text, units, &hz) || hz < 1e5 || hz > 1e9 + 1)
        return usage_error(error, "--clock needs a rate from 100k to 1G, not '%s'", text);
    self->clock_hz = hz;
    return TRUE;
}

static gboolean on_probe(const char *option, const char *text, gpointer data, GError **error)
{
    SimConfig *self = data;

    self->probe = sim_probe_model_find(text, error);
    return self->probe != NULL;
}

static gboolean on_chip(const char *option, const char *text, gpointer data, GError **error)
{
    SimConfig *self = data;

    self->chip = sim_chip_find(text, error);
    return self->chip != NULL;
}

static gboolean validate(const SimConfig *self, GError **error)
{
    int jobs = (self->command != NULL) + (self->serve_fd != -1) + self->print_elf;

    if (self->print_version)
        return TRUE;
    if (jobs == 0)
        return usage_error(error, "No command given; put one after --");
    if (jobs > 1)
        return usage_error(error, "Give only one of a command, --serve-fd and --print-elf");
    if (self->serve_fd != -1 && fcntl(self->serve_fd, F_GETFD) < 0)
        return usage_error(error, "--serve-fd %d is not an open descriptor", self->serve_fd);
    if (self->serve_fd != -1 && (self->no_probe || self->no_permission || self->busy))
        return usage_error(error, "--no-probe, --no-permission and --busy need a command");
    if (self->wait_every < 0)
        return usage_error(error, "--wait-every needs a count of 1 or more");
    return self->serial == NULL || self->probe->check_serial(self->probe, self->serial, error);
}

static GOptionContext *context_new(SimConfig *self)
{
    const GOptionArg flag = G_OPTION_ARG_NONE;
    const GOptionArg call = G_OPTION_ARG_CALLBACK;
    const GOptionEntry entries[] = {
        {"elf", 0, 0, G_OPTION_ARG_FILENAME, &self->elf_path, "Firmware (default: the demo's)",
         "FILE"},
        {"probe", 0, 0, call, on_probe, "stlink-v2, stlink-v2-1 (default), stlink-v3 or stlink-old",
         "NAME"},
        {"chip", 0, 0, call, on_chip, "stm32f4 (default)", "NAME"},
        {"clock", 0, 0, call, on_clock, "Core clock (default: 16M)", "HZ"},
        {"serial", 0, 0, G_OPTION_ARG_STRING, &self->serial, "The probe's serial number", "TEXT"},
        {"usb-latency", 0, 0, call, on_time, "Added to each command with its reply", "TIME"},
        {"truth", 0, 0, G_OPTION_ARG_FILENAME, &self->truth_path,
         "On exit, write what really happened as JSON", "FILE"},
        {"no-swo-wire", 0, 0, flag, &self->no_swo_wire, "Leave the SWO pin unconnected"},
        {"reset-at", 0, 0, call, on_time, "Press the board's reset button then", "TIME"},
        {"unplug-at", 0, 0, call, on_time, "Unplug the probe then", "TIME"},
        {"no-probe", 0, 0, flag, &self->no_probe, "Leave the USB bus empty"},
        {"no-permission", 0, 0, flag, &self->no_permission, "Refuse to open the probe"},
        {"busy", 0, 0, flag, &self->busy, "Let another program hold the probe"},
        {"no-target", 0, 0, flag, &self->no_target, "Leave the SWD pins unconnected"},
        {"wait-every", 0, 0, G_OPTION_ARG_INT, &self->wait_every,
         "Answer every Nth memory command with WAIT", "N"},
        {"wrap-1k", 0, 0, flag, &self->wrap_1k, "Wrap block transfers at 1 KiB boundaries"},
        {"serve-fd", 0, 0, G_OPTION_ARG_INT, &self->serve_fd,
         "Run no command; serve the probe on this socket", "N"},
        {"print-elf", 0, 0, flag, &self->print_elf, "Print the firmware's path and exit"},
        {"version", 0, 0, flag, &self->print_version, "Print the version and exit"},
        {NULL},
    };
    GOptionContext *context = g_option_context_new("-- COMMAND [ARGS]");
    GOptionGroup *group = g_option_group_new("sim", "", "", self, NULL);

    g_option_group_add_entries(group, entries);
    g_option_context_set_main_group(context, group);
    g_option_context_set_strict_posix(context, TRUE);
    g_option_context_set_summary(
        context, "Runs COMMAND with a simulated probe and Cortex-M board plugged into libusb,\n"
                 "and returns its exit status.");
    return context;
}

gboolean sim_config_parse(SimConfig *self, char **argv, GError **error)
{
    *self = (SimConfig){
        .chip = sim_chip_find("stm32f4", NULL),
        .probe = sim_probe_model_find("stlink-v2-1", NULL),
        .clock_hz = 16000000,
        .reset_at_ns = SIM_NEVER,
        .unplug_at_ns = SIM_NEVER,
        .serve_fd = -1,
    };
    g_autoptr(GOptionContext) context = context_new(self);
    g_auto(GStrv) args = g_strdupv(argv);

    if (!g_option_context_parse_strv(context, &args, error))
        return FALSE;

    /* GLib leaves the separator in when an option-like argument follows it. */
    char **rest = args + 1 + (g_strcmp0(args[1], "--") == 0);
    if (*rest != NULL)
        self->command = g_strdupv(rest);
    return validate(self, error);
}

void sim_config_clear(SimConfig *self)
{
    g_clear_pointer(&self->elf_path, g_free);
    g_clear_pointer(&self->truth_path, g_free);
    g_clear_pointer(&self->serial, g_free);
    g_clear_pointer(&self->command, g_strfreev);
}
