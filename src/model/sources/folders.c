#include "model/sources/folders.h"

#include "base/path.h"

struct SwoopFolders {
    GMutex lock;
    GHashTable *listings; /* by folder: from a folded name to an array of the names as spelt */
    gint64 since_us;
};

SwoopFolders *swoop_folders_new(void)
{
    SwoopFolders *self = g_new0(SwoopFolders, 1);
    g_mutex_init(&self->lock);
    self->listings =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    return self;
}

void swoop_folders_free(SwoopFolders *self)
{
    g_mutex_clear(&self->lock);
    g_hash_table_unref(self->listings);
    g_free(self);
}

static GHashTable *list(const char *folder)
{
    GHashTable *listing =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *entry; dir != NULL && (entry = g_dir_read_name(dir)) != NULL;) {
        g_autofree char *folded = swoop_path_fold(entry);
        GPtrArray *names = g_hash_table_lookup(listing, folded);
        if (names == NULL)
            g_hash_table_insert(listing, g_steal_pointer(&folded),
                                names = g_ptr_array_new_with_free_func(g_free));
        g_ptr_array_add(names, g_strdup(entry));
    }
    return listing;
}

/* NULL if there are none. */
static GPtrArray *spellings_of(SwoopFolders *self, const char *folder, const char *name)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (g_get_monotonic_time() - self->since_us > G_USEC_PER_SEC) {
        g_hash_table_remove_all(self->listings);
        self->since_us = g_get_monotonic_time();
    }
    GHashTable *listing = g_hash_table_lookup(self->listings, folder);
    if (listing == NULL)
        g_hash_table_insert(self->listings, g_strdup(folder), listing = list(folder));
    g_autofree char *folded = swoop_path_fold(name);
    GPtrArray *names = g_hash_table_lookup(listing, folded);
    return names != NULL ? g_ptr_array_ref(names) : NULL;
}

void swoop_folders_find(SwoopFolders *self, const char *folder, GPtrArray *names, guint first,
                        GPtrArray *found)
{
    if (first == names->len) {
        if (g_file_test(folder, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(found, g_strdup(folder));
        return;
    }

    const char *name = names->pdata[first];
    guint before = found->len;
    g_autofree char *as_spelt = g_build_filename(folder, name, NULL);
    if (g_file_test(as_spelt, G_FILE_TEST_EXISTS))
        swoop_folders_find(self, as_spelt, names, first + 1, found);
    if (found->len > before)
        return;

    g_autoptr(GPtrArray) spellings = spellings_of(self, folder, name);
    for (guint i = 0; spellings != NULL && i < spellings->len; i++) {
        g_autofree char *other = g_build_filename(folder, spellings->pdata[i], NULL);
        if (!g_str_equal(spellings->pdata[i], name))
            swoop_folders_find(self, other, names, first + 1, found);
    }
}
