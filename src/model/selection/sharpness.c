#include "model/selection/sharpness.h"

#include "model/session/session-private.h"

#define FEWEST_READINGS 8 /* for which a condition must hold on end, on average */
#define MOST_LAPSES 0.05

/* How far the host's clock may lie from the trace's. */
#define SKEW_NS (2 * SWOOP_NS_PER_MS)
#define SHORTEST_SKEWED_NS (10 * SKEW_NS)

/* A lapse that only one reading saw stands for others that fell between two. */
static double unseen_share(const SwoopFlips *flips)
{
    return flips->held > 0 ? (double)flips->lapses / (double)flips->held : 0;
}

gboolean swoop_selection_check_flips(const SwoopSelection *self, const SwoopStretchTotals *totals,
                                     const SwoopVariableInfo *except, GError **error)
{
    for (guint i = 0; i < self->condition_count; i++) {
        const SwoopFlips *flips = &totals->flips[i];
        const SwoopVariableInfo *variable = self->conditions[i].variable;
        if (variable == except || flips->ends == 0 ||
            (flips->held >= FEWEST_READINGS * flips->ends && unseen_share(flips) <= MOST_LAPSES))
            continue;
        guint64 on_end = MAX((flips->held + flips->ends / 2) / flips->ends, 1);
        return swoop_fail(
            error, SWOOP_ERROR_FAILED,
            "%s was polled, and “%s” holds for only about %s reading%s at a time, so what held "
            "between two is not known. Record every write of it, with --mode swo and fewer "
            "variables, or choose a condition that lasts longer.",
            variable->name, self->filter->query.when[i], swoop_format_count(on_end).text,
            on_end == 1 ? "" : "s");
    }
    return TRUE;
}

static gboolean refuse_skew(const SwoopSelection *self, double mean_ns, GError **error)
{
    return swoop_fail(
        error, SWOOP_ERROR_FAILED,
        "The chosen stretches last %s on average, which is too short to tell the samples in them: "
        "%s timed by the host, only to a millisecond or two. %s, or choose stretches of %s or "
        "more.",
        swoop_format_duration(mean_ns).text,
        self->has_nrf_runs ? "nRF events are" : "polled samples and call stacks are",
        self->has_nrf_runs ? "Time the code with --time or markers, and record with --mode swo"
                           : "Record with --mode swo",
        swoop_format_time(SHORTEST_SKEWED_NS).text);
}

gboolean swoop_selection_check_samples(const SwoopSelection *self, const SwoopStretchTotals *totals,
                                       double *misplaced, GError **error)
{
    const SwoopSession *session = self->filter->session;
    *misplaced = 0;
    if (!swoop_selection_check_flips(self, totals, NULL, error))
        return FALSE;
    gboolean has_traced = self->filter->query.during != NULL, has_polled = FALSE;
    for (guint i = 0; i < self->condition_count; i++) {
        has_traced |= self->conditions[i].variable->totals.traced > 0;
        has_polled |= totals->flips[i].held > 0;
        *misplaced += unseen_share(&totals->flips[i]);
    }
    if (totals->stretches == 0 || !swoop_session_has_samples(session))
        return TRUE;

    double mean_ns = (double)totals->length_ns / (double)totals->stretches;
    gboolean by_host = swoop_mode_has(session->settings.mode, SWOOP_TRAIT_HOST_PACED);
    gboolean skewed = self->has_nrf_runs || (by_host && has_traced);
    if (skewed && mean_ns < SHORTEST_SKEWED_NS)
        return refuse_skew(self, mean_ns, error);

    /* Polled readings are on the host's clock too. A run's own edges are then not in doubt. */
    guint64 blurred_edges = skewed ? totals->stretches : 0;
    for (guint i = 0; i < self->condition_count && !skewed && has_polled && !by_host; i++)
        blurred_edges += MIN(totals->flips[i].ends, totals->stretches);
    double each_ns = skewed ? SKEW_NS : MIN(SKEW_NS, mean_ns);
    *misplaced = MIN(*misplaced + (double)blurred_edges * each_ns / (double)totals->length_ns, 1);
    return TRUE;
}
