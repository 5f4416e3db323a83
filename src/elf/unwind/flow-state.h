/* SwoopFlowState: what is known of a function's frame before one instruction. Plain data.
 *
 * It relies on the calling convention: a register that must be preserved, LR included, is pushed
 * before it is changed.
 */
#pragma once

#include "elf/code/thumb-effect.h"
#include "elf/unwind/flow.h"

/* Offsets count from the CFA. */
typedef struct {
    gint32 sp;
    gint32 fp;
    gint16 slots[SWOOP_PC]; /* where each register is saved; 0 while it is not */
    guint16 lost;           /* a bit for each that is neither saved nor as it was */
    guint8 doubts;          /* private to flow-state.c */
    guint8 fp_register;     /* 0 if none is known to point into the frame */
    guint8 link_register;   /* holds the return address while that is not saved */
    gboolean sp_known;
} SwoopFlowState;

#define SWOOP_FLOW_ENTRY ((SwoopFlowState){.link_register = SWOOP_LR, .sp_known = TRUE})

/* Where SP is not known, a pop shows that the body is over, and that of LR shows where SP is. */
void swoop_flow_state_foresee(SwoopFlowState *self, const SwoopEffect *effect);
void swoop_flow_state_apply(SwoopFlowState *self, const SwoopEffect *effect);
gboolean swoop_flow_state_equal(const SwoopFlowState *a, const SwoopFlowState *b);

/* Keeps what is true of both. FALSE, and no change, if they cannot be the same frame. */
gboolean swoop_flow_state_meet(SwoopFlowState *self, const SwoopFlowState *other);

SwoopFlowResult swoop_flow_state_rule(const SwoopFlowState *self, SwoopUnwindRule *rule);
