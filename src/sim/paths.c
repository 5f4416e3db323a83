#include "sim/paths.h"

#include <gio/gio.h>

static char *find(const char *built, const char *installed, GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);

    if (program == NULL)
        return NULL;

    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *path = g_build_filename(folder, built, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);

    /* Meson gives a directory as an absolute path only if it lies outside the prefix. */
    g_autofree char *prefix = g_str_has_suffix(folder, "/" SIM_BINDIR)
                                  ? g_strndup(folder, strlen(folder) - strlen(SIM_BINDIR))
                                  : g_strdup(SIM_PREFIX);
    g_free(path);
    path = g_canonicalize_filename(installed, prefix);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);

    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "%s is missing; install Swoop again",
                path);
    return NULL;
}

char *sim_find_demo_elf(GError **error)
{
    return find("data/demo/demo.elf", SIM_PKGDATADIR "/demo/demo.elf", error);
}

char *sim_find_preload(GError **error)
{
    return find("src/sim/libswoop-sim-preload.so", SIM_PKGLIBDIR "/libswoop-sim-preload.so", error);
}
