/* SwoopComparison: two profiles side by side, function by function.
 *
 * Ownership: it keeps both profiles. Threading: making it reads DWARF; then its figures are
 * immutable.
 */
#pragma once

#include "base/units.h"
#include "model/compare/change.h"
#include "model/compare/event-changes.h"
#include "model/compare/matching.h"
#include "model/profile/profile.h"

typedef struct {
    const SwoopFunctionMatch *match;
    const SwoopFunction *function; /* of the later build, if it is there */
    SwoopPart own[2];              /* by SwoopSide */
    SwoopPart busy[2];             /* without the samples that count as idle time */
    SwoopChange change;
    gboolean idle; /* its change is mostly one of idle time */
} SwoopComparisonRow;

typedef struct {
    SwoopProfile *profiles[2]; /* by SwoopSide */
    SwoopChange load;
    GArray *rows; /* SwoopComparisonRow: idle ones last, significant ones first, then by size */
    guint significant;   /* how many rows changed significantly */
    double z;            /* of all its intervals */
    GPtrArray *warnings; /* SwoopWarning: of both profiles, and of setting them side by side */
    SwoopMatching *matching;
    SwoopEventChanges *events; /* NULL unless it was made from sessions */
} SwoopComparison;

/* Fails if either has no samples, or if they count different things. */
SwoopComparison *swoop_comparison_new(SwoopProfile *before, SwoopProfile *after, GError **error);

/* One with no load and no functions, for sides that have only their runs in common. */
SwoopComparison *swoop_comparison_new_empty(SwoopProfile *before, SwoopProfile *after);

void swoop_comparison_free(SwoopComparison *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopComparison, swoop_comparison_free)

gboolean swoop_comparison_has_samples(const SwoopComparison *self); /* on both sides */

/* "new", "vanished", or NULL for a function that both builds have. */
const char *swoop_comparison_row_status(const SwoopComparisonRow *row);

/* Between two sums of sites, by SwoopSide. */
SwoopChange swoop_comparison_change(const SwoopComparison *self, const SwoopPart parts[2],
                                    double z);

/* In percentage points, with a sign: "+1.25", and "-0.10 to +2.60". Free the second. */
SwoopQuantity swoop_format_points(double difference);
char *swoop_format_points_interval(SwoopShare difference);
