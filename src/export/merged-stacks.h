/* SwoopMergedStacks: a profile's distinct stacks as lists of numbered frames, for the formats that
 * know functions but no addresses. It borrows from the profile. */
#pragma once

#include "model/stacks/call-path.h"

typedef struct {
    const char *thread; /* its name; NULL if the session has no threads, and for sleep */
    guint64 samples;
    guint depth;
    guint frames[]; /* the root first */
} SwoopMergedStack;

typedef struct {
    GPtrArray *frames; /* SwoopCallStep */
    GPtrArray *stacks; /* SwoopMergedStack, by thread and then by names; sleep is the last */
} SwoopMergedStacks;

/* With `by_name`, functions of the same name are one frame. */
SwoopMergedStacks *swoop_merged_stacks_new(const SwoopProfile *profile, gboolean by_name);
void swoop_merged_stacks_free(SwoopMergedStacks *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopMergedStacks, swoop_merged_stacks_free)
