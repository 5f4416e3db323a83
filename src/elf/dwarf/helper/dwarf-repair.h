/* Confines damage before libdwarf sees it. libdwarf walks chains of headers and stops at the first
 * bad one, which would cost every unit after it. For the reader's process only. */
#pragma once

#include "elf/dwarf/helper/dwarf-file.h"

/* Fills in the file's `units`, rewriting bad headers on the way. Returns how many it rewrote. */
guint swoop_dwarf_repair(SwoopDwarfFile *self);

/* Overwrites a stretch of .debug_info with an empty unit. */
void swoop_dwarf_blank_unit(SwoopDwarfFile *self, guint64 start, guint64 end);
