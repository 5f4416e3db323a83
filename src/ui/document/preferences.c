#include "ui/document/preferences.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <errno.h>
#include <gio/gsettingsbackend.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

#define SCHEMA "app.swoop.Swoop"

static GSettings *preferences;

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
        swoop_fail(error, SWOOP_ERROR_FAILED, "Cannot replace %s: %s", path, g_strerror(errno));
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

/* Release 0.1.0 kept the settings in preferences.ini, which stays as it is. */
static void migrate(void)
{
    g_autoptr(GKeyFile) old = swoop_preferences_load("preferences.ini");
    g_auto(GStrv) keys = g_key_file_get_keys(old, "window", NULL, NULL);
    for (char **key = keys; key != NULL && *key != NULL; key++) {
        g_autofree char *text = g_key_file_get_string(old, "window", *key, NULL);
        char *times = text != NULL ? strchr(text, 'x') : NULL;
        if (text == NULL)
            continue;
        if (g_str_equal(*key, "editor") || g_str_equal(*key, "layout-project"))
            g_settings_set_string(preferences, *key, text);
        else if (g_str_equal(*key, "maximized"))
            g_settings_set_boolean(preferences, *key, TRUE);
        else if (g_str_equal(*key, "size") && times != NULL)
            g_settings_set(preferences, *key, "(ii)", (int)g_ascii_strtoll(text, NULL, 10),
                           (int)g_ascii_strtoll(times + 1, NULL, 10));
        else if (g_str_equal(*key, "theme"))
            g_settings_set_enum(preferences, "color-scheme",
                                g_str_equal(text, "light") + 2 * g_str_equal(text, "dark"));
    }
}

/* The schema lies in the build folder, or in Swoop's own data folder, wherever the prefix has been
 * moved to. So it needs no place on the desktop's search path. */
static GSettingsSchema *find_schema(GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *home = g_path_get_dirname(program != NULL ? program : ".");
    const char *const folders[] = {"data", "../share/swoop", SWOOP_PKGDATADIR};
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *folder = g_canonicalize_filename(folders[i], home);
        g_autoptr(GSettingsSchemaSource) source =
            g_settings_schema_source_new_from_directory(folder, NULL, FALSE, NULL);
        GSettingsSchema *schema =
            source != NULL ? g_settings_schema_source_lookup(source, SCHEMA, FALSE) : NULL;
        if (schema != NULL)
            return schema;
    }
    swoop_fail(error, SWOOP_ERROR_FAILED, "%s/gschemas.compiled is missing; install Swoop again.",
               SWOOP_PKGDATADIR);
    return NULL;
}

/* The settings are in a key file, since dconf cannot write without a session bus, as over SSH. */
gboolean swoop_preferences_open(GError **error)
{
    g_autoptr(GSettingsSchema) schema = find_schema(error);
    if (schema == NULL)
        return FALSE;
    g_autofree char *path = path_of("settings.ini"), *folder = g_path_get_dirname(path);
    gboolean is_first = !g_file_test(path, G_FILE_TEST_EXISTS);
    g_autoptr(GSettingsBackend) backend =
        g_mkdir_with_parents(folder, 0700) == 0 && (!is_first || g_access(folder, W_OK) == 0)
            ? g_keyfile_settings_backend_new(path, "/app/swoop/Swoop/", "window")
            : g_memory_settings_backend_new();
    preferences = g_settings_new_full(schema, backend, NULL);
    if (is_first)
        migrate();
    return TRUE;
}

GSettings *swoop_preferences(void)
{
    return preferences;
}

char **swoop_editor_argv(const char *setting, const char *path, guint line, GError **error)
{
    g_autofree char *command = g_strdup(setting);
    g_auto(GStrv) words = NULL;
    if (g_strstrip(command)[0] == '\0')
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
