#include "elf/dwarf/helper/dwarf-types.h"

#include <string.h>

#define MAX_DIMENSIONS 8

gboolean swoop_dwarf_is_struct(Dwarf_Half tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_class_type;
}

gboolean swoop_dwarf_is_pointer(Dwarf_Half tag)
{
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
           tag == DW_TAG_rvalue_reference_type;
}

static void index_entry(SwoopDwarfFile *file, Dwarf_Die die, gboolean is_at_top)
{
    Dwarf_Half tag = swoop_dwarf_tag(die);
    gboolean is_type = tag == DW_TAG_typedef ||
                       (swoop_dwarf_is_struct(tag) && !swoop_dwarf_has(die, DW_AT_declaration));
    const char *name =
        is_type || (tag == DW_TAG_variable && is_at_top) ? swoop_dwarf_name(die) : NULL;
    Dwarf_Off offset;
    if (name == NULL || dwarf_dieoffset(die, &offset, NULL) != DW_DLV_OK)
        return;
    g_autofree char *key = g_strconcat(is_type ? SWOOP_TYPE_PREFIX : "", name, NULL);
    GArray *offsets = g_hash_table_lookup(file->names, key);
    if (offsets == NULL)
        g_hash_table_insert(file->names, g_strdup(key),
                            offsets = g_array_new(FALSE, FALSE, sizeof offset));
    g_array_append_val(offsets, offset);
}

static void index_children(SwoopDwarfFile *file, Dwarf_Die parent, guint depth)
{
    for (Dwarf_Die die = swoop_dwarf_first_child(parent); die != NULL;
         die = swoop_dwarf_next_sibling(file, die)) {
        index_entry(file, die, depth == 0);
        if (swoop_dwarf_tag(die) == DW_TAG_namespace && depth < SWOOP_DWARF_MAX_DEPTH)
            index_children(file, die, depth + 1);
    }
}

const GArray *swoop_dwarf_entries_named(SwoopDwarfFile *file, const char *name)
{
    if (file->names != NULL)
        return g_hash_table_lookup(file->names, name);
    file->names = g_hash_table_new(g_str_hash, g_str_equal);
    SWOOP_FOR_ARRAY (const SwoopDwarfUnit, unit, file->units) {
        if (!unit->has_code || unit->root == unit->end)
            continue;
        g_auto(Dwarf_Die) root = swoop_dwarf_file_entry(file, unit->root);
        index_children(file, root, 0);
    }
    return g_hash_table_lookup(file->names, name);
}

/* A unit that only holds pointers to a structure does not describe it. Another may. If the units
 * have different structures of that name, nothing tells which is meant. */
static SwoopDwarfType complete(SwoopDwarfFile *file, Dwarf_Die declaration)
{
    g_autofree char *key = g_strconcat(SWOOP_TYPE_PREFIX, swoop_dwarf_name(declaration), NULL);
    const GArray *offsets = swoop_dwarf_entries_named(file, key);
    SwoopDwarfType found = {0};
    for (guint i = 0; offsets != NULL && i < offsets->len; i++) {
        Dwarf_Off offset = g_array_index(offsets, Dwarf_Off, i);
        g_auto(Dwarf_Die) die = swoop_dwarf_file_entry(file, offset);
        SwoopDwarfType type = {offset, swoop_dwarf_tag(die)};
        if (!swoop_dwarf_is_struct(type.tag))
            continue;
        if (found.tag == 0)
            found = type;
        else if (swoop_dwarf_size_of(file, type) != swoop_dwarf_size_of(file, found))
            return (SwoopDwarfType){0};
    }
    return found;
}

/* Steps from a variable or a qualifier to what it refers to, or to 0 for void. */
static gboolean see_through(Dwarf_Die die, Dwarf_Off *offset)
{
    Dwarf_Half tag = swoop_dwarf_tag(die);
    if (tag != DW_TAG_variable && tag != DW_TAG_member && tag != DW_TAG_const_type &&
        tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type && tag != DW_TAG_atomic_type &&
        tag != DW_TAG_packed_type)
        return FALSE;
    if (!swoop_dwarf_reference(die, DW_AT_type, offset) &&
        !swoop_dwarf_reference(die, DW_AT_specification, offset) &&
        !swoop_dwarf_reference(die, DW_AT_abstract_origin, offset))
        *offset = 0;
    return TRUE;
}

SwoopDwarfType swoop_dwarf_bare_type(SwoopDwarfFile *file, Dwarf_Off offset)
{
    SwoopDwarfType type = {0};
    Dwarf_Off written = 0;
    for (guint depth = 0; depth < SWOOP_DWARF_MAX_DEPTH && offset != 0; depth++) {
        g_auto(Dwarf_Die) die = swoop_dwarf_file_entry(file, offset);
        Dwarf_Half tag = swoop_dwarf_tag(die);
        if (see_through(die, &offset))
            continue;
        written = written != 0 ? written : offset;
        if (tag == DW_TAG_typedef && swoop_dwarf_reference(die, DW_AT_type, &offset))
            continue;
        if (swoop_dwarf_is_struct(tag) && swoop_dwarf_has(die, DW_AT_declaration))
            type = complete(file, die);
        else if (tag != DW_TAG_typedef)
            type = (SwoopDwarfType){offset, tag};
        break;
    }
    type.written = written;
    return type;
}

SwoopDwarfType swoop_dwarf_type_of(SwoopDwarfFile *file, Dwarf_Die die)
{
    Dwarf_Off offset;
    return die != NULL && swoop_dwarf_reference(die, DW_AT_type, &offset)
               ? swoop_dwarf_bare_type(file, offset)
               : (SwoopDwarfType){0};
}

/* Returns how many dimensions the array has. One of unknown length counts 0 elements. */
static guint read_dimensions(SwoopDwarfFile *file, Dwarf_Die array, guint64 lengths[MAX_DIMENSIONS])
{
    guint count = 0;
    for (Dwarf_Die die = swoop_dwarf_first_child(array); die != NULL;
         die = swoop_dwarf_next_sibling(file, die)) {
        Dwarf_Unsigned number = 0;
        if (swoop_dwarf_tag(die) != DW_TAG_subrange_type || count == MAX_DIMENSIONS)
            continue;
        if (!swoop_dwarf_number(die, DW_AT_count, &number) &&
            swoop_dwarf_number(die, DW_AT_upper_bound, &number))
            number = (guint32)(number + 1);
        lengths[count++] = number;
    }
    return count;
}

SwoopDwarfType swoop_dwarf_element_of(SwoopDwarfFile *file, SwoopDwarfType type)
{
    g_auto(Dwarf_Die) die = swoop_dwarf_file_entry(file, type.offset);
    guint64 lengths[MAX_DIMENSIONS];
    if (type.tag == DW_TAG_array_type && ++type.dimension < read_dimensions(file, die, lengths))
        return type;
    return swoop_dwarf_type_of(file, die);
}

guint64 swoop_dwarf_length_of(SwoopDwarfFile *file, SwoopDwarfType array)
{
    g_auto(Dwarf_Die) die = swoop_dwarf_file_entry(file, array.offset);
    guint64 lengths[MAX_DIMENSIONS];
    return array.dimension < read_dimensions(file, die, lengths) ? lengths[array.dimension] : 0;
}

guint64 swoop_dwarf_size_of(SwoopDwarfFile *file, SwoopDwarfType type)
{
    guint64 count = 1;
    for (guint depth = 0; type.tag == DW_TAG_array_type && depth < SWOOP_DWARF_MAX_DEPTH; depth++) {
        count *= swoop_dwarf_length_of(file, type);
        type = swoop_dwarf_element_of(file, type);
    }
    g_auto(Dwarf_Die) die = type.tag != 0 ? swoop_dwarf_file_entry(file, type.offset) : NULL;
    Dwarf_Unsigned size;
    if (die != NULL && swoop_dwarf_number(die, DW_AT_byte_size, &size))
        return count * size;
    return swoop_dwarf_is_pointer(type.tag) ? count * (file->wide ? 8 : 4) : 0;
}

SwoopDataKind swoop_dwarf_kind_of(SwoopDwarfFile *file, SwoopDwarfType type)
{
    g_auto(Dwarf_Die) die = type.tag != 0 ? swoop_dwarf_file_entry(file, type.offset) : NULL;
    Dwarf_Unsigned encoding = 0;
    if (type.tag == DW_TAG_base_type && swoop_dwarf_number(die, DW_AT_encoding, &encoding))
        return encoding == DW_ATE_float || encoding == DW_ATE_complex_float ? SWOOP_DATA_OTHER
                                                                            : SWOOP_DATA_INTEGER;
    return type.tag == DW_TAG_enumeration_type ? SWOOP_DATA_INTEGER
           : swoop_dwarf_is_pointer(type.tag)  ? SWOOP_DATA_POINTER
           : type.tag == DW_TAG_array_type     ? SWOOP_DATA_ARRAY
           : swoop_dwarf_is_struct(type.tag)   ? SWOOP_DATA_STRUCT
                                               : SWOOP_DATA_OTHER;
}

static const char *keyword_of(Dwarf_Half tag)
{
    return tag == DW_TAG_structure_type     ? "struct"
           : tag == DW_TAG_union_type       ? "union"
           : tag == DW_TAG_class_type       ? "class"
           : tag == DW_TAG_enumeration_type ? "enum"
           : tag == DW_TAG_subroutine_type  ? "function"
                                            : NULL;
}

/* `declarator` is what C writes around a variable's name, without that name. */
static char *spell(SwoopDwarfFile *file, SwoopDwarfType type, const char *declarator, guint depth)
{
    g_auto(Dwarf_Die) die = type.written != 0 && depth < SWOOP_DWARF_MAX_DEPTH
                                ? swoop_dwarf_file_entry(file, type.written)
                                : NULL;
    Dwarf_Half tag = die != NULL && type.dimension > 0 ? DW_TAG_array_type : swoop_dwarf_tag(die);
    g_autoptr(GString) text = g_string_new(declarator);
    if (swoop_dwarf_is_pointer(tag)) {
        g_string_prepend(text, tag == DW_TAG_pointer_type ? "*" : "&");
    } else if (tag == DW_TAG_array_type) {
        guint64 length = swoop_dwarf_length_of(file, type);
        if (*declarator == '*' || *declarator == '&')
            g_string_printf(text, "(%s)", declarator);
        g_string_append_printf(text, length > 0 ? "[%" G_GUINT64_FORMAT "]" : "[]", length);
    } else {
        const char *keyword = keyword_of(tag), *name = die != NULL ? swoop_dwarf_name(die) : "void";
        return g_strconcat(keyword != NULL ? keyword : "", keyword && name ? " " : "",
                           name != NULL ? name : "",
                           *declarator != '\0' && *declarator != '[' ? " " : "", declarator, NULL);
    }
    return spell(file, swoop_dwarf_element_of(file, type), text->str, depth + 1);
}

char *swoop_dwarf_type_name(SwoopDwarfFile *file, SwoopDwarfType type)
{
    return spell(file, type, "", 0);
}
