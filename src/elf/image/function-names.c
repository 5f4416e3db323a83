#include "elf/image/function-names.h"

#include <string.h>

#include "base/path.h"

static gboolean has_name(const SwoopProgram *program, const SwoopFunction *function,
                         const char *name)
{
    gsize length = strlen(name);
    return g_str_equal(function->name, name) || g_str_equal(function->short_name, name) ||
           g_strcmp0(function->symbol, name) == 0 ||
           (strncmp(function->name, name, length) == 0 &&
            strchr("(<", function->name[length]) != NULL) ||
           swoop_program_is_alias(program, function, name);
}

gboolean swoop_function_matches(SwoopProgram *program, const SwoopFunction *function,
                                const char *text)
{
    guint64 address;
    if (g_ascii_strncasecmp(text, "0x", 2) == 0 &&
        g_ascii_string_to_unsigned(text + 2, 16, 0, G_MAXUINT64, &address, NULL) &&
        swoop_program_function_at(program, address) == function)
        return TRUE;
    if (has_name(program, function, text))
        return TRUE;
    for (const char *colon = strchr(text, ':'); colon != NULL; colon = strchr(colon + 1, ':')) {
        if (!has_name(program, function, colon + 1))
            continue;
        const char *file = swoop_program_definition(program, function).file;
        g_autofree char *tail = g_strndup(text, colon - text);
        if (file != NULL && swoop_path_ends_in(file, tail))
            return TRUE;
    }
    return FALSE;
}
