/* SwoopChangeTree: the call tree of one side of a comparison, with the change at each node: a
 * differential flame graph. It borrows from the comparison, and is immutable. */
#pragma once

#include "model/compare/comparison.h"
#include "model/stacks/call-tree.h"

typedef struct {
    SwoopCallTree *tree;
    SwoopChange *changes; /* by node: of the samples along its path, callees included */
    double largest;       /* of the significant differences, without its sign */
} SwoopChangeTree;

gboolean swoop_comparison_has_stacks(const SwoopComparison *comparison);

/* Both profiles must have stacks. Run it on the thread that made the comparison. */
SwoopChangeTree *swoop_change_tree_new(const SwoopComparison *comparison, SwoopSide drawn);
void swoop_change_tree_free(SwoopChangeTree *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopChangeTree, swoop_change_tree_free)

/* How much a node grew, from -1 to 1 for the largest change; 0 if it is within the noise. */
double swoop_change_tree_strength(const SwoopChangeTree *self, guint node);

/* "10.00% → 12.50%, +2.50 points (+1.90 to +3.10)" */
char *swoop_change_describe(const SwoopChange *change);
