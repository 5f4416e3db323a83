/* SwoopDwarfClient: reads an object's DWARF in a child process.
 *
 * The libdwarf that distributions ship can crash, loop or exhaust memory on damaged input, and no
 * check short of a second DWARF parser would rule that out. So it never runs in Swoop's own
 * process. When the child dies or overruns its budget, the unit it was reading is given up and a
 * new child carries on with the others.
 *
 * Ownership: the object must outlive it. Freeing it ends the child.
 * Threading: one thread at a time, except for swoop_dwarf_client_problem(). Calls block.
 */
#pragma once

#include "elf/dwarf/dwarf-protocol.h"

typedef struct SwoopDwarfClient SwoopDwarfClient;

/* Starts nothing yet. */
SwoopDwarfClient *swoop_dwarf_client_new(const SwoopObject *object);
void swoop_dwarf_client_free(SwoopDwarfClient *self);

/* Returns the address ranges of all units, each with its unit's number. Call it once, and first. */
GArray *swoop_dwarf_client_outline(SwoopDwarfClient *self, guint *unit_count);

/* `verb` is SWOOP_HELPER_SKIM or SWOOP_HELPER_READ. Never NULL: a unit that cannot be read is
 * empty. Free the result. */
SwoopUnitData *swoop_dwarf_client_read(SwoopDwarfClient *self, SwoopHelperVerb verb, guint unit);

/* See swoop_program_find_member(). It leaves the member's address at 0. */
gboolean swoop_dwarf_client_find_member(SwoopDwarfClient *self, const char *path,
                                        SwoopMember *member);

/* A new array of SwoopVariableFacts, or NULL if they cannot be read. */
GArray *swoop_dwarf_client_variables(SwoopDwarfClient *self);

/* Follows steps such as ".a[2]*" from one of those. NULL if the reader failed. */
SwoopPlaceFacts *swoop_dwarf_client_describe(SwoopDwarfClient *self, guint64 entry,
                                             const char *steps);

/* From .debug_frame. Once a child has died while reading that section, it is not read again. */
gboolean swoop_dwarf_client_find_rule(SwoopDwarfClient *self, SwoopHelperPlace place,
                                      SwoopUnwindRule *rule);

/* Ends the child to release its memory. A later read starts another. */
void swoop_dwarf_client_rest(SwoopDwarfClient *self);

/* What has been lost so far, continuing a sentence that starts with the file's name; or NULL. The
 * text is never freed. */
const char *swoop_dwarf_client_problem(const SwoopDwarfClient *self);
