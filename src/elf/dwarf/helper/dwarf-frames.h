/* Reads .debug_frame. For the reader's process only. */
#pragma once

#include "elf/dwarf/helper/dwarf-file.h"

/* FALSE if no entry covers the place, or its CFA is an expression. */
gboolean swoop_dwarf_find_rule(SwoopDwarfFile *file, SwoopHelperPlace place, SwoopUnwindRule *rule);
