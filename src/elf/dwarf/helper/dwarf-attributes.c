#include "elf/dwarf/helper/dwarf-attributes.h"

gboolean swoop_dwarf_has(Dwarf_Die die, Dwarf_Half name)
{
    Dwarf_Bool present = FALSE;
    dwarf_hasattr(die, name, &present, NULL);
    return present;
}

gboolean swoop_dwarf_number(Dwarf_Die die, Dwarf_Half name, Dwarf_Unsigned *value)
{
    Dwarf_Attribute attribute;
    if (dwarf_attr(die, name, &attribute, NULL) != DW_DLV_OK)
        return FALSE;
    /* Old libdwarf refuses to read the signed forms as unsigned. */
    Dwarf_Half form = 0;
    dwarf_whatform(attribute, &form, NULL);
    int result = form == DW_FORM_implicit_const || form == DW_FORM_sdata
                     ? dwarf_formsdata(attribute, (Dwarf_Signed *)value, NULL)
                     : dwarf_formudata(attribute, value, NULL);
    dwarf_dealloc_attribute(attribute);
    return result == DW_DLV_OK;
}

gboolean swoop_dwarf_reference(Dwarf_Die die, Dwarf_Half name, Dwarf_Off *offset)
{
    Dwarf_Attribute attribute;
    Dwarf_Half form;
    if (dwarf_attr(die, name, &attribute, NULL) != DW_DLV_OK)
        return FALSE;
    /* The other forms lead out of .debug_info. */
    gboolean found = dwarf_whatform(attribute, &form, NULL) == DW_DLV_OK &&
                     form >= DW_FORM_ref_addr && form <= DW_FORM_ref_udata &&
                     dwarf_global_formref(attribute, offset, NULL) == DW_DLV_OK;
    dwarf_dealloc_attribute(attribute);
    return found;
}

gboolean swoop_dwarf_text(Dwarf_Die die, Dwarf_Half name, char **text)
{
    Dwarf_Attribute attribute;
    Dwarf_Half form = 0;
    if (dwarf_attr(die, name, &attribute, NULL) != DW_DLV_OK)
        return FALSE;
    dwarf_whatform(attribute, &form, NULL);
    gboolean is_text = form == DW_FORM_string || form == DW_FORM_strp || form == DW_FORM_strx ||
                       form == DW_FORM_line_strp ||
                       (form >= DW_FORM_strx1 && form <= DW_FORM_strx4);
    gboolean found = is_text && dwarf_formstring(attribute, text, NULL) == DW_DLV_OK;
    dwarf_dealloc_attribute(attribute);
    return found;
}

Dwarf_Half swoop_dwarf_tag(Dwarf_Die die)
{
    Dwarf_Half tag = 0;
    if (die != NULL)
        dwarf_tag(die, &tag, NULL);
    return tag;
}

const char *swoop_dwarf_name(Dwarf_Die die)
{
    char *name;
    return dwarf_die_text(die, DW_AT_name, &name, NULL) == DW_DLV_OK ? name : NULL;
}

Dwarf_Die swoop_dwarf_first_child(Dwarf_Die parent)
{
    Dwarf_Die die;
    return parent != NULL && dwarf_child(parent, &die, NULL) == DW_DLV_OK ? die : NULL;
}

Dwarf_Die swoop_dwarf_next_sibling(SwoopDwarfFile *file, Dwarf_Die die)
{
    Dwarf_Die next;
    if (dwarf_siblingof_b(file->debug, die, TRUE, &next, NULL) != DW_DLV_OK)
        next = NULL;
    dwarf_dealloc_die(die);
    return next;
}

GBytes *swoop_dwarf_expression(SwoopDwarfFile *file, Dwarf_Die die, Dwarf_Half name)
{
    Dwarf_Attribute attribute;
    Dwarf_Half form = 0;
    Dwarf_Block *block;
    Dwarf_Unsigned size;
    Dwarf_Ptr start;
    GBytes *bytes = NULL;
    if (dwarf_attr(die, name, &attribute, NULL) != DW_DLV_OK)
        return NULL;
    dwarf_whatform(attribute, &form, NULL);
    gboolean is_block = form == DW_FORM_block1 || form == DW_FORM_block2 ||
                        form == DW_FORM_block4 || form == DW_FORM_block;
    if (is_block && dwarf_formblock(attribute, &block, NULL) == DW_DLV_OK) {
        bytes = g_bytes_new(block->bl_data, block->bl_len);
        dwarf_dealloc(file->debug, block, DW_DLA_BLOCK);
    } else if (form == DW_FORM_exprloc &&
               dwarf_formexprloc(attribute, &size, &start, NULL) == DW_DLV_OK) {
        bytes = g_bytes_new(start, size);
    }
    dwarf_dealloc_attribute(attribute);
    return bytes;
}

guint64 swoop_dwarf_take_uleb(const guint8 **at, const guint8 *end)
{
    guint64 number = 0;
    for (guint shift = 0; *at < end && shift < 64; shift += 7) {
        guint8 byte = *(*at)++;
        number |= (guint64)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}
