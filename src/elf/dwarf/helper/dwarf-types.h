/* DWARF's types: their sizes, elements and names. For the reader's process only. */
#pragma once

#include "elf/dwarf/helper/dwarf-attributes.h"

#define SWOOP_DWARF_MAX_DEPTH 32 /* of typedefs, or of anonymous members, one within another */

/* An entry, by its offset. Types refer to one another in circles, so none is kept open. */
typedef struct {
    Dwarf_Off offset;
    Dwarf_Half tag;    /* 0 for void, and for what cannot be read */
    guint dimension;   /* of an array: how many have been indexed */
    Dwarf_Off written; /* the entry before typedefs and qualifiers were taken off; 0 for void */
} SwoopDwarfType;

gboolean swoop_dwarf_is_struct(Dwarf_Half tag);
gboolean swoop_dwarf_is_pointer(Dwarf_Half tag); /* or a reference */

/* The offsets of the variables at the top of their units that have this name, or of the types if it
 * starts with SWOOP_TYPE_PREFIX. NULL if there are none. */
const GArray *swoop_dwarf_entries_named(SwoopDwarfFile *file, const char *name);

/* The type of a variable, or the one behind typedefs and qualifiers. */
SwoopDwarfType swoop_dwarf_bare_type(SwoopDwarfFile *file, Dwarf_Off offset);
SwoopDwarfType swoop_dwarf_type_of(SwoopDwarfFile *file, Dwarf_Die die);

/* What indexing an array, or following a pointer, gives. */
SwoopDwarfType swoop_dwarf_element_of(SwoopDwarfFile *file, SwoopDwarfType type);

/* These are 0 if unknown. */
guint64 swoop_dwarf_length_of(SwoopDwarfFile *file, SwoopDwarfType array);
guint64 swoop_dwarf_size_of(SwoopDwarfFile *file, SwoopDwarfType type);

SwoopDataKind swoop_dwarf_kind_of(SwoopDwarfFile *file, SwoopDwarfType type);

/* As in C, without qualifiers: "uint8_t[4]", "struct node *". Free it. */
char *swoop_dwarf_type_name(SwoopDwarfFile *file, SwoopDwarfType type);
