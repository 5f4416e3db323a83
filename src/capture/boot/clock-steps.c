#include "capture/boot/clock-steps.h"

#include <math.h>

#define DRIFT 0.005        /* of an RC oscillator against the host, which is no change */
#define SAME_CLOCK 0.02    /* nor is this much between two plateaus */
#define CLOSE_ENOUGH 0.006 /* for SWO's baud rate */
#define ROUGHEST 0.25      /* a plateau that tells the clock no better is left out */
#define FEWEST_POINTS 4    /* the first and the last may lie across a change, and do not count */
#define RIPE_US 400000     /* a plateau is marked by then */
#define MOST_CYCLES_PER_US 2000
#define UNSEEN_BRACKETS 3 /* how far readings can stray from a plateau before that shows */

typedef struct {
    double hz, bound_hz;
} Rate;

static void narrow(const SwoopClockPoint *from, const SwoopClockPoint *to, double *shortest_us,
                   double *longest_us)
{
    double cycles = to->cycles - from->cycles;
    *shortest_us = MAX(*shortest_us, (double)(to->when.from_us - from->when.until_us) / cycles);
    *longest_us = MIN(*longest_us, (double)(to->when.until_us - from->when.from_us) / cycles);
}

/* Clocks are nearly always whole megahertz, so it takes one that the readings allow. */
static Rate measure(const SwoopClockSteps *self)
{
    double shortest_us = 0, longest_us = INFINITY;
    for (guint to = 2; to + 1 < self->count; to++)
        for (guint from = 1; from < to; from++)
            narrow(&self->points[from], &self->points[to], &shortest_us, &longest_us);
    if (self->count < FEWEST_POINTS || shortest_us <= 0)
        return (Rate){0};

    double hz = 2e6 / (shortest_us + longest_us), whole = round(hz / 1e6) * 1e6;
    double low = 1e6 / MAX(shortest_us, longest_us), high = 1e6 / MIN(shortest_us, longest_us);
    double unit = pow(10, floor(log10(hz)) - 3);
    hz = whole >= low && whole <= high ? whole : round(hz / unit) * unit;
    double bound_hz = ceil(MAX(hz - low, high - hz) / unit) * unit;
    return bound_hz <= ROUGHEST * hz && hz >= 1 ? (Rate){hz, bound_hz} : (Rate){0};
}

/* The change lies where the lines of the two plateaus meet, unless a brief third lay between. */
static void mark_step(const SwoopClockSteps *self, const SwoopBootMarks *marks, Rate rate)
{
    const SwoopClockPoint *before = &self->last_at_marked, *after = &self->points[1];
    SwoopBracket when = {marks->zero_us, after->when.until_us};
    gint64 likely_us = self->points[0].cycles == 0 && self->points[0].when.from_us <= when.from_us
                           ? when.from_us
                           : swoop_bracket_middle(when);
    if (self->marks > 0) {
        double rise_hz = rate.hz - self->marked_hz;
        double unseen_us = UNSEEN_BRACKETS *
                           (double)(before->when.until_us - before->when.from_us) *
                           self->marked_hz / fabs(rise_hz);
        gint64 after_us = swoop_bracket_middle(after->when);
        double between_us = (double)(after_us - swoop_bracket_middle(before->when));
        double gained = (after->cycles - before->cycles) * 1e6 - self->marked_hz * between_us;
        when.from_us = MAX(when.from_us, before->when.from_us - (gint64)unseen_us);
        likely_us = after_us - (gint64)(gained / rise_hz);
    }
    swoop_boot_marks_add(marks,
                         (SwoopMoment){SWOOP_MARK_CLOCK, .clock_hz = (guint64)rate.hz,
                                       .bound_hz = (guint64)ceil(rate.bound_hz)},
                         when, likely_us);
}

void swoop_clock_steps_finish(SwoopClockSteps *self, const SwoopBootMarks *marks)
{
    Rate rate = self->is_marked ? (Rate){0} : measure(self);
    if (rate.hz > 0 && fabs(rate.hz - self->marked_hz) >
                           rate.bound_hz + self->marked_bound_hz + SAME_CLOCK * rate.hz) {
        mark_step(self, marks, rate);
        self->marks++;
        self->marked_hz = rate.hz;
        self->marked_bound_hz = rate.bound_hz;
    }
    self->is_marked |= rate.hz > 0;
    if (self->is_marked)
        self->last_at_marked = self->points[self->count - 1];
}

static gboolean fits(SwoopClockSteps *self, const SwoopClockPoint *point)
{
    for (guint i = 0; i < self->count; i++)
        narrow(&self->points[i], point, &self->shortest_us, &self->longest_us);
    return self->shortest_us <= self->longest_us * (1 + DRIFT);
}

/* The first two points place the step, and the latest show the next one soonest. */
static void thin_out(SwoopClockSteps *self)
{
    guint kept = 2;
    for (guint i = kept; i < self->count; i++)
        if (i % 2 == 0 || i >= self->count / 2)
            self->points[kept++] = self->points[i];
    self->count = kept;
}

void swoop_clock_steps_add(SwoopClockSteps *self, const SwoopBootMarks *marks, guint32 counter,
                           SwoopBracket when, gboolean counted)
{
    SwoopClockPoint point = {when};
    guint32 cycles = counter - self->counter;
    gboolean goes_on = FALSE;
    if (self->count > 0) {
        const SwoopClockPoint *last = &self->points[self->count - 1];
        gboolean set_back = cycles > (when.until_us - last->when.from_us) * MOST_CYCLES_PER_US;
        self->was_set_back |= set_back;
        point.cycles = last->cycles + (set_back ? counter : cycles);
        counted = counted && cycles > 0 && !set_back;
        goes_on = counted && fits(self, &point);
        if (counted && !goes_on)
            self->changed_us = when.until_us;
    }
    if (!goes_on) {
        swoop_clock_steps_finish(self, marks);
        self->count = 0;
        self->shortest_us = 0;
        self->longest_us = INFINITY;
        self->is_marked = FALSE;
    }
    if (self->count == SWOOP_PLATEAU_POINTS)
        thin_out(self);
    self->points[self->count++] = point;
    self->counter = counter;
    if (when.until_us - self->points[0].when.from_us >= RIPE_US)
        swoop_clock_steps_finish(self, marks);
}

guint32 swoop_clock_steps_hz(const SwoopClockSteps *self)
{
    Rate rate = measure(self);
    return rate.bound_hz <= CLOSE_ENOUGH * rate.hz ? (guint32)rate.hz : 0;
}
