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
