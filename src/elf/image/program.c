#include "elf/image/image-private.h"

#include "base/error.h"
#include "elf/image/marker-table.h"
#include "elf/image/symbol-table.h"
#include "elf/image/vectors.h"
#include "elf/object/range-map.h"

typedef struct {
    SwoopImage *image;
    gint64 offset;
    SwoopFunction *functions; /* the function map's, moved by the offset */
    guint first_index;
    gboolean shares_ram; /* with the code of an earlier image */
} Placement;

struct SwoopProgram {
    GArray *placements;
    GPtrArray *functions;
    GArray *map; /* flattened ranges of function indexes */
    GArray *code;
    SwoopMarkerTable *markers;
    GArray *plain;                    /* SwoopFunction, from plain symbols; or NULL */
    GStringChunk *plain_names;        /* or NULL */
    guint vectors[SWOOP_MAX_VECTORS]; /* each is stored atomically */
    guint aliases[SWOOP_MAX_ALIASES]; /* likewise: the two windows' numbers, 16 bits each */
    GMutex lock;
    GArray *target_vectors; /* under the lock */
};

static void clear_placement(gpointer data)
{
    Placement *placement = data;
    swoop_image_unref(placement->image);
    g_free(placement->functions);
}

SwoopProgram *swoop_program_new(void)
{
    SwoopProgram *self = g_atomic_rc_box_new0(SwoopProgram);
    self->placements = swoop_array_new(sizeof(Placement), clear_placement);
    self->functions = g_ptr_array_new();
    self->map = swoop_range_map_new();
    self->code = g_array_new(FALSE, FALSE, sizeof(SwoopCode));
    self->markers = swoop_marker_table_new();
    g_mutex_init(&self->lock);
    self->target_vectors = g_array_new(FALSE, FALSE, sizeof(guint32));
    return self;
}

static void clear(gpointer data)
{
    SwoopProgram *self = data;
    g_array_unref(self->placements);
    g_ptr_array_unref(self->functions);
    g_array_unref(self->map);
    g_array_unref(self->code);
    swoop_marker_table_free(self->markers);
    g_array_unref(self->target_vectors);
    g_mutex_clear(&self->lock);
    g_clear_pointer(&self->plain, g_array_unref);
    g_clear_pointer(&self->plain_names, g_string_chunk_free);
}

SwoopProgram *swoop_program_ref(SwoopProgram *self)
{
    return g_atomic_rc_box_acquire(self);
}

void swoop_program_unref(SwoopProgram *self)
{
    g_atomic_rc_box_release_full(self, clear);
}

static const Placement *placement_of(const SwoopProgram *self, guint function_index)
{
    guint i = self->placements->len - 1;
    while (g_array_index(self->placements, Placement, i).first_index > function_index)
        i--;
    return &g_array_index(self->placements, Placement, i);
}

const char *swoop_program_image_path_of(const SwoopProgram *self, const SwoopFunction *function)
{
    return function->is_plain ? NULL : swoop_image_path(placement_of(self, function->index)->image);
}

/* Where the byte that runs at `address` is stored. */
static guint64 load_address_of(const SwoopImage *image, gint64 offset, guint64 address)
{
    const SwoopCode *code = swoop_function_map_code_at(image->function_map, address - offset, 1);
    return code != NULL ? address + (code->load_address - code->address) : address;
}

/* A bootloader and its application may each copy code of their own to the same RAM. Any other
 * overlap is a mistake. */
static gboolean check_overlap(const SwoopProgram *self, Placement *placement, guint64 start,
                              guint64 end, GError **error)
{
    for (guint i = swoop_range_map_rank(self->map, end - 1); i-- > 0;) {
        const SwoopMappedRange *range = &g_array_index(self->map, SwoopMappedRange, i);
        if (range->end <= start)
            break;
        const Placement *other = placement_of(self, range->value);
        guint64 address = MAX(start, range->start);
        guint64 ours = load_address_of(placement->image, placement->offset, address);
        guint64 theirs = load_address_of(other->image, other->offset, address);
        if (ours == address || theirs == address || ours == theirs)
            return swoop_fail(error, SWOOP_ERROR_FAILED,
                              "%s overlaps %s at 0x%08" G_GINT64_MODIFIER
                              "x. Leave one out, or give it "
                              "the offset at which it runs (FILE@OFFSET).",
                              placement->image->display_name, other->image->display_name, address);
        placement->shares_ram = TRUE;
    }
    return TRUE;
}

static gboolean check_room(const SwoopProgram *self, Placement *placement, GError **error)
{
    SWOOP_FOR_ARRAY (const SwoopMappedRange, range, placement->image->function_map->map) {
        guint64 start = range->start + placement->offset, end = range->end + placement->offset;
        if (placement->offset < 0 ? start > range->start : end < range->end)
            return swoop_fail(
                error, SWOOP_ERROR_FAILED,
                "The offset moves %s out of the address space. Give the distance from "
                "where it was linked to where it runs.",
                placement->image->display_name);
        if (!check_overlap(self, placement, start, end, error))
            return FALSE;
    }
    return TRUE;
}

static void set_badges(const Placement *placement, GHashTable *handlers)
{
    for (guint i = 0; i < placement->image->function_map->owners->len; i++)
        placement->functions[i].isr = g_hash_table_contains(handlers, GUINT_TO_POINTER(i));
}

static void keep_vectors(SwoopProgram *self, const guint32 *words, guint count, guint64 offset)
{
    for (guint i = 0; count > 0 && i < SWOOP_MAX_VECTORS; i++)
        g_atomic_int_set(&self->vectors[i],
                         i < count && words[i] != 0 ? words[i] + (i > 0 ? offset : 0) : 0);
}

static void add_markers(SwoopProgram *self, const SwoopImage *image)
{
    const SwoopSection *section = swoop_object_section(image->object, SWOOP_MARKER_SECTION);
    if (section == NULL && image->companion != NULL)
        section = swoop_object_section(image->companion, SWOOP_MARKER_SECTION);
    if (section != NULL && section->packing == SWOOP_PACKING_NONE)
        swoop_marker_table_add(self->markers, section->bytes, section->size, section->address);
}

guint32 swoop_program_marker_ports(const SwoopProgram *self)
{
    return swoop_marker_table_ports(self->markers);
}

const SwoopMarker *swoop_program_marker(const SwoopProgram *self, guint port, guint16 id)
{
    return swoop_marker_table_find(self->markers, port, id);
}

gboolean swoop_program_add(SwoopProgram *self, SwoopImage *image, gint64 offset, GError **error)
{
    Placement placement = {.image = image, .offset = offset, .first_index = self->functions->len};
    if (!check_room(self, &placement, error))
        return FALSE;

    const SwoopFunctionMap *function_map = swoop_image_ref(image)->function_map;
    placement.functions = g_new(SwoopFunction, function_map->owners->len);
    g_array_append_val(self->placements, placement);
    for (guint i = 0; i < function_map->owners->len; i++) {
        SwoopFunction *function = &placement.functions[i];
        *function = g_array_index(function_map->owners, SwoopOwner, i).function;
        function->address += offset;
        function->index += placement.first_index;
        g_ptr_array_add(self->functions, function);
    }
    for (guint i = 0; i < function_map->code->len; i++) {
        SwoopCode code = g_array_index(function_map->code, SwoopCode, i);
        code.address += offset;
        code.load_address += offset;
        g_array_append_val(self->code, code);
    }

    g_autoptr(GArray) ranges = self->map;
    SWOOP_FOR_ARRAY (const SwoopMappedRange, range, function_map->map)
        swoop_range_map_add(ranges, range->start + offset, range->end + offset,
                            range->value + placement.first_index);
    self->map = swoop_range_map_flatten(ranges);
    add_markers(self, image);
    set_badges(&placement, image->handlers);
    keep_vectors(self, (guint32 *)image->vectors->data, image->vectors->len, offset);
    return TRUE;
}

SwoopProgram *swoop_program_new_with_symbols(const SwoopProgram *base,
                                             const SwoopPlainSymbol *symbols, guint count)
{
    SwoopProgram *self = swoop_program_new();
    SWOOP_FOR_ARRAY (const Placement, placement, base->placements)
        swoop_program_add(self, placement->image, placement->offset, NULL);
    self->plain_names = g_string_chunk_new(4096);
    self->plain = swoop_plain_functions(symbols, count, self->placements->len > 0,
                                        self->functions->len, self->plain_names);
    g_autoptr(GArray) ranges = self->map;
    SWOOP_FOR_ARRAY (SwoopFunction, function, self->plain) {
        g_ptr_array_add(self->functions, function);
        swoop_range_map_add(ranges, function->address, function->address + function->size,
                            function->index);
    }
    self->map = swoop_range_map_flatten(ranges);
    return self;
}

static gboolean is_vector(const SwoopProgram *self, guint32 word)
{
    const SwoopFunction *function = swoop_program_function_at(self, word & ~1U);
    /* A handler may lie in a ROM or in an image that was not given. */
    if (function == NULL)
        return word == 0 || word % 2 == 1;
    return word == 0 || function->address == (word & ~1U) || function->is_section;
}

void swoop_program_set_vectors(SwoopProgram *self, const guint32 *words, guint count)
{
    g_mutex_lock(&self->lock);
    g_array_set_size(self->target_vectors, 0);
    g_array_append_vals(self->target_vectors, words, MIN(count, SWOOP_MAX_VECTORS));
    g_mutex_unlock(&self->lock);

    guint length = MIN(count, SWOOP_SYSTEM_VECTORS);
    while (length < MIN(count, SWOOP_MAX_VECTORS) && is_vector(self, words[length]))
        length++;

    SWOOP_FOR_ARRAY (const Placement, placement, self->placements) {
        g_autoptr(GHashTable) handlers = g_hash_table_new(NULL, NULL);
        swoop_vectors_apply(placement->image, placement->offset, words, length, handlers);
        if (g_hash_table_size(handlers) == 0)
            continue;
        set_badges(placement, handlers);
        keep_vectors(self, words, length, 0);
    }
}

GArray *swoop_program_target_vectors(SwoopProgram *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return g_array_copy(self->target_vectors);
}

guint32 swoop_program_vector(const SwoopProgram *self, guint number)
{
    return number < SWOOP_MAX_VECTORS ? g_atomic_int_get(&self->vectors[number]) : 0;
}

const SwoopFunction *swoop_program_handler(const SwoopProgram *self, guint exception)
{
    guint32 word = exception > 0 ? swoop_program_vector(self, exception) : 0;
    const SwoopFunction *function = word != 0 ? swoop_program_function_at(self, word & ~1U) : NULL;
    if (function == NULL || function->is_section)
        return NULL;
    const Placement *placement = placement_of(self, function->index);
    const SwoopOwner *vectored = &g_array_index(placement->image->function_map->owners, SwoopOwner,
                                                function->index - placement->first_index);
    const SwoopOwner *owner = swoop_vectors_unwrap(placement->image, vectored, exception);
    return &placement->functions[owner->function.index];
}

guint swoop_program_image_count(const SwoopProgram *self)
{
    return self->placements->len;
}

SwoopImage *swoop_program_image(const SwoopProgram *self, guint index, gint64 *offset)
{
    g_return_val_if_fail(index < self->placements->len, NULL);
    const Placement *placement = &g_array_index(self->placements, Placement, index);
    if (offset != NULL)
        *offset = placement->offset;
    return placement->image;
}

const SwoopImage *swoop_program_image_of(const SwoopProgram *self, const SwoopFunction *function,
                                         gint64 *offset)
{
    const Placement *placement = placement_of(self, function->index);
    *offset = placement->offset;
    return placement->image;
}

const GArray *swoop_program_code(const SwoopProgram *self)
{
    return self->code;
}

const guint8 *swoop_program_bytes(const SwoopProgram *self, guint64 address, guint64 size)
{
    SWOOP_FOR_ARRAY (const SwoopCode, code, self->code)
        if (code->bytes != NULL && code->size >= size &&
            address - code->address <= code->size - size)
            return code->bytes + (address - code->address);
    return NULL;
}

gboolean swoop_program_read_word(const SwoopProgram *self, guint64 address, guint32 *word)
{
    SWOOP_FOR_ARRAY (const Placement, placement, self->placements)
        if (swoop_object_read_word(placement->image->object, address - placement->offset, word))
            return TRUE;
    return FALSE;
}

const GPtrArray *swoop_program_functions(const SwoopProgram *self)
{
    return self->functions;
}

guint swoop_program_function_count(const SwoopProgram *self)
{
    return self->functions->len;
}

const SwoopFunction *swoop_program_function(const SwoopProgram *self, guint index)
{
    g_return_val_if_fail(index < self->functions->len, NULL);
    return g_ptr_array_index(self->functions, index);
}

const SwoopFunction *swoop_program_function_at(const SwoopProgram *self, guint64 address)
{
    guint index = swoop_range_map_find(self->map, address);
    return index == SWOOP_RANGE_MAP_NONE ? NULL : g_ptr_array_index(self->functions, index);
}

gboolean swoop_program_is_alias(const SwoopProgram *self, const SwoopFunction *function,
                                const char *name)
{
    if (function->is_plain || function->is_section)
        return FALSE;
    const Placement *placement = placement_of(self, function->index);
    const SwoopObject *object = placement->image->named;
    guint64 address = function->address - placement->offset;
    gboolean found = FALSE;
    for (guint i = swoop_object_first_symbol(object, address); !found && i < object->symbols->len;
         i++) {
        const SwoopSymbol *symbol = &g_array_index(object->symbols, SwoopSymbol, i);
        if (symbol->address != address)
            break;
        if (symbol->kind != SWOOP_SYMBOL_FUNCTION || g_str_equal(symbol->name, function->symbol) ||
            g_str_has_suffix(function->name, " [veneer]"))
            continue;
        g_autoptr(GStringChunk) strings = g_string_chunk_new(64);
        SwoopName shown = swoop_name_from_symbol(symbol->name, strings);
        found = g_str_equal(symbol->name, name) || g_str_equal(shown.whole, name) ||
                g_str_equal(shown.brief, name);
    }
    return found;
}

gboolean swoop_program_set_aliases(SwoopProgram *self, const SwoopAlias *aliases, guint count)
{
    gboolean differ = FALSE;
    for (guint i = 0; i < SWOOP_MAX_ALIASES; i++) {
        guint packed = i < count ? aliases[i].window / SWOOP_ALIAS_BYTES << 16 |
                                       aliases[i].target / SWOOP_ALIAS_BYTES
                                 : 0;
        differ |= (guint)g_atomic_int_get(&self->aliases[i]) != packed;
        g_atomic_int_set(&self->aliases[i], packed);
    }
    return differ;
}

guint64 swoop_program_unalias(const SwoopProgram *self, guint64 address)
{
    for (guint i = 0, packed;
         i < SWOOP_MAX_ALIASES && (packed = g_atomic_int_get(&self->aliases[i])) != 0; i++) {
        guint64 shown =
            (guint64)(packed & 0xFFFF) * SWOOP_ALIAS_BYTES + address % SWOOP_ALIAS_BYTES;
        if (address / SWOOP_ALIAS_BYTES == packed >> 16 &&
            swoop_program_function_at(self, address) == NULL &&
            swoop_program_function_at(self, shown) != NULL)
            return shown;
    }
    return address;
}

/* Fills in at least one frame. */
static guint read_frames(const Placement *placement, guint64 address, SwoopFrame *frames)
{
    const SwoopImage *image = placement->image;
    frames[0] = (SwoopFrame){0};
    if (image->debug_info == NULL)
        return 1;
    guint count = swoop_debug_info_frames(image->debug_info, address - placement->offset, frames);
    return MAX(count, 1);
}

void swoop_program_read_ahead(SwoopProgram *self, GCancellable *stop)
{
    SWOOP_FOR_ARRAY (const Placement, placement, self->placements)
        if (placement->image->debug_info != NULL)
            swoop_debug_info_read_ahead(placement->image->debug_info, stop);
}

SwoopLocation swoop_program_definition(SwoopProgram *self, const SwoopFunction *function)
{
    if (function->is_section || function->is_plain)
        return (SwoopLocation){0};
    const Placement *placement = placement_of(self, function->index);
    const SwoopImage *image = placement->image;
    if (image->debug_info != NULL) {
        guint64 linked = function->address - placement->offset;
        SwoopLocation declared = swoop_debug_info_function(image->debug_info, linked).defined;
        if (declared.file != NULL && declared.line != 0)
            return declared;
    }
    SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
    const SwoopFrame *own = &frames[read_frames(placement, function->address, frames) - 1];
    if (own->defined.file != NULL && own->defined.line != 0)
        return own->defined;
    /* Assembly declares nothing, so its first instruction stands in. */
    if (own->at.file != NULL)
        return own->at;
    const GArray *owners = image->function_map->owners;
    return (SwoopLocation){
        g_array_index(owners, SwoopOwner, function->index - placement->first_index).file};
}

guint swoop_program_frames_at(SwoopProgram *self, guint64 address,
                              SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH])
{
    const SwoopFunction *function = swoop_program_function_at(self, address);
    if (function == NULL)
        return 0;
    frames[0] = (SwoopFrame){0};
    guint count =
        function->is_plain ? 1 : read_frames(placement_of(self, function->index), address, frames);
    SwoopFrame *own = &frames[count - 1];
    own->name = function->name;
    own->short_name = function->short_name;
    if (function->is_section || own->defined.file == NULL || own->defined.line == 0)
        own->defined = swoop_program_definition(self, function);
    return count;
}

static void add_problem(GStrvBuilder *problems, const SwoopImage *image, const char *problem)
{
    if (problem == NULL)
        return;
    g_autofree char *sentence = g_strconcat(image->display_name, " ", problem, NULL);
    g_strv_builder_add(problems, sentence);
}

char **swoop_program_problems(SwoopProgram *self)
{
    g_autoptr(GStrvBuilder) problems = g_strv_builder_new();
    SWOOP_FOR_ARRAY (const Placement, placement, self->placements) {
        const SwoopImage *image = placement->image;
        add_problem(problems, image, image->lack);
        if (image->debug_info != NULL)
            add_problem(problems, image, swoop_debug_info_problem(image->debug_info));
        if (placement->shares_ram)
            add_problem(problems, image,
                        "runs code in the same RAM as an earlier image, and gets the samples that "
                        "fall there. Name last the image that runs while you record.");
    }
    return g_strv_builder_end(problems);
}
