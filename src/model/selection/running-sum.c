#include "model/selection/running-sum.h"

#include "model/session/session-private.h"

#define MOST_REMEMBERED 12             /* enough for all panels and both sides of a comparison */
#define LATEST_NS (2 * SWOOP_NS_PER_S) /* records seldom arrive later than this */
#define LEAST_STEP_NS (4 * SWOOP_NS_PER_S) /* each step ends a block of samples' weights */

typedef struct {
    const SwoopSumOps *ops;
    SwoopSelection *selection;
    SwoopChanges changes;
    gint64 lag_ns; /* by which it stays behind a recording */

    gint64 until_ns; /* these are of the time from the start of the selection's range */
    gpointer sums;
    SwoopStretchTotals totals;
} Memory;

static void memory_free(gpointer data)
{
    Memory *self = data;
    g_ptr_array_remove(self->selection->filter->session->changes, &self->changes);
    self->ops->free(self->sums);
    swoop_selection_free(self->selection);
    g_free(self);
}

static void start_over(Memory *self)
{
    g_clear_pointer(&self->sums, self->ops->free);
    self->sums = self->ops->make(self->selection);
    self->until_ns = self->selection->range.from_ns;
    self->totals = (SwoopStretchTotals){0};
}

static Memory *take_out(GPtrArray *all, const SwoopSelection *selection, const SwoopSumOps *ops)
{
    SWOOP_FOR_POINTERS (const Memory, it, all)
        if (it->ops == ops && it->selection->range.from_ns == selection->range.from_ns &&
            it->until_ns <= selection->range.until_ns &&
            swoop_selection_equal(it->selection, selection))
            return g_ptr_array_steal_index(all, it_index);
    return NULL;
}

/* Takes the selection. The result is the first of the session's. */
static Memory *recall(SwoopSession *session, SwoopSelection *selection, const SwoopSumOps *ops)
{
    if (session->running_sums == NULL)
        session->running_sums = g_ptr_array_new_with_free_func(memory_free);
    GPtrArray *all = session->running_sums;
    Memory *self = take_out(all, selection, ops);
    if (self == NULL) {
        self = SWOOP_NEW(Memory, ops, .lag_ns = LATEST_NS);
        g_ptr_array_add(session->changes, &self->changes);
    }
    g_clear_pointer(&self->selection, swoop_selection_free);
    self->selection = selection;
    gboolean is_outdated = self->changes.since_ns < self->until_ns; /* a long run ended, for one */
    if (is_outdated)
        self->lag_ns = MAX(self->lag_ns, 2 * (session->end_ns - MAX(self->changes.since_ns, 0)));
    if (is_outdated || self->sums == NULL ||
        (ops->is_stale != NULL && ops->is_stale(self->sums, selection)))
        start_over(self);
    self->changes = swoop_selection_changes(selection);
    self->changes.of_spans = ops->of_spans;
    g_ptr_array_insert(all, 0, self);
    if (all->len > MOST_REMEMBERED)
        g_ptr_array_remove_index(all, MOST_REMEMBERED);
    return self;
}

static void add_until(Memory *self, gint64 until_ns)
{
    SwoopRange range = {self->until_ns, until_ns};
    if (range.until_ns <= range.from_ns)
        return;
    g_autoptr(SwoopStretches) stretches = swoop_stretches_new(self->selection, range);
    self->ops->add(self->sums, self->selection, stretches, range);
    SwoopStretchTotals totals = swoop_stretches_totals(stretches);
    swoop_stretch_totals_add(&self->totals, &totals);
    self->until_ns = until_ns;
}

SwoopRunningSum swoop_session_sum_stretches(SwoopSession *session, const SwoopQuery *query,
                                            const SwoopSumOps *ops, GError **error)
{
    SwoopSelection *selection = swoop_selection_new(session, query, error);
    if (selection == NULL)
        return (SwoopRunningSum){0};
    Memory *memory = recall(session, selection, ops);
    gint64 until_ns = selection->range.until_ns, settled_ns = session->end_ns - memory->lag_ns;
    gboolean grows = swoop_session_totals_before_recent(session) != NULL;

    swoop_session_begin_reading(session);
    if (!grows || until_ns <= settled_ns)
        add_until(memory, until_ns);
    else if (settled_ns >= memory->until_ns + LEAST_STEP_NS)
        add_until(memory, settled_ns);
    Memory whole = *memory;
    whole.sums = ops->copy(memory->sums);
    add_until(&whole, until_ns);
    if (swoop_session_end_reading(session, error))
        return (SwoopRunningSum){whole.sums, selection, whole.totals};
    ops->free(whole.sums);
    g_ptr_array_remove_index(session->running_sums, 0);
    return (SwoopRunningSum){0};
}
