#include "model/statistics/losses.h"

#include "model/session/session-private.h"

#define SAMPLE_BYTES 5
#define UNDECODED_SAMPLES 256 /* the most that a live decoder has yet to hand on */

static double count_received(const SwoopSession *self, const SwoopTally *tally, int core)
{
    guint64 received = 0;
    for (guint32 id = 0; id < tally->samples->len; id++)
        if (core == SWOOP_ANY_CORE || swoop_keys_get(self->keys, id)->core == core)
            received += swoop_tally_get(tally, id);
    return (double)received;
}

/* A recording says how many samples were due, and marks where they went missing. Without such
 * marks, a range is taken to have lost as much as the whole. */
static double lost_by_count(const SwoopSession *self, const SwoopTally *tally, int core,
                            double received)
{
    double marked = (double)swoop_tally_marks(tally, core, SWOOP_MARK_MISSING);
    if (tally != self->totals && swoop_tally_marks(self->totals, core, SWOOP_MARK_MISSING) > 0)
        return marked;
    double all = count_received(self, self->totals, core) + UNDECODED_SAMPLES;
    return MAX(marked, MAX(received, 1) * ((double)self->settings.expected_samples / all - 1));
}

/* A file shows its overflows and damage. With timestamps, its length tells what those cost. */
static double lost_by_traces(const SwoopSession *self, const SwoopTally *tally, gint64 length_ns,
                             int core, double received)
{
    const SwoopSettings *settings = &self->settings;
    double lost = (double)swoop_tally_marks(tally, core, SWOOP_MARK_MISSING) +
                  (double)swoop_tally_marks(tally, core, SWOOP_MARK_OVERFLOW) +
                  (double)swoop_tally_marks(tally, core, SWOOP_MARK_DAMAGE) / SAMPLE_BYTES;
    if (lost == 0 || settings->interval_cycles == 0 || length_ns <= 0 ||
        swoop_tally_marks(tally, core, SWOOP_MARK_GAP) > 0)
        return lost;
    double cycles = (double)length_ns / SWOOP_NS_PER_S * (double)settings->clock_hz;
    return MAX(lost, cycles / (double)settings->interval_cycles - received);
}

SwoopLosses swoop_session_losses(const SwoopSession *self, const SwoopTally *tally,
                                 gint64 length_ns, int core)
{
    double received = count_received(self, tally, core);
    return (SwoopLosses){self->settings.expected_samples > 0
                             ? lost_by_count(self, tally, core, received)
                             : lost_by_traces(self, tally, length_ns, core, received),
                         received};
}
