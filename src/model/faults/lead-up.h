/* What a session holds of the moments before a fault.
 *
 * Threading: made on the session's thread, where it reads DWARF and records; immutable after.
 */
#pragma once

#include "model/session/session.h"

typedef enum {
    SWOOP_LEAD_UP_SAMPLES, /* one or more in a row, in one function */
    SWOOP_LEAD_UP_TEXT,
    SWOOP_LEAD_UP_VARIABLE,
} SwoopLeadUpKind;

typedef struct {
    gint64 time_ns;
    SwoopLeadUpKind kind;
    char *text;

    /* Of the last of the samples; the function may be NULL. */
    const SwoopFunction *function;
    guint64 address;
    SwoopLocation at;
} SwoopLeadUpRow;

/* "sample", "console" or "variable" */
const char *swoop_lead_up_kind_name(SwoopLeadUpKind kind);

/* An array of SwoopLeadUpRow, oldest first: the last samples and console lines, and the last value
 * of each variable. It is empty for a fault without a time, or a session without a store. */
GArray *swoop_fault_lead_up(SwoopSession *session, const SwoopFault *fault);
