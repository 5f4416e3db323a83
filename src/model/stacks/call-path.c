#include "model/stacks/call-path.h"

static void add_innermost_first(GArray *steps, guint64 address, const SwoopResolved *resolved)
{
    const SwoopFunction *owner = resolved->function;
    SwoopCallStep step = {SWOOP_CALL_STEP_OUTSIDE, SWOOP_OUTSIDE_NAME, SWOOP_OUTSIDE_NAME, owner,
                          address};
    for (guint level = 0; level + 1 < resolved->depth; level++) {
        const SwoopFrame *frame = &resolved->frames[level];
        SwoopCallStep inlined = {
            SWOOP_CALL_STEP_INLINED, frame->name, frame->short_name, owner, address, frame->at,
            frame->defined};
        g_array_append_val(steps, inlined);
    }
    if (owner != NULL)
        step = (SwoopCallStep){
            SWOOP_CALL_STEP_FUNCTION,    owner->name, owner->short_name, owner, address,
            .defined = resolved->defined};
    if (resolved->depth > 0)
        step.at = resolved->frames[resolved->depth - 1].at;
    g_array_append_val(steps, step);
}

void swoop_site_call_path(const SwoopSite *site, GArray *steps)
{
    static const SwoopCallStep cut = {SWOOP_CALL_STEP_CUT, SWOOP_CUT_NAME, SWOOP_CUT_NAME};
    guint first = steps->len;
    add_innermost_first(steps, site->address, &site->resolved);
    for (const SwoopCaller *caller = site->caller; caller != NULL; caller = caller->caller) {
        if (caller->address == SWOOP_FRAME_CUT)
            g_array_append_val(steps, cut);
        else
            add_innermost_first(steps, caller->address, &caller->resolved);
    }
    SwoopCallStep *all = (SwoopCallStep *)(void *)steps->data;
    for (guint a = first, b = steps->len - 1; a < b; a++, b--) {
        SwoopCallStep swapped = all[a];
        all[a] = all[b];
        all[b] = swapped;
    }
}

gboolean swoop_call_step_equal(gconstpointer left, gconstpointer right)
{
    const SwoopCallStep *a = left, *b = right;
    if (a->kind != b->kind)
        return FALSE;
    return a->kind == SWOOP_CALL_STEP_FUNCTION
               ? a->function == b->function
               : a->defined.file == b->defined.file && g_str_equal(a->name, b->name);
}

guint swoop_call_step_hash(gconstpointer data)
{
    const SwoopCallStep *step = data;
    return step->kind == SWOOP_CALL_STEP_FUNCTION ? step->function->index : g_str_hash(step->name);
}
