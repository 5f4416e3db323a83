/* Lists the variables of all units. For the reader's process only. */
#pragma once

#include "elf/dwarf/helper/dwarf-file.h"

/* A new array of SwoopVariableFacts. A declaration comes once, and any other name without an
 * address once for each unit. */
GArray *swoop_dwarf_list_variables(SwoopDwarfFile *file);
