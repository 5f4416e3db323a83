/* Turns one compilation unit into plain arrays. For the reader's process only. Free the results. */
#pragma once

#include "elf/dwarf/helper/dwarf-file.h"

/* Only the addresses that it covers, which as a rule its first entry states. */
SwoopUnitData *swoop_dwarf_outline_unit(SwoopDwarfFile *file, guint index);

/* Only its functions, and not those that lie inside others. */
SwoopUnitData *swoop_dwarf_skim_unit(SwoopDwarfFile *file, guint index);

/* Its lines, functions and inlined calls, those that the linker dropped included. */
SwoopUnitData *swoop_dwarf_read_unit(SwoopDwarfFile *file, guint index);
