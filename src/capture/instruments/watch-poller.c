#include "capture/instruments/watch-poller.h"

#include "capture/instruments/watch-reads.h"
#include "model/records/warning.h"

#define READINGS_HZ 1200
#define LONGEST_BLIND_US 100000 /* without a sound reading for so long, a value is unknown */
#define RETRY_US 250000         /* after the target has refused an address */
#define FLICKER_US G_USEC_PER_SEC
#define TRIAL_READINGS 16

typedef struct {
    const char *name; /* interned */
    SwoopWatchPlace place;
    gboolean is_known;
    gint64 read_us;    /* of its last reading */
    gint64 resting_us; /* it is not read before then */
    gint64 doubted_us; /* nor believed */
    guint tries;
} Variable;

struct SwoopWatchPoller {
    SwoopSourceQueue *queue;
    SwoopInstruments *instruments;
    GArray *memory; /* SwoopExtent: the ELF's own */
    GArray *variables;
    GArray *readings; /* SwoopReading, on their way to the queue */
    double due;       /* rounds */
    gint64 counted_us;
    gboolean saw_dead_bus;
};

SwoopWatchPoller *swoop_watch_poller_new(SwoopSourceQueue *queue)
{
    return SWOOP_NEW(SwoopWatchPoller, queue,
                     .variables = g_array_new(FALSE, FALSE, sizeof(Variable)),
                     .readings = g_array_new(FALSE, FALSE, sizeof(SwoopReading)));
}

void swoop_watch_poller_free(SwoopWatchPoller *self)
{
    g_clear_pointer(&self->instruments, swoop_instruments_unref);
    g_clear_pointer(&self->memory, g_array_unref);
    g_array_unref(self->variables);
    g_array_unref(self->readings);
    g_free(self);
}

static void add_reading(SwoopWatchPoller *self, Variable *variable, SwoopReadingKind kind,
                        guint64 value, gint64 time_us)
{
    SwoopReading reading = {variable->name, swoop_source_queue_time_at(self->queue, time_us), kind,
                            value};
    g_array_append_val(self->readings, reading);
    variable->is_known = kind == SWOOP_READING_POLLED;
    variable->read_us = time_us;
}

static void forget(SwoopWatchPoller *self, Variable *variable)
{
    if (variable->is_known)
        add_reading(self, variable, SWOOP_READING_UNKNOWN, 0, variable->read_us + 1);
}

static void pass_on(SwoopWatchPoller *self)
{
    if (self->readings->len > 0)
        swoop_source_queue_readings(self->queue, (const SwoopReading *)self->readings->data,
                                    self->readings->len);
    g_array_set_size(self->readings, 0);
}

void swoop_watch_poller_choose(SwoopWatchPoller *self, const SwoopInstruments *instruments,
                               guint32 chosen)
{
    SWOOP_FOR_ARRAY (Variable, variable, self->variables)
        forget(self, variable);
    pass_on(self);
    g_autoptr(SwoopInstruments) old = self->instruments;
    self->instruments = swoop_instruments_ref(instruments);
    if (self->memory == NULL)
        self->memory = swoop_program_ram(instruments->program);
    g_array_set_size(self->variables, 0);
    SWOOP_FOR_POINTERS (const SwoopWatch, watch, instruments->watches)
        if (chosen >> watch_index & 1)
            g_array_append_val(self->variables,
                               ((Variable){g_intern_string(watch->name), {watch, self->memory}}));
    self->counted_us = g_get_monotonic_time();
}

gboolean swoop_watch_poller_is_busy(const SwoopWatchPoller *self)
{
    return self != NULL && self->variables->len > 0;
}

/* A word that went and came back within one round may also do so unseen, around the other word. */
static void take_round(SwoopWatchPoller *self, Variable *variable, const SwoopWatchReads *reads,
                       guint round, gint64 time_us)
{
    guint64 value;
    SwoopWatchVerdict verdict = swoop_watch_reads_judge(reads, round, &variable->place, &value);
    if (verdict == SWOOP_WATCH_FLICKERS)
        variable->doubted_us = time_us + FLICKER_US;
    gboolean on_trial =
        swoop_watch_place_is_wide(&variable->place) && variable->tries < TRIAL_READINGS;
    variable->tries += on_trial;
    if (verdict == SWOOP_WATCH_READ && !on_trial && time_us >= variable->doubted_us)
        add_reading(self, variable, SWOOP_READING_POLLED, value, time_us);
    else if (verdict == SWOOP_WATCH_NOWHERE || time_us - variable->read_us > LONGEST_BLIND_US)
        forget(self, variable);
}

static void rest(SwoopWatchPoller *self, Variable *variable)
{
    const SwoopWatch *watch = variable->place.watch;
    forget(self, variable);
    variable->resting_us = g_get_monotonic_time() + RETRY_US;
    variable->place.followed = 0;
    if (watch->hops > 0) /* a pointer may dangle for a while */
        return;
    g_autofree char *message = g_strdup_printf(
        "The target refuses reads of %s, at 0x%08x. Check that the ELF is this board's, and that "
        "the memory is not secure.",
        watch->name, watch->address + watch->offset);
    swoop_source_queue_warning(self->queue, SWOOP_WARNING_NOT_WATCHED, message);
}

/* Reads `count` variables from `first` on. A refusal does not say whose address it was, so each is
 * then tried alone. */
static gboolean read_variables(SwoopWatchPoller *self, SwoopCore *core, guint first, guint count,
                               guint most_words, GError **error)
{
    Variable *variables = &g_array_index(self->variables, Variable, first);
    gint64 began_us = g_get_monotonic_time();
    g_autoptr(SwoopWatchReads) reads = swoop_watch_reads_new(core, &self->saw_dead_bus);
    for (guint i = 0; i < count; i++)
        if (variables[i].resting_us <= began_us)
            swoop_watch_reads_add(reads, &variables[i].place);

    guint rounds = MAX((guint)self->due, 1);
    g_autoptr(GError) failure = NULL;
    if (swoop_watch_reads_run(reads, &rounds, most_words, &failure)) {
        gint64 took_us = g_get_monotonic_time() - began_us;
        self->due -= rounds;
        for (guint round = 0; round < rounds; round++)
            for (guint i = 0; i < count; i++)
                if (variables[i].resting_us <= began_us)
                    take_round(self, &variables[i], reads, round,
                               began_us + took_us * (2 * round + 1) / (2 * (gint64)rounds));
        return TRUE;
    }
    if (failure->code != SWOOP_PROBE_ERROR_FAULT)
        return swoop_probe_tolerate(failure, SWOOP_PROBE_ERROR_LINK, error);
    if (count == 1)
        rest(self, variables);
    for (guint i = 0; count > 1 && i < count; i++)
        if (!read_variables(self, core, first + i, 1, 1, error))
            return FALSE;
    return TRUE;
}

static void refuse_stale(SwoopWatchPoller *self)
{
    swoop_source_queue_warning(self->queue, SWOOP_WARNING_NOT_WATCHED,
                               "Variables are not polled, since this ST-LINK may read past the "
                               "core's data cache. Update its firmware with ST's upgrade tool.");
    swoop_watch_poller_choose(self, self->instruments, 0);
}

gboolean swoop_watch_poller_step(SwoopWatchPoller *self, SwoopCore *core, guint most_words,
                                 GError **error)
{
    if (!swoop_watch_poller_is_busy(self))
        return TRUE;
    if (core->device->probe->misses_cache) {
        refuse_stale(self);
        return TRUE;
    }
    gint64 now_us = g_get_monotonic_time();
    self->due = CLAMP(self->due + (double)(now_us - self->counted_us) * READINGS_HZ / 1e6, 0,
                      READINGS_HZ / 20.0);
    self->counted_us = now_us;
    if (self->due < 1 || swoop_source_queue_time_ns(self->queue) == 0)
        return TRUE;
    gboolean done = read_variables(self, core, 0, self->variables->len, most_words, error);
    pass_on(self);
    return done;
}
