/* From a row or a line to the code that it stands for. The profile needs SWOOP_DETAIL_LINES. */
#pragma once

#include "model/profile/profile.h"

typedef struct {
    const SwoopFunction *function; /* that owns the code; NULL if none was found */
    SwoopLocation location;
} SwoopHotspot;

/* The hottest line among the samples whose innermost frame matches all that is given of `within`
 * and has the name `name`, which may be NULL; and the function with most samples on that line. */
SwoopHotspot swoop_hotspot_find(const SwoopProfile *profile, SwoopHotspot within, const char *name);

/* The function that has code of a line, sampled or not. An inlined line may be in several: then it
 * is `preferred`, which may be NULL, or else the hottest. Reads DWARF. */
SwoopHotspot swoop_hotspot_of_line(const SwoopProfile *profile, SwoopLocation line,
                                   const SwoopFunction *preferred);
