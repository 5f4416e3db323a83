/* Who calls a function, and what it calls. It borrows from the profile. */
#pragma once

#include "model/stacks/call-path.h"

typedef struct {
    SwoopCallStep step; /* a caller's `at` is its hottest call */
    guint64 samples;    /* with this call in their stack, counted once under recursion */
    double weight;      /* of those, as in SwoopPart */
} SwoopCallEdge;

typedef struct {
    const SwoopFunction *function;
    guint64 self;
    guint64 total;
    double self_weight, total_weight;
    GArray *callers; /* SwoopCallEdge, hottest first */
    GArray *callees;
} SwoopCallers;

/* Inlined code counts for the function that owns it, as in the function table. */
SwoopCallers *swoop_callers_new(const SwoopProfile *profile, const SwoopFunction *function);
void swoop_callers_free(SwoopCallers *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopCallers, swoop_callers_free)
