#include "model/sources/source-rules.h"

#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "base/output.h"
#include "base/path.h"

void swoop_source_rules_clear(SwoopSourceRules *self)
{
    g_clear_pointer(&self->maps, g_strfreev);
    g_clear_pointer(&self->roots, g_strfreev);
}

static char *absolute_rule(const char *rule, gboolean is_map)
{
    const char *equals = is_map ? strchr(rule, '=') : NULL;
    const char *local = equals != NULL ? equals + 1 : rule;
    g_autofree char *absolute = g_canonicalize_filename(local, NULL);
    return g_strdup_printf("%.*s%s", (int)(local - rule), rule, absolute);
}

static char **join(char **first, char **second, gboolean are_maps)
{
    GPtrArray *all = g_ptr_array_new();
    for (int half = 0; half < 2; half++) {
        for (char **rule = half == 0 ? first : second; rule != NULL && *rule != NULL; rule++) {
            g_autofree char *absolute = absolute_rule(*rule, are_maps);
            if (!g_ptr_array_find_with_equal_func(all, absolute, g_str_equal, NULL))
                g_ptr_array_add(all, g_steal_pointer(&absolute));
        }
    }
    g_ptr_array_add(all, NULL);
    return (char **)g_ptr_array_free(all, FALSE);
}

SwoopSourceRules swoop_source_rules_join(const SwoopSourceRules *first,
                                         const SwoopSourceRules *second)
{
    return (SwoopSourceRules){join(first->maps, second->maps, TRUE),
                              join(first->roots, second->roots, FALSE)};
}

gboolean swoop_source_rules_check(const SwoopSourceRules *self, GError **error)
{
    for (char **map = self->maps; map != NULL && *map != NULL; map++)
        if (strchr(*map, '=') == NULL)
            return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                              "The source map “%s” has no “=”. Write it as OLD=NEW, such as "
                              "/builds/fw=/home/me/fw.",
                              *map);
    for (char **root = self->roots; root != NULL && *root != NULL; root++)
        if (!g_file_test(*root, G_FILE_TEST_IS_DIR))
            return swoop_fail(error, SWOOP_ERROR_BAD_VALUE, "The source root %s is not a folder.",
                              *root);
    return TRUE;
}

char *swoop_source_map_infer(const char *recorded, const char *local)
{
    g_autoptr(GPtrArray) old = swoop_path_split(recorded);
    g_autoptr(GPtrArray) new = swoop_path_split(local);
    guint tail = swoop_path_common_tail(old, new, NULL);
    if (tail > 0 && tail == new->len)
        tail--; /* the same absolute path: keep its root */
    g_autofree char *from = swoop_path_join(old, 0, old->len - tail);
    g_autofree char *to = swoop_path_join(new, 0, new->len - tail);
    return g_strconcat(from, "=", to, NULL);
}

static char *projects_path(void)
{
    return g_build_filename(g_get_user_config_dir(), "swoop", "projects.ini", NULL);
}

/* Escaped, since a group's name cannot hold every character that a path can. */
char *swoop_project_name(const SwoopProgram *program)
{
    if (swoop_program_image_count(program) == 0)
        return NULL;
    const char *path = swoop_image_path(swoop_program_image(program, 0, NULL));
    return g_uri_escape_string(path[0] != '\0' ? path : ".", "/ :", FALSE);
}

SwoopSourceRules swoop_source_rules_recall(const SwoopProgram *program)
{
    g_autofree char *path = projects_path();
    g_autofree char *project = swoop_project_name(program);
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (project == NULL || !g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL))
        return (SwoopSourceRules){0};
    return (SwoopSourceRules){g_key_file_get_string_list(file, project, "maps", NULL, NULL),
                              g_key_file_get_string_list(file, project, "roots", NULL, NULL)};
}

static void set_list(GKeyFile *file, const char *project, const char *key, char **list)
{
    if (list != NULL && list[0] != NULL)
        g_key_file_set_string_list(file, project, key, (const char **)list, g_strv_length(list));
    else
        g_key_file_remove_key(file, project, key, NULL);
}

gboolean swoop_source_rules_remember(const SwoopSourceRules *self, const SwoopProgram *program,
                                     GError **error)
{
    g_autofree char *path = projects_path();
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *project = swoop_project_name(program);
    if (project == NULL)
        return TRUE;

    g_autoptr(GKeyFile) file = g_key_file_new();
    if (g_file_test(path, G_FILE_TEST_EXISTS) &&
        !g_key_file_load_from_file(file, path, G_KEY_FILE_KEEP_COMMENTS, error)) {
        g_prefix_error(error, "Mend or delete %s. ", path);
        return FALSE;
    }
    set_list(file, project, "maps", self->maps);
    set_list(file, project, "roots", self->roots);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return swoop_output_fail(error, path, errno);
    return g_key_file_save_to_file(file, path, error);
}
