/* SwoopDebugInfo: an image's DWARF, read one unit at a time as addresses call for it.
 *
 * Ownership: the objects must outlive it. What it hands out lives as long as it does.
 * Threading: any thread may use it. Queries take turns, and may block while a unit is read.
 */
#pragma once

#include "elf/dwarf/dwarf-protocol.h"
#include "elf/dwarf/source-facts.h"
#include "elf/image/function-map.h"

typedef struct SwoopDebugInfo SwoopDebugInfo;

/* Reads nothing yet. `object` has the DWARF and `named` the symbols; they may be the same. */
SwoopDebugInfo *swoop_debug_info_new(const SwoopObject *object, const SwoopObject *named);
void swoop_debug_info_free(SwoopDebugInfo *self);

/* Reads every unit, to stand in for a missing symbol table. Returns a new array of SwoopSymbol, by
 * address and without section numbers. Call it before any query. */
GArray *swoop_debug_info_list_functions(SwoopDebugInfo *self);

/* Call it before any of the queries below. The map must outlive them. */
void swoop_debug_info_set_function_map(SwoopDebugInfo *self, const SwoopFunctionMap *function_map);

/* Fills `frames` innermost first, the last with DWARF's raw name or none. Returns their number,
 * which is 0 if DWARF does not know the address. */
guint swoop_debug_info_frames(SwoopDebugInfo *self, guint64 address,
                              SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH]);

/* The outermost frame at `address`, or zeros. It is quick, and so may lack the line. */
SwoopFrame swoop_debug_info_function(SwoopDebugInfo *self, guint64 address);

/* Adds what the units that have been asked about say of a source file. */
void swoop_debug_info_describe_source(SwoopDebugInfo *self, const char *path,
                                      SwoopSourceFacts *facts);

/* See swoop_program_read_ahead(). */
void swoop_debug_info_read_ahead(SwoopDebugInfo *self, GCancellable *stop);

/* See swoop_program_find_member(). It leaves the member's address at 0. */
gboolean swoop_debug_info_find_member(SwoopDebugInfo *self, const char *path, SwoopMember *member);

/* Of SwoopVariableFacts. The first call reads all the units. NULL if they are too damaged. */
const GArray *swoop_debug_info_variables(SwoopDebugInfo *self);

/* See swoop_dwarf_client_describe(). Free the result. */
SwoopPlaceFacts *swoop_debug_info_describe(SwoopDebugInfo *self, guint64 entry, const char *steps);

/* Reads every unit. Appends to an array of guint64 an address in each stretch of live code that has
 * one inline chain, if something is inlined there. */
void swoop_debug_info_list_inlined(SwoopDebugInfo *self, GArray *addresses);

/* From .debug_frame. FALSE leaves `rule` alone. */
gboolean swoop_debug_info_find_rule(SwoopDebugInfo *self, SwoopHelperPlace place,
                                    SwoopUnwindRule *rule);

/* What has been lost so far, continuing a sentence that starts with the file's name; or NULL. It
 * never waits for a unit to be read. */
const char *swoop_debug_info_problem(SwoopDebugInfo *self);
