/* SwoopReader: reads an object's DWARF in a child process.
 *
 * The libdwarf that distributions ship can crash, loop or exhaust memory on damaged input, and no
 * check short of a second DWARF parser would rule that out. So it never runs in Swoop's own
 * process. When the child dies or overruns its budget, the unit it was reading is given up and a
 * new child carries on with the others.
 *
 * Ownership: the object must outlive it. Freeing it ends the child.
 * Threading: one thread at a time. Calls block.
 */
#pragma once

#include "elf/dwarf/dwarf-protocol.h"

typedef struct SwoopReader SwoopReader;

/* Starts nothing yet. */
SwoopReader *swoop_reader_new(const SwoopObject *object);
void swoop_reader_free(SwoopReader *self);

/* Returns the address ranges of all units, as spans of unit numbers. Call it once, and first. */
GArray *swoop_reader_outline(SwoopReader *self, guint *unit_count);

/* `verb` is SWOOP_WIRE_SKIM or SWOOP_WIRE_READ. Never NULL: a unit that cannot be read is empty.
 * Free the result. */
SwoopUnitData *swoop_reader_read(SwoopReader *self, SwoopWireVerb verb, guint unit);

/* See swoop_program_find_member(). It leaves the member's address at 0. */
gboolean swoop_reader_find_member(SwoopReader *self, const char *path, SwoopMember *member);

/* From .debug_frame. Once that has cost a child its life, it is not read again. */
gboolean swoop_reader_find_rule(SwoopReader *self, SwoopWirePlace place, SwoopUnwindRule *rule);

/* Ends the child to release its memory. A later read starts another. */
void swoop_reader_rest(SwoopReader *self);

/* What has been lost so far, continuing a sentence that starts with the file's name; or NULL. */
char *swoop_reader_problem(const SwoopReader *self);
