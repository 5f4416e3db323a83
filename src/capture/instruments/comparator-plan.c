#include "capture/instruments/comparator-plan.h"

#include "elf/variables/globals.h"

typedef struct {
    SwoopComparatorPlan plan;
    const SwoopCore *core;
    SwoopFreeComparators free;
} Planner;

/* Debuggers hand out watchpoints from the first, so these go from the last. Returns -1 if none is
 * left. */
static int assign(Planner *self, SwoopMatch match)
{
    for (int n = 0; n < SWOOP_COMPARATORS; n++)
        if (swoop_match_equal(self->plan.matches[n], match))
            return n;
    int n = g_bit_nth_msf(match.of_instruction ? self->free.for_code : self->free.for_data, -1);
    if (n < 0)
        return -1;
    self->free.for_code &= ~(1U << n);
    self->free.for_data &= ~(1U << n);
    self->plan.matches[n] = match;
    return n;
}

/* Returns the comparator's bit, or 0. */
static guint assign_instruction(Planner *self, guint32 address, guint owner)
{
    int n = assign(self, swoop_match_instruction(address));
    if (n < 0)
        return 0;
    self->plan.functions_of[n] |= 1U << owner;
    return 1U << n;
}

/* A conditional end is told from a true one by what comes next, which takes all of the ends, and a
 * next entry that is sure to be a new call. */
static gboolean gives_all_times(const SwoopCallBounds *bounds, const SwoopCallEnds *ends)
{
    SWOOP_FOR_ARRAY (const SwoopCallEnd, end, ends->ends)
        if ((end->is_conditional && (bounds->may_recurse || bounds->loops_to_entry)) ||
            (end->is_shared && bounds->may_recurse))
            return FALSE;
    return ends->is_complete && !(bounds->may_recurse && bounds->loops_to_entry);
}

static guint count_doubtful(const SwoopCallEnds *ends)
{
    guint count = 0;
    SWOOP_FOR_ARRAY (const SwoopCallEnd, end, ends->ends)
        count += end->is_conditional || end->is_shared;
    return count + ends->at_handler_exit;
}

/* The set that times every call with at most `room` comparators, or NULL. One that does so even
 * without the exception trace is the better. */
static const SwoopCallEnds *choose_ends(const SwoopCallBounds *bounds, guint room)
{
    const SwoopCallEnds *sets[] = {&bounds->returns, &bounds->landings}, *best = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(sets); i++) {
        const SwoopCallEnds *set = sets[i];
        if (set->ends->len > room || !gives_all_times(bounds, set))
            continue;
        int order =
            best == NULL ? -1 : SWOOP_COMPARE(count_doubtful(set) > 0, count_doubtful(best) > 0);
        if (order < 0 || (order == 0 && set->ends->len < best->ends->len))
            best = set;
    }
    return best;
}

static void add_end(Planner *self, SwoopTimedFunction *timed, const SwoopCallEnd *end, guint owner)
{
    guint bit = assign_instruction(self, end->address, owner);
    timed->ends |= bit;
    timed->conditional_ends |= end->is_conditional ? bit : 0;
    timed->shared_ends |= end->is_shared ? bit : 0;
}

/* `later` functions still need an entry and an end each, if there is room for that. With too few
 * comparators, only the calls that leave by some of the returns are timed, and the rest counted. */
static void add_function(Planner *self, const SwoopCallBounds *bounds, guint owner, guint later)
{
    guint room = __builtin_popcount(self->free.for_code);
    if (room == 0)
        return;
    const SwoopCallEnds *all = choose_ends(bounds, room - 1 - MIN(2 * later, room - 1));
    if (all == NULL)
        all = choose_ends(bounds, room - 1);
    if (all == NULL && bounds->loops_to_entry)
        return;

    SwoopTimedFunction timed = {g_intern_string(bounds->name),
                                assign_instruction(self, bounds->function->address, owner),
                                .at_handler_exit = all != NULL && all->at_handler_exit,
                                .is_complete = all != NULL,
                                .loops_to_entry = bounds->loops_to_entry,
                                .may_recurse = bounds->may_recurse,
                                .has_copies = bounds->has_copies};
    SWOOP_FOR_ARRAY (const SwoopCallEnd, end, (all != NULL ? all : &bounds->returns)->ends)
        if (all != NULL || !(end->is_conditional || end->is_shared || bounds->may_recurse))
            add_end(self, &timed, end, owner);
    self->plan.routes.functions[self->plan.routes.function_count++] = timed;
    self->plan.functions |= 1U << owner;
}

static int assign_unit(Planner *self, SwoopTracedUnit unit, guint owner)
{
    int n = assign(self, swoop_match_writes(self->core, (SwoopVariable){unit.address, unit.size}));
    if (n >= 0) {
        self->plan.routes.units[n] = unit;
        self->plan.watches_of[n] |= 1U << owner;
    }
    return n;
}

/* What is behind a pointer moves, a peripheral's register changes by itself, and an unaligned store
 * gives packets that cannot be foreseen. So those are polled. */
static void add_watch(Planner *self, const SwoopWatch *watch, guint owner)
{
    guint32 address = watch->address + watch->offset;
    guint bits = watch->type->bits, size = 1;
    while (size < 4 && address % size * 8 + watch->first_bit + bits > size * 8)
        size *= 2;
    guint first_bit = address % size * 8 + watch->first_bit;
    gboolean is_wide = bits > 32;
    if (watch->hops > 0 || swoop_address_is_peripheral(address) ||
        (is_wide ? first_bit != 0 : first_bit + bits > 32) ||
        (watch->first_bit == 0 && bits % 8 == 0 && !is_wide && size * 8 != bits))
        return;

    Planner trial = *self;
    address -= address % size;
    int low = assign_unit(&trial, (SwoopTracedUnit){address, size}, owner);
    int high = is_wide ? assign_unit(&trial, (SwoopTracedUnit){address + 4, 4}, owner) : low;
    if (low < 0 || high < 0)
        return;
    *self = trial;
    self->plan.routes.variables[self->plan.routes.variable_count++] =
        (SwoopTracedVariable){g_intern_string(watch->name), low, first_bit, bits, high};
    self->plan.watches |= 1U << owner;
}

SwoopComparatorPlan swoop_comparator_plan_make(const SwoopInstruments *instruments,
                                               const SwoopCore *core, SwoopComparatorNeeds needs)
{
    Planner self = {.core = core, .free = needs.free};
    SWOOP_FOR_POINTERS (const SwoopCallBounds, bounds, instruments->functions)
        if (needs.functions >> bounds_index & 1)
            add_function(&self, bounds, bounds_index,
                         __builtin_popcount(needs.functions >> bounds_index) - 1);
    SWOOP_FOR_POINTERS (const SwoopWatch, watch, instruments->watches)
        if (needs.watches >> watch_index & 1)
            add_watch(&self, watch, watch_index);
    return self.plan;
}
