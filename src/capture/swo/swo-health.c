#include "capture/swo/swo-health.h"

#include <math.h>

#define CONVINCING_SAMPLES 16
#define SILENT_BYTES 32

#define SILENCE_US 500000
#define PATIENCE_SLICES 3
#define SLEEP_SIGHTINGS 3
#define PACE_WINDOW_US G_USEC_PER_SEC
#define PACE_TOLERANCE 0.1
#define PACE_WINDOWS 2

/* How far the samples that were due and those that arrived may differ, with nothing lost. */
#define TOLERATED_SAMPLES 4
#define TOLERATED_US 2000

static SwoopSwoVerdict judge(const SwoopSlice *slice, guint64 damaged_bytes)
{
    guint length = slice->bytes->len;
    if (damaged_bytes * 3 <= length &&
        slice->traffic.samples >= CLAMP(slice->expected / 4, 1, CONVINCING_SAMPLES))
        return SWOOP_SWO_GOOD;
    /* A thin stream that decodes is no garbage, though it proves nothing either. */
    return length < SILENT_BYTES || damaged_bytes <= SILENT_BYTES / 4 ? SWOOP_SWO_SILENT
                                                                      : SWOOP_SWO_GARBLED;
}

/* Where the trace has a clock of its own, a new core clock garbles nothing. */
static gboolean is_off_pace(SwoopSwoHealth *self)
{
    const SwoopCore *core = self->board->core;
    gint64 window_us = self->counter.time_us - self->window.time_us;
    if (window_us >= PACE_WINDOW_US) {
        window_us -= self->stopped_us - self->window_stopped_us;
        double hz = (self->counter.cycles - self->window.cycles) * 1e6 / window_us;
        gboolean off = self->window.time_us != 0 && !self->counter.rewritten &&
                       fabs(hz / self->setup->clock_hz - 1) > PACE_TOLERANCE;
        self->windows_off_pace = off ? self->windows_off_pace + 1 : 0;
        self->window = self->counter;
        self->window_stopped_us = self->stopped_us;
    }
    return self->windows_off_pace >= PACE_WINDOWS && self->board->config->clock_hz == 0 &&
           (self->has_sleep_sample || !core->has_slept);
}

static gboolean misses_sleep(const SwoopSwoHealth *self)
{
    return self->sleep_sightings >= SLEEP_SIGHTINGS && !self->has_sleep_sample;
}

static SwoopSwoVerdict find_trouble(SwoopSwoHealth *self, const SwoopSlice *slice)
{
    SwoopSwoVerdict verdict = slice->verdict;
    gint64 ended_us = slice->began_us + slice->traffic.time_us;
    self->sleep_sightings += self->board->core->status.asleep_share > 0;
    if (verdict == SWOOP_SWO_GOOD) {
        self->good_us = ended_us;
        self->bad_slices = self->garbled_slices = 0;
        if (misses_sleep(self))
            return SWOOP_SWO_MISSES_SLEEP;
        return is_off_pace(self) ? SWOOP_SWO_OFF_PACE : SWOOP_SWO_GOOD;
    }
    self->bad_slices++;
    self->garbled_slices += verdict == SWOOP_SWO_GARBLED;
    if (self->garbled_slices >= PATIENCE_SLICES)
        return SWOOP_SWO_GARBLED;
    return self->bad_slices >= PATIENCE_SLICES && ended_us - self->good_us >= SILENCE_US
               ? SWOOP_SWO_SILENT
               : SWOOP_SWO_GOOD;
}

/* The counter says exactly how many samples were due, unless the firmware sets it or sleep stops
 * it. Then the host's clock has to do. */
static double samples_due(const SwoopSwoHealth *self, const SwoopCounterReading *earlier,
                          gint64 stopped_us)
{
    double cycles = self->counter.cycles - earlier->cycles;
    double host_cycles = (double)(self->counter.time_us - earlier->time_us - stopped_us) *
                         self->setup->clock_hz / 1e6;
    gboolean believable = !misses_sleep(self) && !self->counter.rewritten;
    return (believable ? cycles : host_cycles) / self->setup->interval_cycles;
}

/* An ST-LINK never says that it lost trace, so its driver can only suspect so. The suspicion stands
 * if samples are missing or bytes are damaged. */
static void count_losses(SwoopSwoHealth *self, SwoopSlice *slice, guint64 damaged_bytes,
                         gboolean drained)
{
    double per_us = self->setup->clock_hz / 1e6 / self->setup->interval_cycles;
    gint64 after_counter_us = g_get_monotonic_time() - self->counter.time_us;
    SwoopShortfallStep step = {slice->expected, slice->traffic.samples,
                               1 + after_counter_us * per_us,
                               TOLERATED_SAMPLES + TOLERATED_US * per_us, drained};
    if (self->counter.rewritten)
        step.tolerance += PACE_TOLERANCE * slice->expected;
    if (self->board->device.probe->silent_loss_bytes != 0 && damaged_bytes == 0 && drained &&
        self->shortfall.unexplained + step.due - (double)step.arrived <= step.tolerance)
        g_array_set_size(slice->overruns, 0);
    step.has_hint = slice->overruns->len > 0 || damaged_bytes > 0 || slice->traffic.overflows > 0;
    slice->traffic.missing = swoop_shortfall_add(&self->shortfall, step);
}

void swoop_swo_health_judge(SwoopSwoHealth *self, SwoopSlice *slice,
                            const SwoopSwoEvidence *evidence)
{
    SwoopCounterReading earlier = self->counter;
    gint64 stopped_us = evidence->stopped_us - self->stopped_us;
    self->counter = evidence->counter;
    self->stopped_us = evidence->stopped_us;
    if (evidence->was_halted)
        self->window.time_us = 0;
    self->has_sleep_sample |= evidence->counts.has_sleep;

    slice->expected = samples_due(self, &earlier, stopped_us);
    slice->verdict = judge(slice, evidence->counts.damaged_bytes);
    slice->trouble = find_trouble(self, slice);
    count_losses(self, slice, evidence->counts.damaged_bytes, evidence->drained);
}
