/* Turns one compilation unit into plain arrays. For the reader's process only. Free the result. */
#pragma once

#include "elf/dwarf/helper/dwarf-file.h"

/* SWOOP_HELPER_OUTLINE gives only the addresses that the unit covers, which as a rule its first
 * entry states. SWOOP_HELPER_SKIM gives only its functions, and not those that lie inside others.
 * SWOOP_HELPER_READ gives its lines, functions and inlined calls, even those the linker dropped. */
SwoopUnitData *swoop_dwarf_read_unit(SwoopDwarfFile *file, SwoopHelperVerb verb, guint index);
