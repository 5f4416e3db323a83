#include "elf/dwarf/helper/dwarf-types.h"

#include "elf/dwarf/helper/dwarf-attributes.h"

#include <string.h>

#define MAX_DEPTH 32 /* of typedefs, or of anonymous members, one within another */
#define MAX_DIMENSIONS 8

/* An entry, by its offset. Types refer to one another in circles, so none is kept open. */
typedef struct {
    Dwarf_Off offset;
    Dwarf_Half tag;  /* 0 for void, and for what cannot be read */
    guint dimension; /* of an array: how many have been indexed */
} Type;

static Dwarf_Half tag_of(Dwarf_Die die)
{
    Dwarf_Half tag = 0;
    if (die != NULL)
        dwarf_tag(die, &tag, NULL);
    return tag;
}

static const char *name_of(Dwarf_Die die)
{
    char *name;
    return dwarf_die_text(die, DW_AT_name, &name, NULL) == DW_DLV_OK ? name : NULL;
}

static Dwarf_Die first_child(Dwarf_Die parent)
{
    Dwarf_Die die;
    return parent != NULL && dwarf_child(parent, &die, NULL) == DW_DLV_OK ? die : NULL;
}

/* Frees `die`. */
static Dwarf_Die next_sibling(SwoopDwarfFile *file, Dwarf_Die die)
{
    Dwarf_Die next;
    if (dwarf_siblingof_b(file->debug, die, TRUE, &next, NULL) != DW_DLV_OK)
        next = NULL;
    dwarf_dealloc_die(die);
    return next;
}

static gboolean is_struct(Dwarf_Half tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_class_type;
}

static void index_entry(SwoopDwarfFile *file, Dwarf_Die die)
{
    Dwarf_Half tag = tag_of(die);
    gboolean is_type =
        tag == DW_TAG_typedef || (is_struct(tag) && !swoop_dwarf_has(die, DW_AT_declaration));
    const char *name = is_type || tag == DW_TAG_variable ? name_of(die) : NULL;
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

/* The offsets of the entries at the top of their units that have this name, or NULL. */
static const GArray *entries_named(SwoopDwarfFile *file, const char *name)
{
    if (file->names != NULL)
        return g_hash_table_lookup(file->names, name);
    file->names = g_hash_table_new(g_str_hash, g_str_equal);
    SWOOP_FOR_ARRAY (const SwoopDwarfUnit, unit, file->units) {
        if (!unit->has_code || unit->root == unit->end)
            continue;
        g_auto(Dwarf_Die) root = swoop_dwarf_file_entry(file, unit->root);
        for (Dwarf_Die die = first_child(root); die != NULL; die = next_sibling(file, die))
            index_entry(file, die);
    }
    return g_hash_table_lookup(file->names, name);
}

/* A unit that only holds pointers to a structure does not describe it. Another may. */
static Type complete(SwoopDwarfFile *file, Dwarf_Die declaration)
{
    g_autofree char *key = g_strconcat(SWOOP_TYPE_PREFIX, name_of(declaration), NULL);
    const GArray *offsets = entries_named(file, key);
    for (guint i = 0; offsets != NULL && i < offsets->len; i++) {
        Dwarf_Off offset = g_array_index(offsets, Dwarf_Off, i);
        g_auto(Dwarf_Die) die = swoop_dwarf_file_entry(file, offset);
        if (is_struct(tag_of(die)))
            return (Type){offset, tag_of(die)};
    }
    return (Type){0};
}

/* The type of a variable or member, or the one behind typedefs and qualifiers. */
static Type bare_type(SwoopDwarfFile *file, Dwarf_Off offset)
{
    for (guint depth = 0; depth < MAX_DEPTH; depth++) {
        g_auto(Dwarf_Die) die = swoop_dwarf_file_entry(file, offset);
        Dwarf_Half tag = tag_of(die);
        if (is_struct(tag) && swoop_dwarf_has(die, DW_AT_declaration))
            return complete(file, die);
        if (tag != DW_TAG_variable && tag != DW_TAG_typedef && tag != DW_TAG_const_type &&
            tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type &&
            tag != DW_TAG_atomic_type && tag != DW_TAG_packed_type)
            return (Type){offset, tag};
        if (!swoop_dwarf_reference(die, DW_AT_type, &offset))
            break;
    }
    return (Type){0};
}

static Type type_of(SwoopDwarfFile *file, Dwarf_Die die)
{
    Dwarf_Off offset;
    return die != NULL && swoop_dwarf_reference(die, DW_AT_type, &offset) ? bare_type(file, offset)
                                                                          : (Type){0};
}

/* Returns how many dimensions the array has. One of unknown length counts 0 elements. */
static guint read_dimensions(SwoopDwarfFile *file, Dwarf_Die array, guint64 lengths[MAX_DIMENSIONS])
{
    guint count = 0;
    for (Dwarf_Die die = first_child(array); die != NULL; die = next_sibling(file, die)) {
        Dwarf_Unsigned number = 0;
        if (tag_of(die) != DW_TAG_subrange_type || count == MAX_DIMENSIONS)
            continue;
        if (!swoop_dwarf_number(die, DW_AT_count, &number) &&
            swoop_dwarf_number(die, DW_AT_upper_bound, &number))
            number = (guint32)(number + 1);
        lengths[count++] = number;
    }
    return count;
}

/* What indexing an array, or following a pointer, gives. */
static Type element_of(SwoopDwarfFile *file, Type type)
{
    g_auto(Dwarf_Die) die = swoop_dwarf_file_entry(file, type.offset);
    guint64 lengths[MAX_DIMENSIONS];
    if (type.tag == DW_TAG_array_type && ++type.dimension < read_dimensions(file, die, lengths))
        return type;
    return type_of(file, die);
}

static guint64 length_of(SwoopDwarfFile *file, Type array)
{
    g_auto(Dwarf_Die) die = swoop_dwarf_file_entry(file, array.offset);
    guint64 lengths[MAX_DIMENSIONS];
    return array.dimension < read_dimensions(file, die, lengths) ? lengths[array.dimension] : 0;
}

static guint64 size_of(SwoopDwarfFile *file, Type type)
{
    guint64 count = 1;
    for (guint depth = 0; type.tag == DW_TAG_array_type && depth < MAX_DEPTH; depth++) {
        count *= length_of(file, type);
        type = element_of(file, type);
    }
    g_auto(Dwarf_Die) die = type.tag != 0 ? swoop_dwarf_file_entry(file, type.offset) : NULL;
    Dwarf_Unsigned size;
    if (die != NULL && swoop_dwarf_number(die, DW_AT_byte_size, &size))
        return count * size;
    return type.tag == DW_TAG_pointer_type ? count * (file->wide ? 8 : 4) : 0;
}

/* DWARF 2 states it as an expression, which adds a constant. A union's members state none. */
static gboolean read_member_offset(SwoopDwarfFile *file, Dwarf_Die die, guint64 *offset)
{
    Dwarf_Attribute attribute;
    Dwarf_Block *block;
    Dwarf_Half form = 0;
    Dwarf_Unsigned number = 0;
    *offset = 0;
    if (dwarf_attr(die, DW_AT_data_member_location, &attribute, NULL) != DW_DLV_OK)
        return TRUE;
    dwarf_whatform(attribute, &form, NULL);
    gboolean is_block = (form == DW_FORM_block1 || form == DW_FORM_block2 ||
                         form == DW_FORM_block4 || form == DW_FORM_block) &&
                        dwarf_formblock(attribute, &block, NULL) == DW_DLV_OK;
    dwarf_dealloc_attribute(attribute);
    if (!is_block) {
        gboolean known = swoop_dwarf_number(die, DW_AT_data_member_location, &number);
        *offset = number;
        return known;
    }
    const guint8 *bytes = block->bl_data;
    gboolean known = block->bl_len >= 2 && block->bl_len <= 6 && bytes[0] == DW_OP_plus_uconst;
    for (guint i = 1; known && i < block->bl_len; i++)
        *offset |= (guint64)(bytes[i] & 0x7f) << 7 * (i - 1);
    dwarf_dealloc(file->debug, block, DW_DLA_BLOCK);
    return known;
}

/* Adds the member's offset. Anonymous members and base classes are searched too. */
static Type find_field(SwoopDwarfFile *file, Type type, const char *wanted, guint64 *offset,
                       guint depth)
{
    Type found = {0};
    if (!is_struct(type.tag) || depth > MAX_DEPTH)
        return found;
    g_auto(Dwarf_Die) parent = swoop_dwarf_file_entry(file, type.offset);
    for (Dwarf_Die die = first_child(parent); die != NULL; die = next_sibling(file, die)) {
        guint64 own;
        if (found.tag != 0 || (tag_of(die) != DW_TAG_member && tag_of(die) != DW_TAG_inheritance) ||
            swoop_dwarf_has(die, DW_AT_bit_size) || swoop_dwarf_has(die, DW_AT_declaration) ||
            !read_member_offset(file, die, &own))
            continue;
        const char *name = name_of(die);
        if (name == NULL || *name == '\0' || tag_of(die) == DW_TAG_inheritance)
            found = find_field(file, type_of(file, die), wanted, offset, depth + 1);
        else if (strcmp(name, wanted) == 0)
            found = type_of(file, die);
        *offset += found.tag != 0 ? own : 0;
    }
    return found;
}

static Type follow_pointer(SwoopDwarfFile *file, Type type, SwoopMember *member)
{
    if (type.tag != DW_TAG_pointer_type || member->hops == SWOOP_MAX_HOPS)
        return (Type){0};
    member->hop_offsets[member->hops++] = member->offset;
    member->offset = 0;
    return element_of(file, type);
}

static Type take_index(SwoopDwarfFile *file, Type type, const char **path, SwoopMember *member)
{
    char *end;
    guint64 index = g_ascii_strtoull(*path + 1, &end, 10);
    if (!g_ascii_isdigit((*path)[1]) || *end != ']' || index > G_MAXUINT32)
        return (Type){0};
    *path = end + 1;
    guint64 length = type.tag == DW_TAG_array_type ? length_of(file, type) : 0;
    if (length > 0 && index >= length)
        return (Type){0};
    type =
        type.tag == DW_TAG_array_type ? element_of(file, type) : follow_pointer(file, type, member);
    member->offset += index * size_of(file, type);
    return type;
}

static Type take_step(SwoopDwarfFile *file, Type type, const char **path, SwoopMember *member)
{
    if (**path == '[')
        return take_index(file, type, path, member);
    if (g_str_has_prefix(*path, "->")) {
        type = follow_pointer(file, type, member);
        (*path)++;
    } else if (**path != '.') {
        return (Type){0};
    }
    (*path)++;
    g_autofree char *name = g_strndup(*path, strcspn(*path, SWOOP_PATH_MARKS));
    *path += strlen(name);
    return find_field(file, type, name, &member->offset, 0);
}

static SwoopDataKind kind_of(SwoopDwarfFile *file, Type type)
{
    g_auto(Dwarf_Die) die = swoop_dwarf_file_entry(file, type.offset);
    Dwarf_Unsigned encoding = 0;
    if (type.tag == DW_TAG_base_type && swoop_dwarf_number(die, DW_AT_encoding, &encoding))
        return encoding == DW_ATE_float || encoding == DW_ATE_complex_float ? SWOOP_DATA_OTHER
                                                                            : SWOOP_DATA_INTEGER;
    return type.tag == DW_TAG_enumeration_type ? SWOOP_DATA_INTEGER
           : type.tag == DW_TAG_pointer_type   ? SWOOP_DATA_POINTER
           : type.tag == DW_TAG_array_type     ? SWOOP_DATA_ARRAY
           : is_struct(type.tag)               ? SWOOP_DATA_STRUCT
                                               : SWOOP_DATA_OTHER;
}

static gboolean follow(SwoopDwarfFile *file, Type type, const char *path, SwoopMember *member)
{
    *member = (SwoopMember){0};
    while (*path != '\0' && type.tag != 0)
        type = take_step(file, type, &path, member);
    if (type.tag == 0)
        return FALSE;
    member->kind = kind_of(file, type);
    member->size = size_of(file, type);
    if (member->kind == SWOOP_DATA_ARRAY || member->kind == SWOOP_DATA_POINTER)
        member->element_size = size_of(file, element_of(file, type));
    return TRUE;
}

gboolean swoop_dwarf_find_member(SwoopDwarfFile *file, const char *path, SwoopMember *member)
{
    /* Units may declare one variable differently: as a `void *`, or as an array of no length. */
    g_autofree char *name = g_strndup(path, strcspn(path, SWOOP_PATH_MARKS));
    const GArray *offsets = entries_named(file, name);
    gboolean found = FALSE;
    for (guint i = 0; offsets != NULL && i < offsets->len; i++) {
        SwoopMember candidate;
        Type type = bare_type(file, g_array_index(offsets, Dwarf_Off, i));
        if (!follow(file, type, path + strlen(name), &candidate))
            continue;
        *member = candidate;
        found = TRUE;
        if (member->size > 0 && (member->kind != SWOOP_DATA_POINTER || member->element_size > 0))
            break;
    }
    return found;
}
