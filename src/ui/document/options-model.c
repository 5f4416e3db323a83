#include "ui/document/options-model.h"

#include "base/units.h"
#include "target/coresight/interval.h"
#include "ui/document/preferences.h"

#define FILE_NAME "recording.ini"
#define LAST "last"
#define ZEPHYR "zephyr-perf"

#define FIELD(kind, member) SWOOP_CHOICE_##kind, offsetof(SwoopConfig, member)

static const SwoopChoice table[] = {
    {"mode", FIELD(TEXT, mode)},
    {"interval", FIELD(RATE, interval_cycles), "Interval", "Core cycles between samples",
     .unset = "Unknown"},
    {"rate", FIELD(RATE, rate_hz), "Rate", "Samples a second"},
    {"exceptions", FIELD(FLAG, exceptions), "Interrupts", "Time every entry and exit"},
    {"counters", FIELD(FLAG, counters), "Counters", "Chart stalls, loads and stores"},
    {"console", FIELD(FLAG, console), "Console", "Turn ITM port 0 on, for the firmware’s text"},
    {"threads", FIELD(FLAG, threads), "Threads", "Tell the threads of an RTOS apart"},
    {"rtt", FIELD(FLAG, rtt), "Read RTT",
     "Text and nRF Profiler events; other RTT viewers then get nothing"},
    {"rtt-address", FIELD(ADDRESS, rtt_address), "RTT Address",
     "Of its control block, such as 0x20000400", TRUE},
    {"event-clock", FIELD(RATE, event_clock_hz), "Event Clock",
     "What the nRF Profiler’s timestamps count", TRUE},
    {"target-thread", FIELD(TEXT, target_thread), "Thread", "The symbol or address of a k_thread",
     .unset = "All"},
    {"stack-limit", FIELD(COUNT, stack_limit), "Stack Limit",
     "The most frames that the firmware records", .most = 1024, .unset = "Unknown"},
    {"thread-pointer", FIELD(TEXT, thread_pointer), "Thread Pointer",
     "For a kernel that Swoop does not know: the variable that holds the running thread", TRUE},
    {"core", FIELD(COUNT, core), "Core", "Which of the chip’s cores, from 0", TRUE, 15, "0"},
    {"clock", FIELD(RATE, clock_hz), "Core Clock", "In hertz, such as 72M", TRUE},
    {"trace-clock", FIELD(RATE, trace_clock_hz), "Trace Clock", "What SWO is divided from", TRUE},
    {"baud", FIELD(RATE, baud), "Baud Rate", "Of SWO or a serial port, such as 2M", TRUE},
    {"claim-swo-pin", FIELD(FLAG, claim_swo_pin), "Claim the SWO Pin",
     "Take it even if the firmware uses it for something else", TRUE},
    {"no-debug-sleep", FIELD(FLAG, no_debug_sleep), "Leave Sleep Alone",
     "Do not set the chip’s debug-in-sleep bits", TRUE},
    {"debug-sleep", FIELD(FLAG, debug_sleep), "Debug Sleep Anyway",
     "Set them even if by an erratum they can crash this firmware", TRUE},
    {"read-external-flash", FIELD(FLAG, read_external_flash), "Read External Flash",
     "Compare it with the ELF even if the firmware can write it", TRUE},
    {NULL},
};

/* These tell of one file, and are never remembered. */
static const SwoopChoice file_table[] = {
    {"input-format", FIELD(TEXT, input_format), "Format", "If the content does not tell"},
    {"section", FIELD(TEXT, section), "Section", "The id that was given to LOS_PerfStart()",
     .unset = "All"},
    {"address-variant", FIELD(TEXT, address_variant), "Addresses",
     "Their bits, or offsets in modules"},
    {NULL},
};

struct _SwoopOptionsModel {
    GObject parent_instance;
    SwoopConfig config;
    SwoopConfig board; /* put aside during the demo */
    gboolean demo;
    gboolean changed;
};

G_DEFINE_FINAL_TYPE(SwoopOptionsModel, swoop_options_model, G_TYPE_OBJECT)

static const SwoopChoice *find_in(const SwoopChoice *choice, const char *key)
{
    while (choice->key != NULL && !g_str_equal(choice->key, key))
        choice++;
    return choice->key != NULL ? choice : NULL;
}

const SwoopChoice *swoop_choice_find(const char *key)
{
    const SwoopChoice *choice = find_in(table, key);
    if (choice == NULL)
        choice = find_in(file_table, key);
    g_assert(choice != NULL);
    return choice;
}

static char *number_text(guint64 number)
{
    if (number == 0)
        return NULL;
    gboolean mega = number % 1000000 == 0;
    return g_strdup_printf("%" G_GUINT64_FORMAT "%s", mega ? number / 1000000 : number,
                           mega ? "M" : "");
}

static char *get(const SwoopConfig *config, const SwoopChoice *choice)
{
    gconstpointer field = G_STRUCT_MEMBER_P(config, choice->offset);
    switch (choice->kind) {
    case SWOOP_CHOICE_TEXT:
        return g_strdup(*(char *const *)field);
    case SWOOP_CHOICE_COUNT:
        return number_text(*(const guint *)field);
    case SWOOP_CHOICE_RATE:
        return number_text(*(const guint64 *)field);
    case SWOOP_CHOICE_ADDRESS:
        return *(const guint64 *)field != 0
                   ? g_strdup_printf("0x%08" G_GINT64_MODIFIER "x", *(const guint64 *)field)
                   : NULL;
    default:
        return g_strdup(*(const gboolean *)field ? "true" : NULL);
    }
}

static gboolean set(SwoopConfig *config, const SwoopChoice *choice, const char *text,
                    GError **error)
{
    gpointer field = G_STRUCT_MEMBER_P(config, choice->offset);
    g_autofree char *value = g_strstrip(g_strdup(text != NULL ? text : ""));
    gboolean given = value[0] != '\0', read = TRUE;
    guint64 number = 0;
    switch (choice->kind) {
    case SWOOP_CHOICE_TEXT:
        g_free(*(char **)field);
        *(char **)field = given ? g_strdup(value) : NULL;
        break;
    case SWOOP_CHOICE_COUNT:
        read = !given || g_ascii_string_to_unsigned(value, 10, 0, choice->most, &number, error);
        *(guint *)field = read ? number : 0;
        break;
    case SWOOP_CHOICE_RATE:
        read = !given || swoop_parse_rate(value, &number, error);
        *(guint64 *)field = read ? number : 0;
        break;
    case SWOOP_CHOICE_ADDRESS:
        read = !given || swoop_parse_word_address(value, &number, error);
        *(guint64 *)field = read ? number : 0;
        break;
    default:
        *(gboolean *)field = g_str_equal(value, "true");
    }
    return read;
}

static void changed(SwoopOptionsModel *self)
{
    self->changed = TRUE;
    g_signal_emit_by_name(self, "changed");
}

gboolean swoop_options_model_has_changed(SwoopOptionsModel *self)
{
    return self->changed;
}

char *swoop_options_model_get(SwoopOptionsModel *self, const char *key)
{
    return get(&self->config, swoop_choice_find(key));
}

gboolean swoop_options_model_set(SwoopOptionsModel *self, const char *key, const char *text,
                                 GError **error)
{
    gboolean read = set(&self->config, swoop_choice_find(key), text, error);
    changed(self);
    return read;
}

char *swoop_options_model_describe(SwoopOptionsModel *self)
{
    GString *line = g_string_new(NULL);
    for (const SwoopChoice *choice = table; choice->key != NULL; choice++) {
        g_autofree char *value = choice->is_override ? get(&self->config, choice) : NULL;
        if (value != NULL)
            g_string_append_printf(line, "%s%s", line->len > 0 ? " · " : "", choice->title);
        if (value != NULL && choice->kind != SWOOP_CHOICE_FLAG)
            g_string_append_printf(line, " %s", value);
    }
    return g_string_free(line, FALSE);
}

/* A path may hold anything, and a group's name may not. */
static char *firmware_group(char **elves)
{
    return elves != NULL && elves[0] != NULL ? g_uri_escape_string(elves[0], "/", FALSE)
                                             : g_strdup("no firmware");
}

static void recall_firmware(SwoopConfig *config, GKeyFile *file, const char *group)
{
    for (const SwoopChoice *choice = table; choice->key != NULL; choice++) {
        g_autofree char *text = g_key_file_get_string(file, group, choice->key, NULL);
        set(config, choice, text, NULL);
    }
}

static void set_elves(SwoopConfig *config, char **elves)
{
    char **copy = elves != NULL && elves[0] != NULL ? g_strdupv(elves) : NULL;
    for (char **elf = copy; elf != NULL && *elf != NULL; elf++) {
        g_autofree char *relative = *elf;
        *elf = g_canonicalize_filename(relative, NULL);
    }
    g_strfreev(config->elves);
    config->elves = copy;
}

static SwoopConfig recall(char **elves)
{
    g_autoptr(GKeyFile) file = swoop_preferences_load(FILE_NAME);
    g_auto(GStrv) last = g_key_file_get_string_list(file, LAST, "images", NULL, NULL);
    SwoopConfig config = {.probe = g_key_file_get_string(file, LAST, "probe", NULL)};
    if (config.probe == NULL)
        config.stream = g_key_file_get_string(file, LAST, "stream", NULL);
    if (config.stream != NULL)
        config.input_format = g_key_file_get_string(file, LAST, "input-format", NULL);
    set_elves(&config, elves != NULL ? elves : last);
    g_autofree char *group = firmware_group(config.elves);
    recall_firmware(&config, file, group);
    return config;
}

void swoop_options_model_remember(SwoopOptionsModel *self)
{
    const SwoopConfig *config = &self->config;
    if (self->demo)
        return;
    g_autoptr(GKeyFile) file = swoop_preferences_load(FILE_NAME);
    g_autofree char *group = firmware_group(config->elves);
    g_key_file_remove_group(file, LAST, NULL);
    g_key_file_remove_group(file, group, NULL);
    if (config->probe != NULL)
        g_key_file_set_string(file, LAST, "probe", config->probe);
    if (config->stream != NULL && !g_str_equal(config->stream, "-"))
        g_key_file_set_string(file, LAST, "stream", config->stream);
    if (config->stream != NULL && config->input_format != NULL)
        g_key_file_set_string(file, LAST, "input-format", config->input_format);
    if (config->elves != NULL)
        g_key_file_set_string_list(file, LAST, "images", (const char *const *)config->elves,
                                   g_strv_length(config->elves));
    for (const SwoopChoice *choice = table; choice->key != NULL; choice++) {
        g_autofree char *text = get(config, choice);
        if (text != NULL)
            g_key_file_set_string(file, group, choice->key, text);
    }
    swoop_preferences_store(FILE_NAME, file);
    self->changed = FALSE;
}

SwoopOptionsModel *swoop_options_model_new(const SwoopConfig *command_line)
{
    SwoopOptionsModel *self = g_object_new(SWOOP_TYPE_OPTIONS_MODEL, NULL);
    SwoopConfig *config = &self->config;
    *config = swoop_config_copy(command_line);
    if (config->file != NULL) { /* these tell of that file */
        config->clock_hz = config->interval_cycles = 0;
        for (const SwoopChoice *choice = file_table; choice->key != NULL; choice++)
            set(config, choice, NULL, NULL);
    }
    g_clear_pointer(&config->file, g_free);
    g_clear_pointer(&config->save_raw, g_free); /* it was meant for one recording */
    config->resume = FALSE;
    config->rtt = config->rtt || config->rtt_address != 0;
    self->demo = g_strcmp0(config->probe, "demo") == 0;
    self->board = recall(config->elves);
    set_elves(config, config->elves);
    if (config->probe != NULL || config->stream != NULL)
        return self;

    gboolean has_mode = config->mode != NULL || config->interval_cycles > 0 || config->exceptions ||
                        config->counters || config->console;
    config->probe = g_strdup(self->board.probe);
    config->stream = g_strdup(self->board.stream);
    if (config->input_format == NULL)
        config->input_format = g_strdup(self->board.input_format);
    set_elves(config, self->board.elves);
    for (const SwoopChoice *choice = table; choice->key != NULL; choice++) {
        g_autofree char *given = get(config, choice), *remembered = get(&self->board, choice);
        if (given == NULL && (choice->is_override || !has_mode))
            set(config, choice, remembered, NULL);
    }
    return self;
}

SwoopOptionsModel *swoop_options_model_new_for_file(const SwoopConfig *config)
{
    SwoopOptionsModel *self = g_object_new(SWOOP_TYPE_OPTIONS_MODEL, NULL);
    self->config = swoop_config_copy(config);
    g_clear_pointer(&self->config.save_raw, g_free); /* the first reading wrote it */
    return self;
}

const SwoopConfig *swoop_options_model_config(SwoopOptionsModel *self)
{
    return &self->config;
}

static gboolean is_web_socket(const char *stream)
{
    return stream != NULL && (g_str_has_prefix(stream, "ws:") || g_str_has_prefix(stream, "wss:"));
}

gboolean swoop_options_model_is_on_target(SwoopOptionsModel *self)
{
    return is_web_socket(self->config.stream) ||
           (self->config.stream != NULL && g_strcmp0(self->config.input_format, ZEPHYR) == 0);
}

SwoopConfig swoop_options_model_for_recording(SwoopOptionsModel *self)
{
    SwoopConfig config = swoop_config_copy(&self->config);
    if (config.stream != NULL) {
        g_clear_pointer(&config.mode, g_free);
        g_clear_pointer(&config.thread_pointer, g_free);
        config.threads = config.rtt = config.exceptions = config.counters = config.console = FALSE;
    }
    if (config.exceptions) /* their bursts may bias SWO's samples, which must then be polled */
        g_clear_pointer(&config.mode, g_free);
    if (!config.rtt) /* an address would turn it on */
        config.rtt_address = 0;
    if (swoop_options_model_is_on_target(self))
        config.interval_cycles = 0;
    if (g_strcmp0(config.input_format, ZEPHYR) != 0)
        g_clear_pointer(&config.target_thread, g_free);
    return config;
}

void swoop_options_model_set_source(SwoopOptionsModel *self, const char *probe, const char *stream,
                                    gboolean on_target)
{
    SwoopConfig *config = &self->config;
    g_autofree char *old_probe = config->probe, *old_stream = config->stream,
                    *old_format = config->input_format;
    config->probe = g_strdup(probe);
    config->stream = g_strdup(stream);
    config->input_format = g_strdup(on_target && !is_web_socket(stream) ? ZEPHYR : NULL);
    if (g_strcmp0(old_probe, probe) != 0 || g_strcmp0(old_stream, stream) != 0 ||
        g_strcmp0(old_format, config->input_format) != 0)
        changed(self);
}

/* A new offset, or a second image, is still the same board. */
static gboolean shares_an_image(char **these, char **those)
{
    for (; *these != NULL; these++) {
        g_autofree char *path = swoop_config_image_path(*these);
        for (char **that = those; that != NULL && *that != NULL; that++) {
            g_autofree char *other = swoop_config_image_path(*that);
            if (g_str_equal(path, other))
                return TRUE;
        }
    }
    return FALSE;
}

void swoop_options_model_set_elves(SwoopOptionsModel *self, char **elves)
{
    g_auto(GStrv) old = g_strdupv(self->config.elves);
    if (old != NULL && !shares_an_image(old, elves))
        swoop_options_model_remember(self);
    set_elves(&self->config, elves);

    g_autoptr(GKeyFile) file = swoop_preferences_load(FILE_NAME);
    g_autofree char *group = firmware_group(self->config.elves);
    if (old == NULL ? g_key_file_has_group(file, group) : !shares_an_image(old, self->config.elves))
        recall_firmware(&self->config, file, group);
    changed(self);
}

SwoopModeChoice swoop_options_model_mode(SwoopOptionsModel *self)
{
    const SwoopConfig *config = &self->config;
    gboolean traces = config->exceptions || config->counters || config->console;
    if (g_strcmp0(config->mode, "poll") == 0)
        return SWOOP_MODE_POLLING;
    if (g_strcmp0(config->mode, "stacks") == 0)
        return SWOOP_MODE_STACKS;
    if (config->interval_cycles == SWOOP_LONGEST_INTERVAL && !traces)
        return SWOOP_MODE_SAMPLING;
    return traces || config->interval_cycles > 0 || g_strcmp0(config->mode, "swo") == 0
               ? SWOOP_MODE_TRACE
               : SWOOP_MODE_AUTOMATIC;
}

void swoop_options_model_set_mode(SwoopOptionsModel *self, SwoopModeChoice mode)
{
    static const char *const names[] = {[SWOOP_MODE_SAMPLING] = "swo",
                                        [SWOOP_MODE_TRACE] = "swo",
                                        [SWOOP_MODE_POLLING] = "poll",
                                        [SWOOP_MODE_STACKS] = "stacks"};
    SwoopConfig *config = &self->config;
    if (mode == swoop_options_model_mode(self))
        return;
    set(config, swoop_choice_find("mode"), names[mode], NULL);
    config->interval_cycles = mode == SWOOP_MODE_SAMPLING ? SWOOP_LONGEST_INTERVAL : 0;
    config->exceptions = mode == SWOOP_MODE_TRACE;
    config->counters = config->console = FALSE;
    config->rate_hz = 0;
    changed(self);
}

void swoop_options_model_set_demo(SwoopOptionsModel *self, gboolean demo)
{
    if (demo == self->demo)
        return;
    if (self->changed)
        swoop_options_model_remember(self);
    SwoopConfig old = self->config;
    self->demo = demo;
    if (demo) {
        swoop_config_clear(&self->board);
        self->board = old;
        self->config = (SwoopConfig){.probe = g_strdup("demo")};
        for (const SwoopChoice *choice = table; choice->key != NULL; choice++) {
            g_autofree char *text = choice->is_override ? NULL : get(&old, choice);
            set(&self->config, choice, text, NULL);
        }
        swoop_config_preset_demo(&self->config);
    } else {
        self->config = swoop_config_copy(&self->board);
        swoop_config_clear(&old);
    }
    changed(self);
}

static void options_model_finalize(GObject *object)
{
    swoop_config_clear(&SWOOP_OPTIONS_MODEL(object)->config);
    swoop_config_clear(&SWOOP_OPTIONS_MODEL(object)->board);
    G_OBJECT_CLASS(swoop_options_model_parent_class)->finalize(object);
}

static void swoop_options_model_class_init(SwoopOptionsModelClass *class)
{
    G_OBJECT_CLASS(class)->finalize = options_model_finalize;
    g_signal_new("changed", SWOOP_TYPE_OPTIONS_MODEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void swoop_options_model_init(SwoopOptionsModel *self)
{
}
