#include "elf/dwarf/unit.h"

#include "elf/object/build-path.h"
#include "elf/object/names.h"
#include "elf/object/range-map.h"

#include <string.h>

#define MAX_PADDING 3

struct SwoopUnit {
    SwoopUnitData *data;
    const SwoopFunctionMap *function_map;
    const char **paths;
    GArray *scope_map, *sequence_map; /* flattened ranges */
    GHashTable *names;                /* from a symbol's offset to its SwoopName */
    GStringChunk *strings;
};

/* The linker leaves the DWARF of the code that it drops, and points it at address 0 or just after.
 * Where flash starts at 0 that is on top of live code, so DWARF counts only if the symbols bear it
 * out. */
typedef struct {
    const SwoopUnitData *data;
    const SwoopObject *object;
    const SwoopFunctionMap *function_map;
    gboolean *live;          /* by scope */
    gboolean claims_zero;    /* some function of this unit, live or not, starts at 0 */
    const SwoopScope *first; /* the live one that does */
} Liveness;

static gboolean is_symbol_of(const char *symbol, const char *name)
{
    gsize length = strlen(name);
    if (length == 0)
        return FALSE;
    if (strncmp(symbol, name, length) == 0)
        return symbol[length] == '\0' || symbol[length] == '.';
    /* GCC gives a static C++ function no mangled name. */
    g_autofree char *mangled = g_strdup_printf("%zu%s", length, name);
    return g_str_has_prefix(symbol, "_Z") && strstr(symbol, mangled) != NULL;
}

static gboolean is_function_at_zero(const Liveness *liveness, const SwoopAddressRange *range)
{
    const SwoopOwner *owner = swoop_function_map_entry_at(liveness->function_map, 0);
    if (owner == NULL || range->end > owner->function.size + MAX_PADDING)
        return FALSE;
    const char *name = swoop_unit_data_symbol(liveness->data, range->scope);
    gboolean named = is_symbol_of(owner->function.symbol, name);
    const GArray *symbols = liveness->object->symbols;
    for (guint i = 0; i < symbols->len && g_array_index(symbols, SwoopSymbol, i).address == 0; i++)
        named |= is_symbol_of(g_array_index(symbols, SwoopSymbol, i).name, name);
    return named;
}

static gboolean is_live_function(Liveness *liveness, const SwoopAddressRange *range)
{
    if (range->start == 0) {
        liveness->claims_zero = TRUE;
        if (!is_function_at_zero(liveness, range))
            return FALSE;
        liveness->first = &g_array_index(liveness->data->scopes, SwoopScope, range->scope);
        return TRUE;
    }
    const SwoopOwner *owner = swoop_function_map_owner_at(liveness->function_map, range->start);
    return owner != NULL && (!owner->sized || owner->function.address == range->start);
}

static GArray *map_scopes(Liveness *liveness)
{
    const SwoopUnitData *data = liveness->data;
    SWOOP_FOR_ARRAY (SwoopAddressRange, range, data->ranges) {
        if (range->scope == SWOOP_NO_INDEX ||
            g_array_index(data->scopes, SwoopScope, range->scope).caller != SWOOP_NO_INDEX)
            continue;
        /* Assemblers leave the Thumb bit in. */
        if (liveness->object->arm && range->start % 2 == 1) {
            range->start--;
            range->end &= ~(guint64)1;
        }
        if (is_live_function(liveness, range))
            liveness->live[range->scope] = TRUE;
        else if (range->start == 0)
            range->end = 0;
    }
    for (guint i = 0; i < data->scopes->len; i++) {
        guint32 caller = g_array_index(data->scopes, SwoopScope, i).caller;
        if (caller != SWOOP_NO_INDEX)
            liveness->live[i] = liveness->live[caller];
    }

    g_autoptr(GArray) ranges = swoop_range_map_new();
    SWOOP_FOR_ARRAY (const SwoopAddressRange, range, data->ranges)
        if (range->scope != SWOOP_NO_INDEX && liveness->live[range->scope])
            swoop_range_map_add(ranges, range->start, range->end, range->scope);
    return swoop_range_map_flatten(ranges);
}

static gboolean ends_with_a_function(const Liveness *liveness, const SwoopSequence *sequence)
{
    for (guint padding = 0; padding <= MAX_PADDING && padding < sequence->end; padding++) {
        const SwoopOwner *owner =
            swoop_function_map_owner_at(liveness->function_map, sequence->end - 1 - padding);
        if (owner != NULL && !owner->function.is_section)
            return owner->function.address + owner->function.size <= sequence->end + MAX_PADDING;
    }
    return FALSE;
}

/* At most one sequence at 0 is real. A dropped function may be just as long as the live one, so
 * the one that starts nearest to the live one's declaration wins. */
static const SwoopSequence *choose_sequence_at_zero(const Liveness *liveness)
{
    if (liveness->first == NULL &&
        (liveness->claims_zero || !swoop_function_map_entry_at(liveness->function_map, 0)))
        return NULL;
    const SwoopSequence *best = NULL;
    guint64 best_distance = G_MAXUINT64;
    SWOOP_FOR_ARRAY (const SwoopSequence, sequence, liveness->data->sequences) {
        if (sequence->start != 0 || !ends_with_a_function(liveness, sequence))
            continue;
        SwoopFileLine place =
            g_array_index(liveness->data->rows, SwoopLineRow, sequence->first_row).place;
        guint64 distance = 0;
        if (liveness->first != NULL)
            distance = place.file != liveness->first->defined.file
                           ? G_MAXUINT32
                           : (guint32)(place.line - liveness->first->defined.line);
        if (distance < best_distance) {
            best = sequence;
            best_distance = distance;
        }
    }
    return best;
}

static GArray *map_sequences(const Liveness *liveness)
{
    const SwoopSequence *at_zero = choose_sequence_at_zero(liveness);
    g_autoptr(GArray) ranges = swoop_range_map_new();
    for (guint i = 0; i < liveness->data->sequences->len; i++) {
        const SwoopSequence *sequence = &g_array_index(liveness->data->sequences, SwoopSequence, i);
        if (sequence->start != 0 || sequence == at_zero)
            swoop_range_map_add(ranges, sequence->start, sequence->end, i);
    }
    swoop_range_map_sort(ranges); /* armclang's may run on over the start of the next */
    return swoop_range_map_flatten(ranges);
}

SwoopUnit *swoop_unit_new(SwoopUnitData *data, const SwoopObject *object,
                          const SwoopFunctionMap *function_map)
{
    SwoopUnit *self = g_new(SwoopUnit, 1);
    self->data = data;
    self->function_map = function_map;
    self->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->strings = g_string_chunk_new(1024);
    self->paths = g_new0(const char *, data->files->len);

    g_autofree gboolean *live = g_new0(gboolean, data->scopes->len + 1);
    Liveness liveness = {data, object, function_map, live};
    self->scope_map = map_scopes(&liveness);
    self->sequence_map = map_sequences(&liveness);
    return self;
}

void swoop_unit_free(SwoopUnit *self)
{
    swoop_unit_data_free(self->data);
    g_free(self->paths);
    g_array_unref(self->scope_map);
    g_array_unref(self->sequence_map);
    g_hash_table_unref(self->names);
    g_string_chunk_free(self->strings);
    g_free(self);
}

static SwoopLocation locate(SwoopUnit *self, SwoopFileLine place)
{
    if (place.file == SWOOP_NO_INDEX)
        return (SwoopLocation){0};
    if (self->paths[place.file] == NULL) {
        g_autofree char *path = swoop_text_printable(
            self->data->text->data + g_array_index(self->data->files, guint32, place.file));
        self->paths[place.file] = g_intern_string(path);
    }
    return (SwoopLocation){self->paths[place.file], place.line};
}

static SwoopName name_of(SwoopUnit *self, const SwoopScope *scope)
{
    SwoopName *name = g_hash_table_lookup(self->names, GUINT_TO_POINTER(scope->symbol));
    if (name == NULL) {
        const char *symbol = self->data->text->data + scope->symbol;
        name = g_new(SwoopName, 1);
        *name = swoop_name_from_symbol(*symbol != '\0' ? symbol : "(unnamed)", self->strings);
        g_hash_table_insert(self->names, GUINT_TO_POINTER(scope->symbol), name);
    }
    return *name;
}

static const SwoopLineRow *find_row(const SwoopUnit *self, guint64 address)
{
    guint index = swoop_range_map_find(self->sequence_map, address);
    if (index == SWOOP_RANGE_MAP_NONE)
        return NULL;
    const SwoopSequence *sequence = &g_array_index(self->data->sequences, SwoopSequence, index);
    const SwoopLineRow *row = &g_array_index(self->data->rows, SwoopLineRow, sequence->first_row);
    for (guint count = sequence->rows; count > 1; count -= count / 2) {
        if (row[count / 2].address <= address)
            row += count / 2;
    }
    const SwoopOwner *owner = swoop_function_map_owner_at(self->function_map, address);
    gboolean is_earlier_functions = owner != NULL && !owner->function.is_section &&
                                    row->address < owner->function.address &&
                                    sequence->end < owner->function.address + owner->function.size;
    return is_earlier_functions ? NULL : row;
}

SwoopCoverage swoop_unit_frames(SwoopUnit *self, guint64 address,
                                SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH], guint *count)
{
    const SwoopLineRow *row = find_row(self, address);
    guint index = swoop_range_map_find(self->scope_map, address);
    if (row == NULL && index == SWOOP_RANGE_MAP_NONE)
        return SWOOP_COVERS_NOTHING;

    SwoopFrame *frame = frames;
    *frame = (SwoopFrame){.at = row != NULL ? locate(self, row->place) : (SwoopLocation){0}};
    *count = 1;
    if (index == SWOOP_RANGE_MAP_NONE)
        return SWOOP_COVERS_LINE;

    for (;;) {
        const SwoopScope *scope = &g_array_index(self->data->scopes, SwoopScope, index);
        frame->defined = locate(self, scope->defined);
        if (scope->caller == SWOOP_NO_INDEX) {
            frame->name = swoop_unit_data_symbol(self->data, index);
            frame->short_name = self->data->text->data + scope->plain;
            return SWOOP_COVERS_FUNCTION;
        }
        SwoopName name = name_of(self, scope);
        frame->name = name.whole;
        frame->short_name = name.brief;
        /* A chain that is too deep loses its outer levels, but not its owner. */
        if (*count < SWOOP_MAX_INLINE_DEPTH)
            frame = &frames[(*count)++];
        *frame = (SwoopFrame){.at = locate(self, scope->called)};
        index = scope->caller;
    }
}

void swoop_unit_list_inlined(const SwoopUnit *self, GArray *addresses)
{
    SWOOP_FOR_ARRAY (const SwoopMappedRange, range, self->scope_map)
        if (g_array_index(self->data->scopes, SwoopScope, range->value).caller != SWOOP_NO_INDEX)
            g_array_append_val(addresses, range->start);
}

static gboolean is_in_file(SwoopUnit *self, SwoopFileLine place, const char *path)
{
    return g_strcmp0(locate(self, place).file, path) == 0;
}

gboolean swoop_unit_has_file(SwoopUnit *self, const char *path)
{
    for (guint32 file = 0; file < self->data->files->len; file++)
        if (is_in_file(self, (SwoopFileLine){file}, path))
            return TRUE;
    return FALSE;
}

void swoop_unit_describe_source(SwoopUnit *self, const char *path, SwoopSourceFacts *facts)
{
    const SwoopUnitData *data = self->data;
    g_autofree gboolean *is_it = g_new(gboolean, data->files->len + 1);
    for (guint32 file = 0; file < data->files->len; file++) {
        const SwoopMd5 *md5 = &g_array_index(data->checksums, SwoopMd5, file);
        is_it[file] = is_in_file(self, (SwoopFileLine){file}, path);
        if (is_it[file] && memcmp(md5, &(SwoopMd5){0}, sizeof *md5) != 0)
            g_array_append_val(facts->checksums, *md5);
    }
    SWOOP_FOR_ARRAY (const SwoopLineRow, row, data->rows)
        if (row->place.file != SWOOP_NO_INDEX && is_it[row->place.file] && row->place.line != 0)
            g_hash_table_add(facts->code_lines, GUINT_TO_POINTER(row->place.line));
    SWOOP_FOR_ARRAY (const SwoopScope, scope, data->scopes) {
        const char *name = data->text->data + (scope->plain != 0 ? scope->plain : scope->symbol);
        if (scope->defined.file != SWOOP_NO_INDEX && is_it[scope->defined.file] &&
            scope->defined.line != 0)
            g_hash_table_insert(facts->definitions, GUINT_TO_POINTER(scope->defined.line),
                                (gpointer)name);
    }
}
