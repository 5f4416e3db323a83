/* A gate for CI: whether a profile keeps within limits. docs/comparing.md gives the rules. */
#pragma once

#include "model/compare/comparison.h"

typedef enum {
    SWOOP_LIMIT_LOAD,
    SWOOP_LIMIT_SHARE,
    SWOOP_LIMIT_GROWTH, /* of the load and of every function, since a baseline */
    SWOOP_LIMIT_TIME,   /* of the longest run, from beginning to end */
    SWOOP_LIMIT_STACK,
} SwoopLimitKind;

typedef struct {
    SwoopLimitKind kind;
    double most;    /* a share, from 0 to 1 */
    char *function; /* as typed, for SWOOP_LIMIT_SHARE; the runs' name for SWOOP_LIMIT_TIME */
    gint64 most_ns;
    gboolean
        in_bytes; /* of `most`, for SWOOP_LIMIT_STACK, whose `function` is the thread or NULL */
} SwoopLimit;

typedef enum {
    SWOOP_VERDICT_WITHIN,
    SWOOP_VERDICT_UNDECIDED, /* too few samples to tell, or runs that may be over */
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

    /* For SWOOP_LIMIT_TIME, whose `most` and `found` are in seconds, and SWOOP_LIMIT_STACK. */
    const char *name;
    char *sentence;
} SwoopFinding;

/* An array of SwoopLimit that owns the names. */
GArray *swoop_limits_new(void);

/* Adds "60%", for a share "FUNCTION=10%", for a time "NAME=2ms", or for a stack "THREAD=80%". */
gboolean swoop_limits_add(GArray *limits, SwoopLimitKind kind, const char *text, GError **error);

/* An array of SwoopFinding, which borrows from the limits and the profiles. `profile` is of
 * `session`. `comparison` has it as its later side, and is NULL without a baseline. Fails if the
 * recording cannot be trusted to answer, or if a limit names nothing. */
GArray *swoop_gate_run(GArray *limits, SwoopSession *session, const SwoopProfile *profile,
                       const SwoopComparison *comparison, GError **error);

/* The worst of them. */
SwoopVerdict swoop_findings_verdict(GArray *findings);

/* One sentence. */
char *swoop_finding_describe(const SwoopFinding *finding);
