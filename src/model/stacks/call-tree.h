/* SwoopCallTree: a profile's samples merged along their stacks, as a flame graph draws them.
 *
 * Plain PC samples have no callers, so their tree goes by image, file, function and inline chain.
 * It borrows from the profile, and is immutable.
 */
#pragma once

#include "model/stacks/call-path.h"

typedef enum {
    SWOOP_TREE_INVERTED = 1 << 0, /* the running function first, then its callers */
    SWOOP_TREE_THREADS = 1 << 1,  /* threads first, if the profile has any */
    SWOOP_TREE_SCATTER = 1 << 2,  /* nodes have their scatter */
} SwoopTreeFlags;

typedef struct {
    SwoopCallStep step; /* its address and `at` are those of its hottest site */
    guint64 total;
    guint64 self;
    double start; /* the weight to its left */
    guint depth;
    guint parent;
    guint end;                  /* the index after its last descendant */
    double weight, self_weight; /* as in SwoopPart */
    SwoopScatter *scatter;      /* of its total, or NULL */
} SwoopCallNode;

typedef struct {
    /* Each is followed by its descendants, so the first is the root, and a node's next sibling is
     * at its `end`. Siblings are in the order of their names, which keeps a live graph still. */
    SwoopCallNode *nodes;
    guint count;
    guint max_depth;
    GStringChunk *names;
} SwoopCallTree;

SwoopCallTree *swoop_call_tree_new(const SwoopProfile *profile, SwoopTreeFlags flags);
void swoop_call_tree_free(SwoopCallTree *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopCallTree, swoop_call_tree_free)

/* The node of this tree that is reached by the same steps as `node` of `other`, which must be of
 * the same program; else the deepest on the way there. */
guint swoop_call_tree_find(const SwoopCallTree *self, const SwoopCallTree *other, guint node);

/* The weight of the samples with a step whose name contains `text`, in any case. `matches` has an
 * entry for each node, and is filled in. */
double swoop_call_tree_search(const SwoopCallTree *self, const char *text, gboolean *matches);
