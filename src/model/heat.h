/* Samples per source line, for annotated source. The profile needs SWOOP_DETAIL_LINES, and `file`
 * is a path that came from it. */
#pragma once

#include "model/profile.h"

typedef struct {
    guint line;
    guint64 own;     /* in code of this very line */
    guint64 inlined; /* in code that this line calls and the compiler inlined */
} SwoopLineHeat;

/* An array of SwoopLineHeat, by rising line. `function` narrows it to that one's code, or is NULL.
 */
GArray *swoop_heat_of_file(const SwoopProfile *profile, const char *file,
                           const SwoopFunction *function);

/* NULL if the line has no samples. */
const SwoopLineHeat *swoop_heat_find(GArray *heat, guint line);

/* The hottest line of a function within its own file, inlined calls included; for a caller without
 * samples of its own, its hottest call. The file is NULL if the function has no line information.
 */
SwoopLocation swoop_heat_hottest_line(const SwoopProfile *profile, const SwoopFunction *function);

/* The hottest line of the inlined function `name`, in its copies within `function`. */
SwoopLocation swoop_heat_hottest_inlined_line(const SwoopProfile *profile,
                                              const SwoopFunction *function, const char *name);
