#include "capture/swo/swo-link.h"

#include "capture/board/jobs.h"
#include "capture/swo/swo-health.h"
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
#define OVERDUE_US 40000 /* a job this late gets its turn even on a link that is never quiet */

/* A piece of flash takes about a quarter of the time in which a probe's buffer fills. */
#define PIECE_WORDS 64
#define PIECE_KHZ 4000.0
#define PIECE_BAUD 6e6

/* RTT is in a hurry, so at a low baud its pieces are larger, and short accesses share a poll. */
#define RTT_PIECE_GROWTH 2
#define RTT_POLL_BITS 4000

struct SwoopSwoLink {
    SwoopBoard *board;
    SwoopTraceSetup setup;
    SwoopSliceDecoder *decoder;
    SwoopSwoTally tally;
    SwoopJobs jobs;
    SwoopRttShare rtt_share;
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
    SwoopSighting sighting; /* waiting for the bytes that were sent before it was read */
    guint polls_awaited;
    guint sighting_turn;
    guint unreadable; /* a bit for each comparator whose memory the target refuses to show */

    SwoopHaltTimer *timer; /* or NULL */
    gboolean has_halted;   /* for that, in this slice */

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
    if (!swoop_trace_check_path(board->core, error) ||
        !swoop_trace_start_counter(board->core, error) ||
        !swoop_grid_owns_counter(board->core, may, error))
        return FALSE;
    *may = *may && !swoop_program_mentions(board->program, DWT_CTRL, DWT_CYCCNT);
    return TRUE;
}

static gboolean read_trace(SwoopSwoLink *self, GError **error)
{
    SwoopProbe *probe = self->board->device.probe;
    gint64 began_us = g_get_monotonic_time();
    guint before = self->bytes->len;
    gboolean overrun = FALSE;
    if (!swoop_core_read_trace(self->board->core, self->bytes, &overrun, error))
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
    self->owed_bytes = self->board->device.probe->held_bytes;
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
    swoop_slice_decoder_note(self->decoder,
                             self->bytes->len + self->board->device.probe->held_bytes,
                             (SwoopPacket){.kind = SWOOP_PACKET_LAST_RUN});
    if ((self->timer != NULL && !swoop_halt_timer_rest(self->timer, error)) ||
        !swoop_trace_pause(self->board->core, &self->setup, error))
        return FALSE;
    gint64 paused_us = g_get_monotonic_time();
    if (!drain(self, DRAIN_POLLS, poll_trace, error) || !await_held(self, poll_trace, error))
        return FALSE;
    self->polled_us = paused_us;
    return TRUE;
}

static guint piece_words(const SwoopSwoLink *self, guint growth)
{
    double words = PIECE_WORDS * MIN(swoop_core_speed_khz(self->board->core) / PIECE_KHZ, 1) *
                   MIN(PIECE_BAUD / self->setup.baud, growth);
    return MAX((guint)words, 2);
}

/* RTT takes as many exchanges as it needs, with polls in between. */
static gboolean poll_between(gpointer data, GError **error)
{
    SwoopSwoLink *self = data;
    gboolean due =
        (g_get_monotonic_time() - self->polled_us) * (self->setup.baud / 1e6) >= RTT_POLL_BITS;
    return !due || read_trace(self, error);
}

static gboolean shift_grid(SwoopJobs *jobs, gint64 *wait_us, GError **error)
{
    SwoopSwoLink *self = jobs->mode;
    gint64 paused_us = 0;
    if (self->timer != NULL && swoop_halt_timer_is_inside(self->timer))
        return TRUE;
    if (self->setup.shifts_grid && !self->counter_taken &&
        !swoop_grid_shift(self->board->core, &self->setup, &paused_us, error))
        return FALSE;
    self->counter_taken |= paused_us < 0;
    self->stopped_us += MAX(paused_us, 0);
    *wait_us =
        (gint64)(MAX(SHIFT_US, PAUSES_PER_SHIFT * paused_us) * g_random_double_range(0.5, 1.5));
    return TRUE;
}

/* The threads' comparator has every other turn. Returns -1 if none watches memory. */
static int next_to_sight(SwoopSwoLink *self)
{
    for (guint i = 0; i < 2 * SWOOP_COMPARATORS; i++) {
        guint turn = self->sighting_turn++;
        guint n = turn % 2 == 0 && self->setup.events.watch.size != 0
                      ? self->setup.comparator
                      : turn / 2 % SWOOP_COMPARATORS;
        if (swoop_setup_unit(&self->setup, n).size != 0)
            return (int)n;
    }
    return -1;
}

/* A read over SWD gives what has not been written since the start or a loss, and shows up writes
 * that no comparator sees. */
static gboolean sight_memory(SwoopJobs *jobs, gint64 *wait_us, GError **error)
{
    SwoopSwoLink *self = jobs->mode;
    SwoopCore *core = self->board->core;
    *wait_us = SIGHTING_US;
    if (self->polls_awaited > 0)
        return TRUE;
    int n = next_to_sight(self);
    *wait_us = n >= 0 ? SIGHTING_US : SWOOP_JOB_IDLE_US;
    if (n < 0)
        return TRUE;

    SwoopTracedUnit unit = swoop_setup_unit(&self->setup, n);
    gboolean readable = FALSE;
    guint32 word = 0;
    self->sighting = (SwoopSighting){.from = self->bytes->len, .comparator = n};
    if (self->setup.events.watch.size != 0 && (guint)n == self->setup.comparator) {
        guint32 id;
        if (!swoop_thread_registry_read(self->board->threads, core, &id, &self->sighting.value,
                                        error))
            return FALSE;
        readable = id != 0;
    } else {
        if (!core->device->probe->misses_cache &&
            !swoop_core_try_read(core, unit.address & ~3U, &word, 1, &readable, error))
            return FALSE;
        self->unreadable |= (!readable && !core->device->probe->misses_cache) << n;
        self->sighting.value = swoop_variable_in((SwoopVariable){unit.address, unit.size}, word);
    }
    self->polls_awaited = readable ? POLLS_AFTER_SIGHTING : 0;
    return TRUE;
}

/* While the core stands, all that it has sent arrives, so a note finds its exact place. */
static gboolean catch_up(gpointer data, GError **error)
{
    SwoopSwoLink *self = data;
    self->has_halted = TRUE;
    return drain(self, POLLS_AFTER_SIGHTING, read_trace, error);
}

static void take_note(SwoopPacket note, gpointer data)
{
    SwoopSwoLink *self = data;
    swoop_slice_decoder_note(self->decoder,
                             self->bytes->len + self->board->device.probe->held_bytes, note);
}

static gboolean time_calls(SwoopJobs *jobs, gint64 *wait_us, GError **error)
{
    SwoopSwoLink *self = jobs->mode;
    return self->timer == NULL || self->paused ||
           swoop_halt_timer_step(self->timer, &(SwoopHaltListener){catch_up, take_note, self},
                                 error);
}

static const SwoopJob own_jobs[] = {{shift_grid}, {sight_memory}, {time_calls, TRUE}};

void swoop_swo_link_time_calls(SwoopSwoLink *self, SwoopHaltTimer *timer)
{
    self->timer = timer;
}

SwoopSwoLink *swoop_swo_link_open(SwoopBoard *board, SwoopTraceSetup *setup, SwoopPoller *poller,
                                  GError **error)
{
    g_autoptr(GError) failure = NULL;
    SwoopCounterReading counter = {0};
    if (!swoop_trace_start(board->core, setup, &failure) ||
        !swoop_trace_read_counter(board->core, setup->clock_hz, &counter, &failure)) {
        if (failure->code == SWOOP_PROBE_ERROR_FAULT)
            swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                             "The chip refused a register that SWO needs. Its security settings "
                             "may reserve it: allow trace in the secure firmware.");
        else
            swoop_pass_on(error, failure);
        return NULL;
    }

    SwoopSwoLink *self = g_new(SwoopSwoLink, 1);
    gint64 now_us = g_get_monotonic_time();
    *self = (SwoopSwoLink){board,
                           *setup,
                           swoop_slice_decoder_new(board->program),
                           {board, &self->setup},
                           .sliced_us = now_us,
                           .bytes = g_byte_array_new(),
                           .overruns = g_array_new(FALSE, FALSE, sizeof(guint)),
                           .sightings = g_array_new(FALSE, FALSE, sizeof(SwoopSighting)),
                           .bursts = g_array_new(FALSE, FALSE, sizeof(SwoopBurst)),
                           .poller = poller,
                           .polls_counted_us = now_us,
                           .counter = counter,
                           .health = {board, &self->setup, counter, .good_us = now_us}};
    self->tally.values[setup->comparator] =
        (SwoopReportedValue){setup->first_value, setup->events.watch.size != 0};
    self->rtt_share = (SwoopRttShare){piece_words(self, RTT_PIECE_GROWTH), poll_between, self};
    self->jobs = swoop_jobs_start(board, own_jobs, G_N_ELEMENTS(own_jobs));
    self->jobs.piece_words = piece_words(self, 1);
    self->jobs.share = &self->rtt_share;
    self->jobs.mode = self;
    return self;
}

void swoop_swo_link_free(SwoopSwoLink *self)
{
    swoop_slice_decoder_free(self->decoder);
    g_byte_array_unref(self->bytes);
    g_array_unref(self->overruns);
    g_array_unref(self->sightings);
    g_array_unref(self->bursts);
    g_free(self);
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
    if (!(self->poller != NULL ? read_trace : poll_trace)(self, error))
        return FALSE;

    /* A scattered word takes up to four times as long as one of a block. */
    double pace = MIN(swoop_core_speed_khz(self->board->core) / PIECE_KHZ, 1);
    self->jobs.watch_words =
        self->quiet ? (guint)(2 * SWOOP_WATCH_BATCH_WORDS * pace) : self->jobs.piece_words / 4;
    return swoop_jobs_run_urgent(&self->jobs, error);
}

static gboolean work(SwoopSwoLink *self, GError **error)
{
    return (self->poller == NULL || (poll_samples(self, error) && read_trace(self, error))) &&
           swoop_jobs_run_one(&self->jobs, self->quiet ? 0 : OVERDUE_US, error);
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
    SwoopCore *core = self->board->core;
    guint resets = core->resets;
    *slice = (SwoopSlice){self->bytes, self->overruns, self->bursts, self->sliced_us};
    g_byte_array_set_size(self->bytes, 0);
    g_array_set_size(self->overruns, 0);
    g_array_set_size(self->sightings, 0);
    g_array_set_size(self->bursts, 0);
    self->polls_awaited = 0;
    self->has_halted = FALSE;

    /* Every sample that was due when the counter is read has arrived by the end of the slice. */
    if (!collect(self, error) ||
        !swoop_trace_read_counter(core, self->setup.clock_hz, &self->counter, error) ||
        !drain(self, 1, read_trace, error) || !await_held(self, work_and_listen, error))
        return FALSE;
    self->sliced_us = g_get_monotonic_time();
    if ((!swoop_board_is_wanted(self->board) && !pause_and_drain(self, error)) ||
        !swoop_core_read_status(core, 1, error))
        return FALSE;

    /* A halt for a call is served with the next slice. */
    if (self->timer != NULL && swoop_halt_timer_is_armed(self->timer))
        core->status.halted = FALSE;
    if (self->counter.rewritten && core->resets == resets)
        swoop_trace_leave_counter(core);

    gboolean last = self->paused || core->status.halted || core->status.locked_up;
    slice->decoded =
        swoop_slice_decoder_read(self->decoder, self->bytes, self->sightings, self->overruns, last);
    SwoopSwoCounts counts = swoop_swo_tally_slice(&self->tally, &slice->decoded, self->sightings,
                                                  self->overruns->len > 0);
    slice->polled_us = self->polled_us;
    slice->traffic = counts.traffic;
    slice->traffic.time_us = self->sliced_us - slice->began_us;
    for (guint i = 0; i < self->bursts->len; i++)
        swoop_traffic_count_polled(&slice->traffic, &g_array_index(self->bursts, SwoopBurst, i));
    swoop_swo_health_judge(&self->health, slice,
                           &(SwoopSwoEvidence){counts, self->counter, self->stopped_us, self->quiet,
                                               self->has_halted});
    if (slice->verdict == SWOOP_SWO_GARBLED) {
        swoop_slice_decoder_restart(self->decoder);
        self->tally = (SwoopSwoTally){self->board, &self->setup};
    } else if (self->overruns->len > 0) {
        slice->decoded = swoop_slice_decoder_cut(self->decoder, self->bytes, self->overruns, last);
    }
    guint of_threads = self->setup.events.watch.size != 0 ? 1U << self->setup.comparator : 0;
    guint failed = slice->verdict == SWOOP_SWO_GOOD && slice->traffic.missing == 0
                       ? counts.failed_comparators
                       : 0;
    slice->watch_missed = (failed & of_threads) != 0;
    slice->failed_comparators = (failed & ~of_threads) | self->unreadable;
    slice->counter_taken = self->counter_taken || self->counter.rewritten;
    return TRUE;
}

gboolean swoop_swo_link_has_ended(const SwoopSwoLink *self)
{
    return self->paused;
}

gboolean swoop_swo_link_stop(SwoopSwoLink *self, GError **error)
{
    return pause_and_drain(self, error) &&
           swoop_trace_close_console(self->board->core, &self->setup, error) &&
           swoop_core_stop_capture(self->board->core, error);
}
