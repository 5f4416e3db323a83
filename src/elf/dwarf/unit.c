#include "elf/dwarf/unit.h"

#include "elf/object/build-path.h"
#include "elf/object/names.h"
#include "elf/object/range-map.h"

#include <string.h>

#define MAX_PADDING 3

struct SwoopUnit {
    SwoopUnitData *data;
    const SwoopLayout *layout;
    const char **paths;
    GArray *scope_map, *sequence_map; /* flattened spans */
    GHashTable *names;                /* from a symbol's offset to its SwoopName */
    GStringChunk *strings;
};

/* The linker leaves the DWARF of the code that it drops, and points it at address 0 or just after.
 * Where flash starts at 0 that is on top of live code, so DWARF counts only if the symbols bear it
 * out. */
typedef struct {
    const SwoopUnitData *data;
    const SwoopObject *object;
    const SwoopLayout *layout;
    gboolean *live;          /* by scope */
    gboolean claims_zero;    /* some function of this unit, live or not, starts at 0 */
    const SwoopScope *first; /* the live one that does */
} Sieve;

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

static gboolean is_function_at_zero(const Sieve *sieve, const SwoopRange *range)
{
    const SwoopOwner *owner = swoop_layout_entry_at(sieve->layout, 0);
    if (owner == NULL || range->end > owner->function.size + MAX_PADDING)
        return FALSE;
    const char *name = swoop_unit_data_symbol(sieve->data, range->scope);
    gboolean named = is_symbol_of(owner->function.symbol, name);
    const GArray *symbols = sieve->object->symbols;
    for (guint i = 0; i < symbols->len && g_array_index(symbols, SwoopSymbol, i).address == 0; i++)
        named |= is_symbol_of(g_array_index(symbols, SwoopSymbol, i).name, name);
    return named;
}

static gboolean is_live_function(Sieve *sieve, const SwoopRange *range)
{
    if (range->start == 0) {
        sieve->claims_zero = TRUE;
        if (!is_function_at_zero(sieve, range))
            return FALSE;
        sieve->first = &g_array_index(sieve->data->scopes, SwoopScope, range->scope);
        return TRUE;
    }
    const SwoopOwner *owner = swoop_layout_owner_at(sieve->layout, range->start);
    return owner != NULL && (!owner->sized || owner->function.address == range->start);
}

static GArray *map_scopes(Sieve *sieve)
{
    const SwoopUnitData *data = sieve->data;
    for (guint i = 0; i < data->ranges->len; i++) {
        SwoopRange *range = &g_array_index(data->ranges, SwoopRange, i);
        if (range->scope == SWOOP_NO_INDEX ||
            g_array_index(data->scopes, SwoopScope, range->scope).caller != SWOOP_NO_INDEX)
            continue;
        /* Assemblers leave the Thumb bit in. */
        if (sieve->object->arm && range->start % 2 == 1) {
            range->start--;
            range->end &= ~(guint64)1;
        }
        if (is_live_function(sieve, range))
            sieve->live[range->scope] = TRUE;
        else if (range->start == 0)
            range->end = 0;
    }
    for (guint i = 0; i < data->scopes->len; i++) {
        guint32 caller = g_array_index(data->scopes, SwoopScope, i).caller;
        if (caller != SWOOP_NO_INDEX)
            sieve->live[i] = sieve->live[caller];
    }

    g_autoptr(GArray) spans = swoop_spans_new();
    for (guint i = 0; i < data->ranges->len; i++) {
        const SwoopRange *range = &g_array_index(data->ranges, SwoopRange, i);
        if (range->scope != SWOOP_NO_INDEX && sieve->live[range->scope])
            swoop_spans_add(spans, range->start, range->end, range->scope);
    }
    return swoop_spans_flatten(spans);
}

static gboolean ends_with_a_function(const Sieve *sieve, const SwoopSequence *sequence)
{
    for (guint padding = 0; padding <= MAX_PADDING && padding < sequence->end; padding++) {
        const SwoopOwner *owner = swoop_layout_owner_at(sieve->layout, sequence->end - 1 - padding);
        if (owner != NULL && !owner->function.is_section)
            return owner->function.address + owner->function.size <= sequence->end + MAX_PADDING;
    }
    return FALSE;
}

/* At most one sequence at 0 is real. A dropped function may be just as long as the live one, so
 * the one that starts nearest to the live one's declaration wins. */
static const SwoopSequence *choose_sequence_at_zero(const Sieve *sieve)
{
    if (sieve->first == NULL && (sieve->claims_zero || !swoop_layout_entry_at(sieve->layout, 0)))
        return NULL;
    const SwoopSequence *best = NULL;
    guint64 best_distance = G_MAXUINT64;
    for (guint i = 0; i < sieve->data->sequences->len; i++) {
        const SwoopSequence *sequence = &g_array_index(sieve->data->sequences, SwoopSequence, i);
        if (sequence->start != 0 || !ends_with_a_function(sieve, sequence))
            continue;
        SwoopPlace place = g_array_index(sieve->data->rows, SwoopRow, sequence->first_row).place;
        guint64 distance = 0;
        if (sieve->first != NULL)
            distance = place.file != sieve->first->defined.file
                           ? G_MAXUINT32
                           : (guint32)(place.line - sieve->first->defined.line);
        if (distance < best_distance) {
            best = sequence;
            best_distance = distance;
        }
    }
    return best;
}

static GArray *map_sequences(const Sieve *sieve)
{
    const SwoopSequence *at_zero = choose_sequence_at_zero(sieve);
    g_autoptr(GArray) spans = swoop_spans_new();
    for (guint i = 0; i < sieve->data->sequences->len; i++) {
        const SwoopSequence *sequence = &g_array_index(sieve->data->sequences, SwoopSequence, i);
        if (sequence->start != 0 || sequence == at_zero)
            swoop_spans_add(spans, sequence->start, sequence->end, i);
    }
    swoop_spans_sort(spans); /* armclang's may run on over the start of the next */
    return swoop_spans_flatten(spans);
}

SwoopUnit *swoop_unit_new(SwoopUnitData *data, const SwoopObject *object, const SwoopLayout *layout)
{
    SwoopUnit *self = g_new(SwoopUnit, 1);
    self->data = data;
    self->layout = layout;
    self->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->strings = g_string_chunk_new(1024);
    self->paths = g_new0(const char *, data->files->len);

    g_autofree gboolean *live = g_new0(gboolean, data->scopes->len + 1);
    Sieve sieve = {data, object, layout, live};
    self->scope_map = map_scopes(&sieve);
    self->sequence_map = map_sequences(&sieve);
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

static SwoopLocation locate(SwoopUnit *self, SwoopPlace place)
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

static const SwoopRow *find_row(const SwoopUnit *self, guint64 address)
{
    guint index = swoop_spans_find(self->sequence_map, address);
    if (index == SWOOP_SPAN_NONE)
        return NULL;
    const SwoopSequence *sequence = &g_array_index(self->data->sequences, SwoopSequence, index);
    const SwoopRow *row = &g_array_index(self->data->rows, SwoopRow, sequence->first_row);
    for (guint count = sequence->rows; count > 1; count -= count / 2) {
        if (row[count / 2].address <= address)
            row += count / 2;
    }
    const SwoopOwner *owner = swoop_layout_owner_at(self->layout, address);
    gboolean is_earlier_functions = owner != NULL && !owner->function.is_section &&
                                    row->address < owner->function.address &&
                                    sequence->end < owner->function.address + owner->function.size;
    return is_earlier_functions ? NULL : row;
}

SwoopCoverage swoop_unit_frames(SwoopUnit *self, guint64 address,
                                SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH], guint *count)
{
    const SwoopRow *row = find_row(self, address);
    guint index = swoop_spans_find(self->scope_map, address);
    if (row == NULL && index == SWOOP_SPAN_NONE)
        return SWOOP_COVERS_NOTHING;

    SwoopFrame *frame = frames;
    *frame = (SwoopFrame){.at = row != NULL ? locate(self, row->place) : (SwoopLocation){0}};
    *count = 1;
    if (index == SWOOP_SPAN_NONE)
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

static gboolean is_in_file(SwoopUnit *self, SwoopPlace place, const char *path)
{
    return g_strcmp0(locate(self, place).file, path) == 0;
}

gboolean swoop_unit_has_file(SwoopUnit *self, const char *path)
{
    for (guint32 file = 0; file < self->data->files->len; file++)
        if (is_in_file(self, (SwoopPlace){file}, path))
            return TRUE;
    return FALSE;
}

void swoop_unit_describe_source(SwoopUnit *self, const char *path, SwoopSourceFacts *facts)
{
    const SwoopUnitData *data = self->data;
    g_autofree gboolean *is_it = g_new(gboolean, data->files->len + 1);
    for (guint32 file = 0; file < data->files->len; file++) {
        const SwoopMd5 *md5 = &g_array_index(data->checksums, SwoopMd5, file);
        is_it[file] = is_in_file(self, (SwoopPlace){file}, path);
        if (is_it[file] && memcmp(md5, &(SwoopMd5){0}, sizeof *md5) != 0)
            g_array_append_val(facts->checksums, *md5);
    }
    for (guint i = 0; i < data->rows->len; i++) {
        SwoopPlace place = g_array_index(data->rows, SwoopRow, i).place;
        if (place.file != SWOOP_NO_INDEX && is_it[place.file] && place.line != 0)
            g_hash_table_add(facts->code_lines, GUINT_TO_POINTER(place.line));
    }
    for (guint i = 0; i < data->scopes->len; i++) {
        const SwoopScope *scope = &g_array_index(data->scopes, SwoopScope, i);
        const char *name = data->text->data + (scope->plain != 0 ? scope->plain : scope->symbol);
        if (scope->defined.file != SWOOP_NO_INDEX && is_it[scope->defined.file] &&
            scope->defined.line != 0)
            g_hash_table_insert(facts->definitions, GUINT_TO_POINTER(scope->defined.line),
                                (gpointer)name);
    }
}
