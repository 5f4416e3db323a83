#include "base/path.h"

static gboolean is_drive(const char *name)
{
    return g_ascii_isalpha(name[0]) && name[1] == ':' && name[2] == '\0';
}

gboolean swoop_path_is_absolute(GPtrArray *names)
{
    return names->len > 0 && (g_str_equal(names->pdata[0], "/") || is_drive(names->pdata[0]));
}

GPtrArray *swoop_path_split(const char *path)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    if (path[0] == '/' || path[0] == '\\')
        g_ptr_array_add(names, g_strdup("/"));

    g_auto(GStrv) parts = g_strsplit_set(path, "/\\", -1);
    for (char **part = parts; *part != NULL; part++) {
        guint floor = swoop_path_is_absolute(names) ? 1 : 0;
        gboolean up = g_str_equal(*part, "..");
        if (up && names->len > floor && !g_str_equal(names->pdata[names->len - 1], ".."))
            g_ptr_array_remove_index(names, names->len - 1);
        else if (up ? floor == 0 : **part != '\0' && !g_str_equal(*part, "."))
            g_ptr_array_add(names, g_strdup(*part));
    }
    return names;
}

char *swoop_path_join(GPtrArray *names, guint first, guint end)
{
    GString *path = g_string_new(first < end ? NULL : ".");
    for (guint i = first; i < end; i++) {
        if (path->len > 0 && path->str[path->len - 1] != '/')
            g_string_append_c(path, '/');
        g_string_append(path, names->pdata[i]);
    }
    return g_string_free(path, FALSE);
}

char *swoop_path_fold(const char *name)
{
    if (g_str_is_ascii(name) || !g_utf8_validate(name, -1, NULL))
        return g_ascii_strdown(name, -1);
    g_autofree char *folded = g_utf8_casefold(name, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_DEFAULT_COMPOSE);
}

gboolean swoop_path_names_match(const char *a, const char *b)
{
    g_autofree char *first = swoop_path_fold(a);
    g_autofree char *second = swoop_path_fold(b);
    return g_str_equal(first, second);
}

guint swoop_path_common_tail(GPtrArray *a, GPtrArray *b, guint *exact)
{
    guint count = 0, same_case = 0;
    for (; count < MIN(a->len, b->len); count++) {
        const char *first = a->pdata[a->len - 1 - count], *second = b->pdata[b->len - 1 - count];
        if (!swoop_path_names_match(first, second))
            break;
        same_case += g_str_equal(first, second);
    }
    if (exact != NULL)
        *exact = same_case;
    return count;
}

gboolean swoop_path_ends_in(const char *path, const char *tail)
{
    g_autoptr(GPtrArray) wanted = swoop_path_split(tail);
    g_autoptr(GPtrArray) actual = swoop_path_split(path);
    return wanted->len > 0 && swoop_path_common_tail(wanted, actual, NULL) == wanted->len;
}
