/* What a Thumb instruction does to the stack and to the flow of control. A pure function.
 *
 * Capstone is no help here: it misreads Armv8-M, and this needs only a few encodings.
 */
#pragma once

#include <glib.h>

typedef enum {
    SWOOP_EFFECT_NONE,
    SWOOP_EFFECT_PADDING,
    SWOOP_EFFECT_IT,      /* the next `amount` instructions are conditional */
    SWOOP_EFFECT_MOVE,    /* register `to` becomes register `from` plus `amount` */
    SWOOP_EFFECT_LOSE_SP, /* SP gets a value that the code alone does not tell */
    SWOOP_EFFECT_PUSH,    /* SP falls by `amount`, and `registers` are stored from there up */
    SWOOP_EFFECT_POP,     /* the reverse; with PC among them, it returns */
    SWOOP_EFFECT_BRANCH,  /* by `amount` from its own address */
    SWOOP_EFFECT_BRANCH_IF,
    SWOOP_EFFECT_CALL,     /* `amount` likewise; 0 through a register */
    SWOOP_EFFECT_TABLE,    /* a table of `amount`-byte offsets follows */
    SWOOP_EFFECT_COMPUTED, /* a jump within the function, as for a switch */
    SWOOP_EFFECT_LEAVE,
} SwoopEffectKind;

typedef struct {
    SwoopEffectKind kind;
    gint32 amount;
    guint registers;
    guint to, from;
} SwoopEffect;

/* `second` is ignored if `first` is a whole instruction. */
SwoopEffect swoop_thumb_effect(guint16 first, guint16 second);
