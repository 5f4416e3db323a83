/* How to read the values of one of DWARF's types. For the reader's process only. */
#pragma once

#include "elf/dwarf/helper/dwarf-types.h"

/* `bits` is 0 unless it is a bit field. NULL if it is no scalar, or one that cannot be shown. */
SwoopValueType *swoop_dwarf_value_type(SwoopDwarfFile *file, SwoopDwarfType type, guint64 bits);
