/* A gate for CI: whether a profile keeps within limits. docs/comparing.md gives the rules. */
#pragma once

#include "model/compare/comparison.h"

typedef enum {
    SWOOP_LIMIT_LOAD,
    SWOOP_LIMIT_SHARE,
    SWOOP_LIMIT_GROWTH, /* of the load and of every function, since a baseline */
} SwoopLimitKind;

typedef struct {
    SwoopLimitKind kind;
    double most;    /* a share, from 0 to 1 */
    char *function; /* as typed, for SWOOP_LIMIT_SHARE */
} SwoopLimit;

typedef enum {
    SWOOP_VERDICT_WITHIN,
    SWOOP_VERDICT_UNDECIDED, /* too few samples to tell */
    SWOOP_VERDICT_EXCEEDED,
} SwoopVerdict;

typedef struct {
    SwoopLimitKind kind;
    const SwoopFunction *function; /* NULL for the load */
    SwoopLocation defined;
    double most;
    SwoopShare found;
    SwoopVerdict verdict;
    double callees; /* for SWOOP_LIMIT_SHARE with stacks: their share, which `found` leaves out */
} SwoopFinding;

/* An array of SwoopLimit that owns the names. */
GArray *swoop_limits_new(void);

/* Adds "60%", or for a share "FUNCTION=10%". */
gboolean swoop_limits_add(GArray *limits, SwoopLimitKind kind, const char *text, GError **error);

/* An array of SwoopFinding, which borrows from the profiles. `comparison` has `profile` as its
 * later side, and is NULL without a baseline. Fails if the samples cannot be trusted to answer, or
 * if a limit names no function. */
GArray *swoop_gate_run(GArray *limits, const SwoopProfile *profile,
                       const SwoopComparison *comparison, GError **error);

/* The worst of them. */
SwoopVerdict swoop_findings_verdict(GArray *findings);

/* One sentence. */
char *swoop_finding_describe(const SwoopFinding *finding);
