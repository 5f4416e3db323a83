#include "base/error.h"
#include "elf/image/image-private.h"
#include "elf/image/vectors.h"
#include "elf/object/build-path.h"
#include "elf/object/file.h"
#include "elf/object/range-map.h"

#include <string.h>
#include <zlib.h>

#define REGION_BITS 28 /* a chip's memories lie at least this far apart */

static SwoopObject *parse(GBytes *bytes, GError **error)
{
    return swoop_elf_file_check(bytes, error) ? swoop_object_new(bytes, error) : NULL;
}

static gboolean has_functions(const SwoopObject *object)
{
    SWOOP_FOR_ARRAY (const SwoopSymbol, symbol, object->symbols)
        if (symbol->kind == SWOOP_SYMBOL_FUNCTION)
            return TRUE;
    return FALSE;
}

static gboolean has_dwarf(const SwoopObject *object)
{
    return object != NULL && swoop_object_section(object, ".debug_info") != NULL;
}

/* The name of the file that holds the DWARF, or NULL. A checksum follows it in the section. */
static const char *read_debug_link(const SwoopObject *object, guint32 *crc)
{
    const SwoopSection *link = swoop_object_section(object, ".gnu_debuglink");
    if (link == NULL || link->size < 8 || memchr(link->bytes, '\0', link->size - 4) == NULL)
        return NULL;
    *crc = swoop_read_number(link->bytes + link->size - 4, 4, object->big_endian);
    return (const char *)link->bytes;
}

static SwoopObject *find_companion(const char *path, const SwoopObject *object, char **found)
{
    guint32 crc;
    const char *link = read_debug_link(object, &crc);
    if (link == NULL || has_dwarf(object))
        return NULL;

    g_autofree char *dir = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(link);
    const char *places[][2] = {{dir, "."}, {dir, ".debug"}, {"/usr/lib/debug", dir}};
    for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *candidate = g_build_filename(places[i][0], places[i][1], name, NULL);
        gint64 mtime_us;
        g_autoptr(GBytes) bytes = swoop_elf_file_read(candidate, &mtime_us, NULL);
        if (bytes && crc32_z(0, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) == crc) {
            *found = g_steal_pointer(&candidate);
            return parse(bytes, NULL);
        }
    }
    return NULL;
}

static char *remedy_for_no_dwarf(const SwoopObject *object)
{
    guint32 crc;
    const char *link = read_debug_link(object, &crc);
    if (link == NULL)
        return g_strdup("Build with -g, and choose the ELF from before any strip step.");
    g_autofree char *name = swoop_text_printable(link);
    return g_strdup_printf("Its debug file %s is missing or from another build: put the matching "
                           "one beside it.",
                           name);
}

/* For symbols from DWARF, or from a companion, which numbers its sections in its own way. */
static void assign_sections(const SwoopObject *object, GArray *symbols)
{
    g_autoptr(GArray) ranges = swoop_range_map_new();
    for (int executable = 0; executable <= 1; executable++) {
        for (guint i = 0; i < object->sections->len; i++) {
            const SwoopSection *section = &g_array_index(object->sections, SwoopSection, i);
            if (section->allocated && section->executable == executable)
                swoop_range_map_add(ranges, section->address, section->address + section->size, i);
        }
    }
    g_autoptr(GArray) sections = swoop_range_map_flatten(ranges);
    SWOOP_FOR_ARRAY (SwoopSymbol, symbol, symbols)
        symbol->section = swoop_range_map_find(sections, symbol->address);
}

static void set_name(SwoopFunction *function, SwoopName name)
{
    function->name = name.whole;
    function->short_name = name.brief;
}

/* Keil's start-up files export their default handler only under the names of all the unused
 * interrupts. Any one of those would mislead, so this is worth reading a unit for. */
static void name_shared_handlers(SwoopImage *self)
{
    SWOOP_FOR_ARRAY (SwoopOwner, owner, self->function_map->owners) {
        SwoopFunction *function = &owner->function;
        if (!owner->contested ||
            !g_hash_table_contains(self->handlers, GUINT_TO_POINTER(function->index)))
            continue;
        SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
        guint count = 0;
        if (self->debug_info != NULL)
            count = swoop_debug_info_frames(self->debug_info, function->address, frames);
        const char *name = count > 0 ? frames[count - 1].name : NULL;
        set_name(function, swoop_name_from_symbol(name && *name ? name : "(shared handler)",
                                                  self->function_map->strings));
    }
}

static void name_rust_generics(SwoopImage *self)
{
    SWOOP_FOR_ARRAY (SwoopOwner, owner, self->function_map->owners) {
        SwoopFunction *function = &owner->function;
        if (self->debug_info == NULL || !swoop_name_is_legacy_rust(function->symbol))
            continue;
        const char *name =
            swoop_debug_info_function(self->debug_info, function->address).short_name;
        if (name != NULL && strpbrk(name, "<{") != NULL)
            set_name(function,
                     swoop_name_with_arguments(function->name, name, self->function_map->strings));
    }
}

static gboolean build(SwoopImage *self, GError **error)
{
    const SwoopObject *debug = has_dwarf(self->companion) ? self->companion : self->object;
    self->named = self->object;
    if (self->companion != NULL && self->companion->symbols->len > self->object->symbols->len)
        self->named = self->companion;

    if (has_dwarf(debug)) {
        self->debug_info = swoop_debug_info_new(debug, self->named);
    } else {
        g_autofree char *remedy = remedy_for_no_dwarf(self->object);
        if (!has_functions(self->named))
            return swoop_fail(
                error, SWOOP_ERROR_FAILED,
                "is stripped: it has neither function symbols nor debug information. %s", remedy);
        self->lack = g_strconcat("has no debug information, so there are functions but no source "
                                 "lines. ",
                                 remedy, NULL);
    }

    g_autoptr(GArray) symbols = has_functions(self->named)
                                    ? g_array_copy(self->named->symbols)
                                    : swoop_debug_info_list_functions(self->debug_info);
    if (self->named != self->object || !has_functions(self->named))
        assign_sections(self->object, symbols);
    self->function_map = swoop_function_map_new(self->object, symbols);
    if (self->debug_info != NULL)
        swoop_debug_info_set_function_map(self->debug_info, self->function_map);
    self->handlers = g_hash_table_new(NULL, NULL);
    self->vectors = swoop_vectors_find(self);
    swoop_vectors_apply(self, 0, (guint32 *)self->vectors->data, self->vectors->len,
                        self->handlers);
    name_shared_handlers(self);
    name_rust_generics(self);
    return TRUE;
}

static void clear(gpointer data)
{
    SwoopImage *self = data;
    g_clear_pointer(&self->debug_info, swoop_debug_info_free);
    g_clear_pointer(&self->handlers, g_hash_table_unref);
    g_clear_pointer(&self->vectors, g_array_unref);
    g_clear_pointer(&self->function_map, swoop_function_map_free);
    g_clear_pointer(&self->companion, swoop_object_free);
    g_clear_pointer(&self->object, swoop_object_free);
    g_free(self->lack);
    g_free(self->companion_path);
    g_free(self->display_name);
    g_free(self->path);
}

static SwoopImage *allocate(const char *path)
{
    SwoopImage *self = g_atomic_rc_box_new0(SwoopImage);
    self->path = g_strdup(path);
    self->display_name = swoop_text_printable(path);
    return self;
}

/* Takes `self`, whose object is NULL if `error` is already set. */
static SwoopImage *finish(SwoopImage *self, GError **error)
{
    if (self->object != NULL && build(self, error))
        return self;
    g_prefix_error(error, "%s ", self->display_name);
    swoop_image_unref(self);
    return NULL;
}

SwoopImage *swoop_image_load(const char *path, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    SwoopImage *self = allocate(absolute);
    g_autoptr(GBytes) bytes = swoop_elf_file_read(path, &self->mtime_us, error);
    if (bytes != NULL)
        self->object = parse(bytes, error);
    if (self->object != NULL)
        self->companion = find_companion(absolute, self->object, &self->companion_path);
    return finish(self, error);
}

SwoopImage *swoop_image_new(const char *path, GBytes *bytes, GBytes *debug_bytes, gint64 mtime_us,
                            GError **error)
{
    SwoopImage *self = allocate(path);
    self->mtime_us = mtime_us;
    self->object = parse(bytes, error);
    if (debug_bytes != NULL)
        self->companion = parse(debug_bytes, NULL);
    return finish(self, error);
}

SwoopImage *swoop_image_ref(SwoopImage *self)
{
    return g_atomic_rc_box_acquire(self);
}

void swoop_image_unref(SwoopImage *self)
{
    g_atomic_rc_box_release_full(self, clear);
}

const char *swoop_image_path(const SwoopImage *self)
{
    return self->path;
}

const char *swoop_image_debug_path(const SwoopImage *self)
{
    return self->companion_path;
}

GBytes *swoop_image_bytes(const SwoopImage *self)
{
    return self->object->bytes;
}

GBytes *swoop_image_debug_bytes(const SwoopImage *self)
{
    return self->companion != NULL ? self->companion->bytes : NULL;
}

gint64 swoop_image_mtime_us(const SwoopImage *self)
{
    return self->mtime_us;
}

guint64 swoop_image_data_address(const SwoopImage *self, gint64 offset, const SwoopSymbol *symbol)
{
    const GArray *sections = self->named->sections;
    gboolean is_in_ram = g_array_index(sections, SwoopSection, symbol->section).writable;
    gboolean is_with_code = symbol->address >> REGION_BITS == self->object->entry >> REGION_BITS;
    return symbol->address + (!is_in_ram || is_with_code ? offset : 0);
}
