#include "elf/dwarf/helper/dwarf-fields.h"

#include <string.h>

/* DWARF 2 states it as an expression, which adds a constant. A union's members state none. */
static gboolean read_byte_offset(SwoopDwarfFile *file, Dwarf_Die die, Dwarf_Unsigned *offset)
{
    *offset = 0;
    if (!swoop_dwarf_has(die, DW_AT_data_member_location))
        return TRUE;
    g_autoptr(GBytes) expression = swoop_dwarf_expression(file, die, DW_AT_data_member_location);
    if (expression == NULL)
        return swoop_dwarf_number(die, DW_AT_data_member_location, offset);
    gsize size;
    const guint8 *at = g_bytes_get_data(expression, &size);
    if (size < 2 || *at != DW_OP_plus_uconst)
        return FALSE;
    const guint8 *end = at++ + size;
    *offset = swoop_dwarf_take_uleb(&at, end);
    return at == end;
}

static gboolean read_field(SwoopDwarfFile *file, Dwarf_Die die, SwoopDwarfField *field)
{
    Dwarf_Unsigned bytes, bits = 0, first, unit_size;
    *field = (SwoopDwarfField){.is_base = swoop_dwarf_tag(die) == DW_TAG_inheritance};
    if ((swoop_dwarf_tag(die) != DW_TAG_member && !field->is_base) ||
        swoop_dwarf_has(die, DW_AT_declaration) || swoop_dwarf_has(die, DW_AT_artificial) ||
        !read_byte_offset(file, die, &bytes))
        return FALSE;
    field->type = swoop_dwarf_type_of(file, die);
    field->bit_offset = bytes * 8;
    swoop_dwarf_number(die, DW_AT_bit_size, &bits);
    field->bits = bits;
    if (swoop_dwarf_number(die, DW_AT_data_bit_offset, &first)) {
        field->bit_offset += first;
    } else if (swoop_dwarf_number(die, DW_AT_bit_offset, &first)) {
        /* The older form counts from the top of a storage unit, and is negative for a packed field
         * that reaches beyond it. */
        if (!swoop_dwarf_number(die, DW_AT_byte_size, &unit_size))
            unit_size = swoop_dwarf_size_of(file, field->type);
        field->bit_offset += unit_size * 8 - first - bits;
    }
    return TRUE;
}

static void clear_field(gpointer field)
{
    g_free(((SwoopDwarfField *)field)->name);
}

/* Without template arguments, which a path cannot hold. */
static char *name_of_base(SwoopDwarfFile *file, SwoopDwarfType type)
{
    g_auto(Dwarf_Die) die = type.tag != 0 ? swoop_dwarf_file_entry(file, type.offset) : NULL;
    const char *name = die != NULL ? swoop_dwarf_name(die) : NULL;
    return name != NULL ? g_strndup(name, strcspn(name, "<")) : g_strdup("base");
}

/* `owners` has, for each of the fields, the name of the base class that it came from, or NULL. */
static void qualify_hidden(GArray *fields, const GPtrArray *owners)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) repeated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    SWOOP_FOR_ARRAY (const SwoopDwarfField, field, fields)
        if (!g_hash_table_add(seen, g_strdup(field->name)))
            g_hash_table_add(repeated, g_strdup(field->name));
    SWOOP_FOR_ARRAY (SwoopDwarfField, field, fields) {
        const char *owner = owners->pdata[field_index];
        if (owner == NULL || !g_hash_table_contains(repeated, field->name))
            continue;
        g_autofree char *plain = field->name;
        field->name = g_strconcat(owner, ".", plain, NULL);
    }
}

static GArray *collect(SwoopDwarfFile *file, SwoopDwarfType type, guint depth)
{
    GArray *fields = swoop_array_new(sizeof(SwoopDwarfField), clear_field);
    if (!swoop_dwarf_is_struct(type.tag) || depth > SWOOP_DWARF_MAX_DEPTH)
        return fields;
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    g_auto(Dwarf_Die) parent = swoop_dwarf_file_entry(file, type.offset);
    for (Dwarf_Die die = swoop_dwarf_first_child(parent); die != NULL;
         die = swoop_dwarf_next_sibling(file, die)) {
        SwoopDwarfField field;
        if (!read_field(file, die, &field))
            continue;
        const char *name = swoop_dwarf_name(die);
        if (field.is_base || (name != NULL && *name != '\0')) {
            field.name = field.is_base ? name_of_base(file, field.type) : g_strdup(name);
            g_array_append_val(fields, field);
            g_ptr_array_add(owners, NULL);
        }
        if (field.name != NULL && !field.is_base)
            continue;
        g_autoptr(GArray) inner = collect(file, field.type, depth + 1);
        SWOOP_FOR_ARRAY (SwoopDwarfField, taken, inner) {
            taken->bit_offset += field.bit_offset;
            g_array_append_vals(fields, taken, 1);
            taken->name = NULL;
            g_ptr_array_add(owners, field.name);
        }
    }
    qualify_hidden(fields, owners);
    return fields;
}

GArray *swoop_dwarf_fields(SwoopDwarfFile *file, SwoopDwarfType type)
{
    return collect(file, type, 0);
}
