#include "model/sources/locator.h"

#include <dirent.h>
#include <string.h>

#include "base/output.h"
#include "base/path.h"
#include "model/sources/folders.h"

#define MAX_INDEXED_ENTRIES 2000000 /* someone will choose / as a root */
#define FOLDERS_ABOVE_ELF 4         /* Zephyr's build/zephyr, Cargo's target/TRIPLE/release */
#define MAX_PATH_NAMES 256

struct SwoopLocator {
    SwoopSourceRules rules;
    char **elf_folders;
    SwoopFolders *folders;
    GMutex lock;
    GHashTable *index; /* the roots' files: folded name to an array of paths; made on first use */
};

SwoopLocator *swoop_locator_new(const SwoopSourceRules *rules, char **elf_folders)
{
    SwoopLocator *self = g_atomic_rc_box_new0(SwoopLocator);
    self->rules = swoop_source_rules_join(rules, &(SwoopSourceRules){0});
    self->elf_folders = g_strdupv(elf_folders);
    self->folders = swoop_folders_new();
    g_mutex_init(&self->lock);
    return self;
}

SwoopLocator *swoop_locator_ref(SwoopLocator *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void locator_clear(gpointer data)
{
    SwoopLocator *self = data;
    swoop_source_rules_clear(&self->rules);
    g_strfreev(self->elf_folders);
    swoop_folders_free(self->folders);
    g_mutex_clear(&self->lock);
    g_clear_pointer(&self->index, g_hash_table_unref);
}

void swoop_locator_unref(SwoopLocator *self)
{
    g_atomic_rc_box_release_full(self, locator_clear);
}

static gboolean has_prefix(GPtrArray *names, GPtrArray *prefix)
{
    if (prefix->len > names->len || (prefix->len == 0 && swoop_path_is_absolute(names)))
        return FALSE;
    for (guint i = 0; i < prefix->len; i++)
        if (!swoop_path_names_match(names->pdata[i], prefix->pdata[i]))
            return FALSE;
    return TRUE;
}

/* Of the maps that lead to a file, the one with the longest OLD wins, and then the earliest. */
static void find_by_map(SwoopLocator *self, GPtrArray *names, GPtrArray *found)
{
    int longest = -1;
    for (char **map = self->rules.maps; *map != NULL; map++) {
        const char *equals = strchr(*map, '=');
        if (equals == NULL)
            continue;
        g_autofree char *old = g_strndup(*map, equals - *map);
        g_autoptr(GPtrArray) prefix = swoop_path_split(old);
        if ((int)prefix->len <= longest || !has_prefix(names, prefix))
            continue;
        guint before = found->len;
        swoop_folders_find(self->folders, equals + 1, names, prefix->len, found);
        if (found->len > before) {
            g_ptr_array_remove_range(found, 0, before);
            longest = (int)prefix->len;
        }
    }
}

static void index_file(GHashTable *index, const char *name, char *path)
{
    char *folded = swoop_path_fold(name);
    GPtrArray *paths = g_hash_table_lookup(index, folded);
    if (paths == NULL)
        g_hash_table_insert(index, folded, paths = g_ptr_array_new_with_free_func(g_free));
    else
        g_free(folded);
    g_ptr_array_add(paths, path);
}

/* Hidden folders and links to folders are not entered, which keeps out of .git and of loops. A
 * path that leads through one is still found by find_in_roots(). */
static GHashTable *index_roots(char **roots)
{
    GHashTable *index =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    GQueue folders = G_QUEUE_INIT;
    for (char **root = roots; *root != NULL; root++)
        g_queue_push_tail(&folders, g_strdup(*root));

    for (guint seen = 0; folders.length > 0 && seen < MAX_INDEXED_ENTRIES;) {
        g_autofree char *folder = g_queue_pop_head(&folders);
        DIR *dir = opendir(folder);
        if (dir == NULL)
            continue;
        for (const struct dirent *entry; (entry = readdir(dir)) != NULL; seen++) {
            if (entry->d_name[0] == '.')
                continue;
            char *path = g_build_filename(folder, entry->d_name, NULL);
            if (entry->d_type == DT_DIR ||
                (entry->d_type == DT_UNKNOWN && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
                 g_file_test(path, G_FILE_TEST_IS_DIR)))
                g_queue_push_tail(&folders, path);
            else
                index_file(index, entry->d_name, path);
        }
        closedir(dir);
    }
    g_queue_clear_full(&folders, g_free);
    return index;
}

/* Tries each tail of the path, of at least `shortest` names, directly below the folder. */
static void find_tails(SwoopLocator *self, const char *folder, GPtrArray *names, guint shortest,
                       GPtrArray *found)
{
    for (guint first = swoop_path_is_absolute(names); first + shortest <= names->len; first++)
        if (!g_str_equal(names->pdata[first], ".."))
            swoop_folders_find(self->folders, folder, names, first, found);
}

/* Keeps the files that share the longest tail with `names`. Letter case breaks a tie. */
static void keep_best(GPtrArray *found, GPtrArray *names)
{
    guint best = 0;
    for (guint i = 0; i < found->len;) {
        g_autoptr(GPtrArray) candidate = swoop_path_split(found->pdata[i]);
        guint exact, tail = swoop_path_common_tail(candidate, names, &exact);
        guint score = tail * (MAX_PATH_NAMES + 1) + exact;
        if (score < best) {
            g_ptr_array_remove_index(found, i);
        } else if (score > best) {
            g_ptr_array_remove_range(found, 0, i);
            best = score;
            i = 1;
        } else {
            i++;
        }
    }
}

static void find_in_roots(SwoopLocator *self, GPtrArray *names, GPtrArray *found)
{
    for (char **root = self->rules.roots; *root != NULL; root++)
        find_tails(self, *root, names, 1, found);

    g_mutex_lock(&self->lock);
    if (self->index == NULL)
        self->index = index_roots(self->rules.roots);
    g_mutex_unlock(&self->lock);

    g_autofree char *name = swoop_path_fold(names->pdata[names->len - 1]);
    GPtrArray *paths = g_hash_table_lookup(self->index, name);
    for (guint i = 0; paths != NULL && i < paths->len; i++)
        if (g_file_test(paths->pdata[i], G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(found, g_strdup(paths->pdata[i]));
    keep_best(found, names);
}

/* A relative path was relative to the build's folder, for which the ELF's is the best guess. */
static void find_as_recorded(SwoopLocator *self, GPtrArray *names, GPtrArray *found)
{
    if (g_str_equal(names->pdata[0], "/"))
        swoop_folders_find(self->folders, "/", names, 1, found);
    if (!swoop_path_is_absolute(names))
        for (char **folder = self->elf_folders; *folder != NULL; folder++)
            swoop_folders_find(self->folders, *folder, names, 0, found);
}

static void find_near_elf(SwoopLocator *self, GPtrArray *names, GPtrArray *found)
{
    for (char **start = self->elf_folders; *start != NULL; start++) {
        g_autofree char *folder = g_strdup(*start);
        for (guint level = 0; level <= FOLDERS_ABOVE_ELF; level++) {
            /* Far from the ELF, a file that shares only its name is likely another project's. */
            find_tails(self, folder, names, level <= 1 ? 1 : MIN(names->len, 2), found);
            char *parent = g_path_get_dirname(folder);
            g_free(folder);
            folder = parent;
        }
    }
    keep_best(found, names);
}

static void find_from_here(SwoopLocator *self, GPtrArray *names, GPtrArray *found)
{
    if (!swoop_path_is_absolute(names))
        swoop_folders_find(self->folders, ".", names, 0, found);
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static gboolean shares_only_its_name(const SwoopLocator *self, const char *path, GPtrArray *names)
{
    g_autofree char *folder = g_path_get_dirname(path);
    for (char **elf_folder = self->elf_folders; *elf_folder != NULL; elf_folder++)
        if (swoop_same_file(folder, *elf_folder))
            return FALSE;
    g_autoptr(GPtrArray) own = swoop_path_split(path);
    return swoop_path_common_tail(own, names, NULL) <= 1;
}

char **swoop_locator_find(SwoopLocator *self, const char *recorded, gboolean *weak)
{
    static void (*const steps[])(SwoopLocator *, GPtrArray *, GPtrArray *) = {
        find_by_map, find_in_roots, find_as_recorded, find_near_elf, find_from_here};
    g_autoptr(GPtrArray) names = swoop_path_split(recorded);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    gboolean guessed = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(steps) && found->len == 0 && names->len > 0 &&
                      names->len <= MAX_PATH_NAMES;
         i++) {
        guessed |= steps[i] == find_near_elf;
        steps[i](self, names, found);
    }
    *weak = guessed && found->len > 0 && shares_only_its_name(self, found->pdata[0], names);

    g_ptr_array_sort(found, compare_paths);
    GPtrArray *distinct = g_ptr_array_new();
    for (guint i = 0; i < found->len; i++)
        if (!g_ptr_array_find_with_equal_func(distinct, found->pdata[i],
                                              (GEqualFunc)swoop_same_file, NULL))
            g_ptr_array_add(distinct, g_canonicalize_filename(found->pdata[i], NULL));
    g_ptr_array_add(distinct, NULL);
    return (char **)g_ptr_array_free(distinct, FALSE);
}
