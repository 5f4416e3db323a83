/* Reads an entry's attributes, whatever their form. For the reader's process only. */
#pragma once

#include "elf/dwarf/helper/dwarf-file.h"

gboolean swoop_dwarf_has(Dwarf_Die die, Dwarf_Half name);
gboolean swoop_dwarf_number(Dwarf_Die die, Dwarf_Half name, Dwarf_Unsigned *value);

/* The offset in .debug_info of the entry that the attribute refers to. */
gboolean swoop_dwarf_reference(Dwarf_Die die, Dwarf_Half name, Dwarf_Off *offset);

/* FALSE if it is no string: vendors' attributes share their numbers. */
gboolean swoop_dwarf_text(Dwarf_Die die, Dwarf_Half name, char **text);

/* NULL if it is no expression: a number, or a list of locations. */
GBytes *swoop_dwarf_expression(SwoopDwarfFile *file, Dwarf_Die die, Dwarf_Half name);
guint64 swoop_dwarf_take_uleb(const guint8 **at, const guint8 *end);

Dwarf_Half swoop_dwarf_tag(Dwarf_Die die); /* 0 for NULL */
const char *swoop_dwarf_name(Dwarf_Die die);
Dwarf_Die swoop_dwarf_first_child(Dwarf_Die parent);

/* Frees `die`. */
Dwarf_Die swoop_dwarf_next_sibling(SwoopDwarfFile *file, Dwarf_Die die);
