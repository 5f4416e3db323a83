#include "model/sources/sources.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "base/error.h"
#include "base/text.h"
#include "model/records/warning.h"
#include "model/sources/locator.h"
#include "model/sources/source-fit.h"
#include "model/store/blob.h"

#define MOST_CANDIDATES 64

typedef struct {
    GBytes *packed;
    gboolean changed;
} Copy;

struct SwoopSources {
    SwoopProgram *program;
    char **elf_folders;

    GMutex lock; /* guards the rest, and is never held while reading the disk */
    SwoopSourceRules rules;
    SwoopLocator *locator;
    GTree *copies;     /* recorded path to Copy; sorted, so that warnings come out the same */
    GHashTable *tried; /* paths that swoop_sources_keep() has looked for under these rules */
    guint private;     /* how many of them were too private */
    GTree *changed;    /* paths of which another version was found, and so not kept */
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

SwoopSources *swoop_sources_new(SwoopProgram *program)
{
    SwoopSources *self = g_atomic_rc_box_new0(SwoopSources);
    self->program = swoop_program_ref(program);
    self->changed = g_tree_new_full(compare_paths, NULL, g_free, NULL);
    self->elf_folders = g_new0(char *, swoop_program_image_count(program) + 1);
    for (guint i = 0; i < swoop_program_image_count(program); i++) {
        SwoopImage *image = swoop_program_image(program, i, NULL);
        self->elf_folders[i] = g_path_get_dirname(swoop_image_path(image));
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
    swoop_program_unref(self->program);
    g_tree_unref(self->changed);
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
    self->private = 0;
    g_mutex_unlock(&self->lock);
}

void swoop_sources_add_rules(SwoopSources *self, const SwoopSourceRules *rules)
{
    g_auto(SwoopSourceRules) present = swoop_sources_get_rules(self);
    g_auto(SwoopSourceRules) both = swoop_source_rules_join(rules, &present);
    swoop_sources_set_rules(self, &both);
}

typedef struct {
    char **paths;
    gboolean weak;
    gboolean named; /* by a map of its own */
} Search;

static gboolean search(SwoopSources *self, const char *recorded, Search *found, GError **error)
{
    g_autofree char *own_map = g_strconcat(recorded, "=", NULL);
    g_mutex_lock(&self->lock);
    g_autoptr(SwoopLocator) locator = swoop_locator_ref(self->locator);
    for (char **map = self->rules.maps; *map != NULL; map++)
        found->named |= g_str_has_prefix(*map, own_map);
    g_mutex_unlock(&self->lock);

    found->paths = swoop_locator_find(locator, recorded, &found->weak);
    if (found->paths[0] == NULL)
        swoop_fail(error, SWOOP_ERROR_SOURCE_MISSING,
                   "The source file %s is not on this machine, or has moved.", recorded);
    return found->paths[0] != NULL;
}

/* A file on this machine. */
typedef struct {
    const char *path;
    GBytes *bytes;
    char *text;
    guint mode;
    SwoopFit fit;
} Local;

static void local_clear(Local *self)
{
    g_clear_pointer(&self->bytes, g_bytes_unref);
    g_clear_pointer(&self->text, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Local, local_clear)

static gboolean examine(const SwoopSourceFacts *facts, Local *local, GError **error)
{
    GStatBuf info;
    if (g_stat(local->path, &info) != 0)
        return swoop_fail(error, SWOOP_ERROR_FAILED, "Cannot read %s: %s.", local->path,
                          g_strerror(errno));
    if (info.st_size > SWOOP_SOURCE_MAX_BYTES)
        return swoop_fail(error, SWOOP_ERROR_TOO_LARGE,
                          "%s is past the limit of 32 MiB for a source file.", local->path);
    local->mode = info.st_mode;

    /* Files under /proc say that they are empty, and then never end. */
    char *bytes = NULL;
    gsize size = 0;
    if (info.st_size > 0 && !g_file_get_contents(local->path, &bytes, &size, error))
        return FALSE;
    local->bytes = g_bytes_new_take(bytes, size);
    local->text = swoop_decode_text(bytes, size);
    local->fit = swoop_source_fit(facts, local->path, local->bytes, local->text);
    return TRUE;
}

/* Of several that match by their paths, one may stand out by its content. */
static gboolean choose(const SwoopSourceFacts *facts, char **paths, Local *best)
{
    gboolean tied = TRUE;
    for (guint i = 0; paths[i] != NULL && i < MOST_CANDIDATES; i++) {
        g_auto(Local) local = {paths[i]};
        if (!examine(facts, &local, NULL) || (best->bytes != NULL && local.fit < best->fit))
            continue;
        tied = best->bytes != NULL && local.fit == best->fit && local.fit != SWOOP_FIT_EXACT;
        Local worse = *best;
        *best = local;
        local = worse;
    }
    return !tied && best->fit >= SWOOP_FIT_ONE;
}

static gboolean accept(const char *recorded, const Search *found, const Local *local,
                       GError **error)
{
    if (found->named || local->fit >= (found->weak ? SWOOP_FIT_SEVERAL : SWOOP_FIT_POSSIBLE))
        return TRUE;
    if (local->fit == SWOOP_FIT_CHANGED && !found->weak)
        return swoop_fail(error, SWOOP_ERROR_SOURCE_UNSURE,
                          "%s is not the version that was compiled.", local->path);
    return swoop_fail(error, SWOOP_ERROR_SOURCE_UNSURE,
                      local->fit <= SWOOP_FIT_CHANGED
                          ? "%s does not fit the lines of %s in the ELF."
                          : "%s may not be the source file %s: little but its name speaks for it.",
                      local->path, recorded);
}

/* Fills in `file`, and returns the bytes. */
static GBytes *read_local(SwoopSources *self, const char *recorded, SwoopSourceFile *file,
                          guint *mode, GError **error)
{
    Search found = {0};
    gboolean any = search(self, recorded, &found, error);
    g_auto(GStrv) paths = found.paths;
    if (!any)
        return NULL;
    g_auto(SwoopSourceFacts) facts = swoop_program_source_facts(self->program, recorded);
    g_auto(Local) local = {paths[0]};
    if (paths[1] == NULL && !examine(&facts, &local, error))
        return NULL;
    if (paths[1] != NULL && !choose(&facts, paths, &local)) {
        swoop_fail(error, SWOOP_ERROR_SOURCE_AMBIGUOUS, "Several files match %s equally well.",
                   recorded);
        file->candidates = g_steal_pointer(&paths);
        return NULL;
    }
    if (!accept(recorded, &found, &local, error)) {
        file->changed = local.fit == SWOOP_FIT_CHANGED && !found.weak;
        file->candidates = g_strdupv((char *[]){(char *)local.path, NULL});
        return NULL;
    }
    file->changed = local.fit < SWOOP_FIT_POSSIBLE;
    file->local_path = g_strdup(local.path);
    file->text = g_steal_pointer(&local.text);
    *mode = local.mode;
    return g_steal_pointer(&local.bytes);
}

char *swoop_sources_locate(SwoopSources *self, const char *recorded, GError **error)
{
    g_auto(SwoopSourceFile) file = {0};
    g_autoptr(GError) failure = NULL;
    g_autoptr(GBytes) bytes = read_local(self, recorded, &file, &(guint){0}, &failure);
    if (bytes != NULL)
        return g_steal_pointer(&file.local_path);
    if (file.changed && file.candidates != NULL)
        return g_strdup(file.candidates[0]);
    swoop_pass_on(error, failure);
    return NULL;
}

static GBytes *read_copy(SwoopSources *self, const char *recorded, SwoopSourceFile *file)
{
    g_mutex_lock(&self->lock);
    const Copy *copy = g_tree_lookup(self->copies, recorded);
    g_autoptr(GBytes) packed = copy != NULL ? g_bytes_ref(copy->packed) : NULL;
    file->changed = copy != NULL && copy->changed;
    g_mutex_unlock(&self->lock);
    return swoop_blob_unpack_bytes(packed, SWOOP_SOURCE_MAX_BYTES);
}

gboolean swoop_sources_read(SwoopSources *self, const char *recorded, SwoopSourceFile *file,
                            GError **error)
{
    *file = (SwoopSourceFile){0};
    g_autoptr(GBytes) bytes = read_copy(self, recorded, file);
    if (bytes != NULL)
        file->text = swoop_decode_text(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    else
        bytes = read_local(self, recorded, file, &(guint){0}, error);
    return bytes != NULL;
}

/* Who may read a file: 0 for only its owner, 1 for its group too, 2 for everyone. */
static guint readers_of(guint mode)
{
    return mode & S_IROTH ? 2 : (mode & S_IRGRP) != 0;
}

void swoop_sources_keep(SwoopSources *self, const char *recorded, guint session_mode)
{
    g_mutex_lock(&self->lock);
    gboolean wanted = recorded != NULL && !g_hash_table_contains(self->tried, recorded) &&
                      g_hash_table_add(self->tried, g_strdup(recorded)) &&
                      g_tree_lookup(self->copies, recorded) == NULL;
    g_mutex_unlock(&self->lock);
    if (!wanted)
        return;

    guint mode = 0;
    g_auto(SwoopSourceFile) file = {0};
    g_autoptr(GBytes) bytes = read_local(self, recorded, &file, &mode, NULL);
    if (bytes != NULL && readers_of(mode) >= readers_of(session_mode)) {
        g_autoptr(GBytes) packed =
            swoop_blob_pack(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
        swoop_sources_restore(self, recorded, packed, file.changed);
        return;
    }
    g_mutex_lock(&self->lock);
    self->private += bytes != NULL;
    g_mutex_unlock(&self->lock);
    if (file.changed)
        swoop_sources_restore(self, recorded, NULL, TRUE);
}

char *swoop_sources_describe_kept(SwoopSources *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    int count = g_tree_nnodes(self->copies);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%d source file%s", count, count == 1 ? "" : "s");
    if (self->private > 0)
        g_string_append_printf(text, ", leaving out %u that %s more private than the session",
                               self->private, self->private == 1 ? "is" : "are");
    return g_string_free(text, FALSE);
}

void swoop_sources_restore(SwoopSources *self, const char *recorded, GBytes *packed,
                           gboolean changed)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (packed != NULL) {
        g_tree_replace(self->copies, g_strdup(recorded),
                       SWOOP_NEW(Copy, g_bytes_ref(packed), changed));
        g_tree_remove(self->changed, recorded);
    } else if (changed) {
        g_tree_replace(self->changed, g_strdup(recorded), NULL);
    }
}

char **swoop_sources_list_changed(SwoopSources *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (GTreeNode *node = g_tree_node_first(self->changed); node; node = g_tree_node_next(node))
        g_strv_builder_add(paths, g_tree_node_key(node));
    return g_strv_builder_end(paths);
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

void swoop_sources_add_warnings(SwoopSources *self, GPtrArray *warnings)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(self->copies); node; node = g_tree_node_next(node))
        if (((const Copy *)g_tree_node_value(node))->changed)
            g_ptr_array_add(names, g_tree_node_key(node));
    for (GTreeNode *node = g_tree_node_first(self->changed); node; node = g_tree_node_next(node))
        g_ptr_array_add(names, g_tree_node_key(node));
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
                       "%s changed after the ELF was built, so counts would not fit its lines. "
                       "Rebuild and flash the firmware, or go back to the version that was built.",
                       what);
}
