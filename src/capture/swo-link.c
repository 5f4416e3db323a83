#include "capture/swo-link.h"

#include <math.h>

#include "swo/stream.h"

#define POLL_US 1000
#define DRAIN_POLLS 3
#define MOST_DRAIN_POLLS 16
#define BUSY_READ_BYTES 1024
#define POLLS_AFTER_SIGHTING 2

#define SHORTEST_SLICE_US 50000
#define LONGEST_SLICE_US 400000
#define SAMPLES_PER_SLICE 64
#define CONVINCING_SAMPLES 16
#define SILENT_BYTES 32

#define SILENCE_US 500000
#define PATIENCE_SLICES 3
#define SLEEP_SIGHTINGS 3
#define PACE_WINDOW_US G_USEC_PER_SEC
#define PACE_TOLERANCE 0.1
#define PACE_WINDOWS 2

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
    GByteArray *bytes;
    gint64 sliced_us;
    gint64 polled_us;
    gboolean paused;

    GArray *sightings;
    SwoopThreadNews sighting; /* waiting for the bytes that were sent before it was read */
    guint polls_awaited;
    gboolean lossy; /* the last slice was */

    SwoopStream *stream;
    guint samples;
    SwoopTraffic traffic;
    gboolean has_sleep_sample;
    guint sleep_sightings;

    gint64 good_us;
    guint bad_slices;
    guint garbled_slices;

    SwoopCounterWatch watch;
    SwoopCounterWatch window;
    guint windows_off_pace;
};

static void count_samples(guint trace_id, const SwoopPacket *packets, gsize count, gpointer data)
{
    SwoopSwoLink *self = data;
    for (gsize i = 0; i < count; i++) {
        self->samples += packets[i].kind <= SWOOP_PACKET_PROHIBITED;
        self->has_sleep_sample |= packets[i].kind == SWOOP_PACKET_SLEEP;
        swoop_traffic_count(&self->traffic, &packets[i]);
        if (packets[i].kind == SWOOP_PACKET_PC)
            swoop_board_note_pc(self->board, packets[i].value & ~1U);

        /* A slice starts within a packet, so what comes before its first sample may be false. */
        if (packets[i].kind == SWOOP_PACKET_DATA_WRITE && self->samples > 0 &&
            packets[i].id == self->setup.comparator &&
            packets[i].size == self->setup.events.watch.size)
            swoop_threads_note(self->board->threads, packets[i].value);
    }
}

SwoopSwoLink *swoop_swo_link_open(SwoopBoard *board, SwoopTraceSetup *setup, GError **error)
{
    g_autoptr(SwoopSwoLink) self = g_new0(SwoopSwoLink, 1);
    self->board = board;
    self->bytes = g_byte_array_new();
    self->sightings = g_array_new(FALSE, FALSE, sizeof(SwoopThreadNews));
    self->stream = swoop_stream_new(count_samples, self);
    guint count;
    const SwoopCode *code = swoop_program_code(board->program, &count);
    for (guint i = 0; i < count; i++)
        swoop_stream_expect_code(self->stream, code[i].address, code[i].size);

    g_autoptr(GError) failure = NULL;
    if (swoop_trace_start(board->target, setup, &failure)) {
        self->setup = *setup;
        self->sliced_us = self->good_us = g_get_monotonic_time();
        return g_steal_pointer(&self);
    }
    if (failure->code == SWOOP_PROBE_ERROR_FAULT)
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                         "The chip refused a register that SWO needs. Its security settings may "
                         "reserve it: allow trace in the secure firmware.");
    else
        g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

void swoop_swo_link_free(SwoopSwoLink *self)
{
    swoop_stream_free(self->stream);
    g_byte_array_unref(self->bytes);
    g_array_unref(self->sightings);
    g_free(self);
}

static gboolean read_trace(SwoopSwoLink *self, gboolean *overrun, GError **error)
{
    SwoopProbe *probe = self->board->probe;
    gint64 began_us = g_get_monotonic_time();
    gboolean lost = FALSE;
    if (!probe->ops->trace_read(probe, self->bytes, &lost, error))
        return FALSE;
    *overrun |= lost;
    gint64 ended_us = g_get_monotonic_time();
    self->polled_us = ended_us - MIN((ended_us - began_us) / 2, POLL_US);
    return TRUE;
}

static gboolean poll_trace(SwoopSwoLink *self, guint *arrived, gboolean *overrun, GError **error)
{
    gint64 began_us = g_get_monotonic_time();
    guint before = self->bytes->len;
    if (!read_trace(self, overrun, error))
        return FALSE;
    *arrived = self->bytes->len - before;

    /* After a large read there is likely more, so only a quiet probe gets a pause. */
    gint64 spare_us = POLL_US - (g_get_monotonic_time() - began_us);
    if (spare_us > 0 && *arrived < BUSY_READ_BYTES)
        g_usleep(spare_us);
    return TRUE;
}

static gboolean pause_and_drain(SwoopSwoLink *self, gboolean *overrun, GError **error)
{
    if (self->paused)
        return TRUE;
    self->paused = TRUE;
    if (!swoop_trace_pause(self->board->target, error))
        return FALSE;
    gint64 paused_us = g_get_monotonic_time();
    guint arrived = 0;
    for (guint i = 0; i < DRAIN_POLLS || (arrived >= BUSY_READ_BYTES && i < MOST_DRAIN_POLLS); i++)
        if (!poll_trace(self, &arrived, overrun, error))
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

static gboolean check_flash(SwoopSwoLink *self, GError **error)
{
    return swoop_flash_check_step(self->board->flash, self->board->target, piece_words(self, 1),
                                  error);
}

typedef struct {
    SwoopSwoLink *link;
    gboolean *overrun;
} Interlude;

/* Bytes that follow an overrun belong to the next slice, so those wait in the probe. */
static gboolean poll_between(gpointer data, GError **error)
{
    const Interlude *interlude = data;
    SwoopSwoLink *self = interlude->link;
    gboolean due =
        (g_get_monotonic_time() - self->polled_us) * (self->setup.baud / 1e6) >= RTT_POLL_BITS;
    return !due || *interlude->overrun || read_trace(self, interlude->overrun, error);
}

/* RTT takes as many exchanges as it needs, with polls in between. */
static gboolean serve_rtt(SwoopSwoLink *self, gboolean *overrun, GError **error)
{
    Interlude interlude = {self, overrun};
    return swoop_rtt_link_serve(
        self->board->rtt,
        &(SwoopRttShare){piece_words(self, RTT_PIECE_GROWTH), poll_between, &interlude}, error);
}

static gboolean sight_thread(SwoopSwoLink *self, GError **error)
{
    guint32 id;
    self->sighting = (SwoopThreadNews){SWOOP_THREAD_SEEN, .from = self->bytes->len};
    if (!swoop_threads_read(self->board->threads, self->board->target, &id, &self->sighting.pointer,
                            error))
        return FALSE;
    self->polls_awaited = id != 0 ? POLLS_AFTER_SIGHTING : 0;
    return TRUE;
}

static void await_sighting(SwoopSwoLink *self, gboolean quiet)
{
    if (quiet && self->polls_awaited > 0 && --self->polls_awaited == 0) {
        self->sighting.until = self->bytes->len;
        g_array_append_val(self->sightings, self->sighting);
    }
}

/* One short exchange between two polls. On a link that is never quiet, one of each kind in a slice
 * still gets the work done. */
static gboolean use_pause(SwoopSwoLink *self, guint polls, gboolean quiet, GError **error)
{
    SwoopBoard *board = self->board;
    if (polls == 0)
        return swoop_trace_watch_counter(board->target, self->setup.clock_hz, &self->watch, error);
    if ((polls == 2 || (self->lossy && polls % 2 == 0)) && self->polls_awaited == 0 &&
        self->setup.events.watch.size != 0)
        return sight_thread(self, error);
    if (polls % 2 == 1 && polls > 1 && (quiet || polls == 3) &&
        swoop_threads_has_work(board->threads))
        return swoop_threads_step(board->threads, board->target, error);
    return !(quiet || polls == 1) || check_flash(self, error);
}

static gboolean collect(SwoopSwoLink *self, gboolean *overrun, GError **error)
{
    double period_us = 1e6 * self->setup.interval_cycles / self->setup.clock_hz;
    gint64 end_us = self->sliced_us + (gint64)CLAMP(SAMPLES_PER_SLICE * period_us,
                                                    SHORTEST_SLICE_US, LONGEST_SLICE_US);
    for (guint polls = 0;; polls++) {
        guint arrived;
        if (!poll_trace(self, &arrived, overrun, error) || !serve_rtt(self, overrun, error))
            return FALSE;
        await_sighting(self, arrived < BUSY_READ_BYTES && !*overrun);
        if (*overrun || !swoop_board_is_wanted(self->board) || g_get_monotonic_time() >= end_us)
            return TRUE;
        if (!use_pause(self, polls, arrived < BUSY_READ_BYTES, error))
            return FALSE;
    }
}

static SwoopSwoVerdict judge(SwoopSwoLink *self, SwoopSlice *slice)
{
    guint64 good_bytes = swoop_stream_health(self->stream).good_bytes;
    self->samples = 0;
    self->traffic = (SwoopTraffic){.time_us = self->sliced_us - slice->began_us};
    swoop_stream_push(self->stream, self->bytes->data, self->bytes->len);
    swoop_stream_finish(self->stream);
    good_bytes = swoop_stream_health(self->stream).good_bytes - good_bytes;

    slice->samples = self->samples;
    slice->traffic = self->traffic;
    if (good_bytes * 3 >= self->bytes->len * (guint64)2 &&
        self->samples >= CLAMP(slice->expected / 4, 1, CONVINCING_SAMPLES))
        return SWOOP_SWO_GOOD;
    /* A thin stream that decodes is no garbage, though it proves nothing either. */
    return self->bytes->len < SILENT_BYTES || good_bytes + SILENT_BYTES / 4 >= self->bytes->len
               ? SWOOP_SWO_SILENT
               : SWOOP_SWO_GARBLED;
}

/* Where the trace has a clock of its own, a new core clock garbles nothing. */
static gboolean is_off_pace(SwoopSwoLink *self)
{
    const SwoopTarget *target = self->board->target;
    gint64 window_us = self->watch.time_us - self->window.time_us;
    if (window_us >= PACE_WINDOW_US) {
        double hz = (self->watch.cycles - self->window.cycles) * 1e6 / window_us;
        gboolean off = self->window.time_us != 0 && !self->watch.rewritten &&
                       fabs(hz / self->setup.clock_hz - 1) > PACE_TOLERANCE;
        self->windows_off_pace = off ? self->windows_off_pace + 1 : 0;
        self->window = self->watch;
    }
    return self->windows_off_pace >= PACE_WINDOWS && self->board->config->clock_hz == 0 &&
           (self->has_sleep_sample || !target->has_slept);
}

static SwoopSwoVerdict find_trouble(SwoopSwoLink *self, SwoopSwoVerdict verdict)
{
    self->sleep_sightings += self->board->target->status.asleep_share > 0;
    if (verdict == SWOOP_SWO_GOOD) {
        self->good_us = self->sliced_us;
        self->bad_slices = self->garbled_slices = 0;
        if (self->sleep_sightings >= SLEEP_SIGHTINGS && !self->has_sleep_sample)
            return SWOOP_SWO_MISSES_SLEEP;
        return is_off_pace(self) ? SWOOP_SWO_OFF_PACE : SWOOP_SWO_GOOD;
    }
    self->bad_slices++;
    self->garbled_slices += verdict == SWOOP_SWO_GARBLED;
    if (self->garbled_slices >= PATIENCE_SLICES)
        return SWOOP_SWO_GARBLED;
    return self->bad_slices >= PATIENCE_SLICES && self->sliced_us - self->good_us >= SILENCE_US
               ? SWOOP_SWO_SILENT
               : SWOOP_SWO_GOOD;
}

gboolean swoop_swo_link_read(SwoopSwoLink *self, SwoopSlice *slice, GError **error)
{
    SwoopTarget *target = self->board->target;
    guint resets = target->resets;
    *slice = (SwoopSlice){self->bytes, self->sliced_us, .sightings = self->sightings};
    g_array_set_size(self->sightings, 0);
    self->polls_awaited = 0;
    g_byte_array_set_size(self->bytes, 0);
    if (!collect(self, &slice->overrun, error))
        return FALSE;
    self->sliced_us = g_get_monotonic_time();
    if ((!swoop_board_is_wanted(self->board) && !pause_and_drain(self, &slice->overrun, error)) ||
        !swoop_target_read_status(target, 1, error))
        return FALSE;
    slice->polled_us = self->polled_us;
    if (self->watch.rewritten && target->resets == resets)
        swoop_trace_leave_counter(target);

    slice->expected = (self->sliced_us - slice->began_us) * (self->setup.clock_hz / 1e6) /
                      self->setup.interval_cycles;
    slice->verdict = judge(self, slice);
    self->lossy =
        slice->overrun || slice->traffic.overflows > 0 || slice->verdict != SWOOP_SWO_GOOD;
    slice->trouble = find_trouble(self, slice->verdict);
    return TRUE;
}

gboolean swoop_swo_link_has_ended(const SwoopSwoLink *self)
{
    return self->paused;
}

gboolean swoop_swo_link_stop(SwoopSwoLink *self, GError **error)
{
    SwoopProbe *probe = self->board->probe;
    gboolean overrun = FALSE;
    return pause_and_drain(self, &overrun, error) &&
           swoop_trace_close_console(self->board->target, &self->setup, error) &&
           probe->ops->trace_stop(probe, error);
}
