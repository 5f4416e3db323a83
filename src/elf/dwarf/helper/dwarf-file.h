/* SwoopDwarfFile: the debug sections as libdwarf sees them. For the reader's process only, which
 * has one thread and never frees it. */
#pragma once

#include "elf/dwarf/dwarf-protocol.h"
#include "elf/dwarf/helper/dwarf-compat.h"

typedef struct {
    guint8 *bytes;
    guint64 size;
} SwoopDwarfSection;

typedef struct {
    guint64 start, root, end; /* offsets of its header, of its first entry and of the next unit */
    guint version;
    gboolean has_code; /* neither a type unit nor hidden */
    GPtrArray *paths;  /* by DWARF's file number; NULL until its line table has been read */
    GArray *checksums; /* SwoopMd5, likewise */
} SwoopDwarfUnit;

typedef struct {
    SwoopDwarfSection sections[SWOOP_DEBUG_SECTIONS];
    gboolean big_endian, wide;
    GArray *units;     /* SwoopDwarfUnit */
    GHashTable *names; /* offsets of variables and types; NULL until one is looked for */
    Dwarf_Fde *frames;
    GArray *frame_ranges; /* of those, by start; NULL until one is looked for */
    SwoopDwarfAccess access;
    Dwarf_Debug debug;
    guint errors; /* how many libdwarf has reported; calls pass it no Dwarf_Error */
} SwoopDwarfFile;

/* Makes `debug` usable, if it is not yet. */
gboolean swoop_dwarf_file_open(SwoopDwarfFile *self);

/* libdwarf reaches a unit only through all those before it, so a damaged one is overwritten with
 * an empty one. Invalidates every entry that libdwarf has handed out. */
void swoop_dwarf_file_hide_unit(SwoopDwarfFile *self, guint index);

/* The entry at an offset in .debug_info, or NULL. Free it. */
Dwarf_Die swoop_dwarf_file_entry(SwoopDwarfFile *self, guint64 offset);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Dwarf_Die, dwarf_dealloc_die, NULL)

/* The unit that holds an offset, or NULL. */
SwoopDwarfUnit *swoop_dwarf_file_unit_at(SwoopDwarfFile *self, guint64 offset);
