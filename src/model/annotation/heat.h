/* Samples per source line, for annotated source. The profile needs SWOOP_DETAIL_LINES. */
#pragma once

#include "model/profile/profile.h"

typedef struct {
    guint line;
    guint64 own;           /* in code of this very line */
    guint64 inlined;       /* in code that this line calls and the compiler inlined */
    guint64 called;        /* in the functions that it calls; see swoop_heat_with_calls() */
    double weight;         /* of all three, as in SwoopPart */
    double ordinary_share; /* that weight's counterpart in the ordinary runs; see below */
} SwoopLineHeat;

guint64 swoop_line_heat_total(const SwoopLineHeat *heat);

/* Whether both name one source file. Either may be NULL, which names none. */
gboolean swoop_same_source(const char *a, const char *b);

/* An array of SwoopLineHeat, by rising line. `function` narrows it to that one's code, or is NULL.
 */
GArray *swoop_heat_of_file(const SwoopProfile *profile, const char *file,
                           const SwoopFunction *function);

/* The same for all functions, with the calls that a profile's stacks show. If the profile has
 * ordinary runs, this gives each line its share in those. */
GArray *swoop_heat_with_calls(const SwoopProfile *profile, const char *file);

/* The hottest line; NULL if there is none. */
const SwoopLineHeat *swoop_heat_peak(GArray *heat);

/* The next line with at least a twentieth of the peak's samples, going round at the end; or 0. */
guint swoop_heat_next_hot(GArray *heat, guint from, gboolean forwards);

/* NULL if the line has no samples. */
const SwoopLineHeat *swoop_heat_find(GArray *heat, guint line);

/* The hottest line of a function within its own file, inlined calls included; for a caller without
 * samples of its own, its hottest call. The file is NULL if the function has no line information.
 */
SwoopLocation swoop_heat_hottest_line(const SwoopProfile *profile, const SwoopFunction *function);
