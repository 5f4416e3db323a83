/* How much of each stack has been used. These are figures of a whole session, and no range of time
 * applies to them. */
#pragma once

#include <glib.h>

#define SWOOP_MAX_STACKS 1024
#define SWOOP_MAIN_STACK "(main)"
#define SWOOP_NO_BYTES (-1)
#define SWOOP_STACK_NOT_READ_AT_END                                                                \
    "It could not be read at the end of the recording, and may have gone deeper."

typedef struct {
    char *thread;
    guint32 block;           /* the address of its control block; 0 for the main stack */
    guint32 low;             /* of the stack's low end; 0 if unknown */
    gint64 size, used, free; /* each may be SWOOP_NO_BYTES */
    gboolean exact;          /* or `used` is a lower bound, and `free` an upper one */
    gboolean overflowed;
    char *note; /* why a figure is missing or a bound, and the remedy; or NULL */
} SwoopStackUse;

/* An array of SwoopStackUse that owns their strings. */
GArray *swoop_stack_uses_new(void);

/* Adds a copy with clean text, unless there are too many. */
void swoop_stack_uses_add(GArray *uses, const SwoopStackUse *use);

/* Whether `text` is its thread's name, or the address of its control block in hex. */
gboolean swoop_stack_use_matches(const SwoopStackUse *use, const char *text);

/* Fails, with the names that there are, unless some stack matches. */
gboolean swoop_stack_uses_check_name(const GArray *uses, const char *text, GError **error);

/* A new array of the stacks of these `threads`, or of all for NULL: the main stack, and then the
 * fullest first. A name that has no stack is an error. */
GArray *swoop_stack_uses_choose(const GArray *uses, char **threads, GError **error);

/* Makes lower bounds of them, for a recording that ended without a last look. */
void swoop_stack_uses_doubt(GArray *uses);

/* From 0 to 1, or more after an overflow; NAN if unknown. */
double swoop_stack_use_share(const SwoopStackUse *self);

typedef struct {
    char size[32], used[32], free[32], share[32];
} SwoopStackUseLabels;

/* "1,024", "≥ 312", "≤ 712" and "≥ 30%", or a dash. */
SwoopStackUseLabels swoop_stack_use_labels(const SwoopStackUse *self);
