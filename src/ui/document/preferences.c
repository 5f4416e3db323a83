#include "ui/document/preferences.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

#define FILE_NAME "preferences.ini"
#define GROUP "window"

static char *path_of(const char *name)
{
    return g_build_filename(g_get_user_config_dir(), "swoop", name, NULL);
}

char *swoop_preferences_read(const char *name)
{
    g_autofree char *path = path_of(name);
    g_autofree char *bytes = NULL;
    gsize size;
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                   g_file_get_contents(path, &bytes, &size, NULL)
               ? swoop_tidy_text(bytes, size)
               : NULL;
}

/* Whole or not at all, but without waiting for the disk, which can take a busy one a second. */
static gboolean replace(const char *path, const char *text, GError **error)
{
    g_autofree char *draft = g_strdup_printf("%s.%d", path, getpid());
    gboolean written =
        g_file_set_contents_full(draft, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
    if (written && g_rename(draft, path) == 0)
        return TRUE;
    if (written)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "Cannot replace %s: %s", path,
                    g_strerror(errno));
    g_unlink(draft);
    return FALSE;
}

void swoop_preferences_write(const char *name, const char *text)
{
    static gboolean complained;
    g_autofree char *old = swoop_preferences_read(name);
    if (g_strcmp0(old, text) == 0)
        return;

    g_autofree char *path = path_of(name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(folder, 0700);
    if (replace(path, text, &error) || complained)
        return;
    g_printerr("swoop: The window's settings will not be remembered. %s\n", error->message);
    complained = TRUE;
}

void swoop_preferences_store(const char *name, GKeyFile *file)
{
    g_autofree char *text = g_key_file_to_data(file, NULL, NULL);
    swoop_preferences_write(name, text);
}

GKeyFile *swoop_preferences_load(const char *name)
{
    g_autofree char *text = swoop_preferences_read(name);
    GKeyFile *file = g_key_file_new();
    if (text != NULL)
        g_key_file_load_from_data(file, text, -1, G_KEY_FILE_KEEP_COMMENTS, NULL);
    return file;
}

char *swoop_preference_get(const char *key)
{
    g_autoptr(GKeyFile) file = swoop_preferences_load(FILE_NAME);
    return g_key_file_get_string(file, GROUP, key, NULL);
}

void swoop_preference_set(const char *key, const char *value)
{
    g_autoptr(GKeyFile) file = swoop_preferences_load(FILE_NAME);
    if (value != NULL && value[0] != '\0')
        g_key_file_set_string(file, GROUP, key, value);
    else
        g_key_file_remove_key(file, GROUP, key, NULL);
    swoop_preferences_store(FILE_NAME, file);
}

char **swoop_preferences_editor_argv(const char *path, guint line, GError **error)
{
    g_autofree char *command = swoop_preference_get(SWOOP_PREFERENCE_EDITOR);
    g_auto(GStrv) words = NULL;
    if (command == NULL || g_strstrip(command)[0] == '\0')
        return NULL;
    if (!g_shell_parse_argv(command, NULL, &words, error)) {
        g_prefix_error(error, "The editor command in Preferences cannot be read. ");
        return NULL;
    }

    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_autofree char *number = g_strdup_printf("%u", MAX(line, 1));
    g_autofree char *absolute = g_canonicalize_filename(path, NULL); /* so never an option */
    for (char **word = words; *word != NULL; word++) {
        g_autoptr(GString) filled = g_string_new(*word);
        g_string_replace(filled, "{line}", number, 0);
        g_string_replace(filled, "{file}", absolute, 0);
        g_strv_builder_add(argv, filled->str);
    }
    if (strstr(command, "{file}") == NULL)
        g_strv_builder_add(argv, absolute);
    return g_strv_builder_end(argv);
}
