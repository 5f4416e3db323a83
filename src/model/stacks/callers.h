/* Who calls a function, and what it calls. It borrows from the profile. */
#pragma once

#include "model/stacks/call-path.h"

typedef struct {
    SwoopStep step;  /* a caller's `at` is its hottest call */
    guint64 samples; /* with this call in their stack, counted once under recursion */
    double weight;   /* of those, as in SwoopPart */
} SwoopNeighbour;

typedef struct {
    const SwoopFunction *function;
    guint64 self;
    guint64 total;
    double self_weight, total_weight;
    GArray *callers; /* SwoopNeighbour, hottest first */
    GArray *callees;
} SwoopNeighbours;

/* Inlined code counts for the function that owns it, as in the function table. */
SwoopNeighbours *swoop_neighbours_new(const SwoopProfile *profile, const SwoopFunction *function);
void swoop_neighbours_free(SwoopNeighbours *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopNeighbours, swoop_neighbours_free)
