#include "ui/document/options-model.h"

#include "capture/source.h"
#include "target/coresight/interval.h"
#include "ui/document/preferences.h"

#define FILE_NAME "recording.ini"
#define LAST "last"
#define ZEPHYR "zephyr-perf"

struct _SwoopOptionsModel {
    GObject parent_instance;
    SwoopConfig config;
    SwoopConfig board; /* put aside during the demo */
    gboolean demo;
    gboolean changed;
    const SwoopOption *unreadable; /* if the last change was to text that cannot be read */
    GError *problem;               /* with that text */
};

enum {
    PROP_MODE_CHOICE = 1,
    PROP_UNREADABLE,
    PROP_FIRST_OPTION
};

#define IN_WINDOW                                                                                  \
    (SWOOP_OPTION_UNDER_MODE | SWOOP_OPTION_OVERRIDES | SWOOP_OPTION_READS_ANY |                   \
     SWOOP_OPTION_READS_LITEOS)

/* The options that are lists, and are remembered for each firmware. */
static const char *const list_keys[] = {"watch", "time"};

static const char *const mode_ids[] = {NULL, "swo", SWOOP_BOARD_MODES(SWOOP_MODE_ID)};

G_DEFINE_FINAL_TYPE(SwoopOptionsModel, swoop_options_model, G_TYPE_OBJECT)

/* An empty entry asks for the default. */
static gboolean set(SwoopConfig *config, const SwoopOption *option, const char *text,
                    GError **error)
{
    g_autofree char *value = g_strstrip(g_strdup(text != NULL ? text : ""));
    return swoop_option_set(option, config, value[0] != '\0' ? value : NULL, error);
}

static char ***list_of(const SwoopConfig *config, const char *key)
{
    return G_STRUCT_MEMBER_P(config, swoop_option_find(key)->offset);
}

static void set_list(SwoopConfig *config, const char *key, char **list)
{
    g_auto(GStrv) old = *list_of(config, key);
    *list_of(config, key) = list != NULL && list[0] != NULL ? g_strdupv(list) : NULL;
}

/* One option may change others, so all are announced. */
static void announce(SwoopOptionsModel *self, const SwoopOption *unreadable)
{
    self->changed = TRUE;
    self->unreadable = unreadable;
    SWOOP_FOR_OPTIONS (option, IN_WINDOW)
        if (option != unreadable)
            g_object_notify(G_OBJECT(self), option->key);
    g_object_notify(G_OBJECT(self), "mode-choice");
    g_object_notify(G_OBJECT(self), "unreadable");
    g_signal_emit_by_name(self, "changed");
}

gboolean swoop_options_model_set(SwoopOptionsModel *self, const char *key, const char *text)
{
    g_clear_error(&self->problem);
    gboolean read = set(&self->config, swoop_option_find(key), text, &self->problem);
    announce(self, read ? NULL : swoop_option_find(key));
    return read;
}

void swoop_options_model_set_list(SwoopOptionsModel *self, const char *key, char **list)
{
    set_list(&self->config, key, list);
    announce(self, NULL);
}

const SwoopOption *swoop_options_model_unreadable(SwoopOptionsModel *self, const GError **problem)
{
    if (problem != NULL)
        *problem = self->problem;
    return self->unreadable;
}

gboolean swoop_options_model_has_changed(SwoopOptionsModel *self)
{
    return self->changed;
}

char *swoop_options_model_describe(SwoopOptionsModel *self)
{
    GString *line = g_string_new(NULL);
    SWOOP_FOR_OPTIONS (option, SWOOP_OPTION_OVERRIDES) {
        g_autofree char *value = swoop_option_get(option, &self->config);
        if (value != NULL)
            g_string_append_printf(line, "%s%s", line->len > 0 ? " · " : "", option->title);
        if (value != NULL && option->kind != SWOOP_OPTION_FLAG)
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
    SWOOP_FOR_OPTIONS (option, SWOOP_OPTION_REMEMBERED) {
        g_autofree char *text = g_key_file_get_string(file, group, option->key, NULL);
        set(config, option, text, NULL);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(list_keys); i++) {
        g_auto(GStrv) list = g_key_file_get_string_list(file, group, list_keys[i], NULL, NULL);
        set_list(config, list_keys[i], list);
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
    SWOOP_FOR_OPTIONS (option, SWOOP_OPTION_REMEMBERED) {
        g_autofree char *text = swoop_option_get(option, config);
        if (text != NULL)
            g_key_file_set_string(file, group, option->key, text);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(list_keys); i++) {
        char **list = *list_of(config, list_keys[i]);
        if (list != NULL)
            g_key_file_set_string_list(file, group, list_keys[i], (const char *const *)list,
                                       g_strv_length(list));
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
        SWOOP_FOR_OPTIONS (option, SWOOP_OPTION_READS_ANY | SWOOP_OPTION_READS_LITEOS)
            set(config, option, NULL, NULL);
    }
    g_clear_pointer(&config->file, g_free);
    g_clear_pointer(&config->save_raw, g_free); /* it was meant for one recording */
    config->resume = config->from_reset = FALSE;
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
    SWOOP_FOR_OPTIONS (option, SWOOP_OPTION_REMEMBERED) {
        g_autofree char *given = swoop_option_get(option, config),
                        *remembered = swoop_option_get(option, &self->board);
        if (given == NULL && (option->flags & SWOOP_OPTION_OVERRIDES || !has_mode))
            set(config, option, remembered, NULL);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(list_keys); i++)
        if (*list_of(config, list_keys[i]) == NULL)
            set_list(config, list_keys[i], *list_of(&self->board, list_keys[i]));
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

gboolean swoop_options_model_is_on_target(SwoopOptionsModel *self)
{
    return self->config.stream != NULL && (swoop_overtos_is_spec(self->config.stream) ||
                                           g_strcmp0(self->config.input_format, ZEPHYR) == 0);
}

static SwoopOptionFlags unmet_needs(const SwoopConfig *config)
{
    return (config->stream != NULL ? SWOOP_OPTION_NEEDS_PROBE : 0) |
           (config->rtt || swoop_config_wants_nrf_profiler(config) ? 0 : SWOOP_OPTION_NEEDS_RTT) |
           (g_strcmp0(config->input_format, ZEPHYR) == 0 ? 0 : SWOOP_OPTION_NEEDS_ZEPHYR);
}

/* Whatever sends a stream has set the board up; its interval only tells the time. */
gboolean swoop_options_model_offers(SwoopOptionsModel *self, const SwoopOption *option)
{
    const SwoopConfig *config = &self->config;
    SwoopModeChoice mode = swoop_options_model_mode(self);
    gboolean probe = config->stream == NULL, on_target = swoop_options_model_is_on_target(self);
    gboolean trace = probe && mode == SWOOP_MODE_TRACE;
    gboolean paced = swoop_mode_has(config->mode, SWOOP_TRAIT_HOST_PACED);
    if (g_str_equal(option->key, "interval"))
        return trace || (!probe && !on_target);
    if (g_str_equal(option->key, "rate"))
        return on_target || (probe && (paced || config->rate_hz > 0));
    if (g_str_equal(option->key, "console")) /* interrupts bring it with them */
        return trace && !config->exceptions;
    if (g_str_equal(option->key, "stack-limit"))
        return on_target && config->input_format != NULL;
    return !(option->flags & (unmet_needs(config) | (trace ? 0 : SWOOP_OPTION_NEEDS_SWO)));
}

SwoopConfig swoop_options_model_for_recording(SwoopOptionsModel *self)
{
    SwoopConfig config = swoop_config_copy(&self->config);
    SWOOP_FOR_OPTIONS (option, unmet_needs(&self->config))
        if (option->kind == SWOOP_OPTION_PATHS)
            set_list(&config, option->key, NULL);
        else
            swoop_option_set(option, &config, NULL, NULL);
    set_list(&config, "time", NULL); /* SwoopInstrumentsModel adds these to the recording */
    if (config.exceptions) /* their bursts may bias SWO's samples, which must then be polled */
        g_clear_pointer(&config.mode, g_free);
    if (swoop_options_model_is_on_target(self))
        config.interval_cycles = 0;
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
    config->input_format = g_strdup(on_target && !swoop_overtos_is_spec(stream) ? ZEPHYR : NULL);
    if (g_strcmp0(old_probe, probe) != 0 || g_strcmp0(old_stream, stream) != 0 ||
        g_strcmp0(old_format, config->input_format) != 0)
        announce(self, NULL);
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
    announce(self, NULL);
}

SwoopModeChoice swoop_options_model_mode(SwoopOptionsModel *self)
{
    const SwoopConfig *config = &self->config;
    gboolean traces = config->exceptions || config->counters || config->console;
    for (guint mode = SWOOP_MODE_POLLING; mode < G_N_ELEMENTS(mode_ids); mode++)
        if (g_strcmp0(config->mode, mode_ids[mode]) == 0)
            return mode;
    if (config->interval_cycles == SWOOP_LONGEST_INTERVAL && !traces)
        return SWOOP_MODE_SAMPLING;
    return traces || config->interval_cycles > 0 || swoop_mode_has(config->mode, SWOOP_TRAIT_SWO)
               ? SWOOP_MODE_TRACE
               : SWOOP_MODE_AUTOMATIC;
}

void swoop_options_model_set_mode(SwoopOptionsModel *self, SwoopModeChoice mode)
{
    SwoopConfig *config = &self->config;
    if (mode == swoop_options_model_mode(self))
        return;
    set(config, swoop_option_find("mode"), mode_ids[mode], NULL);
    config->interval_cycles = mode == SWOOP_MODE_SAMPLING ? SWOOP_LONGEST_INTERVAL : 0;
    config->exceptions = mode == SWOOP_MODE_TRACE;
    config->counters = config->console = FALSE;
    config->rate_hz = 0;
    announce(self, NULL);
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
        SWOOP_FOR_OPTIONS (option, SWOOP_OPTION_REMEMBERED) {
            g_autofree char *text =
                option->flags & SWOOP_OPTION_OVERRIDES ? NULL : swoop_option_get(option, &old);
            set(&self->config, option, text, NULL);
        }
        swoop_config_preset_demo(&self->config);
    } else {
        self->config = swoop_config_copy(&self->board);
        swoop_config_clear(&old);
    }
    announce(self, NULL);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    SwoopOptionsModel *self = SWOOP_OPTIONS_MODEL(object);
    g_autofree char *text = id >= PROP_FIRST_OPTION
                                ? swoop_option_get(swoop_option_find(spec->name), &self->config)
                                : NULL;
    if (id == PROP_MODE_CHOICE)
        g_value_set_uint(value, swoop_options_model_mode(self));
    else if (G_VALUE_HOLDS_BOOLEAN(value))
        g_value_set_boolean(value, id == PROP_UNREADABLE ? self->unreadable != NULL : text != NULL);
    else
        g_value_set_string(value, text != NULL ? text : "");
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    SwoopOptionsModel *self = SWOOP_OPTIONS_MODEL(object);
    if (id == PROP_MODE_CHOICE)
        swoop_options_model_set_mode(self, g_value_get_uint(value));
    else if (G_VALUE_HOLDS_BOOLEAN(value))
        swoop_options_model_set(self, spec->name, g_value_get_boolean(value) ? "true" : NULL);
    else
        swoop_options_model_set(self, spec->name, g_value_get_string(value));
}

static void options_model_finalize(GObject *object)
{
    swoop_config_clear(&SWOOP_OPTIONS_MODEL(object)->config);
    swoop_config_clear(&SWOOP_OPTIONS_MODEL(object)->board);
    g_clear_error(&SWOOP_OPTIONS_MODEL(object)->problem);
    G_OBJECT_CLASS(swoop_options_model_parent_class)->finalize(object);
}

static void swoop_options_model_class_init(SwoopOptionsModelClass *class)
{
    GObjectClass *object = G_OBJECT_CLASS(class);
    GParamFlags flags = G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY;
    object->get_property = get_property;
    object->set_property = set_property;
    object->finalize = options_model_finalize;
    g_object_class_install_property(
        object, PROP_MODE_CHOICE,
        g_param_spec_uint("mode-choice", "", "", 0, G_N_ELEMENTS(mode_ids) - 1, 0, flags));
    g_object_class_install_property(
        object, PROP_UNREADABLE,
        g_param_spec_boolean("unreadable", "", "", FALSE, G_PARAM_READABLE));
    guint id = PROP_FIRST_OPTION;
    SWOOP_FOR_OPTIONS (option, IN_WINDOW)
        g_object_class_install_property(
            object, id++,
            option->kind == SWOOP_OPTION_FLAG
                ? g_param_spec_boolean(option->key, "", "", FALSE, flags)
                : g_param_spec_string(option->key, "", "", "", flags));
    g_signal_new("changed", SWOOP_TYPE_OPTIONS_MODEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void swoop_options_model_init(SwoopOptionsModel *self)
{
}
