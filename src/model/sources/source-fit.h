/* Whether a file is the source that was compiled, by what the debug information says of that. */
#pragma once

#include "elf/dwarf/source-facts.h"

typedef enum {
    SWOOP_FIT_FOREIGN,  /* nothing in it is the build's */
    SWOOP_FIT_CHANGED,  /* it is another version */
    SWOOP_FIT_POSSIBLE, /* its lines could be the right ones, but it defines no known function */
    SWOOP_FIT_ONE,      /* and one function stands on its line */
    SWOOP_FIT_SEVERAL,  /* or more */
    SWOOP_FIT_EXACT,    /* it has the checksum */
} SwoopFit;

/* `text` is what swoop_decode_text() makes of `bytes`. */
SwoopFit swoop_source_fit(const SwoopSourceFacts *facts, const char *path, GBytes *bytes,
                          const char *text);
