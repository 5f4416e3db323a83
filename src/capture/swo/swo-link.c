#include "capture/swo/swo-link.h"

#include "capture/swo/swo-health.h"
#include "capture/swo/swo-tally.h"
#include "elf/code/mentions.h"
#include "target/coresight/grid.h"
#include "target/registers.h"

#define POLL_US 1000
#define DRAIN_POLLS 3
#define MOST_DRAIN_POLLS 16
#define BUSY_READ_BYTES 1024
#define POLLS_AFTER_SIGHTING 2
#define LONGEST_HOLD_US 120000

#define SHORTEST_SLICE_US 50000
#define LONGEST_SLICE_US 400000
#define SAMPLES_PER_SLICE 64

#define SHIFT_US 10000
#define PAUSES_PER_SHIFT 8 /* the time from one shift to the next is at least this many pauses */
#define SIGHTING_US 2000
#define NOTHING_TO_DO_US 10000
#define OVERDUE_US 40000 /* a job this late gets its turn even on a link that is never quiet */

/* A piece of flash takes about a quarter of the time in which a probe's buffer fills. */
#define PIECE_WORDS 64
#define PIECE_KHZ 4000.0
#define PIECE_BAUD 6e6

/* RTT is in a hurry, so at a low baud its pieces are larger, and short accesses share a poll. */
#define RTT_PIECE_GROWTH 2
#define RTT_POLL_BITS 4000

enum {
    JOB_SHIFT_GRID,
    JOB_SIGHT_THREAD,
    JOB_NAME_THREADS,
    JOB_CHECK_FLASH,
    N_JOBS,
};

struct SwoopSwoLink {
    SwoopBoard *board;
    SwoopTraceSetup setup;
    SwoopSwoTally *tally;
    gint64 jobs_due_us[N_JOBS];
    gint64 sliced_us;
    gint64 polled_us;
    gboolean quiet; /* the last poll emptied the probe */
    gboolean paused;
    guint owed_bytes; /* of those that the probe was holding back at a moment that matters */

    /* The slice that is being read. */
    GByteArray *bytes;
    GArray *overruns;
    GArray *sightings;
    GArray *bursts;
    SwoopThreadUpdate sighting; /* waiting for the bytes that were sent before it was read */
    guint polls_awaited;

    SwoopPoller *poller; /* or NULL */
    double polls_due;    /* samples, under --rate */
    gint64 polls_counted_us;

    SwoopCounterReading counter;
    gboolean counter_taken; /* by the firmware */
    gint64 stopped_us;      /* how long the counter has stood still to shift the grid */
    SwoopSwoHealth health;
};

gboolean swoop_swo_may_shift_grid(const SwoopBoard *board, gboolean *may, GError **error)
{
    if (!swoop_trace_check_path(board->target, error) ||
        !swoop_trace_start_counter(board->target, error) ||
        !swoop_grid_owns_counter(board->target, may, error))
        return FALSE;
    *may = *may && !swoop_program_mentions(board->program, DWT_CTRL, DWT_CYCCNT);
    return TRUE;
}

SwoopSwoLink *swoop_swo_link_open(SwoopBoard *board, SwoopTraceSetup *setup, SwoopPoller *poller,
                                  GError **error)
{
    g_autoptr(GError) failure = NULL;
    SwoopCounterReading counter = {0};
    if (!swoop_trace_start(board->target, setup, &failure) ||
        !swoop_trace_read_counter(board->target, setup->clock_hz, &counter, &failure)) {
        if (failure->code == SWOOP_PROBE_ERROR_FAULT)
            swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                             "The chip refused a register that SWO needs. Its security settings "
                             "may reserve it: allow trace in the secure firmware.");
        else
            g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }

    SwoopSwoLink *self = g_new(SwoopSwoLink, 1);
    gint64 now_us = g_get_monotonic_time();
    *self = (SwoopSwoLink){board,
                           *setup,
                           swoop_swo_tally_new(board, setup),
                           .sliced_us = now_us,
                           .bytes = g_byte_array_new(),
                           .overruns = g_array_new(FALSE, FALSE, sizeof(guint)),
                           .sightings = g_array_new(FALSE, FALSE, sizeof(SwoopThreadUpdate)),
                           .bursts = g_array_new(FALSE, FALSE, sizeof(SwoopBurst)),
                           .poller = poller,
                           .polls_counted_us = now_us,
                           .counter = counter};
    self->health = swoop_swo_health_start(board, &self->setup, counter);
    for (guint job = 0; job < N_JOBS; job++)
        self->jobs_due_us[job] = now_us;
    return self;
}

void swoop_swo_link_free(SwoopSwoLink *self)
{
    swoop_swo_tally_free(self->tally);
    g_byte_array_unref(self->bytes);
    g_array_unref(self->overruns);
    g_array_unref(self->sightings);
    g_array_unref(self->bursts);
    g_free(self);
}

static gboolean read_trace(SwoopSwoLink *self, GError **error)
{
    SwoopProbe *probe = self->board->probe;
    gint64 began_us = g_get_monotonic_time();
    guint before = self->bytes->len;
    gboolean overrun = FALSE;
    if (!probe->ops->trace_read(probe, self->bytes, &overrun, error))
        return FALSE;
    gint64 ended_us = g_get_monotonic_time();
    self->polled_us = ended_us - MIN((ended_us - began_us) / 2, POLL_US);
    guint count = self->bytes->len - before;
    self->quiet = count < BUSY_READ_BYTES && !overrun;
    self->owed_bytes = MIN(self->owed_bytes - MIN(count, self->owed_bytes), probe->held_bytes);

    if (overrun) {
        g_array_append_val(self->overruns, self->bytes->len);
        self->polls_awaited = 0;
    } else if (self->quiet && self->polls_awaited > 0 && --self->polls_awaited == 0) {
        self->sighting.until = self->bytes->len + probe->held_bytes;
        g_array_append_val(self->sightings, self->sighting);
    }
    return TRUE;
}

/* After a large read there is likely more, so only a quiet probe gets a pause. */
static gboolean poll_trace(SwoopSwoLink *self, GError **error)
{
    gint64 began_us = g_get_monotonic_time();
    if (!read_trace(self, error))
        return FALSE;
    gint64 spare_us = POLL_US - (g_get_monotonic_time() - began_us);
    if (spare_us > 0 && self->quiet)
        g_usleep(spare_us);
    return TRUE;
}

static gboolean drain(SwoopSwoLink *self, guint least_polls,
                      gboolean (*poll)(SwoopSwoLink *self, GError **error), GError **error)
{
    for (guint i = 0; i < least_polls || (!self->quiet && i < MOST_DRAIN_POLLS); i++)
        if (!poll(self, error))
            return FALSE;
    return TRUE;
}

/* Takes turns until the bytes that the probe holds back at this moment have come. */
static gboolean await_held(SwoopSwoLink *self, gboolean (*turn)(SwoopSwoLink *self, GError **error),
                           GError **error)
{
    self->owed_bytes = self->board->probe->held_bytes;
    for (gint64 end_us = g_get_monotonic_time() + LONGEST_HOLD_US;
         self->owed_bytes > 0 && g_get_monotonic_time() < end_us;)
        if (!turn(self, error))
            return FALSE;
    return TRUE;
}

static gboolean pause_and_drain(SwoopSwoLink *self, GError **error)
{
    if (self->paused)
        return TRUE;
    self->paused = TRUE;
    if (!swoop_trace_pause(self->board->target, error))
        return FALSE;
    gint64 paused_us = g_get_monotonic_time();
    if (!drain(self, DRAIN_POLLS, poll_trace, error) || !await_held(self, poll_trace, error))
        return FALSE;
    self->polled_us = paused_us;
    return TRUE;
}

static guint piece_words(const SwoopSwoLink *self, guint growth)
{
    double words = PIECE_WORDS * MIN(swoop_target_speed_khz(self->board->target) / PIECE_KHZ, 1) *
                   MIN(PIECE_BAUD / self->setup.baud, growth);
    return MAX((guint)words, 2);
}

static gboolean poll_between(gpointer data, GError **error)
{
    SwoopSwoLink *self = data;
    gboolean due =
        (g_get_monotonic_time() - self->polled_us) * (self->setup.baud / 1e6) >= RTT_POLL_BITS;
    return !due || read_trace(self, error);
}

/* RTT takes as many exchanges as it needs, with polls in between. */
static gboolean serve_rtt(SwoopSwoLink *self, GError **error)
{
    return swoop_rtt_link_serve(
        self->board->rtt, &(SwoopRttShare){piece_words(self, RTT_PIECE_GROWTH), poll_between, self},
        error);
}

/* The jobs. Each makes a few short exchanges at most, and says how long until its next turn. */

static gboolean shift_grid(SwoopSwoLink *self, gint64 *wait_us, GError **error)
{
    gint64 paused_us = 0;
    if (self->setup.shifts_grid && !self->counter_taken &&
        !swoop_grid_shift(self->board->target, &self->setup, &paused_us, error))
        return FALSE;
    self->counter_taken |= paused_us < 0;
    self->stopped_us += MAX(paused_us, 0);
    *wait_us =
        (gint64)(MAX(SHIFT_US, PAUSES_PER_SHIFT * paused_us) * g_random_double_range(0.5, 1.5));
    return TRUE;
}

static gboolean sight_thread(SwoopSwoLink *self, gint64 *wait_us, GError **error)
{
    *wait_us = self->setup.events.watch.size != 0 ? SIGHTING_US : NOTHING_TO_DO_US;
    if (self->setup.events.watch.size == 0 || self->polls_awaited > 0)
        return TRUE;
    guint32 id;
    self->sighting = (SwoopThreadUpdate){SWOOP_THREAD_SEEN, .from = self->bytes->len};
    if (!swoop_thread_registry_read(self->board->threads, self->board->target, &id,
                                    &self->sighting.pointer, error))
        return FALSE;
    self->polls_awaited = id != 0 ? POLLS_AFTER_SIGHTING : 0;
    return TRUE;
}

static gboolean name_threads(SwoopSwoLink *self, gint64 *wait_us, GError **error)
{
    *wait_us = swoop_thread_registry_has_work(self->board->threads) ? 0 : NOTHING_TO_DO_US;
    return swoop_thread_registry_step(self->board->threads, self->board->target, error);
}

static gboolean check_flash(SwoopSwoLink *self, gint64 *wait_us, GError **error)
{
    *wait_us = 0;
    return swoop_flash_check_step(self->board->flash, self->board->target, piece_words(self, 1),
                                  error);
}

static gboolean (*const jobs[N_JOBS])(SwoopSwoLink *self, gint64 *wait_us, GError **error) = {
    [JOB_SHIFT_GRID] = shift_grid,
    [JOB_SIGHT_THREAD] = sight_thread,
    [JOB_NAME_THREADS] = name_threads,
    [JOB_CHECK_FLASH] = check_flash,
};

/* Between two polls, the job that has waited longest gets its turn. */
static gboolean run_job(SwoopSwoLink *self, GError **error)
{
    guint job = 0;
    for (guint other = 1; other < N_JOBS; other++)
        job = self->jobs_due_us[other] < self->jobs_due_us[job] ? other : job;
    if (g_get_monotonic_time() < self->jobs_due_us[job] + (self->quiet ? 0 : OVERDUE_US))
        return TRUE;
    gint64 wait_us;
    if (!jobs[job](self, &wait_us, error))
        return FALSE;
    self->jobs_due_us[job] = g_get_monotonic_time() + wait_us;
    return TRUE;
}

/* The poller pauses at random before it reads, which takes the place of the pause after a poll. */
static gboolean poll_samples(SwoopSwoLink *self, GError **error)
{
    guint most = piece_words(self, RTT_PIECE_GROWTH);
    gint64 now_us = g_get_monotonic_time();
    guint64 rate_hz = self->board->config->rate_hz;
    self->polls_due += (double)(now_us - self->polls_counted_us) * (double)rate_hz / 1e6;
    self->polls_due = rate_hz != 0 ? MIN(self->polls_due, most) : most;
    self->polls_counted_us = now_us;
    if (self->polls_due < 1) {
        g_usleep(g_random_int_range(0, 2 * POLL_US));
        return TRUE;
    }

    SwoopBurst burst;
    if (!swoop_poller_read(self->poller, (guint)self->polls_due, &burst, error))
        return FALSE;
    self->polls_due -= burst.count;
    g_array_append_val(self->bursts, burst);
    return TRUE;
}

static gboolean listen_to_target(SwoopSwoLink *self, GError **error)
{
    return (self->poller != NULL ? read_trace : poll_trace)(self, error) && serve_rtt(self, error);
}

static gboolean work(SwoopSwoLink *self, GError **error)
{
    return (self->poller == NULL || (poll_samples(self, error) && read_trace(self, error))) &&
           run_job(self, error);
}

static gboolean work_and_listen(SwoopSwoLink *self, GError **error)
{
    return work(self, error) && listen_to_target(self, error);
}

static gboolean collect(SwoopSwoLink *self, GError **error)
{
    double period_us = 1e6 * self->setup.interval_cycles / self->setup.clock_hz;
    gint64 end_us = self->sliced_us + (gint64)CLAMP(SAMPLES_PER_SLICE * period_us,
                                                    SHORTEST_SLICE_US, LONGEST_SLICE_US);
    for (;;) {
        if (!listen_to_target(self, error))
            return FALSE;
        if (!swoop_board_is_wanted(self->board) || g_get_monotonic_time() >= end_us)
            return TRUE;
        if (!work(self, error))
            return FALSE;
    }
}

gboolean swoop_swo_link_read(SwoopSwoLink *self, SwoopSlice *slice, GError **error)
{
    SwoopTarget *target = self->board->target;
    guint resets = target->resets;
    *slice =
        (SwoopSlice){self->bytes, self->overruns, self->sightings, self->bursts, self->sliced_us};
    g_byte_array_set_size(self->bytes, 0);
    g_array_set_size(self->overruns, 0);
    g_array_set_size(self->sightings, 0);
    g_array_set_size(self->bursts, 0);
    self->polls_awaited = 0;

    /* Every sample that was due when the counter is read has arrived by the end of the slice. */
    if (!collect(self, error) ||
        !swoop_trace_read_counter(target, self->setup.clock_hz, &self->counter, error) ||
        !drain(self, 1, read_trace, error) || !await_held(self, work_and_listen, error))
        return FALSE;
    self->sliced_us = g_get_monotonic_time();
    if ((!swoop_board_is_wanted(self->board) && !pause_and_drain(self, error)) ||
        !swoop_target_read_status(target, 1, error))
        return FALSE;
    if (self->counter.rewritten && target->resets == resets)
        swoop_trace_leave_counter(target);

    while (self->sightings->len > 0 &&
           g_array_index(self->sightings, SwoopThreadUpdate, self->sightings->len - 1).until >
               self->bytes->len)
        g_array_set_size(self->sightings, self->sightings->len - 1);
    SwoopSwoCounts counts =
        swoop_swo_tally_slice(self->tally, self->bytes, self->sightings, self->overruns->len > 0);
    slice->polled_us = self->polled_us;
    slice->traffic = counts.traffic;
    slice->traffic.time_us = self->sliced_us - slice->began_us;
    for (guint i = 0; i < self->bursts->len; i++)
        swoop_traffic_count_polled(&slice->traffic, &g_array_index(self->bursts, SwoopBurst, i));
    swoop_swo_health_judge(
        &self->health, slice,
        &(SwoopSwoEvidence){counts, self->counter, self->stopped_us, self->quiet});
    slice->watch_missed =
        counts.watch_missed && slice->verdict == SWOOP_SWO_GOOD && slice->traffic.missing == 0;
    slice->counter_taken = self->counter_taken || self->counter.rewritten;
    return TRUE;
}

gboolean swoop_swo_link_has_ended(const SwoopSwoLink *self)
{
    return self->paused;
}

gboolean swoop_swo_link_stop(SwoopSwoLink *self, GError **error)
{
    SwoopProbe *probe = self->board->probe;
    return pause_and_drain(self, error) &&
           swoop_trace_close_console(self->board->target, &self->setup, error) &&
           probe->ops->trace_stop(probe, error);
}
