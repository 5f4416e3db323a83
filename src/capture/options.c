/* The command-line options that fill in a SwoopConfig. */
#include "base/units.h"
#include "capture/config.h"
#include "model/records/record.h"

static gboolean parse_rate(const char *option, const char *value, gpointer data, GError **error)
{
    SwoopConfig *config = data;
    guint64 *hz = g_str_has_suffix(option, "baud")          ? &config->baud
                  : g_str_has_suffix(option, "trace-clock") ? &config->trace_clock_hz
                  : g_str_has_suffix(option, "event-clock") ? &config->event_clock_hz
                  : g_str_has_suffix(option, "rate")        ? &config->rate_hz
                                                            : &config->clock_hz;
    if (swoop_parse_rate(value, hz, error))
        return TRUE;
    g_prefix_error(error, "%s: ", option);
    return FALSE;
}

static gboolean parse_interval(const char *option, const char *value, gpointer data, GError **error)
{
    if (g_ascii_string_to_unsigned(value, 10, 1, G_MAXUINT32,
                                   &((SwoopConfig *)data)->interval_cycles, NULL))
        return TRUE;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "%s: “%s” is not a number of cycles, such as 16384.", option, value);
    return FALSE;
}

static gboolean parse_core(const char *option, const char *value, gpointer data, GError **error)
{
    guint64 core;
    if (g_ascii_string_to_unsigned(value, 10, 0, 15, &core, NULL)) {
        ((SwoopConfig *)data)->core = core;
        return TRUE;
    }
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "%s: “%s” is not a core's number, from 0 to 15.", option, value);
    return FALSE;
}

static gboolean parse_rtt_address(const char *option, const char *value, gpointer data,
                                  GError **error)
{
    if (swoop_parse_word_address(value, &((SwoopConfig *)data)->rtt_address, error))
        return TRUE;
    g_prefix_error(error, "%s: ", option);
    return FALSE;
}

static gboolean parse_stack_limit(const char *option, const char *value, gpointer data,
                                  GError **error)
{
    guint64 limit;
    if (g_ascii_string_to_unsigned(value, 10, 1, SWOOP_MAX_STACK_DEPTH, &limit, NULL)) {
        ((SwoopConfig *)data)->stack_limit = limit;
        return TRUE;
    }
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "%s: “%s” is not a number of frames, from 1 to 1024.", option, value);
    return FALSE;
}

static gboolean parse_duration(const char *option, const char *value, gpointer data, GError **error)
{
    SwoopConfig *config = data;
    gint64 *duration_ns =
        g_str_has_suffix(option, "batch") ? &config->batch_ns : &config->duration_ns;
    gboolean parsed = swoop_parse_time(value, duration_ns, error);
    if (parsed && *duration_ns > 0)
        return TRUE;
    if (parsed)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "It must be above zero.%s",
                    duration_ns == &config->batch_ns ? ""
                                                     : " Leave it out to record until you stop.");
    g_prefix_error(error, "%s: ", option);
    return FALSE;
}

static GOptionGroup *group_of(const char *name, const char *title, const GOptionEntry *entries,
                              SwoopConfig *config)
{
    g_autofree char *help = g_strdup_printf("Show the %s options", name);
    GOptionGroup *group = g_option_group_new(name, title, help, config, NULL);
    g_option_group_add_entries(group, entries);
    return group;
}

GOptionGroup *swoop_config_image_options(SwoopConfig *self)
{
    const GOptionEntry entries[] = {
        {"elf", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->elves,
         "The firmware; repeat it for several images", "FILE[@OFFSET]"},
        {"source-root", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->source_rules.roots,
         "A folder to search for sources", "DIR"},
        {"source-map", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->source_rules.maps,
         "Sources built under OLD are now under NEW", "OLD=NEW"},
        G_OPTION_ENTRY_NULL,
    };
    return group_of("image", "Image:", entries, self);
}

GOptionGroup *swoop_config_pace_options(SwoopConfig *self)
{
    const GOptionEntry entries[] = {
        {"interval", 0, 0, G_OPTION_ARG_CALLBACK, parse_interval,
         "Core cycles between samples (with a probe: the fewest that the link carries)", "CYCLES"},
        {"clock", 0, 0, G_OPTION_ARG_CALLBACK, parse_rate,
         "The core's clock, such as 72M (with a probe: measured)", "HZ"},
        {"input-format", 0, 0, G_OPTION_ARG_STRING, &self->input_format,
         "If the content does not tell: swo, swo-text, oflow, zephyr-perf, overtos, "
         "liteos-perf, nrf-profiler, pc-list, pcsr-log, folded or gmon",
         "FORMAT"},
        {"stack-limit", 0, 0, G_OPTION_ARG_CALLBACK, parse_stack_limit,
         "The most frames that an on-target profiler keeps", "N"},
        {"address-variant", 0, 0, G_OPTION_ARG_STRING, &self->address_variant,
         "How LiteOS wrote addresses (default: what fits)", "32|64|module"},
        {"section", 0, 0, G_OPTION_ARG_STRING, &self->section, "Read only this section of LiteOS's",
         "ID"},
        {"save-raw", 0, 0, G_OPTION_ARG_FILENAME, &self->save_raw, "Keep the bytes as they came",
         "FILE"},
        {"force", 0, 0, G_OPTION_ARG_NONE, &self->force, "Replace files that exist", NULL},
        G_OPTION_ENTRY_NULL,
    };
    return group_of("capture", "Capture:", entries, self);
}

GOptionGroup *swoop_config_live_options(SwoopConfig *self)
{
    const GOptionEntry entries[] = {
        {"probe", 0, 0, G_OPTION_ARG_STRING, &self->probe,
         "auto, demo, stlink[:SERIAL], jlink[:SERIAL], cmsis-dap[:SERIAL] or openocd[:HOST:PORT]",
         "PROBE"},
        {"stream", 0, 0, G_OPTION_ARG_FILENAME, &self->stream,
         "Read SWO that something else set up, or an on-target profiler: tcp:HOST:PORT, "
         "serial:DEVICE, ws://URL (oveRTOS), or - for standard input",
         "STREAM"},
        {"target-thread", 0, 0, G_OPTION_ARG_STRING, &self->target_thread,
         "Have Zephyr's perf sample only this k_thread", "ADDRESS|SYMBOL"},
        {"batch", 0, 0, G_OPTION_ARG_CALLBACK, parse_duration,
         "The length of each of Zephyr's recordings (default: what its buffer holds)", "TIME"},
        {"mode", 0, 0, G_OPTION_ARG_STRING, &self->mode,
         "swo, poll (over SWD), stacks (halts the core), or auto: SWO if it works, else poll",
         "MODE"},
        {"rate", 0, 0, G_OPTION_ARG_CALLBACK, parse_rate,
         "About this many samples a second (default: as many as the link carries; for "
         "stacks " G_STRINGIFY(SWOOP_STACKS_DEFAULT_HZ) ", or fewer if that keeps peripherals "
                                                        "waiting, and at most " G_STRINGIFY(
                                                            SWOOP_STACKS_MAX_HZ) ")",
         "HZ"},
        {"threads", 0, 0, G_OPTION_ARG_NONE, &self->threads,
         "Tell the threads of FreeRTOS, Zephyr, ThreadX, RTX5 or LiteOS apart", NULL},
        {"thread-pointer", 0, 0, G_OPTION_ARG_STRING, &self->thread_pointer,
         "For any other kernel: the variable that points to the running thread", "SYMBOL"},
        {"exceptions", 0, 0, G_OPTION_ARG_NONE, &self->exceptions,
         "Time every interrupt (needs SWO)", NULL},
        {"counters", 0, 0, G_OPTION_ARG_NONE, &self->counters,
         "Record the DWT's cycle counters (needs SWO)", NULL},
        {"console", 0, 0, G_OPTION_ARG_NONE, &self->console,
         "Turn on ITM port 0 for the firmware's text, as --exceptions does (needs SWO)", NULL},
        {"no-console", 0, 0, G_OPTION_ARG_NONE, &self->no_console,
         "Leave ITM port 0 alone, since printing slows the firmware", NULL},
        {"rtt", 0, 0, G_OPTION_ARG_NONE, &self->rtt,
         "Read RTT too: its text, and the nRF Profiler's events", NULL},
        {"rtt-address", 0, 0, G_OPTION_ARG_CALLBACK, parse_rtt_address,
         "Where its control block is (default: by symbol, else by scanning RAM)", "ADDRESS"},
        {"event-clock", 0, 0, G_OPTION_ARG_CALLBACK, parse_rate,
         "What the nRF Profiler's timestamps count (default: as it says, else 32768)", "HZ"},
        {"core", 0, 0, G_OPTION_ARG_CALLBACK, parse_core, "Which of the chip's cores, from 0", "N"},
        {"duration", 0, 0, G_OPTION_ARG_CALLBACK, parse_duration,
         "Stop after this long, such as 10s", "TIME"},
        {"trace-clock", 0, 0, G_OPTION_ARG_CALLBACK, parse_rate,
         "The clock that SWO is divided from", "HZ"},
        {"baud", 0, 0, G_OPTION_ARG_CALLBACK, parse_rate,
         "The baud rate of SWO or of a serial port", "HZ"},
        {"claim-swo-pin", 0, 0, G_OPTION_ARG_NONE, &self->claim_swo_pin,
         "Take the SWO pin even if the firmware uses it", NULL},
        {"no-debug-sleep", 0, 0, G_OPTION_ARG_NONE, &self->no_debug_sleep,
         "Leave the chip's debug-in-sleep bits alone", NULL},
        {"debug-sleep", 0, 0, G_OPTION_ARG_NONE, &self->debug_sleep,
         "Set them even if by an erratum they can crash this firmware", NULL},
        {"read-external-flash", 0, 0, G_OPTION_ARG_NONE, &self->read_external_flash,
         "Compare external flash with the ELF even if the firmware can write it", NULL},
        {"resume", 0, 0, G_OPTION_ARG_NONE, &self->resume,
         "Resume the core if it is found halted at the start", NULL},
        G_OPTION_ENTRY_NULL,
    };
    return group_of("recording", "Recording:", entries, self);
}
