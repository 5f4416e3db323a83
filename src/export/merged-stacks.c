#include "export/merged-stacks.h"

#include <string.h>

#include "export/export-private.h"

static guint name_hash(gconstpointer step)
{
    return g_str_hash(((const SwoopCallStep *)step)->name);
}

static gboolean name_equal(gconstpointer a, gconstpointer b)
{
    return g_str_equal(((const SwoopCallStep *)a)->name, ((const SwoopCallStep *)b)->name);
}

static guint stack_hash(gconstpointer data)
{
    const SwoopMergedStack *stack = data;
    guint hash = g_direct_hash(stack->thread);
    for (guint level = 0; level < stack->depth; level++)
        hash = hash * 1000003 + stack->frames[level];
    return hash;
}

static gboolean stack_equal(gconstpointer left, gconstpointer right)
{
    const SwoopMergedStack *a = left, *b = right;
    return a->thread == b->thread && a->depth == b->depth &&
           memcmp(a->frames, b->frames, a->depth * sizeof *a->frames) == 0;
}

static int compare_stacks(gconstpointer left, gconstpointer right, gpointer data)
{
    const SwoopMergedStack *a = *(SwoopMergedStack *const *)left;
    const SwoopMergedStack *b = *(SwoopMergedStack *const *)right;
    SwoopCallStep **frames = data;
    int order = g_strcmp0(a->thread, b->thread);
    for (guint level = 0; order == 0 && level < MIN(a->depth, b->depth); level++)
        if (a->frames[level] != b->frames[level])
            order = strcmp(frames[a->frames[level]]->name, frames[b->frames[level]]->name);
    return order != 0 ? order : SWOOP_COMPARE(a->depth, b->depth);
}

static SwoopMergedStack *stack_new(SwoopMergedStacks *self, GHashTable *numbers,
                                   const SwoopCallStep *steps, guint depth)
{
    SwoopMergedStack *stack = g_malloc0(sizeof *stack + depth * sizeof *stack->frames);
    stack->depth = depth;
    for (guint level = 0; level < depth; level++) {
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, &steps[level]));
        if (number == 0) {
            SwoopCallStep *frame = g_memdup2(&steps[level], sizeof *frame);
            g_ptr_array_add(self->frames, frame);
            g_hash_table_insert(numbers, frame, GUINT_TO_POINTER(number = self->frames->len));
        }
        stack->frames[level] = number - 1;
    }
    return stack;
}

SwoopMergedStacks *swoop_merged_stacks_new(const SwoopProfile *profile, gboolean by_name)
{
    SwoopMergedStacks *self = SWOOP_NEW(SwoopMergedStacks, g_ptr_array_new_with_free_func(g_free),
                                        g_ptr_array_new_with_free_func(g_free));
    g_autoptr(GHashTable) numbers =
        by_name ? g_hash_table_new(name_hash, name_equal)
                : g_hash_table_new(swoop_call_step_hash, swoop_call_step_equal);
    g_autoptr(GHashTable) known = g_hash_table_new(stack_hash, stack_equal);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(SwoopCallStep));
    SWOOP_FOR_ARRAY (const SwoopSite, site, profile->sites) {
        if (site->rounded == 0)
            continue;
        const SwoopThreadInfo *thread = swoop_threads_find(profile->threads, site->thread);
        g_array_set_size(steps, 0);
        swoop_site_call_path(site, steps);
        g_autofree SwoopMergedStack *fresh =
            stack_new(self, numbers, &g_array_index(steps, SwoopCallStep, 0), steps->len);
        fresh->thread = thread != NULL ? thread->name : NULL;
        SwoopMergedStack *stack = g_hash_table_lookup(known, fresh);
        if (stack == NULL) {
            g_hash_table_add(known, stack = g_steal_pointer(&fresh));
            g_ptr_array_add(self->stacks, stack);
        }
        stack->samples += site->rounded;
    }
    g_ptr_array_sort_with_data(self->stacks, compare_stacks, self->frames->pdata);

    if (swoop_export_sleep(profile) > 0) {
        SwoopMergedStack *sleep = stack_new(
            self, numbers, &(SwoopCallStep){SWOOP_CALL_STEP_OUTSIDE, SWOOP_SLEEP_NAME}, 1);
        sleep->samples = swoop_export_sleep(profile);
        g_ptr_array_add(self->stacks, sleep);
    }
    return self;
}

void swoop_merged_stacks_free(SwoopMergedStacks *self)
{
    g_ptr_array_unref(self->frames);
    g_ptr_array_unref(self->stacks);
    g_free(self);
}
