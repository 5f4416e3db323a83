/* The members of a structure, union or class. For the reader's process only. */
#pragma once

#include "elf/dwarf/helper/dwarf-types.h"

typedef struct {
    char *name; /* "Base.x" if "x" alone would be another member, or several */
    SwoopDwarfType type;
    guint64 bit_offset;
    guint64 bits;     /* 0 unless it is a bit field */
    gboolean is_base; /* a base class, under its name */
} SwoopDwarfField;

/* A new array of SwoopDwarfField, with those of anonymous members and of base classes that are not
 * virtual. It is empty for other types. */
GArray *swoop_dwarf_fields(SwoopDwarfFile *file, SwoopDwarfType type);
