#include "elf/dwarf/debug-info.h"

#include "elf/dwarf/dwarf-client.h"
#include "elf/dwarf/unit.h"
#include "elf/object/range-map.h"

typedef struct {
    SwoopUnitData *data; /* read, but not yet indexed */
    SwoopUnit *unit;
    SwoopUnit *skimmed; /* enough for a table of functions, and far quicker to read */
} Slot;

struct SwoopDebugInfo {
    const SwoopObject *named;
    const SwoopFunctionMap *function_map;
    GMutex lock;
    SwoopDwarfClient *reader;
    GArray *outline; /* ranges of units by start, which may overlap; NULL until first use */
    guint64 *reach;  /* for each of those, the greatest end so far */
    Slot *slots;
    guint slot_count;
    GArray *variables; /* NULL until first use, and if they cannot be read */
    gboolean has_sought_variables;
    GArray *candidates; /* scratch space for a query */
};

SwoopDebugInfo *swoop_debug_info_new(const SwoopObject *object, const SwoopObject *named)
{
    SwoopDebugInfo *self = g_new0(SwoopDebugInfo, 1);
    self->named = named;
    self->reader = swoop_dwarf_client_new(object);
    self->candidates = g_array_new(FALSE, FALSE, sizeof(guint));
    g_mutex_init(&self->lock);
    return self;
}

void swoop_debug_info_free(SwoopDebugInfo *self)
{
    for (guint i = 0; i < self->slot_count; i++) {
        g_clear_pointer(&self->slots[i].data, swoop_unit_data_free);
        g_clear_pointer(&self->slots[i].unit, swoop_unit_free);
        g_clear_pointer(&self->slots[i].skimmed, swoop_unit_free);
    }
    g_free(self->slots);
    g_free(self->reach);
    g_clear_pointer(&self->outline, g_array_unref);
    g_clear_pointer(&self->variables, g_array_unref);
    g_array_unref(self->candidates);
    swoop_dwarf_client_free(self->reader);
    g_mutex_clear(&self->lock);
    g_free(self);
}

void swoop_debug_info_set_function_map(SwoopDebugInfo *self, const SwoopFunctionMap *function_map)
{
    self->function_map = function_map;
}

const char *swoop_debug_info_problem(SwoopDebugInfo *self)
{
    return swoop_dwarf_client_problem(self->reader);
}

static void ensure_outline(SwoopDebugInfo *self)
{
    if (self->outline != NULL)
        return;
    self->outline = swoop_dwarf_client_outline(self->reader, &self->slot_count);
    self->slots = g_new0(Slot, self->slot_count);
    swoop_range_map_sort(self->outline);
    self->reach = g_new(guint64, self->outline->len);
    guint64 reach = 0;
    for (guint i = 0; i < self->outline->len; i++)
        self->reach[i] = reach = MAX(reach, g_array_index(self->outline, SwoopMappedRange, i).end);
}

static SwoopUnitData *data_of(SwoopDebugInfo *self, guint index)
{
    if (self->slots[index].data == NULL)
        self->slots[index].data = swoop_dwarf_client_read(self->reader, SWOOP_HELPER_READ, index);
    return self->slots[index].data;
}

static SwoopUnit *unit_of(SwoopDebugInfo *self, guint index)
{
    Slot *slot = &self->slots[index];
    if (slot->unit == NULL) {
        slot->unit = swoop_unit_new(data_of(self, index), self->named, self->function_map);
        slot->data = NULL;
    }
    return slot->unit;
}

static SwoopUnit *functions_of(SwoopDebugInfo *self, guint index)
{
    Slot *slot = &self->slots[index];
    if (slot->unit != NULL || slot->data != NULL)
        return unit_of(self, index);
    if (slot->skimmed == NULL)
        slot->skimmed =
            swoop_unit_new(swoop_dwarf_client_read(self->reader, SWOOP_HELPER_SKIM, index),
                           self->named, self->function_map);
    return slot->skimmed;
}

static int by_number(gconstpointer a, gconstpointer b)
{
    return SWOOP_COMPARE(*(const guint *)a, *(const guint *)b);
}

/* Several units claim an address if the linker merged their copies of an inline function. The
 * linker keeps the first copy, so the units are tried in order. */
static void find_candidates(SwoopDebugInfo *self, guint64 address)
{
    g_array_set_size(self->candidates, 0);
    for (guint i = swoop_range_map_rank(self->outline, address);
         i-- > 0 && self->reach[i] > address;) {
        const SwoopMappedRange *range = &g_array_index(self->outline, SwoopMappedRange, i);
        if (address < range->end)
            g_array_append_val(self->candidates, range->value);
    }
    g_array_sort(self->candidates, by_number);
}

typedef SwoopUnit *(*UnitFunc)(SwoopDebugInfo *self, guint index);

static guint find_frames(SwoopDebugInfo *self, UnitFunc get_unit, guint64 address,
                         SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH])
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    ensure_outline(self);
    find_candidates(self, address);

    guint count = 0;
    SwoopFrame line_only = {0};
    SWOOP_FOR_ARRAY (const guint, index, self->candidates) {
        SwoopCoverage coverage = swoop_unit_frames(get_unit(self, *index), address, frames, &count);
        if (coverage == SWOOP_COVERS_FUNCTION)
            return count;
        if (coverage == SWOOP_COVERS_LINE && line_only.at.file == NULL)
            line_only = frames[0];
    }
    frames[0] = line_only;
    return count;
}

guint swoop_debug_info_frames(SwoopDebugInfo *self, guint64 address,
                              SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH])
{
    return find_frames(self, unit_of, address, frames);
}

SwoopFrame swoop_debug_info_function(SwoopDebugInfo *self, guint64 address)
{
    SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
    guint count = find_frames(self, functions_of, address, frames);
    return count > 0 ? frames[count - 1] : (SwoopFrame){0};
}

void swoop_debug_info_describe_source(SwoopDebugInfo *self, const char *path,
                                      SwoopSourceFacts *facts)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    for (guint i = 0; i < self->slot_count; i++) {
        SwoopUnit *known =
            self->slots[i].unit != NULL ? self->slots[i].unit : self->slots[i].skimmed;
        if (known != NULL && swoop_unit_has_file(known, path))
            swoop_unit_describe_source(unit_of(self, i), path, facts);
    }
}

void swoop_debug_info_read_ahead(SwoopDebugInfo *self, GCancellable *stop)
{
    for (guint i = 0; !g_cancellable_is_cancelled(stop); i++) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
        ensure_outline(self);
        guint count = self->outline->len;
        if (i == 2 * count) {
            swoop_dwarf_client_rest(self->reader);
            return;
        }
        /* First what every table needs, then the lines. */
        guint index = g_array_index(self->outline, SwoopMappedRange, i % count).value;
        (i < count ? functions_of : unit_of)(self, index);
    }
}

gboolean swoop_debug_info_find_member(SwoopDebugInfo *self, const char *path, SwoopMember *member)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    ensure_outline(self); /* which hides the units that would stop libdwarf */
    return swoop_dwarf_client_find_member(self->reader, path, member);
}

const GArray *swoop_debug_info_variables(SwoopDebugInfo *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    ensure_outline(self);
    if (!self->has_sought_variables)
        self->variables = swoop_dwarf_client_variables(self->reader);
    self->has_sought_variables = TRUE;
    return self->variables;
}

SwoopPlaceFacts *swoop_debug_info_describe(SwoopDebugInfo *self, guint64 entry, const char *steps)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    ensure_outline(self);
    return swoop_dwarf_client_describe(self->reader, entry, steps);
}

void swoop_debug_info_list_inlined(SwoopDebugInfo *self, GArray *addresses)
{
    /* The lock is let go between units, so that a live profile is not held up. */
    for (guint i = 0;; i++) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
        ensure_outline(self);
        if (i == self->slot_count)
            return;
        swoop_unit_list_inlined(unit_of(self, i), addresses);
    }
}

gboolean swoop_debug_info_find_rule(SwoopDebugInfo *self, SwoopHelperPlace place,
                                    SwoopUnwindRule *rule)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return swoop_dwarf_client_find_rule(self->reader, place, rule);
}

static int by_address_then_size(gconstpointer first, gconstpointer second)
{
    const SwoopSymbol *a = first, *b = second;
    return a->address != b->address ? SWOOP_COMPARE(a->address, b->address)
                                    : SWOOP_COMPARE(a->size, b->size);
}

/* With no symbols to ask, the real function at 0 is the one that best fills the room before the
 * next function; of equals, the one from that function's unit. No function at 0 is real if the room
 * holds a vector table, whose second word would point at a function. */
static void drop_dead_functions(const SwoopObject *object, GArray *symbols)
{
    const SwoopSymbol *all = (const SwoopSymbol *)symbols->data;
    guint at_zero = 0;
    while (at_zero < symbols->len && all[at_zero].address == 0)
        at_zero++;
    const SwoopSymbol *next = at_zero < symbols->len ? &all[at_zero] : NULL;

    guint64 room = next != NULL ? next->address : G_MAXUINT64;
    guint section = swoop_range_map_find(object->memory, 0);
    if (section != SWOOP_RANGE_MAP_NONE)
        room = MIN(room, g_array_index(object->sections, SwoopSection, section).size);
    guint32 reset = 0;
    swoop_object_read_word(object, 4, &reset);
    for (guint i = at_zero; i < symbols->len; i++) {
        if (object->arm && all[i].address + 1 == reset)
            room = 0;
    }

    SwoopSymbol best = {0};
    for (guint i = 0; i < at_zero && all[i].size <= room; i++) {
        if (all[i].size > best.size || (next != NULL && all[i].section == next->section))
            best = all[i];
    }
    g_array_remove_range(symbols, 0, at_zero);
    if (best.size > 0)
        g_array_prepend_val(symbols, best);
}

GArray *swoop_debug_info_list_functions(SwoopDebugInfo *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(SwoopSymbol));
    ensure_outline(self);
    for (guint index = 0; index < self->slot_count; index++) {
        const SwoopUnitData *data = data_of(self, index);
        SWOOP_FOR_ARRAY (const SwoopAddressRange, range, data->ranges) {
            if (range->scope == SWOOP_NO_INDEX ||
                g_array_index(data->scopes, SwoopScope, range->scope).caller != SWOOP_NO_INDEX)
                continue;
            SwoopSymbol symbol = {
                .name = swoop_unit_data_symbol(data, range->scope),
                .address = self->named->arm ? range->start & ~(guint64)1 : range->start,
                .size = range->end - range->start,
                .section = index, /* the caller assigns sections; until then, the unit */
                .kind = SWOOP_SYMBOL_FUNCTION,
            };
            if (*symbol.name != '\0' && range->start < range->end)
                g_array_append_val(symbols, symbol);
        }
    }
    swoop_dwarf_client_rest(self->reader);
    g_array_sort(symbols, by_address_then_size);
    drop_dead_functions(self->named, symbols);
    return symbols;
}
