#include "elf/dwarf/helper/dwarf-scalars.h"

static SwoopEncoding translate(Dwarf_Unsigned encoding)
{
    switch (encoding) {
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        return SWOOP_ENCODING_SIGNED;
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
    case DW_ATE_UTF:
        return SWOOP_ENCODING_UNSIGNED;
    case DW_ATE_boolean:
        return SWOOP_ENCODING_BOOLEAN;
    case DW_ATE_float:
        return SWOOP_ENCODING_FLOAT;
    default:
        return SWOOP_N_ENCODINGS;
    }
}

static gboolean has_negative_enumerator(SwoopDwarfFile *file, Dwarf_Die parent)
{
    gboolean found = FALSE;
    for (Dwarf_Die die = swoop_dwarf_first_child(parent); die != NULL;
         die = swoop_dwarf_next_sibling(file, die)) {
        Dwarf_Unsigned value;
        found |= swoop_dwarf_number(die, DW_AT_const_value, &value) && (gint64)value < 0;
    }
    return found;
}

/* SWOOP_N_ENCODINGS if it has none. */
static SwoopEncoding encoding_of(SwoopDwarfFile *file, SwoopDwarfType type, Dwarf_Die die)
{
    Dwarf_Unsigned encoding;
    if (swoop_dwarf_is_pointer(type.tag))
        return SWOOP_ENCODING_POINTER;
    if (type.tag != DW_TAG_base_type && type.tag != DW_TAG_enumeration_type)
        return SWOOP_N_ENCODINGS;
    if (swoop_dwarf_number(die, DW_AT_encoding, &encoding))
        return translate(encoding);
    SwoopDwarfType underlying = swoop_dwarf_type_of(file, die);
    if (underlying.tag == DW_TAG_base_type) {
        g_auto(Dwarf_Die) base = swoop_dwarf_file_entry(file, underlying.offset);
        if (swoop_dwarf_number(base, DW_AT_encoding, &encoding))
            return translate(encoding);
    }
    /* DWARF 2 gives an enumeration no underlying type. */
    return has_negative_enumerator(file, die) ? SWOOP_ENCODING_SIGNED : SWOOP_ENCODING_UNSIGNED;
}

/* A bit field may be too narrow for some, whose low bits would then name other values. */
static void add_enumerators(SwoopDwarfFile *file, Dwarf_Die parent, SwoopValueType *type)
{
    for (Dwarf_Die die = swoop_dwarf_first_child(parent); die != NULL;
         die = swoop_dwarf_next_sibling(file, die)) {
        Dwarf_Unsigned value;
        if (swoop_dwarf_tag(die) != DW_TAG_enumerator || swoop_dwarf_name(die) == NULL ||
            !swoop_dwarf_number(die, DW_AT_const_value, &value))
            continue;
        guint64 cut = swoop_value_cut(type, value);
        if (cut == value || (guint64)swoop_value_signed(type, cut) == value)
            swoop_value_type_add_enumerator(type, swoop_dwarf_name(die), value);
    }
}

SwoopValueType *swoop_dwarf_value_type(SwoopDwarfFile *file, SwoopDwarfType type, guint64 bits)
{
    g_auto(Dwarf_Die) die = type.tag != 0 ? swoop_dwarf_file_entry(file, type.offset) : NULL;
    SwoopEncoding encoding = die != NULL ? encoding_of(file, type, die) : SWOOP_N_ENCODINGS;
    bits = bits != 0 ? bits : swoop_dwarf_size_of(file, type) * 8;
    if (encoding == SWOOP_N_ENCODINGS || bits == 0 || bits > 64 ||
        (encoding == SWOOP_ENCODING_FLOAT && bits != 32 && bits != 64))
        return NULL;
    SwoopValueType *value = swoop_value_type_new("", encoding, bits);
    if (type.tag == DW_TAG_enumeration_type)
        add_enumerators(file, die, value);
    return value;
}
