#include "sim/config.h"

#include "sim/chips/chip.h"
#include "sim/probes/probe.h"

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

static const char *const event_options[SIM_EVENTS] = {
    [SIM_AT_RESET] = "--reset-at",
    [SIM_AT_HALT] = "--halt-at",
    [SIM_AT_RESUME] = "--resume-at",
    [SIM_AT_CLOCK_CHANGE] = "--clock-change-at",
    [SIM_AT_STEAL_SWO] = "--steal-swo-at",
    [SIM_AT_REFLASH] = "--reflash-at",
    [SIM_AT_POWER_CYCLE] = "--power-cycle-at",
    [SIM_AT_ERASE] = "--erase-at",
    [SIM_AT_UNPLUG] = "--unplug-at",
    [SIM_AT_REPLUG] = "--replug-at",
};

static gboolean on_time(const char *option, const char *text, gpointer data, GError **error)
{
    static const Unit units[] = {{"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {NULL}};
    SimConfig *self = data;
    guint64 *field =
        g_str_equal(option, "--host-stall") ? &self->host_stall_ns : &self->usb_latency_ns;
    double ns = 0;

    if (!parse_quantity(text, units, &ns))
        return usage_error(error, "%s needs a time such as 500ms or 2s, not '%s'", option, text);
    for (guint event = 0; event < SIM_EVENTS; event++) {
        if (g_str_equal(option, event_options[event]))
            field = &self->at_ns[event];
    }
    *field = ns;
    return TRUE;
}

static gboolean on_clock(const char *option, const char *text, gpointer data, GError **error)
{
    static const Unit units[] = {{"", 1}, {"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}, {NULL}};
    SimConfig *self = data;
    gboolean swd = g_str_equal(option, "--max-swd-clock");
    double hz = 0;

    if (!parse_quantity(text, units, &hz) || hz < (swd ? 1e3 : 1e5) || hz > 1e9 + 1)
        return usage_error(error, "%s needs a rate from %s to 1G, not '%s'", option,
                           swd ? "1k" : "100k", text);
    if (swd)
        self->max_swd_hz = hz;
    else if (g_str_equal(option, "--clock-to"))
        self->later_clock_hz = hz;
    else
        self->clock_hz = hz;
    return TRUE;
}

static gboolean on_sleep_pcsr(const char *option, const char *text, gpointer data, GError **error)
{
    SimConfig *self = data;

    self->sleep_pcsr_ones = g_str_equal(text, "ones");
    return self->sleep_pcsr_ones || g_str_equal(text, "wfi") ||
           usage_error(error, "--sleep-pcsr needs wfi or ones, not '%s'", text);
}

static gboolean on_timestamps_in_halt(const char *option, const char *text, gpointer data,
                                      GError **error)
{
    SimConfig *self = data;

    self->timestamps_stop_in_halt = g_str_equal(text, "stop");
    return self->timestamps_stop_in_halt || g_str_equal(text, "run") ||
           usage_error(error, "--timestamps-in-halt needs run or stop, not '%s'", text);
}

static gboolean on_product_id(const char *option, const char *text, gpointer data, GError **error)
{
    SimConfig *self = data;
    const char *digits = g_str_has_prefix(text, "0x") ? text + 2 : text;
    guint64 id = 0;

    if (!g_ascii_string_to_unsigned(digits, 16, 1, G_MAXUINT16, &id, NULL))
        return usage_error(error, "--usb-product-id needs 0001 to FFFF, not '%s'", text);
    self->usb_product_id = id;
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

static gboolean check_order(const SimConfig *self, SimEvent first, SimEvent second, GError **error)
{
    return self->at_ns[second] == SIM_NEVER || self->at_ns[first] < self->at_ns[second] ||
           usage_error(error, "%s needs an earlier %s", event_options[second],
                       event_options[first]);
}

static gboolean validate_faults(const SimConfig *self, GError **error)
{
    const SimChip *chip = self->chip;

    if ((self->at_ns[SIM_AT_CLOCK_CHANGE] != SIM_NEVER) != (self->later_clock_hz != 0))
        return usage_error(error, "Give --clock-change-at and --clock-to together");
    if ((self->at_ns[SIM_AT_REFLASH] != SIM_NEVER) != (self->reflash_elf_path != NULL))
        return usage_error(error, "Give --reflash-at and --reflash-elf together");
    if ((self->swo_pin_in_use || self->at_ns[SIM_AT_STEAL_SWO] != SIM_NEVER) &&
        chip->take_swo_pin == NULL)
        return usage_error(error, "The %s has no SWO pin for the firmware to take", chip->name);
    if (self->core_ap < 0 || self->core_ap > SIM_MAX_CORE_AP)
        return usage_error(error, "--core-ap needs a number from 0 to %d", SIM_MAX_CORE_AP);
    if (self->core_ap != 0 && chip->ports[0].place != 0)
        return usage_error(error, "The %s's access ports have addresses; leave out --core-ap",
                           chip->name);
    return check_order(self, SIM_AT_HALT, SIM_AT_RESUME, error) &&
           check_order(self, SIM_AT_UNPLUG, SIM_AT_REPLUG, error);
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
    if (self->packet_count < 1 || self->packet_count > G_MAXUINT8)
        return usage_error(error, "--packet-count needs a count from 1 to 255");
    if (self->wait_every < 0)
        return usage_error(error, "--wait-every needs a count of 1 or more");
    if (self->garble_every < 0)
        return usage_error(error, "--garble-every needs a count of 1 or more");
    if (!validate_faults(self, error))
        return FALSE;
    return self->serial == NULL || self->probe->check_serial(self->probe, self->serial, error);
}

static GOptionContext *context_new(SimConfig *self)
{
    const GOptionArg flag = G_OPTION_ARG_NONE;
    const GOptionArg call = G_OPTION_ARG_CALLBACK;
    const GOptionEntry entries[] = {
        {"elf", 0, 0, G_OPTION_ARG_FILENAME, &self->elf_path, "Firmware (default: the demo's)",
         "FILE"},
        {"probe", 0, 0, call, on_probe,
         "stlink-v2, stlink-v2-1 (default), stlink-v3, stlink-old, jlink, cmsis-dap, "
         "cmsis-dap-hid, cmsis-dap-stream or debugprobe-old",
         "NAME"},
        {"chip", 0, 0, call, on_chip,
         "stm32f4 (default), stm32f7, stm32h7, stm32g0, stm32u5, nrf52, rp2040 or rp2350 (a wrong "
         "name lists many more)",
         "NAME"},
        {"core-ap", 0, 0, G_OPTION_ARG_INT, &self->core_ap, "The core's access port (default: 0)",
         "N"},
        {"clock", 0, 0, call, on_clock, "Core clock (default: 16M)", "HZ"},
        {"serial", 0, 0, G_OPTION_ARG_STRING, &self->serial, "The probe's serial number", "TEXT"},
        {"usb-product-id", 0, 0, call, on_product_id, "Replaces the probe's own", "HEX"},
        {"usb-latency", 0, 0, call, on_time, "Added to each command with its reply", "TIME"},
        {"lockstep", 0, 0, flag, &self->lockstep,
         "Let time pass only while the command waits for the probe or sleeps"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &self->seed,
         "In lockstep, the seed of all chance (default: 1)", "N"},
        {"host-stall", 0, 0, call, on_time,
         "In lockstep, the longest that the host holds the command up (default: 2ms)", "TIME"},
        {"truth", 0, 0, G_OPTION_ARG_FILENAME, &self->truth_path,
         "On exit, write what really happened as JSON", "FILE"},
        {"watch", 0, 0, G_OPTION_ARG_STRING, &self->watch,
         "Add the cycles under each value of this word to the truth", "SYMBOL[+OFFSET]"},
        {"time", 0, 0, G_OPTION_ARG_STRING_ARRAY, &self->timed,
         "Add this function's calls to the truth; may be repeated", "FUNCTION"},
        {"writes", 0, 0, G_OPTION_ARG_STRING_ARRAY, &self->written,
         "Add the firmware's writes to this variable to the truth; may be repeated",
         "SYMBOL[+OFFSET]:BYTES"},
        {"dma", 0, 0, G_OPTION_ARG_STRING, &self->dma,
         "Count this word up every 3ms, unseen by comparators", "SYMBOL[+OFFSET]"},
        {"no-swo-wire", 0, 0, flag, &self->no_swo_wire, "Leave the SWO pin unconnected"},
        {"reset-at", 0, 0, call, on_time, "Press the board's reset button then", "TIME"},
        {"unplug-at", 0, 0, call, on_time, "Unplug the probe then", "TIME"},
        {"replug-at", 0, 0, call, on_time, "Plug it in again then", "TIME"},
        {"halt-at", 0, 0, call, on_time, "Let another debugger halt the core then", "TIME"},
        {"resume-at", 0, 0, call, on_time, "Let it resume the core then", "TIME"},
        {"clock-change-at", 0, 0, call, on_time, "Change the core clock then", "TIME"},
        {"clock-to", 0, 0, call, on_clock, "The clock to change to", "HZ"},
        {"steal-swo-at", 0, 0, call, on_time, "Let the firmware make the SWO pin a GPIO then",
         "TIME"},
        {"swo-pin-in-use", 0, 0, flag, &self->swo_pin_in_use, "Let it do so from the start"},
        {"reflash-at", 0, 0, call, on_time, "Replace the firmware and reset then", "TIME"},
        {"reflash-elf", 0, 0, G_OPTION_ARG_FILENAME, &self->reflash_elf_path, "The new firmware",
         "FILE"},
        {"power-cycle-at", 0, 0, call, on_time, "Switch the board off and on then", "TIME"},
        {"erase-at", 0, 0, call, on_time, "Keep the flash busy for 2s from then", "TIME"},
        {"sleep-pcsr", 0, 0, call, on_sleep_pcsr,
         "What a sleeping core's PCSR reads (default: wfi)", "wfi|ones"},
        {"no-pcsr", 0, 0, flag, &self->no_pcsr, "Leave PCSR out of the core"},
        {"no-instruction-match", 0, 0, flag, &self->no_instruction_match,
         "Let Armv8-M's instruction comparators match, but send no packet"},
        {"timestamps-in-halt", 0, 0, call, on_timestamps_in_halt,
         "What the ITM's timestamp counter does in a halt (default: run)", "run|stop"},
        {"late-timestamps", 0, 0, flag, &self->late_timestamps,
         "Stamp a packet that finds the link busy only once the link is free"},
        {"locked", 0, 0, flag, &self->locked, "Protect the chip's memory from debuggers"},
        {"max-swd-clock", 0, 0, call, on_clock, "Damage SWD transfers above this clock", "HZ"},
        {"no-probe", 0, 0, flag, &self->no_probe, "Leave the USB bus empty"},
        {"no-permission", 0, 0, flag, &self->no_permission, "Refuse to open the probe"},
        {"busy", 0, 0, flag, &self->busy, "Let another program hold the probe"},
        {"no-target", 0, 0, flag, &self->no_target, "Leave the SWD pins unconnected"},
        {"wait-every", 0, 0, G_OPTION_ARG_INT, &self->wait_every,
         "Answer every Nth memory access with WAIT", "N"},
        {"garble-every", 0, 0, G_OPTION_ARG_INT, &self->garble_every,
         "On raw SWD, give every Nth read of an access port bad parity", "N"},
        {"packet-count", 0, 0, G_OPTION_ARG_INT, &self->packet_count,
         "The commands that a CMSIS-DAP probe holds (default: 4)", "N"},
        {"packets-held", 0, 0, G_OPTION_ARG_INT, &self->packets_held,
         "Let it drop commands beyond these, though it claims more", "N"},
        {"zero-length-packets", 0, 0, flag, &self->zero_length_packets,
         "Let it follow each full reply with an empty packet"},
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
        .packet_count = 4,
        .seed = 1,
        .host_stall_ns = 2 * SIM_NS_PER_MS,
        .serve_fd = -1,
    };
    for (guint event = 0; event < SIM_EVENTS; event++)
        self->at_ns[event] = SIM_NEVER;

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
    g_clear_pointer(&self->reflash_elf_path, g_free);
    g_clear_pointer(&self->truth_path, g_free);
    g_clear_pointer(&self->watch, g_free);
    g_clear_pointer(&self->timed, g_strfreev);
    g_clear_pointer(&self->written, g_strfreev);
    g_clear_pointer(&self->dma, g_free);
    g_clear_pointer(&self->serial, g_free);
    g_clear_pointer(&self->command, g_strfreev);
}
