#include "capture/instruments/halt-timer.h"

#include "capture/stacks/signal-hold.h"
#include "target/breakpoints.h"
#include "target/registers.h"

#define USUAL_SHARE (1.0 / 3)
#define GENTLE_SHARE 0.05
#define SAVED_US 300000.0 /* the allowance of so much time can be saved up */
#define TURN_US 250000
#define LONGEST_CALL_US (2 * G_USEC_PER_SEC) /* less than the counter takes to wrap */
#define MOST_OVERHEAD_CYCLES 32
#define CALIBRATIONS 3 /* one fails whenever an interrupt is waiting */
#define FIRST_EXC_RETURN 0xF0000000U

typedef enum {
    RESTING,
    WAITING,     /* for a call */
    CALIBRATING, /* the entry's breakpoint is left set, to halt again at once */
    INSIDE,
} State;

typedef struct {
    const SwoopCallBounds *bounds;
    gboolean has_unseen;
} Function;

struct SwoopHaltTimer {
    SwoopCore *core;
    Function functions[SWOOP_MOST_TIMED_FUNCTIONS];
    guint count;
    guint turn;
    guint resets; /* the core's count at first; after another, it sets no breakpoint */
    State state;
    gint64 since_us;   /* in that state */
    gboolean is_fresh; /* it was set at a moment at which a call may have been under way */

    gint64 running_us; /* when the core was last known to run */
    gint64 counted_us;
    double allowance_us;
    double share;
    guint32 overhead_cycles; /* that a halt adds to the counter */
    guint calibrations;      /* that are still to be tried */

    /* Of the call that is being timed. */
    SwoopBreak entry;
    gboolean ends_at_return; /* rather than at the instruction after it */
    SwoopHaltedCall flags;
};

SwoopHaltTimer *swoop_halt_timer_new(SwoopCore *core, const SwoopInstruments *instruments,
                                     guint32 chosen)
{
    SwoopHaltTimer *self = SWOOP_NEW(
        SwoopHaltTimer, core, .resets = core->resets, .counted_us = g_get_monotonic_time(),
        .allowance_us = SAVED_US * USUAL_SHARE, .share = USUAL_SHARE, .calibrations = CALIBRATIONS);
    SWOOP_FOR_POINTERS (const SwoopCallBounds, bounds, instruments->functions)
        if (chosen >> bounds_index & 1)
            self->functions[self->count++] = (Function){bounds};
    return self;
}

void swoop_halt_timer_free(SwoopHaltTimer *self)
{
    if (!swoop_halt_timer_rest(self, NULL))
        swoop_signals_release(); /* swoop_device_restore() tries again */
    g_free(self);
}

void swoop_halt_timer_describe(const SwoopHaltTimer *self, SwoopRoutes *routes)
{
    for (guint i = 0; i < self->count; i++) {
        const SwoopCallBounds *bounds = self->functions[i].bounds;
        routes->functions[routes->function_count++] =
            (SwoopTimedFunction){g_intern_string(bounds->name), .has_copies = bounds->has_copies};
    }
}

gboolean swoop_halt_timer_is_armed(const SwoopHaltTimer *self)
{
    return self->state != RESTING;
}

gboolean swoop_halt_timer_is_inside(const SwoopHaltTimer *self)
{
    return self->state == CALIBRATING || self->state == INSIDE;
}

static void enter_state(SwoopHaltTimer *self, State state)
{
    self->state = state;
    self->since_us = g_get_monotonic_time();
}

gboolean swoop_halt_timer_rest(SwoopHaltTimer *self, GError **error)
{
    if (self->state == RESTING)
        return TRUE;
    if (!swoop_breakpoints_close(self->core, error))
        return FALSE;
    enter_state(self, RESTING);
    for (guint i = 0; i < self->count; i++)
        self->functions[i].has_unseen = TRUE;
    swoop_signals_release();
    return TRUE;
}

static gboolean await_call(SwoopHaltTimer *self, GError **error)
{
    guint32 entry = self->functions[self->turn].bounds->function->address;
    enter_state(self, WAITING);
    return swoop_breakpoints_set(self->core, &entry, 1, error);
}

static gboolean take_turn(SwoopHaltTimer *self, GError **error)
{
    self->turn = (self->turn + 1) % self->count;
    self->functions[self->turn].has_unseen |= self->count > 1;
    self->is_fresh |= self->count > 1;
    return await_call(self, error);
}

static gboolean wake(SwoopHaltTimer *self, GError **error)
{
    swoop_signals_hold();
    self->state = WAITING;
    self->is_fresh = TRUE;
    self->running_us = g_get_monotonic_time();
    return swoop_breakpoints_open(self->core, error) && take_turn(self, error);
}

/* A tail call from a handler returns to no address, so its own returns have to do. */
static guint list_ends(SwoopHaltTimer *self, guint32 ends[SWOOP_MOST_BREAKPOINTS])
{
    guint32 lr = self->entry.halt.registers[SWOOP_REGISTER_LR];
    const SwoopCallEnds *returns = &self->functions[self->turn].bounds->returns;
    self->ends_at_return = lr >= FIRST_EXC_RETURN;
    if (!self->ends_at_return) {
        ends[0] = lr & ~1U;
        return 1;
    }
    if (!returns->is_complete || returns->ends->len > SWOOP_MOST_BREAKPOINTS ||
        self->functions[self->turn].bounds->may_recurse)
        return 0;
    SWOOP_FOR_ARRAY (const SwoopCallEnd, end, returns->ends) {
        if (end->is_conditional)
            return 0;
        ends[end_index] = end->address;
    }
    return returns->ends->len;
}

static void end_call(SwoopHaltTimer *self, const SwoopHaltListener *listener, guint32 cycles)
{
    Function *function = &self->functions[self->turn];
    if (function->has_unseen || function->bounds->may_recurse)
        self->flags |= SWOOP_HALTED_CALL_FOLLOWS_UNSEEN;
    listener->note((SwoopPacket){cycles, self->turn, self->flags, SWOOP_PACKET_RETURNED},
                   listener->data);
    function->has_unseen = FALSE;
    self->is_fresh = FALSE;
}

static gboolean go_on(SwoopHaltTimer *self, GError **error)
{
    return self->allowance_us < 0 ? swoop_halt_timer_rest(self, error) : take_turn(self, error);
}

static gboolean give_call_up(SwoopHaltTimer *self, const SwoopHaltListener *listener,
                             GError **error)
{
    self->flags |= SWOOP_HALTED_CALL_UNTIMED | SWOOP_HALTED_CALL_FOLLOWS_UNSEEN;
    end_call(self, listener, 0);
    self->allowance_us = MIN(self->allowance_us, 0);
    return swoop_halt_timer_rest(self, error);
}

/* A handler's own interrupt cannot preempt it. */
static gboolean keeps_interrupt_waiting(const SwoopBreak *stop)
{
    guint pending = ICSR_PENDING_EXCEPTION(stop->icsr);
    return pending != 0 && pending != ICSR_VECTACTIVE(stop->icsr);
}

static gboolean begin_call(SwoopHaltTimer *self, const SwoopBreak *stop,
                           const SwoopHaltListener *listener, GError **error)
{
    const SwoopCallBounds *bounds = self->functions[self->turn].bounds;
    guint32 cycles = stop->cycles - self->entry.cycles, ends[SWOOP_MOST_BREAKPOINTS];
    if (self->state == CALIBRATING && cycles <= MOST_OVERHEAD_CYCLES) {
        self->overhead_cycles = cycles;
        self->calibrations = 0;
    }
    self->entry = *stop;
    if (self->calibrations > 0 && self->state == WAITING) {
        self->calibrations--;
        guint32 entry = bounds->function->address;
        enter_state(self, CALIBRATING);
        return swoop_breakpoints_set(self->core, &entry, 1, error);
    }

    if (!listener->halted(listener->data, error))
        return FALSE;
    listener->note((SwoopPacket){0, self->turn, .kind = SWOOP_PACKET_CALLED}, listener->data);
    self->flags = bounds->loops_to_entry && self->is_fresh ? SWOOP_HALTED_CALL_UNTIMED : 0;
    guint count = list_ends(self, ends);
    if (count == 0 || !swoop_breakpoints_fit(self->core, ends, count))
        return give_call_up(self, listener, error);
    if (!swoop_core_read(self->core, ICSR, &self->entry.icsr, error))
        return FALSE;
    self->flags |= keeps_interrupt_waiting(&self->entry) ? SWOOP_HALTED_CALL_CROWDED : 0;
    enter_state(self, INSIDE);
    return swoop_breakpoints_set(self->core, ends, count, error);
}

/* Another thread, a handler or a deeper call may pass the same place. */
static gboolean finish_call(SwoopHaltTimer *self, const SwoopBreak *stop,
                            const SwoopHaltListener *listener, GError **error)
{
    const SwoopHalt *entry = &self->entry.halt;
    guint32 cycles = stop->cycles - self->entry.cycles;
    if (!listener->halted(listener->data, error))
        return FALSE;
    if (swoop_halt_exception(&stop->halt) != swoop_halt_exception(entry) ||
        (!self->ends_at_return &&
         stop->halt.registers[SWOOP_REGISTER_SP] != entry->registers[SWOOP_REGISTER_SP]) ||
        stop->cycles < self->entry.cycles) /* the firmware may have set the counter back */
        return give_call_up(self, listener, error);
    end_call(self, listener, cycles - MIN(cycles, self->overhead_cycles));
    return go_on(self, error);
}

static gboolean serve(SwoopHaltTimer *self, const SwoopHaltListener *listener, GError **error)
{
    SwoopBreak stop;
    if (!swoop_breakpoints_examine(self->core, &stop, error))
        return FALSE;
    if (ICSR_PENDING_EXCEPTION(stop.icsr) > EXCEPTION_SYSTICK)
        self->share = GENTLE_SHARE;
    if (stop.reason == SWOOP_BREAK_FOREIGN)
        return swoop_halt_timer_rest(self, error);
    if (stop.reason == SWOOP_BREAK_ASTRAY)
        return self->state == INSIDE ? give_call_up(self, listener, error)
                                     : swoop_halt_timer_rest(self, error);
    return (self->state == INSIDE ? finish_call : begin_call)(self, &stop, listener, error);
}

static gboolean watch_clock(SwoopHaltTimer *self, const SwoopHaltListener *listener, GError **error)
{
    gint64 waited_us = g_get_monotonic_time() - self->since_us;
    gboolean must_end = swoop_signals_are_waiting();
    if (self->state == INSIDE)
        return (waited_us < LONGEST_CALL_US && !must_end) || give_call_up(self, listener, error);
    if (must_end || (waited_us >= TURN_US && (self->count > 1 || self->state == CALIBRATING)))
        return swoop_halt_timer_rest(self, error);
    return TRUE;
}

gboolean swoop_halt_timer_step(SwoopHaltTimer *self, const SwoopHaltListener *listener,
                               GError **error)
{
    gint64 now_us = g_get_monotonic_time();
    double most_us = SAVED_US * self->share;
    self->allowance_us =
        MIN(self->allowance_us + (double)(now_us - self->counted_us) * self->share, most_us);
    self->counted_us = now_us;
    if (self->state == RESTING && self->allowance_us < most_us / 2)
        return TRUE;

    const SwoopCoreStatus *status = &self->core->status;
    if (!swoop_core_read_status(self->core, 1, error))
        return FALSE;
    if (self->core->resets != self->resets || status->locked_up)
        return swoop_halt_timer_rest(self, error);
    if (self->state == RESTING)
        return status->halted || wake(self, error);
    if (!status->halted) {
        self->running_us = now_us;
        return watch_clock(self, listener, error);
    }
    gboolean done = serve(self, listener, error);
    now_us = g_get_monotonic_time();
    self->allowance_us -= (double)(now_us - self->running_us);
    self->running_us = now_us;
    return done && (self->state != WAITING || !swoop_signals_are_waiting() ||
                    swoop_halt_timer_rest(self, error));
}
