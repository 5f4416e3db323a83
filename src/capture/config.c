#include "capture/config.h"

#include <string.h>

#include "base/output.h"
#include "capture/options.h"
#include "capture/source.h"
#include "import/detect.h"
#include "import/format.h"
#include "import/inputs.h"
#include "probe/demo.h"
#include "target/coresight/interval.h"
#include "target/reset.h"

SwoopConfig swoop_config_copy(const SwoopConfig *self)
{
    SwoopConfig copy = *self;
    for (const SwoopOption *option = swoop_options; option->key != NULL; option++) {
        gpointer field = G_STRUCT_MEMBER_P(&copy, option->offset);
        if (option->kind == SWOOP_OPTION_TEXT || option->kind == SWOOP_OPTION_PATH)
            *(char **)field = g_strdup(*(char **)field);
        else if (option->kind == SWOOP_OPTION_PATHS)
            *(char ***)field = g_strdupv(*(char ***)field);
    }
    copy.file = g_strdup(self->file);
    copy.output = g_strdup(self->output);
    if (self->control != NULL)
        swoop_control_ref(self->control);
    return copy;
}

void swoop_config_clear(SwoopConfig *self)
{
    for (const SwoopOption *option = swoop_options; option->key != NULL; option++)
        if (option->kind == SWOOP_OPTION_PATHS)
            g_strfreev(G_STRUCT_MEMBER(char **, self, option->offset));
        else
            swoop_option_set(option, self, NULL, NULL);
    g_free(self->file);
    g_free(self->output);
    g_clear_pointer(&self->control, swoop_control_unref);
    *self = (SwoopConfig){0};
}

static gboolean rules_swo_out(const SwoopConfig *self)
{
    return swoop_mode_has(self->mode, SWOOP_TRAIT_HOST_PACED);
}

void swoop_config_preset_demo(SwoopConfig *self)
{
    self->threads |= self->elves == NULL; /* another ELF need not have a kernel */
    self->exceptions |= !rules_swo_out(self);
    self->stack_use |= self->elves == NULL;
    if (self->elves == NULL && self->watches == NULL)
        self->watches = g_strdupv((char *[]){"motor.state", "motor.speed_rpm", NULL});
}

static gboolean is_input(const SwoopConfig *self, const char *path)
{
    for (char **elf = self->elves; path != NULL && elf != NULL && *elf != NULL; elf++) {
        g_autofree char *elf_path = swoop_config_image_path(*elf);
        if (swoop_same_file(elf_path, path))
            return TRUE;
    }
    const char *input = g_strcmp0(self->stream, "-") == 0 ? self->stream : self->file;
    return !swoop_check_spares_inputs(path, input, NULL, NULL, NULL);
}

static gboolean check_target_profiler(const SwoopConfig *self, GError **error)
{
    if (self->stream != NULL && swoop_overtos_is_spec(self->stream) && self->input_format != NULL &&
        !g_str_equal(self->input_format, swoop_format_overtos.id))
        return swoop_refuse(error, "A ws:// stream is oveRTOS's. Leave --input-format out.");
    if (self->input_format != NULL && self->file == NULL && self->stream == NULL &&
        g_strv_contains((const char *[]){"zephyr-perf", "overtos", "liteos-perf", "pc-list",
                                         "pcsr-log", "swo-text", "folded", "gmon", NULL},
                        self->input_format))
        return swoop_refuse(error,
                            "That --input-format does not come through a probe. Add --stream.");
    return TRUE;
}

static gboolean check_needs(const SwoopConfig *self, const SwoopOption *option, GError **error)
{
    const char *need =
        option->flags & SWOOP_OPTION_NEEDS_SWO && rules_swo_out(self)
            ? "needs SWO. Leave it out, or choose --mode auto or swo."
        : option->flags & SWOOP_OPTION_NEEDS_ZEPHYR && !swoop_config_drives_zephyr(self)
            ? "is for Zephyr's shell. Add --stream and --input-format zephyr-perf."
            : NULL;
    g_autofree char *value = need != NULL ? swoop_option_get(option, self) : NULL;
    return value == NULL || swoop_refuse(error, "--%s %s", option->key, need);
}

gboolean swoop_config_check(const SwoopConfig *self, GError **error)
{
    if ((self->file != NULL) + (self->stream != NULL) + (self->probe != NULL) > 1)
        return swoop_refuse(error, "Give only one of a file, --probe and --stream.");
    for (const SwoopOption *option = swoop_options; option->key != NULL; option++)
        if (!swoop_option_check(option, self, error) || !check_needs(self, option, error))
            return FALSE;
    if (rules_swo_out(self) && (self->stream != NULL || self->save_raw != NULL))
        return swoop_refuse(error,
                            "--mode poll and --mode stacks read samples through a probe, so there "
                            "is no SWO for --stream or --save-raw.");
    if (swoop_config_uses_rtt(self) && self->stream != NULL)
        return swoop_refuse(error,
                            "RTT and the nRF Profiler are read through a probe, not from a stream. "
                            "To share the probe with OpenOCD, use --probe openocd.");
    if ((self->watches != NULL || self->timed != NULL) &&
        (self->stream != NULL || self->file != NULL))
        return swoop_refuse(error,
                            "--watch and --time need a probe, which sets the core up for them.");
    if (self->timed != NULL && !self->can_ask && swoop_mode_has(self->mode, SWOOP_TRAIT_HALTS))
        return swoop_refuse(
            error, "--time does not go with --mode stacks, whose halts would lie in the calls.");
    if (self->from_reset && (self->stream != NULL || self->file != NULL))
        return swoop_refuse(error,
                            "--from-reset needs a probe, through which to reset the target.");
    if (self->from_reset && self->probe != NULL && g_str_has_prefix(self->probe, "openocd"))
        return swoop_refuse(error, SWOOP_NO_RESET_THROUGH_OPENOCD);
    if (self->from_reset && swoop_mode_has(self->mode, SWOOP_TRAIT_HALTS))
        return swoop_refuse(
            error,
            "--from-reset does not go with --mode stacks, whose halts would hold the boot up.");
    if (self->debug_sleep && self->no_debug_sleep)
        return swoop_refuse(error, "Give either --debug-sleep or --no-debug-sleep.");
    if (swoop_config_uses_rtt(self) && self->no_debug_sleep)
        return swoop_refuse(error,
                            "RTT needs the RAM to be readable while the core sleeps, so it cannot "
                            "go with --no-debug-sleep.");
    if (is_input(self, self->output) || is_input(self, self->save_raw))
        return swoop_refuse(error, SWOOP_REPLACES_INPUT);
    if (self->output != NULL && self->save_raw != NULL &&
        swoop_same_file(self->output, self->save_raw))
        return swoop_refuse(error, "The session and the raw bytes need different files.");

    gboolean sets_target_up = self->file == NULL && self->stream == NULL;
    return check_target_profiler(self, error) &&
           (self->probe == NULL || swoop_probe_check_spec(self->probe, error)) &&
           (self->stream == NULL || swoop_stream_check_spec(self->stream, error)) &&
           (self->input_format == NULL || swoop_format_find(self->input_format, error) != NULL) &&
           (self->interval_cycles == 0 || !sets_target_up ||
            swoop_interval_check(self->interval_cycles, error)) &&
           swoop_source_rules_check(&self->source_rules, error);
}

/* Splits off "@OFFSET", unless a file has the whole name. */
static char *split_offset(const char *spec, gint64 *offset, GError **error)
{
    const char *at = strrchr(spec, '@');
    *offset = 0;
    if (at == NULL || strchr(at, '/') != NULL || g_file_test(spec, G_FILE_TEST_EXISTS))
        return g_strdup(spec);

    const char *digits = at + 1 + (at[1] == '-' || at[1] == '+');
    gboolean hex = g_ascii_strncasecmp(digits, "0x", 2) == 0;
    guint64 value;
    if (!g_ascii_string_to_unsigned(digits + (hex ? 2 : 0), hex ? 16 : 10, 0, G_MAXINT64, &value,
                                    NULL)) {
        swoop_refuse(error, "There is no file %s, and “%s” is not an offset such as 0x8000.", spec,
                     at + 1);
        return NULL;
    }
    *offset = at[1] == '-' ? -(gint64)value : (gint64)value;
    return g_strndup(spec, at - spec);
}

char *swoop_config_image_path(const char *spec)
{
    gint64 offset;
    char *path = split_offset(spec, &offset, NULL);
    return path != NULL ? path : g_strdup(spec);
}

static gboolean add_image(SwoopProgram *program, const char *spec, GError **error)
{
    gint64 offset;
    g_autofree char *path = split_offset(spec, &offset, error);
    g_autoptr(SwoopImage) image = path != NULL ? swoop_image_load(path, error) : NULL;
    return image != NULL && swoop_program_add(program, image, offset, error);
}

SwoopProgram *swoop_config_load_program(const SwoopConfig *self, GError **error)
{
    g_autoptr(SwoopProgram) program = swoop_program_new();
    for (char **elf = self->elves; elf != NULL && *elf != NULL; elf++)
        if (!add_image(program, *elf, error))
            return NULL;

    if (swoop_program_image_count(program) == 0 && swoop_config_is_demo(self)) {
        g_autofree char *path = swoop_demo_elf(error);
        if (path == NULL || !add_image(program, path, error))
            return NULL;
    }
    return g_steal_pointer(&program);
}
