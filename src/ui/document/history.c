#include "ui/document/history.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "model/file/session-file.h"

#define MIME_TYPE "application/x-swoop-session"
#define MOST_RECENT 6

void swoop_history_add_recent(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autofree char *uri = g_file_get_uri(file);
    g_mkdir_with_parents(g_get_user_data_dir(), 0700);
    gtk_recent_manager_add_full(
        gtk_recent_manager_get_default(), uri,
        &(GtkRecentData){.mime_type = MIME_TYPE, .app_name = "Swoop", .app_exec = "swoop %f"});
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    return g_date_time_compare(gtk_recent_info_get_modified((GtkRecentInfo *)b),
                               gtk_recent_info_get_modified((GtkRecentInfo *)a));
}

char **swoop_history_recent(void)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    GList *items =
        g_list_sort(gtk_recent_manager_get_items(gtk_recent_manager_get_default()), newest_first);
    guint count = 0;
    for (GList *item = items; item != NULL && count < MOST_RECENT; item = item->next) {
        g_autofree char *path =
            g_filename_from_uri(gtk_recent_info_get_uri(item->data), NULL, NULL);
        if (path != NULL && g_str_equal(gtk_recent_info_get_mime_type(item->data), MIME_TYPE) &&
            gtk_recent_info_exists(item->data)) {
            g_strv_builder_add(paths, path);
            count++;
        }
    }
    g_list_free_full(items, (GDestroyNotify)gtk_recent_info_unref);
    return g_strv_builder_end(paths);
}

/* The name ends in the id of the process that records it. */
char *swoop_history_new_unsaved(void)
{
    g_autofree char *folder = swoop_unsaved_folder();
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S-%f");
    g_mkdir_with_parents(folder, 0700);
    return g_strdup_printf("%s/%s_%d" SWOOP_SESSION_SUFFIX, folder, time, getpid());
}

gboolean swoop_history_is_unsaved(const char *path)
{
    g_autofree char *folder = swoop_unsaved_folder();
    g_autofree char *parent = path != NULL ? g_path_get_dirname(path) : NULL;
    return g_strcmp0(parent, folder) == 0;
}

static gboolean is_another_windows(const char *name)
{
    const char *mark = strrchr(name, '_');
    gint64 pid = mark != NULL ? g_ascii_strtoll(mark + 1, NULL, 10) : 0;
    g_autofree char *link = g_strdup_printf("/proc/%" G_GINT64_FORMAT "/exe", pid);
    g_autofree char *program = pid != getpid() ? g_file_read_link(link, NULL) : NULL;
    return program != NULL && strstr(strrchr(program, '/'), "swoop") != NULL;
}

static int last_name_first(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)b, *(char *const *)a);
}

static GData *hidden_names;

void swoop_history_hide(const char *path, gboolean hidden)
{
    g_autofree char *name = g_path_get_basename(path);
    g_datalist_set_data(&hidden_names, name, GINT_TO_POINTER(hidden));
}

char **swoop_history_unsaved(void)
{
    g_autofree char *folder = swoop_unsaved_folder();
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    GPtrArray *paths = g_ptr_array_new();
    for (const char *name; dir != NULL && (name = g_dir_read_name(dir)) != NULL;)
        if (g_str_has_suffix(name, SWOOP_SESSION_SUFFIX) && !is_another_windows(name) &&
            g_datalist_get_data(&hidden_names, name) == NULL)
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, last_name_first);
    g_ptr_array_add(paths, NULL);
    return (char **)g_ptr_array_free(paths, FALSE);
}

void swoop_history_discard(const char *path)
{
    g_autofree char *journal = g_strconcat(path, "-journal", NULL);
    g_unlink(path);
    g_unlink(journal);
}
