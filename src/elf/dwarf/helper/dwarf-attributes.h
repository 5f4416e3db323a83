/* Reads an entry's attributes, whatever their form. For the reader's process only. */
#pragma once

#include "elf/dwarf/helper/dwarf-file.h"

gboolean swoop_dwarf_has(Dwarf_Die die, Dwarf_Half name);
gboolean swoop_dwarf_number(Dwarf_Die die, Dwarf_Half name, Dwarf_Unsigned *value);

/* The offset in .debug_info of the entry that the attribute refers to. */
gboolean swoop_dwarf_reference(Dwarf_Die die, Dwarf_Half name, Dwarf_Off *offset);

/* FALSE if it is no string: vendors' attributes share their numbers. */
gboolean swoop_dwarf_text(Dwarf_Die die, Dwarf_Half name, char **text);
