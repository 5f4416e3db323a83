/* Follows a path such as "a.b[2]->c" through DWARF's types. For the reader's process only. */
#pragma once

#include "elf/dwarf/helper/dwarf-file.h"

/* Fills in all but the member's address. */
gboolean swoop_dwarf_find_member(SwoopDwarfFile *file, const char *path, SwoopMember *member);

/* `steps` is a path without its first name, from the variable at that offset. Never NULL. */
SwoopPlaceFacts *swoop_dwarf_describe(SwoopDwarfFile *file, guint64 entry, const char *steps);
