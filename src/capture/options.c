#include "capture/options.h"

#include <string.h>

#include "base/error.h"
#include "base/fields.h"
#include "base/units.h"

#define MEGA 1000000

const SwoopOption *swoop_option_find(const char *key)
{
    for (const SwoopOption *option = swoop_options; option->key != NULL; option++)
        if (g_str_equal(option->key, key))
            return option;
    return NULL;
}

static gboolean is_text(const SwoopOption *self)
{
    return self->kind == SWOOP_OPTION_TEXT || self->kind == SWOOP_OPTION_PATH;
}

char *swoop_option_get(const SwoopOption *self, const SwoopConfig *config)
{
    if (is_text(self))
        return g_strdup(G_STRUCT_MEMBER(char *, config, self->offset));
    guint64 number = self->size == sizeof(guint) ? G_STRUCT_MEMBER(guint, config, self->offset)
                                                 : G_STRUCT_MEMBER(guint64, config, self->offset);
    if (number == 0)
        return NULL;
    if (self->kind == SWOOP_OPTION_FLAG)
        return g_strdup("true");
    if (self->kind == SWOOP_OPTION_ADDRESS)
        return swoop_address_text(number);
    if (self->kind == SWOOP_OPTION_TIME)
        return g_strdup_printf("%" G_GUINT64_FORMAT "ns", number);
    return number % MEGA == 0 ? g_strdup_printf("%" G_GUINT64_FORMAT "M", number / MEGA)
                              : g_strdup_printf("%" G_GUINT64_FORMAT, number);
}

static gboolean parse_count(const SwoopOption *self, const char *text, guint64 *count,
                            GError **error)
{
    const char *zeros = g_str_has_suffix(text, "M")   ? "000000"
                        : g_str_has_suffix(text, "k") ? "000"
                                                      : "";
    g_autofree char *digits =
        g_strdup_printf("%.*s%s", (int)strlen(text) - (*zeros != '\0'), text, zeros);
    return (g_ascii_isdigit(text[0]) &&
            g_ascii_string_to_unsigned(digits, 10, self->least, self->most, count, NULL)) ||
           swoop_fail(error, SWOOP_ERROR_BAD_VALUE, "“%s” is not %s.", text, self->expects);
}

static gboolean parse_number(const SwoopOption *self, const char *text, guint64 *number,
                             GError **error)
{
    switch (self->kind) {
    case SWOOP_OPTION_COUNT:
        return parse_count(self, text, number, error);
    case SWOOP_OPTION_RATE:
        return swoop_parse_rate(text, number, error);
    case SWOOP_OPTION_ADDRESS:
        return swoop_parse_word_address(text, number, error);
    case SWOOP_OPTION_TIME:
        return swoop_parse_time(text, (gint64 *)number, error) &&
               (*number > 0 ||
                swoop_fail(error, SWOOP_ERROR_BAD_VALUE, "It must be above zero, or be left out."));
    default:
        *number = g_str_equal(text, "true");
        return TRUE;
    }
}

gboolean swoop_option_set(const SwoopOption *self, SwoopConfig *config, const char *text,
                          GError **error)
{
    gpointer field = G_STRUCT_MEMBER_P(config, self->offset);
    if (is_text(self)) {
        g_autofree char *old = *(char **)field;
        *(char **)field = g_strdup(text);
        return TRUE;
    }
    guint64 number = 0;
    gboolean parsed = text == NULL || parse_number(self, text, &number, error);
    if (self->size == sizeof(guint))
        *(guint *)field = parsed ? number : 0;
    else
        *(guint64 *)field = parsed ? number : 0;
    return parsed;
}

gboolean swoop_option_check(const SwoopOption *self, const SwoopConfig *config, GError **error)
{
    const char *text = is_text(self) ? G_STRUCT_MEMBER(char *, config, self->offset) : NULL;
    if (text == NULL || ((self->values == NULL || g_strv_contains(self->values, text)) &&
                         (self->most == 0 || g_ascii_string_to_unsigned(text, 10, self->least,
                                                                        self->most, NULL, NULL))))
        return TRUE;
    g_autoptr(GString) takes = g_string_new(self->expects);
    for (const char *const *value = self->values; value != NULL && *value != NULL; value++)
        g_string_append_printf(takes, "%s%s",
                               takes->len == 0    ? ""
                               : value[1] != NULL ? ", "
                                                  : " or ",
                               *value);
    return swoop_refuse(error, "--%s takes %s.", self->key, takes->str);
}

static gboolean on_number(const char *name, const char *text, gpointer config, GError **error)
{
    if (swoop_option_set(swoop_option_find(name + strlen("--")), config, text, error))
        return TRUE;
    g_prefix_error(error, "%s: ", name);
    return FALSE;
}

static GOptionEntry entry_of(const SwoopOption *self, SwoopConfig *config)
{
    static const GOptionArg direct[] = {[SWOOP_OPTION_FLAG] = G_OPTION_ARG_NONE,
                                        [SWOOP_OPTION_TEXT] = G_OPTION_ARG_STRING,
                                        [SWOOP_OPTION_PATH] = G_OPTION_ARG_FILENAME,
                                        [SWOOP_OPTION_PATHS] = G_OPTION_ARG_FILENAME_ARRAY};
    GOptionEntry entry = {self->key,        0, 0, G_OPTION_ARG_CALLBACK, on_number, self->help,
                          self->placeholder};
    if (self->kind < G_N_ELEMENTS(direct)) {
        entry.arg = direct[self->kind];
        entry.arg_data = G_STRUCT_MEMBER_P(config, self->offset);
    }
    return entry;
}

void swoop_options_add_groups(GOptionContext *context, SwoopOptionFlags groups, SwoopConfig *config)
{
    static const char *const names[][2] = {
        {"image", "Image:"}, {"capture", "Capture:"}, {"recording", "Recording:"}};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        SwoopOptionFlags flag = SWOOP_OPTION_OF_IMAGE << i;
        if (!(groups & flag))
            continue;
        g_autofree char *help = g_strdup_printf("Show the %s options", names[i][0]);
        GOptionGroup *group = g_option_group_new(names[i][0], names[i][1], help, config, NULL);
        SWOOP_FOR_OPTIONS (option, flag)
            g_option_group_add_entries(
                group, (GOptionEntry[]){entry_of(option, config), G_OPTION_ENTRY_NULL});
        g_option_context_add_group(context, group);
    }
}

const SwoopOption *swoop_options_next(const SwoopOption *option, SwoopOptionFlags flags)
{
    for (option = option != NULL ? option + 1 : swoop_options; option->key != NULL; option++)
        if (option->flags & flags)
            return option;
    return NULL;
}
