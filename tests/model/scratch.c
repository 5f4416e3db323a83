#include "scratch.h"

#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

static char *root;

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
    return remove(path);
}

static void remove_all(void)
{
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void scratch_init(void)
{
    root = g_dir_make_tmp("swoop-test-XXXXXX", NULL);
    g_assert_nonnull(root);
    g_setenv("XDG_CONFIG_HOME", root, TRUE);
    atexit(remove_all);
}

const char *scratch_root(void)
{
    return root;
}

const char *scratch_folder(void)
{
    g_autofree char *folder = g_build_filename(root, g_test_get_path(), NULL);
    g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
    return g_intern_string(folder);
}
