#include "elf/object/build-path.h"

#include <string.h>

char *swoop_text_printable(const char *text)
{
    const char *plain = text;
    while (*plain >= ' ' && *plain <= '~')
        plain++;
    if (*plain == '\0')
        return g_strdup(text);

    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *result = g_string_new(NULL);
    for (const char *p = valid; *p != '\0'; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        g_string_append_unichar(result, g_unichar_iscntrl(c) ? 0xfffd : c);
    }
    return g_string_free(result, FALSE);
}

static gboolean is_slash(char c)
{
    return c == '/' || c == '\\';
}

static gboolean has_drive(const char *path)
{
    return g_ascii_isalpha(path[0]) && path[1] == ':' && (is_slash(path[2]) || path[2] == '\0');
}

/* `root` is the length of the leading "/" or "C:/", which `..` cannot remove. */
static void append_component(GString *path, gsize root, const char *name, gsize length)
{
    if (length == 0 || (length == 1 && name[0] == '.'))
        return;
    if (length == 2 && name[0] == '.' && name[1] == '.') {
        gsize last = path->len;
        while (last > root && path->str[last - 1] != '/')
            last--;
        if (root > 0 || (path->len > 0 && strcmp(path->str + last, "..") != 0)) {
            g_string_truncate(path, last > root ? last - 1 : root);
            return;
        }
    }
    if (path->len > root)
        g_string_append_c(path, '/');
    g_string_append_len(path, name, length);
}

char *swoop_text_path(const char *build_dir, const char *dir, const char *file)
{
    const char *parts[] = {build_dir, dir, file};
    g_autoptr(GString) path = g_string_new(NULL);
    gsize root = 0;

    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        const char *p = parts[i];
        if (p == NULL)
            continue;
        if (has_drive(p) || is_slash(*p)) {
            gsize drive = has_drive(p) ? 2 : 0;
            g_string_append_len(g_string_truncate(path, 0), p, drive);
            root = g_string_append_c(path, '/')->len;
            p += drive;
        }
        while (*p != '\0') {
            gsize length = strcspn(p, "/\\");
            append_component(path, root, p, length);
            p += length + (p[length] != '\0');
        }
    }
    return swoop_text_printable(path->len > 0 ? path->str : ".");
}
