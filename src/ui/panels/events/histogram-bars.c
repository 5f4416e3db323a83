#include "ui/panels/events/histogram-bars.h"

#include <math.h>

#include "model/timeline/event-figures.h"

/* Else a bar would be narrower than a class, and a few cycles would look like a spread. */
#define LEAST_RATIO 1.5

gboolean swoop_time_limits_hold(SwoopTimeLimits limits, gint64 ns)
{
    return (limits.longer_than_ns == 0 || ns > limits.longer_than_ns) &&
           (limits.shorter_than_ns == 0 || ns < limits.shorter_than_ns);
}

double swoop_bars_place(const SwoopBars *self, gint64 ns)
{
    return self->count * log((double)MAX(ns, 1) / self->from_ns) /
           log(self->until_ns / self->from_ns);
}

void swoop_bars_fill(SwoopBars *self, const GArray *classes, guint count, gint64 also_ns)
{
    *self = (SwoopBars){.count = CLAMP(count, 1, SWOOP_MOST_BARS), .from_ns = 1, .until_ns = 2};
    if (classes->len == 0)
        return;
    const SwoopDurationClass *all = (const void *)classes->data;
    double low_ns = (double)MAX(all[0].longest_ns, 1);
    double high_ns = (double)MAX(all[classes->len - 1].longest_ns, 1);
    if (also_ns > 0) {
        low_ns = MIN(low_ns, (double)also_ns);
        high_ns = MAX(high_ns, (double)also_ns);
    }
    double margin = MAX(pow(high_ns / low_ns, 0.03), sqrt(LEAST_RATIO * low_ns / high_ns));
    self->from_ns = low_ns / margin;
    self->until_ns = high_ns * margin;
    SWOOP_FOR_ARRAY (const SwoopDurationClass, class, classes) {
        SwoopBar *bar =
            &self->at[MIN((guint)swoop_bars_place(self, class->longest_ns), self->count - 1)];
        if (bar->count == 0)
            bar->least_ns = swoop_duration_class_start_ns(class->longest_ns);
        bar->longest_ns = class->longest_ns;
        bar->count += class->count;
        self->tallest = MAX(self->tallest, bar->count);
    }
}

int swoop_bars_next(const SwoopBars *self, int bar, int step)
{
    for (bar += step; bar >= 0 && bar < (int)self->count; bar += step)
        if (self->at[bar].count > 0)
            return bar;
    return -1;
}

gboolean swoop_bars_limits(const SwoopBars *self, int first, int last, SwoopTimeLimits *limits)
{
    first = swoop_bars_next(self, MAX(first, 0) - 1, 1);
    last = swoop_bars_next(self, MIN(last + 1, (int)self->count), -1);
    if (first < 0 || last < first)
        return FALSE;
    int below = swoop_bars_next(self, first, -1), above = swoop_bars_next(self, last, 1);
    *limits = (SwoopTimeLimits){
        below < 0 ? 0 : swoop_round_between(self->at[below].longest_ns, self->at[first].least_ns),
        above < 0
            ? 0
            : swoop_round_between(self->at[last].longest_ns + 1, self->at[above].least_ns + 1)};
    return TRUE;
}
