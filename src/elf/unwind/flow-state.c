#include "elf/unwind/flow-state.h"

#include <string.h>

#define PRESERVED 0x4FF0U /* R4 to R11, and LR */
#define THUMB_FP 7
#define ARM_FP 11
#define LARGEST_FRAME (1 << 24)

enum {
    LINK_OVERWRITTEN = 1,
    BODY_LEFT = 2,
};

static gboolean is_plausible(gint64 offset)
{
    return offset <= 0 && offset > -LARGEST_FRAME;
}

static void set_sp(SwoopFlowState *self, gboolean known, gint64 sp)
{
    self->sp_known = known && is_plausible(sp);
    self->sp = self->sp_known ? (gint32)sp : 0;
    if (known && sp > 0) /* it was entered with a frame, so all that was assumed is wrong */
        self->lost = PRESERVED;
    for (guint i = 0; self->sp_known && i < SWOOP_PC; i++) {
        if (self->slots[i] != 0 && self->slots[i] < self->sp) {
            self->slots[i] = 0;
            self->lost |= 1U << i;
        }
    }
}

static void set_fp(SwoopFlowState *self, guint number, gint64 fp)
{
    self->fp_register = is_plausible(fp) ? number : 0;
    self->fp = self->fp_register != 0 ? (gint32)fp : 0;
}

static void move(SwoopFlowState *self, const SwoopEffect *effect)
{
    gboolean from_fp = self->fp_register != 0 && effect->from == self->fp_register;
    gboolean known = from_fp || (effect->from == SWOOP_SP && self->sp_known);
    gint64 value = (gint64)(from_fp ? self->fp : self->sp) + effect->amount;
    if (effect->to == SWOOP_SP)
        set_sp(self, known, value);
    else if (effect->to == THUMB_FP || (effect->to == ARM_FP && self->fp_register != THUMB_FP))
        set_fp(self, known ? effect->to : 0, value);
}

static void push(SwoopFlowState *self, const SwoopEffect *effect)
{
    set_sp(self, self->sp_known, (gint64)self->sp - effect->amount);
    gint32 at = self->sp;
    for (guint i = 0; i < SWOOP_PC; i++) {
        if (!(effect->registers >> i & 1))
            continue;
        guint whose = i == self->link_register ? SWOOP_LR : i == SWOOP_LR ? 0 : i;
        if ((PRESERVED & ~self->lost) >> whose & 1 && self->slots[whose] == 0) {
            if (self->sp_known && at > G_MININT16 && at < 0)
                self->slots[whose] = (gint16)at;
            else
                self->lost |= 1U << whose;
        }
        at += 4;
    }
}

static void pop(SwoopFlowState *self, const SwoopEffect *effect)
{
    gint32 at = self->sp;
    for (guint i = 0; i < SWOOP_PC; i++) {
        if (!(effect->registers >> i & 1))
            continue;
        if (i == self->fp_register)
            set_fp(self, 0, 0);
        if (self->sp_known && at < 0 && self->slots[SWOOP_LR] == at) {
            self->slots[SWOOP_LR] = 0;
            self->link_register = i;
        } else if (self->sp_known && at < 0 && self->slots[i] == at) {
            self->slots[i] = 0;
        } else if (i == self->link_register && self->slots[SWOOP_LR] == 0) {
            self->lost |= 1U << SWOOP_LR;
        }
        at += 4;
    }
    set_sp(self, self->sp_known, (gint64)self->sp + effect->amount);
}

void swoop_flow_state_foresee(SwoopFlowState *self, const SwoopEffect *effect)
{
    if (effect->kind != SWOOP_EFFECT_POP || self->sp_known)
        return;
    self->doubts |= BODY_LEFT;
    if (effect->registers >> SWOOP_LR != 0 && self->slots[SWOOP_LR] != 0)
        set_sp(self, TRUE, self->slots[SWOOP_LR] + 4 - 4 * __builtin_popcount(effect->registers));
}

void swoop_flow_state_apply(SwoopFlowState *self, const SwoopEffect *effect)
{
    swoop_flow_state_foresee(self, effect);
    if (effect->kind == SWOOP_EFFECT_MOVE)
        move(self, effect);
    else if (effect->kind == SWOOP_EFFECT_LOSE_SP)
        set_sp(self, FALSE, 0);
    else if (effect->kind == SWOOP_EFFECT_PUSH)
        push(self, effect);
    else if (effect->kind == SWOOP_EFFECT_POP)
        pop(self, effect);
    else if (effect->kind == SWOOP_EFFECT_CALL && self->slots[SWOOP_LR] == 0)
        self->doubts |= LINK_OVERWRITTEN;
    if (self->doubts & LINK_OVERWRITTEN)
        self->lost |= 1U << SWOOP_LR;
}

gboolean swoop_flow_state_equal(const SwoopFlowState *a, const SwoopFlowState *b)
{
    return a->sp == b->sp && a->fp == b->fp && a->lost == b->lost && a->doubts == b->doubts &&
           a->sp_known == b->sp_known && a->fp_register == b->fp_register &&
           a->link_register == b->link_register && memcmp(a->slots, b->slots, sizeof a->slots) == 0;
}

gboolean swoop_flow_state_meet(SwoopFlowState *self, const SwoopFlowState *other)
{
    gboolean same_fp = self->fp_register == other->fp_register && self->fp == other->fp;
    gboolean both_sp = self->sp_known && other->sp_known;
    if (self->slots[SWOOP_LR] != other->slots[SWOOP_LR] ||
        (both_sp && self->sp != other->sp && !(same_fp && self->fp_register != 0)))
        return FALSE;

    if (!both_sp || self->sp != other->sp)
        set_sp(self, FALSE, 0);
    if (!same_fp)
        set_fp(self, 0, 0);
    self->lost |= other->lost;
    self->doubts |= other->doubts;
    if (self->link_register != other->link_register && self->slots[SWOOP_LR] == 0)
        self->lost |= 1U << SWOOP_LR;
    for (guint i = 0; i < SWOOP_LR; i++)
        if (self->slots[i] != other->slots[i])
            self->lost |= 1U << i;
    return TRUE;
}

SwoopFlowResult swoop_flow_state_rule(const SwoopFlowState *self, SwoopUnwindRule *rule)
{
    if (self->lost >> SWOOP_LR & 1)
        return self->doubts & LINK_OVERWRITTEN ? SWOOP_FLOW_NO_LINK : SWOOP_FLOW_UNKNOWN;
    if (!self->sp_known && self->fp_register == 0 && self->doubts & BODY_LEFT)
        return SWOOP_FLOW_UNCERTAIN;
    if (!self->sp_known && self->fp_register == 0)
        return self->slots[SWOOP_LR] != 0 ? SWOOP_FLOW_IN_BODY : SWOOP_FLOW_UNKNOWN;

    *rule = self->sp_known ? (SwoopUnwindRule){SWOOP_SP, -self->sp}
                           : (SwoopUnwindRule){self->fp_register, -self->fp};
    if (self->link_register != SWOOP_LR)
        rule->kept[SWOOP_LR] = (SwoopKept){SWOOP_KEPT_IN_REGISTER, self->link_register};
    for (guint i = 0; i < SWOOP_PC; i++) {
        if (self->lost >> i & 1)
            rule->kept[i] = (SwoopKept){SWOOP_KEPT_UNKNOWN};
        else if (self->slots[i] != 0)
            rule->kept[i] = (SwoopKept){SWOOP_KEPT_ON_STACK, self->slots[i]};
    }
    return SWOOP_FLOW_KNOWN;
}
