/* SwoopUnit: the live code of one compilation unit, indexed by address.
 *
 * Ownership: takes the data. The names it hands out live as long as it does; paths are interned.
 * Threading: one thread at a time, since it demangles on first use.
 */
#pragma once

#include "elf/dwarf/dwarf-protocol.h"
#include "elf/image/function-map.h"

typedef struct SwoopUnit SwoopUnit;

/* How much a unit knows about an address. */
typedef enum {
    SWOOP_COVERS_NOTHING,
    SWOOP_COVERS_LINE,
    SWOOP_COVERS_FUNCTION,
} SwoopCoverage;

/* `object` has the image's symbols. */
SwoopUnit *swoop_unit_new(SwoopUnitData *data, const SwoopObject *object,
                          const SwoopFunctionMap *function_map);
void swoop_unit_free(SwoopUnit *self);

/* Fills in `*count` frames, innermost first, unless it covers nothing. The last one's names
 * are raw, as DWARF has them, or NULL. */
SwoopCoverage swoop_unit_frames(SwoopUnit *self, guint64 address,
                                SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH], guint *count);

/* See swoop_debug_info_list_inlined(). */
void swoop_unit_list_inlined(const SwoopUnit *self, GArray *addresses);

gboolean swoop_unit_has_file(SwoopUnit *self, const char *path);
void swoop_unit_describe_source(SwoopUnit *self, const char *path, SwoopSourceFacts *facts);
