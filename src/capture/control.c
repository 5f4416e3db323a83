#include "capture/control.h"

struct SwoopControl {
    GMutex lock;
    SwoopControlState state;
    guint64 asked_hz;
    gboolean resume;
    gboolean inspect;
    SwoopInstruments *wanted; /* these may be NULL */
    SwoopInstruments *in_use;
    guint32 traced;
};

SwoopControl *swoop_control_new(void)
{
    SwoopControl *self = g_atomic_rc_box_new0(SwoopControl);
    g_mutex_init(&self->lock);
    return self;
}

SwoopControl *swoop_control_ref(SwoopControl *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data)
{
    SwoopControl *self = data;
    g_clear_pointer(&self->wanted, swoop_instruments_unref);
    g_clear_pointer(&self->in_use, swoop_instruments_unref);
    g_mutex_clear(&self->lock);
}

void swoop_control_unref(SwoopControl *self)
{
    g_atomic_rc_box_release_full(self, clear);
}

void swoop_control_set_rate(SwoopControl *self, guint64 rate_hz)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->asked_hz = rate_hz;
}

guint64 swoop_control_rate_at(guint step)
{
    return step < 3 ? (guint64[]){1, 2, 5}[step] : 10 * swoop_control_rate_at(step - 3);
}

guint swoop_control_step_of(guint64 rate_hz)
{
    guint step = 0;
    while (swoop_control_rate_at(step) < MIN(rate_hz, G_MAXUINT32))
        step++;
    return step;
}

void swoop_control_step_rate(SwoopControl *self, gboolean up)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    guint64 max_hz = self->state.max_rate_hz;
    if (max_hz == 0)
        return;
    guint64 hz = MIN(self->asked_hz > 0 ? self->asked_hz : self->state.rate_hz, max_hz);
    guint step = up ? swoop_control_step_of(hz + 1) : MAX(swoop_control_step_of(hz), 1) - 1;
    self->asked_hz = MIN(swoop_control_rate_at(step), max_hz);
}

void swoop_control_resume(SwoopControl *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->resume = self->state.halted;
}

void swoop_control_inspect(SwoopControl *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->inspect = self->state.can_inspect;
}

gboolean swoop_control_report_fault(SwoopControl *self, gboolean can_inspect)
{
    if (self == NULL)
        return FALSE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->state.can_inspect = can_inspect;
    self->inspect &= can_inspect;
    return self->inspect;
}

SwoopControlState swoop_control_state(SwoopControl *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return self->state;
}

void swoop_control_set_instruments(SwoopControl *self, const SwoopInstruments *instruments)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_autoptr(SwoopInstruments) old = self->wanted;
    self->wanted = swoop_instruments_ref(instruments);
}

SwoopWatchMethod swoop_control_watch_method(SwoopControl *self, const char *name)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (self->in_use == NULL)
        return SWOOP_WATCH_UNREAD;
    SWOOP_FOR_POINTERS (const SwoopWatch, watch, self->in_use->watches)
        if (g_str_equal(watch->name, name))
            return self->traced >> watch_index & 1 ? SWOOP_WATCH_TRACED : SWOOP_WATCH_POLLED;
    return SWOOP_WATCH_UNREAD;
}

guint64 swoop_control_asked_rate(SwoopControl *self)
{
    if (self == NULL)
        return 0;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return self->asked_hz;
}

void swoop_control_report_rates(SwoopControl *self, guint64 rate_hz, guint64 max_rate_hz,
                                double achieved_hz)
{
    if (self == NULL)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->state.rate_hz = rate_hz;
    self->state.max_rate_hz = max_rate_hz;
    self->state.achieved_hz = achieved_hz;
}

gboolean swoop_control_report_halted(SwoopControl *self, gboolean halted)
{
    if (self == NULL)
        return FALSE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    gboolean resume = halted && self->resume;
    self->resume = FALSE;
    self->state.halted = halted;
    return resume;
}

gboolean swoop_control_has_new_instruments(SwoopControl *self)
{
    if (self == NULL)
        return FALSE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return self->wanted != NULL;
}

SwoopInstruments *swoop_control_take_instruments(SwoopControl *self)
{
    if (self == NULL)
        return NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return g_steal_pointer(&self->wanted);
}

void swoop_control_report_watches(SwoopControl *self, const SwoopInstruments *instruments,
                                  guint32 traced)
{
    if (self == NULL)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_autoptr(SwoopInstruments) old = self->in_use;
    self->in_use = swoop_instruments_ref(instruments);
    self->traced = traced;
}

void swoop_control_report_timing(SwoopControl *self, SwoopTimingMethods methods)
{
    if (self == NULL)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->state.knows_timing = TRUE;
    self->state.timing = methods;
}
