/* SwoopCallBounds: the instructions at which a function's calls can be seen to begin and to end.
 *
 * Ownership: borrows from the program. Threading: immutable. Making one reads DWARF.
 */
#pragma once

#include "elf/image/program.h"

typedef struct {
    guint32 address;
    gboolean is_conditional; /* the call may go on after it, as after a return in an IT block */
    gboolean is_shared;      /* code outside any call of the function can run it too */
} SwoopCallEnd;

typedef struct {
    GArray *ends;             /* SwoopCallEnd, the likeliest first */
    gboolean at_handler_exit; /* some calls end at none of them, but by leaving an exception */
    gboolean is_complete;     /* every call that returns is seen to do so */
} SwoopCallEnds;

typedef struct {
    const SwoopFunction *function; /* a call begins at its address */
    const char *name;              /* for its runs */
    gboolean loops_to_entry;       /* a call may pass that address more than once */
    gboolean may_recurse;          /* as far as cannot be ruled out, through pointers too */
    gboolean has_copies;           /* some calls run an inlined copy or a clone instead */

    /* Its return instructions, and those of the functions that it ends in by a tail call. In a
     * call's own context, none of them runs before the call's end, unless it is conditional or the
     * function recurses. */
    SwoopCallEnds returns;

    /* The instructions that it returns to: after its calls, and after the calls of the functions
     * that end in it by a tail call. The same holds for them. */
    SwoopCallEnds landings;
} SwoopCallBounds;

/* `name` is as the user typed it. A failure is a SWOOP_ERROR_BAD_VALUE, and says why: it gives the
 * nearest names, or the functions into which this one was wholly inlined. */
SwoopCallBounds *swoop_call_bounds_new(SwoopProgram *program, const char *name, GError **error);
void swoop_call_bounds_free(SwoopCallBounds *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopCallBounds, swoop_call_bounds_free)
