#include "model/stacks/callers.h"

#include <string.h>

typedef struct {
    SwoopCallEdge edge; /* first, so that an entry is its own hash key */
    const SwoopSite *last_site;
    double hottest_site;
} Entry;

static void count(GHashTable *entries, const SwoopCallStep *step, const SwoopSite *site)
{
    Entry *entry = g_hash_table_lookup(entries, step);
    if (entry == NULL)
        g_hash_table_add(entries, entry = SWOOP_NEW(Entry, {*step}));
    if (site->weight > entry->hottest_site) {
        entry->hottest_site = site->weight;
        entry->edge.step = *step;
    }
    if (entry->last_site != site) {
        entry->edge.samples += site->samples;
        entry->edge.weight += site->weight;
    }
    entry->last_site = site;
}

static int compare_edges(gconstpointer left, gconstpointer right)
{
    const SwoopCallEdge *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return strcmp(a->step.name, b->step.name);
}

static GArray *hottest_first(GHashTable *entries)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(SwoopCallEdge));
    SWOOP_FOR_TABLE (entry, unused, entries)
        g_array_append_vals(list, entry, 1);
    g_array_sort(list, compare_edges);
    return list;
}

static gboolean is_in_stack(const SwoopSite *site, const SwoopFunction *function)
{
    const SwoopCaller *caller = site->caller;
    while (caller != NULL && caller->resolved.function != function)
        caller = caller->caller;
    return caller != NULL || site->resolved.function == function;
}

SwoopCallers *swoop_callers_new(const SwoopProfile *profile, const SwoopFunction *function)
{
    SwoopCallers *self = g_new0(SwoopCallers, 1);
    self->function = function;
    g_autoptr(GHashTable) callers =
        g_hash_table_new_full(swoop_call_step_hash, swoop_call_step_equal, g_free, NULL);
    g_autoptr(GHashTable) callees =
        g_hash_table_new_full(swoop_call_step_hash, swoop_call_step_equal, g_free, NULL);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(SwoopCallStep));

    SWOOP_FOR_ARRAY (const SwoopSite, site, profile->sites) {
        if (!is_in_stack(site, function))
            continue;
        self->total += site->samples;
        self->self += site->resolved.function == function ? site->samples : 0;
        self->total_weight += site->weight;
        self->self_weight += site->resolved.function == function ? site->weight : 0;
        swoop_site_call_path(site, g_array_set_size(steps, 0));
        const SwoopCallStep *outer = NULL;
        SWOOP_FOR_ARRAY (const SwoopCallStep, step, steps) {
            if (step->kind == SWOOP_CALL_STEP_INLINED)
                continue;
            if (outer != NULL && step->function == function)
                count(callers, outer, site);
            if (outer != NULL && outer->function == function)
                count(callees, step, site);
            outer = step;
        }
    }
    self->callers = hottest_first(callers);
    self->callees = hottest_first(callees);
    return self;
}

void swoop_callers_free(SwoopCallers *self)
{
    g_array_unref(self->callers);
    g_array_unref(self->callees);
    g_free(self);
}
