#include "model/sources.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "model/blob.h"
#include "model/error.h"
#include "model/locator.h"
#include "model/text.h"
#include "model/warning.h"

typedef struct {
    GBytes *packed;
    gboolean changed;
} Copy;

struct SwoopSources {
    char **elf_folders;
    gint64 built_us;

    GMutex lock; /* guards the rest, and is never held while reading the disk */
    SwoopSourceRules rules;
    SwoopLocator *locator;
    GTree *copies;     /* recorded path to Copy; sorted, so that warnings come out the same */
    GHashTable *tried; /* paths that swoop_sources_keep() has looked for under these rules */
};

void swoop_source_file_clear(SwoopSourceFile *self)
{
    g_clear_pointer(&self->text, g_free);
    g_clear_pointer(&self->local_path, g_free);
    g_clear_pointer(&self->candidates, g_strfreev);
}

static void copy_free(gpointer data)
{
    g_bytes_unref(((Copy *)data)->packed);
    g_free(data);
}

static int compare_paths(gconstpointer a, gconstpointer b, gpointer data)
{
    return g_strcmp0(a, b);
}

SwoopSources *swoop_sources_new(const SwoopProgram *program)
{
    SwoopSources *self = g_atomic_rc_box_new0(SwoopSources);
    self->elf_folders = g_new0(char *, swoop_program_image_count(program) + 1);
    for (guint i = 0; i < swoop_program_image_count(program); i++) {
        gint64 offset;
        SwoopImage *image = swoop_program_image(program, i, &offset);
        self->elf_folders[i] = g_path_get_dirname(swoop_image_path(image));
        self->built_us = MAX(self->built_us, swoop_image_mtime_us(image));
    }
    g_mutex_init(&self->lock);
    self->copies = g_tree_new_full(compare_paths, NULL, g_free, copy_free);
    self->tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    g_auto(SwoopSourceRules) remembered = swoop_source_rules_recall(program);
    swoop_sources_set_rules(self, &remembered);
    return self;
}

SwoopSources *swoop_sources_ref(SwoopSources *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void sources_clear(gpointer data)
{
    SwoopSources *self = data;
    g_strfreev(self->elf_folders);
    g_mutex_clear(&self->lock);
    swoop_source_rules_clear(&self->rules);
    swoop_locator_unref(self->locator);
    g_tree_unref(self->copies);
    g_hash_table_unref(self->tried);
}

void swoop_sources_unref(SwoopSources *self)
{
    g_atomic_rc_box_release_full(self, sources_clear);
}

SwoopSourceRules swoop_sources_get_rules(SwoopSources *self)
{
    g_mutex_lock(&self->lock);
    SwoopSourceRules rules = {g_strdupv(self->rules.maps), g_strdupv(self->rules.roots)};
    g_mutex_unlock(&self->lock);
    return rules;
}

void swoop_sources_set_rules(SwoopSources *self, const SwoopSourceRules *rules)
{
    g_mutex_lock(&self->lock);
    swoop_source_rules_clear(&self->rules);
    self->rules = swoop_source_rules_join(rules, &(SwoopSourceRules){0});
    g_clear_pointer(&self->locator, swoop_locator_unref);
    self->locator = swoop_locator_new(&self->rules, self->elf_folders);
    g_hash_table_remove_all(self->tried);
    g_mutex_unlock(&self->lock);
}

void swoop_sources_add_rules(SwoopSources *self, const SwoopSourceRules *rules)
{
    g_auto(SwoopSourceRules) present = swoop_sources_get_rules(self);
    g_auto(SwoopSourceRules) both = swoop_source_rules_join(rules, &present);
    swoop_sources_set_rules(self, &both);
}

static void locate(SwoopSources *self, const char *recorded, SwoopSourceFile *file, GError **error)
{
    g_mutex_lock(&self->lock);
    g_autoptr(SwoopLocator) locator = swoop_locator_ref(self->locator);
    g_mutex_unlock(&self->lock);

    g_auto(GStrv) found = swoop_locator_find(locator, recorded);
    if (found[0] == NULL) {
        swoop_model_fail(error, SWOOP_MODEL_ERROR_SOURCE_MISSING,
                         "The source file %s is not on this machine, or has moved.", recorded);
    } else if (found[1] != NULL) {
        file->candidates = g_steal_pointer(&found);
        swoop_model_fail(error, SWOOP_MODEL_ERROR_SOURCE_AMBIGUOUS,
                         "Several files match %s equally well.", recorded);
    } else {
        file->local_path = g_strdup(found[0]);
    }
}

char *swoop_sources_locate(SwoopSources *self, const char *recorded, GError **error)
{
    g_auto(SwoopSourceFile) file = {0};
    locate(self, recorded, &file, error);
    return g_steal_pointer(&file.local_path);
}

static GBytes *read_local(SwoopSources *self, const char *recorded, SwoopSourceFile *file,
                          GError **error)
{
    locate(self, recorded, file, error);
    if (file->local_path == NULL)
        return NULL;
    GStatBuf info;
    if (g_stat(file->local_path, &info) != 0) {
        swoop_model_fail(error, SWOOP_MODEL_ERROR_FAILED, "Cannot read %s: %s.", file->local_path,
                         g_strerror(errno));
        return NULL;
    }
    if (info.st_size > SWOOP_SOURCE_MAX_BYTES) {
        swoop_model_fail(error, SWOOP_MODEL_ERROR_TOO_LARGE,
                         "%s is past the limit of 32 MiB for a source file.", file->local_path);
        return NULL;
    }
    file->changed =
        self->built_us > 0 &&
        info.st_mtim.tv_sec * G_USEC_PER_SEC + info.st_mtim.tv_nsec / 1000 > self->built_us;

    /* Files under /proc say that they are empty, and then never end. */
    char *bytes = NULL;
    gsize size = 0;
    if (info.st_size > 0 && !g_file_get_contents(file->local_path, &bytes, &size, error))
        return NULL;
    return g_bytes_new_take(bytes, size);
}

static GBytes *read_copy(SwoopSources *self, const char *recorded, SwoopSourceFile *file)
{
    g_mutex_lock(&self->lock);
    const Copy *copy = g_tree_lookup(self->copies, recorded);
    g_autoptr(GBytes) packed = copy != NULL ? g_bytes_ref(copy->packed) : NULL;
    file->changed = copy != NULL && copy->changed;
    g_mutex_unlock(&self->lock);

    if (packed == NULL)
        return NULL;
    return swoop_blob_unpack(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed),
                             SWOOP_SOURCE_MAX_BYTES);
}

gboolean swoop_sources_read(SwoopSources *self, const char *recorded, SwoopSourceFile *file,
                            GError **error)
{
    *file = (SwoopSourceFile){0};
    g_autoptr(GBytes) bytes = read_copy(self, recorded, file);
    if (bytes == NULL && (bytes = read_local(self, recorded, file, error)) == NULL)
        return FALSE;
    file->text = swoop_decode_text(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return TRUE;
}

void swoop_sources_keep(SwoopSources *self, const char *recorded)
{
    g_mutex_lock(&self->lock);
    gboolean wanted = recorded != NULL && !g_hash_table_contains(self->tried, recorded) &&
                      g_hash_table_add(self->tried, g_strdup(recorded)) &&
                      g_tree_lookup(self->copies, recorded) == NULL;
    g_mutex_unlock(&self->lock);

    g_auto(SwoopSourceFile) file = {0};
    g_autoptr(GBytes) bytes = wanted ? read_local(self, recorded, &file, NULL) : NULL;
    if (bytes == NULL)
        return;
    g_autoptr(GBytes) packed =
        swoop_blob_pack(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    swoop_sources_restore(self, recorded, packed, file.changed);
}

void swoop_sources_restore(SwoopSources *self, const char *recorded, GBytes *packed,
                           gboolean changed)
{
    Copy *copy = g_new(Copy, 1);
    *copy = (Copy){g_bytes_ref(packed), changed};
    g_mutex_lock(&self->lock);
    g_tree_replace(self->copies, g_strdup(recorded), copy);
    g_mutex_unlock(&self->lock);
}

void swoop_sources_foreach_kept(SwoopSources *self, SwoopKeptFunc func, gpointer data)
{
    /* `func` may write to disk, so it runs on a list of its own. */
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(copy_free);
    g_mutex_lock(&self->lock);
    for (GTreeNode *node = g_tree_node_first(self->copies); node; node = g_tree_node_next(node)) {
        Copy *copy = g_memdup2(g_tree_node_value(node), sizeof *copy);
        g_bytes_ref(copy->packed);
        g_ptr_array_add(copies, copy);
        g_ptr_array_add(paths, g_strdup(g_tree_node_key(node)));
    }
    g_mutex_unlock(&self->lock);

    for (guint i = 0; i < paths->len; i++) {
        const Copy *copy = copies->pdata[i];
        func(paths->pdata[i], copy->packed, copy->changed, data);
    }
}

static void list_if_changed(const char *recorded, GBytes *packed, gboolean changed, gpointer names)
{
    if (changed)
        g_ptr_array_add(names, g_strdup(recorded));
}

void swoop_sources_add_warnings(SwoopSources *self, GPtrArray *warnings)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    swoop_sources_foreach_kept(self, list_if_changed, names);
    if (names->len == 0)
        return;
    g_autofree char *what =
        names->len > 1 ? g_strdup_printf("%s and %u more", (char *)names->pdata[0], names->len - 1)
                       : g_strdup(names->pdata[0]);
    swoop_sources_warn_changed(warnings, what);
}

void swoop_sources_warn_changed(GPtrArray *warnings, const char *what)
{
    swoop_warnings_add(warnings, SWOOP_WARNING_SOURCE_CHANGED,
                       "%s changed after the ELF was built, so counts may stand beside the wrong "
                       "lines. Rebuild and flash the firmware.",
                       what);
}
