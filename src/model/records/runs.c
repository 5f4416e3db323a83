#include "model/records/runs.h"

gint64 swoop_span_elapsed_ns(const SwoopSpan *span)
{
    return span->begin_ns != SWOOP_NO_TIME && span->end_ns >= span->begin_ns
               ? span->end_ns - span->begin_ns
               : SWOOP_NO_TIME;
}

/* Where switches went unseen, a time slice may really be several shorter ones. */
static gboolean may_be_several(const SwoopSpan *span)
{
    return span->slack_ns > 0 && span->follows_unseen &&
           g_strcmp0(span->lane, SWOOP_LANE_THREADS) == 0;
}

SwoopRunTimes swoop_span_times(const SwoopSpan *span)
{
    gint64 least_ns = swoop_span_elapsed_ns(span);
    if (least_ns == SWOOP_NO_TIME || may_be_several(span))
        return (SwoopRunTimes){SWOOP_NO_TIME, SWOOP_NO_TIME, SWOOP_NO_TIME};
    return (SwoopRunTimes){span->own_is_unknown ? SWOOP_NO_TIME
                                                : least_ns - CLAMP(span->paused_ns, 0, least_ns),
                           least_ns, least_ns + CLAMP(span->slack_ns, 0, SWOOP_ENDLESS_SLACK_NS)};
}

/* Chan's update, which loses no digits when the jitter is a tiny part of the period. */
static void merge_periods(SwoopPeriods *self, const SwoopPeriods *more)
{
    if (more->count == 0)
        return;
    double step_ns = more->mean_ns - self->mean_ns;
    double part = (double)more->count / (double)(self->count + more->count);
    self->squares += more->squares + step_ns * step_ns * (double)self->count * part;
    self->mean_ns += step_ns * part;
    self->min_ns = self->count == 0 ? more->min_ns : MIN(self->min_ns, more->min_ns);
    self->max_ns = MAX(self->max_ns, more->max_ns);
    self->count += more->count;
}

static void note_unseen(SwoopRuns *self, gint64 until_ns)
{
    self->unseen_until_ns = self->has_unseen ? MAX(self->unseen_until_ns, until_ns) : until_ns;
    self->has_unseen = TRUE;
}

void swoop_runs_clear(SwoopRuns *self)
{
    swoop_durations_clear(&self->own);
    swoop_durations_clear(&self->elapsed);
    swoop_durations_clear(&self->waited);
    *self = (SwoopRuns){0};
}

void swoop_runs_add(SwoopRuns *self, const SwoopSpan *span)
{
    if (span->was_submitted)
        swoop_durations_add(&self->waited, span->waited_ns);
    if (span->period_ns > 0)
        merge_periods(&self->periods, &(SwoopPeriods){1, (double)span->period_ns, 0,
                                                      span->period_ns, span->period_ns});
    self->includes_interrupts |= span->includes_interrupts != 0;
    if (span->follows_unseen)
        note_unseen(self, span->begin_ns);

    SwoopRunTimes times = swoop_span_times(span);
    if (times.least_ns == SWOOP_NO_TIME) {
        self->untimed++;
        return;
    }
    if (times.own_ns != SWOOP_NO_TIME)
        swoop_durations_add(&self->own, times.own_ns);
    else
        self->own_most_ns = MAX(self->own_most_ns, times.most_ns);
    if (times.least_ns == times.most_ns) {
        swoop_durations_add(&self->elapsed, times.least_ns);
        return;
    }
    self->bounded++;
    self->least_ns = MAX(self->least_ns, times.least_ns);
    self->most_ns = MAX(self->most_ns, times.most_ns);
}

void swoop_runs_merge(SwoopRuns *self, const SwoopRuns *more)
{
    swoop_durations_merge(&self->own, &more->own);
    swoop_durations_merge(&self->elapsed, &more->elapsed);
    swoop_durations_merge(&self->waited, &more->waited);
    merge_periods(&self->periods, &more->periods);
    self->bounded += more->bounded;
    self->least_ns = MAX(self->least_ns, more->least_ns);
    self->most_ns = MAX(self->most_ns, more->most_ns);
    self->own_most_ns = MAX(self->own_most_ns, more->own_most_ns);
    self->untimed += more->untimed;
    self->includes_interrupts |= more->includes_interrupts;
    if (more->has_unseen)
        note_unseen(self, more->unseen_until_ns);
}

gint64 swoop_runs_longest_ns(const SwoopRuns *self)
{
    return self->elapsed.count + self->bounded > 0 ? MAX(self->elapsed.max_ns, self->least_ns)
                                                   : SWOOP_NO_TIME;
}

void swoop_misses_merge(SwoopMisses *self, const SwoopMisses *more)
{
    if (more->undecided > 0 &&
        (self->undecided == 0 || more->first_undecided_ns < self->first_undecided_ns))
        self->first_undecided_ns = more->first_undecided_ns;
    self->over += more->over;
    self->undecided += more->undecided;
}

void swoop_misses_add(SwoopMisses *self, const SwoopSpan *span)
{
    SwoopRunTimes times = swoop_span_times(span);
    if (times.least_ns > self->deadline_ns)
        self->over++;
    else if (times.most_ns == SWOOP_NO_TIME || times.most_ns > self->deadline_ns)
        swoop_misses_merge(self,
                           &(SwoopMisses){.undecided = 1, .first_undecided_ns = span->begin_ns});
}

gboolean swoop_misses_add_runs(SwoopMisses *self, const SwoopRuns *runs)
{
    guint64 over;
    if (runs->untimed > 0 || runs->most_ns > self->deadline_ns ||
        !swoop_durations_count_over(&runs->elapsed, self->deadline_ns, &over))
        return FALSE;
    self->over += over;
    return TRUE;
}
