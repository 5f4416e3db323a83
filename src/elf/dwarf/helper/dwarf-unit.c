#include "elf/dwarf/helper/dwarf-unit.h"

#include "elf/dwarf/helper/dwarf-attributes.h"
#include "elf/dwarf/helper/dwarf-lines.h"

#define MAX_NESTING 512
#define MAX_REFERENCES 8 /* from an inlined call to its origin, to its declaration, and so on */

/* What an entry and those that it refers to say about a function. */
typedef struct {
    guint32 symbol; /* 0, the empty string, if unknown */
    guint32 plain;
    gboolean mangled;
    SwoopFileLine defined;
} Identity;

typedef struct {
    SwoopDwarfJob job;
    Dwarf_Addr base;        /* of the unit's range lists */
    gboolean nests_code;    /* whether types and namespaces have to be searched */
    gboolean skims;         /* whether the insides of functions are left out */
    GHashTable *identities; /* by the entry's offset */
} Walk;

static void add_range(Walk *walk, guint64 start, guint64 end, guint32 scope)
{
    SwoopAddressRange range = {start, end, scope};
    if (start < end)
        g_array_append_val(walk->job.data->ranges, range);
}

static void read_old_range_list(Walk *walk, Dwarf_Die die, Dwarf_Off offset, guint32 scope)
{
    Dwarf_Debug debug = walk->job.file->debug;
    Dwarf_Ranges *list;
    Dwarf_Signed count;
    Dwarf_Unsigned size;
    Dwarf_Off real_offset;
    if (dwarf_get_ranges_b(debug, offset, die, &real_offset, &list, &count, &size, NULL) !=
        DW_DLV_OK)
        return;
    Dwarf_Addr base = walk->base;
    for (Dwarf_Signed i = 0; i < count; i++) {
        if (list[i].dwr_type == DW_RANGES_ADDRESS_SELECTION)
            base = list[i].dwr_addr2;
        else if (list[i].dwr_type == DW_RANGES_ENTRY)
            add_range(walk, base + list[i].dwr_addr1, base + list[i].dwr_addr2, scope);
    }
    swoop_dwarf_free_ranges(debug, list, count);
}

static void read_new_range_list(Walk *walk, Dwarf_Attribute attribute, Dwarf_Half form,
                                Dwarf_Unsigned value, guint32 scope)
{
    Dwarf_Rnglists_Head list;
    Dwarf_Unsigned count, offset;
    if (dwarf_rnglists_get_rle_head(attribute, form, value, &list, &count, &offset, NULL) !=
        DW_DLV_OK)
        return;
    Dwarf_Addr base = walk->base;
    for (Dwarf_Unsigned i = 0; i < count; i++) {
        unsigned size, kind;
        Dwarf_Unsigned raw_start, raw_end, start, end;
        Dwarf_Bool unavailable = FALSE;
        if (dwarf_get_rnglists_entry_fields_a(list, i, &size, &kind, &raw_start, &raw_end,
                                              &unavailable, &start, &end, NULL) != DW_DLV_OK)
            break;
        if (kind == DW_RLE_offset_pair)
            add_range(walk, base + raw_start, base + raw_end, scope);
        else if (kind == DW_RLE_base_address || kind == DW_RLE_base_addressx)
            base = kind == DW_RLE_base_address ? raw_start : start;
        else if (kind != DW_RLE_end_of_list && !unavailable)
            add_range(walk, start, end, scope);
    }
    dwarf_dealloc_rnglists_head(list);
}

static void read_range_list(Walk *walk, Dwarf_Die die, Dwarf_Attribute attribute, guint32 scope)
{
    Dwarf_Half form;
    Dwarf_Unsigned value;
    if (dwarf_whatform(attribute, &form, NULL) != DW_DLV_OK ||
        (form == DW_FORM_rnglistx ? dwarf_formudata(attribute, &value, NULL)
                                  : dwarf_global_formref(attribute, &value, NULL)) != DW_DLV_OK)
        return;
    if (walk->job.unit->version >= 5)
        read_new_range_list(walk, attribute, form, value, scope);
    else
        read_old_range_list(walk, die, value, scope);
}

/* Returns whether the entry has any code. */
static gboolean read_ranges(Walk *walk, Dwarf_Die die, guint32 scope)
{
    guint before = walk->job.data->ranges->len;
    Dwarf_Attribute attribute;
    Dwarf_Addr start, end;
    Dwarf_Half form;
    enum Dwarf_Form_Class class;
    if (dwarf_attr(die, DW_AT_ranges, &attribute, NULL) == DW_DLV_OK) {
        read_range_list(walk, die, attribute, scope);
        dwarf_dealloc_attribute(attribute);
    } else if (dwarf_lowpc(die, &start, NULL) == DW_DLV_OK &&
               dwarf_highpc_b(die, &end, &form, &class, NULL) == DW_DLV_OK) {
        add_range(walk, start, class == DW_FORM_CLASS_CONSTANT ? start + end : end, scope);
    }
    return walk->job.data->ranges->len > before;
}

static SwoopFileLine read_place(Walk *walk, SwoopDwarfUnit *unit, Dwarf_Die die,
                                Dwarf_Half file_name, Dwarf_Half line_name)
{
    SwoopFileLine place = {SWOOP_NO_INDEX, 0};
    Dwarf_Unsigned number;
    if (swoop_dwarf_number(die, file_name, &number))
        place.file = swoop_dwarf_add_file(&walk->job, unit, number);
    if (swoop_dwarf_number(die, line_name, &number))
        place.line = number;
    return place;
}

static Identity identify_at(Walk *walk, Dwarf_Off offset, guint depth);

static Identity identify(Walk *walk, SwoopDwarfUnit *unit, Dwarf_Die die, guint depth)
{
    Identity identity = {.defined.file = SWOOP_NO_INDEX};
    Dwarf_Off origin;
    if (depth < MAX_REFERENCES && (swoop_dwarf_reference(die, DW_AT_abstract_origin, &origin) ||
                                   swoop_dwarf_reference(die, DW_AT_specification, &origin)))
        identity = identify_at(walk, origin, depth + 1);

    char *name;
    if (!identity.mangled) {
        identity.mangled = swoop_dwarf_text(die, DW_AT_linkage_name, &name) ||
                           swoop_dwarf_text(die, DW_AT_MIPS_linkage_name, &name);
        identity.plain = identity.mangled ? identity.symbol : 0;
        if (identity.mangled)
            identity.symbol = swoop_dwarf_add_text(&walk->job, name);
        if (swoop_dwarf_text(die, DW_AT_name, &name))
            *(identity.mangled ? &identity.plain : &identity.symbol) =
                swoop_dwarf_add_text(&walk->job, name);
    }

    /* A definition repeats only what differs from its declaration. */
    SwoopFileLine place = read_place(walk, unit, die, DW_AT_decl_file, DW_AT_decl_line);
    if (place.file != SWOOP_NO_INDEX)
        identity.defined.file = place.file;
    if (place.line != 0)
        identity.defined.line = place.line;
    return identity;
}

static Identity identify_at(Walk *walk, Dwarf_Off offset, guint depth)
{
    const Identity *known = g_hash_table_lookup(walk->identities, GSIZE_TO_POINTER(offset));
    if (known != NULL)
        return *known;

    /* With link-time optimisation the origin lies in another unit, with its own file numbers. */
    Identity identity = {.defined.file = SWOOP_NO_INDEX};
    SwoopDwarfUnit *unit = swoop_dwarf_file_unit_at(walk->job.file, offset);
    g_auto(Dwarf_Die) die =
        unit && unit->has_code ? swoop_dwarf_file_entry(walk->job.file, offset) : NULL;
    if (die != NULL)
        identity = identify(walk, unit, die, depth);
    g_hash_table_insert(walk->identities, GSIZE_TO_POINTER(offset),
                        g_memdup2(&identity, sizeof identity));
    return identity;
}

/* Returns the new scope, or SWOOP_NO_INDEX if the entry has no code. */
static guint32 add_scope(Walk *walk, Dwarf_Die die, guint32 caller)
{
    guint32 index = walk->job.data->scopes->len;
    if (!read_ranges(walk, die, index))
        return SWOOP_NO_INDEX;
    /* Each look-up rescans the entry, and an inlined call adds nothing to its origin. */
    Dwarf_Off origin;
    gboolean inlined = caller != SWOOP_NO_INDEX;
    Identity identity = inlined && swoop_dwarf_reference(die, DW_AT_abstract_origin, &origin)
                            ? identify_at(walk, origin, 1)
                            : identify(walk, walk->job.unit, die, 0);
    SwoopScope scope = {
        caller, identity.symbol, identity.plain, identity.defined, {SWOOP_NO_INDEX}};
    if (inlined)
        scope.called = read_place(walk, walk->job.unit, die, DW_AT_call_file, DW_AT_call_line);
    g_array_append_val(walk->job.data->scopes, scope);
    return index;
}

static void visit_children(Walk *walk, Dwarf_Die parent, guint32 scope, gboolean in_function,
                           guint depth);

static void visit(Walk *walk, Dwarf_Die die, guint32 scope, gboolean in_function, guint depth)
{
    Dwarf_Half tag = 0;
    dwarf_tag(die, &tag, NULL);
    switch (tag) {
    case DW_TAG_subprogram:
        /* Even one without code may hold a lambda or a local class that has some. */
        if (!swoop_dwarf_has(die, DW_AT_declaration))
            visit_children(walk, die, add_scope(walk, die, SWOOP_NO_INDEX), TRUE, depth);
        break;
    case DW_TAG_inlined_subroutine:
        if (scope != SWOOP_NO_INDEX) {
            guint32 inlined = add_scope(walk, die, scope);
            visit_children(walk, die, inlined != SWOOP_NO_INDEX ? inlined : scope, TRUE, depth);
        }
        break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_namespace:
        if (in_function || walk->nests_code)
            visit_children(walk, die, SWOOP_NO_INDEX, in_function, depth);
        break;
    case DW_TAG_module:
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
        visit_children(walk, die, scope, in_function, depth);
        break;
    default:
        break;
    }
}

static void visit_children(Walk *walk, Dwarf_Die parent, guint32 scope, gboolean in_function,
                           guint depth)
{
    Dwarf_Die die, next;
    if (depth > MAX_NESTING || (in_function && walk->skims) ||
        dwarf_child(parent, &die, NULL) != DW_DLV_OK)
        return;
    for (; die != NULL; die = next) {
        visit(walk, die, scope, in_function, depth + 1);
        if (dwarf_siblingof_b(walk->job.file->debug, die, TRUE, &next, NULL) != DW_DLV_OK)
            next = NULL;
        dwarf_dealloc_die(die);
    }
}

static gboolean is_from_gcc(Dwarf_Die root)
{
    char *producer;
    return dwarf_die_text(root, DW_AT_producer, &producer, NULL) == DW_DLV_OK &&
           g_str_has_prefix(producer, "GNU C");
}

static void read_contents(Walk *walk, Dwarf_Die root)
{
    /* GCC only declares functions in types and namespaces, which are most of a C++ unit. */
    walk->nests_code = !is_from_gcc(root);

    swoop_dwarf_add_text(&walk->job, "");
    if (!walk->skims)
        swoop_dwarf_read_lines(&walk->job);
    visit_children(walk, root, SWOOP_NO_INDEX, FALSE, 0);
    if (!walk->skims)
        swoop_dwarf_mend_lines(&walk->job);
}

/* .debug_aranges is no help here: it is often absent, and sometimes ends early. */
static void read_outline(Walk *walk, Dwarf_Die root)
{
    /* armlink zeroes a dropped function's entry in a range list, and before DWARF 5 two zeros end
     * the list. The line table has the rest. */
    gboolean may_end_early =
        swoop_dwarf_has(root, DW_AT_ranges) && walk->job.unit->version < 5 && !is_from_gcc(root);
    if (read_ranges(walk, root, SWOOP_NO_INDEX) && !may_end_early)
        return;
    swoop_dwarf_read_lines(&walk->job);
    SwoopUnitData *data = walk->job.data;
    SWOOP_FOR_ARRAY (const SwoopSequence, sequence, data->sequences)
        add_range(walk, sequence->start, sequence->end, SWOOP_NO_INDEX);
    g_array_set_size(data->sequences, 0);
    g_array_set_size(data->rows, 0);
}

SwoopUnitData *swoop_dwarf_read_unit(SwoopDwarfFile *file, SwoopHelperVerb verb, guint index)
{
    SwoopDwarfUnit *unit = &g_array_index(file->units, SwoopDwarfUnit, index);
    SwoopUnitData *data = swoop_unit_data_new();
    guint errors = file->errors;
    gboolean is_empty = !unit->has_code || unit->root == unit->end;
    g_auto(Dwarf_Die) root = is_empty ? NULL : swoop_dwarf_file_entry(file, unit->root);
    if (root != NULL) {
        g_autoptr(GHashTable) file_indexes = g_hash_table_new(NULL, NULL);
        g_autoptr(GHashTable) identities = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        Walk walk = {{file, unit, data, file_indexes},
                     .skims = verb == SWOOP_HELPER_SKIM,
                     .identities = identities};
        dwarf_lowpc(root, &walk.base, NULL);
        data->split =
            swoop_dwarf_has(root, DW_AT_dwo_name) || swoop_dwarf_has(root, DW_AT_GNU_dwo_name);
        (verb == SWOOP_HELPER_OUTLINE ? read_outline : read_contents)(&walk, root);
    }
    data->damaged = file->errors != errors;
    return data;
}
