#include "model/stacks/call-path.h"

static void add_innermost_first(GArray *steps, guint64 address, const SwoopResolved *resolved)
{
    const SwoopFunction *owner = resolved->function;
    SwoopStep step = {SWOOP_STEP_OUTSIDE, SWOOP_OUTSIDE_NAME, SWOOP_OUTSIDE_NAME, owner, address};
    for (guint level = 0; level + 1 < resolved->depth; level++) {
        const SwoopFrame *frame = &resolved->frames[level];
        SwoopStep inlined = {SWOOP_STEP_INLINED, frame->name,   frame->short_name, owner, address,
                             frame->at,          frame->defined};
        g_array_append_val(steps, inlined);
    }
    if (owner != NULL)
        step =
            (SwoopStep){SWOOP_STEP_FUNCTION,         owner->name, owner->short_name, owner, address,
                        .defined = resolved->defined};
    if (resolved->depth > 0)
        step.at = resolved->frames[resolved->depth - 1].at;
    g_array_append_val(steps, step);
}

void swoop_site_steps(const SwoopSite *site, GArray *steps)
{
    static const SwoopStep cut = {SWOOP_STEP_CUT, SWOOP_CUT_NAME, SWOOP_CUT_NAME};
    guint first = steps->len;
    add_innermost_first(steps, site->address, &site->resolved);
    for (const SwoopCaller *caller = site->caller; caller != NULL; caller = caller->caller) {
        if (caller->address == SWOOP_FRAME_CUT)
            g_array_append_val(steps, cut);
        else
            add_innermost_first(steps, caller->address, &caller->resolved);
    }
    SwoopStep *all = (SwoopStep *)(void *)steps->data;
    for (guint a = first, b = steps->len - 1; a < b; a++, b--) {
        SwoopStep swapped = all[a];
        all[a] = all[b];
        all[b] = swapped;
    }
}

gboolean swoop_step_equal(gconstpointer left, gconstpointer right)
{
    const SwoopStep *a = left, *b = right;
    if (a->kind != b->kind)
        return FALSE;
    return a->kind == SWOOP_STEP_FUNCTION
               ? a->function == b->function
               : a->defined.file == b->defined.file && g_str_equal(a->name, b->name);
}

guint swoop_step_hash(gconstpointer data)
{
    const SwoopStep *step = data;
    return step->kind == SWOOP_STEP_FUNCTION ? step->function->index : g_str_hash(step->name);
}
