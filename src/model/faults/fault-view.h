/* SwoopFaultView: a fault with its addresses resolved, as the terminal and the window show it.
 *
 * Ownership: borrows from the profile. Threading: making one reads DWARF; immutable after.
 */
#pragma once

#include "model/profile/profile.h"

/* One function of a backtrace. Those that were inlined share their address with the next. */
typedef struct {
    guint32 address;               /* of the instruction, or of a call's return */
    guint64 code_address;          /* within that instruction or call, as the program knows it */
    const SwoopFunction *function; /* that owns the address; NULL outside the program */
    const char *name;              /* NULL likewise */
    SwoopLocation at;
    gboolean is_inlined;
    gboolean was_interrupted; /* the row before it is an exception's handler */
} SwoopBacktraceRow;

typedef struct {
    const SwoopFault *fault;
    char *title;       /* "HardFault at about 0.70 s" */
    char *description; /* see swoop_fault_describe() */
    GPtrArray *causes;
    GPtrArray *caveats;
    const char *thread; /* or NULL */
    GArray *backtrace;  /* SwoopBacktraceRow, from the fault outwards */

    const SwoopBacktraceRow *culprit; /* the first of those, if it is the faulting instruction */
    char *instruction;                /* "ldr r3, [r3]", or NULL */
} SwoopFaultView;

/* An array of SwoopFaultView, for each of the profile's faults. */
GArray *swoop_profile_fault_views(const SwoopProfile *profile);

/* "filter (dsp.c:42)" */
char *swoop_backtrace_row_describe(const SwoopBacktraceRow *row);
