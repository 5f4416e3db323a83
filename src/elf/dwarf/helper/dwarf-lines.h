/* Line tables and their file names. For the reader's process only. */
#pragma once

#include "elf/dwarf/helper/dwarf-file.h"

/* A unit's answer in the making. */
typedef struct {
    SwoopDwarfFile *file;
    SwoopDwarfUnit *unit;
    SwoopUnitData *data;
    GHashTable *file_indexes; /* from a path's address to its place in data->files */
} SwoopDwarfJob;

/* Returns the offset of a copy in the answer's text. */
guint32 swoop_dwarf_add_text(SwoopDwarfJob *job, const char *text);

/* Adds the unit's rows and sequences. */
void swoop_dwarf_read_lines(SwoopDwarfJob *job);

/* Corrects rows that libdwarf gave to the wrong file, once the unit's scopes are there. */
void swoop_dwarf_mend_lines(SwoopDwarfJob *job);

/* Turns a file number of any unit into an index in the answer, or SWOOP_NO_INDEX. */
guint32 swoop_dwarf_add_file(SwoopDwarfJob *job, SwoopDwarfUnit *unit, guint64 number);
