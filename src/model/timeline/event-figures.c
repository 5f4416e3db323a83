#include "model/timeline/event-figures.h"

#include <math.h>

#define WIDE_GAP 1.3 /* from one run to the next longer */
#define TAIL_SHARE 0.1

double swoop_events_rate(const SwoopEvents *self, const SwoopEventRow *row)
{
    return self->span_ns > 0 ? (double)row->count * 1e9 / (double)self->span_ns : NAN;
}

double swoop_known_ns(gint64 ns)
{
    return ns != SWOOP_NO_TIME ? (double)ns : NAN;
}

static double longest_of(const SwoopEventRow *row)
{
    return swoop_known_ns(swoop_runs_longest_ns(&row->runs));
}

SwoopDurationFigures swoop_event_row_elapsed(const SwoopEventRow *row)
{
    SwoopDurationFigures figures = swoop_durations_figures(&row->runs.elapsed);
    figures.max = longest_of(row);
    return figures;
}

SwoopPeriodFigures swoop_event_row_periods(const SwoopEventRow *row)
{
    const SwoopPeriods *periods = &row->runs.periods;
    if (periods->count == 0)
        return (SwoopPeriodFigures){NAN, NAN, NAN, NAN};
    return (SwoopPeriodFigures){(double)periods->min_ns, periods->mean_ns, (double)periods->max_ns,
                                periods->count > 1 ? sqrt(periods->squares / (double)periods->count)
                                                   : NAN};
}

double swoop_event_row_cycles(const SwoopEventRow *row, double ns)
{
    return row->clock_hz > 0 ? ns * (double)row->clock_hz / 1e9 : NAN;
}

char *swoop_event_row_title(const SwoopEventRow *row)
{
    return g_strconcat(row->name, g_str_equal(row->lane, SWOOP_LANE_THREADS) ? " (thread)" : "",
                       NULL);
}

gboolean swoop_event_row_shows_elapsed(const SwoopEventRow *row)
{
    return row->runs.own.count == 0 && !isnan(longest_of(row));
}

gboolean swoop_event_row_includes_interrupts(const SwoopEventRow *row)
{
    return row->runs.includes_interrupts || swoop_event_row_shows_elapsed(row);
}

const char *swoop_figure_title(SwoopFigureKind kind)
{
    static const char *const titles[SWOOP_N_FIGURES] = {
        "Count",       "Rate",   "Total",  "Min",       "Mean",     "p50",      "p99",   "Max",
        "Max elapsed", "Period", "Jitter", "Mean wait", "Max wait", "Deadline", "Misses"};
    return titles[kind];
}

SwoopQuantity swoop_format_at_least(SwoopQuantity figure, gboolean is_lower_bound)
{
    SwoopQuantity shown = {""};
    g_strlcpy(shown.text, is_lower_bound ? "≥" : "", sizeof shown.text);
    g_strlcat(shown.text, figure.text, sizeof shown.text);
    return shown;
}

static SwoopFigure duration(double ns, gboolean is_lower_bound)
{
    return (SwoopFigure){ns, swoop_format_at_least(swoop_format_duration(ns), is_lower_bound)};
}

static SwoopFigure count(guint64 number, gboolean is_lower_bound)
{
    return (SwoopFigure){(double)number,
                         swoop_format_at_least(swoop_format_count(number), is_lower_bound)};
}

void swoop_events_figures(const SwoopEvents *self, const SwoopEventRow *row,
                          SwoopFigure figures[SWOOP_N_FIGURES])
{
    gboolean elapsed = swoop_event_row_shows_elapsed(row), limited = row->misses.deadline_ns > 0;
    SwoopDurationFigures times =
        elapsed ? swoop_event_row_elapsed(row) : swoop_durations_figures(&row->runs.own);
    SwoopDurationFigures waited = swoop_durations_figures(&row->runs.waited);
    SwoopPeriodFigures periods = swoop_event_row_periods(row);
    double rate = swoop_events_rate(self, row);

    figures[SWOOP_FIGURE_COUNT] = count(row->count, row->count_is_lower_bound);
    figures[SWOOP_FIGURE_RATE] =
        (SwoopFigure){rate, swoop_format_at_least(swoop_format_frequency(rate),
                                                  row->count_is_lower_bound && !isnan(rate))};
    figures[SWOOP_FIGURE_TOTAL] = duration(times.total, elapsed ? row->total_elapsed_is_lower_bound
                                                                : row->total_is_lower_bound);
    figures[SWOOP_FIGURE_MIN] = duration(times.min, FALSE);
    figures[SWOOP_FIGURE_MEAN] = duration(times.mean, FALSE);
    figures[SWOOP_FIGURE_P50] = duration(times.p50, FALSE);
    figures[SWOOP_FIGURE_P99] = duration(times.p99, FALSE);
    figures[SWOOP_FIGURE_MAX] =
        duration(times.max, elapsed ? row->max_elapsed_is_lower_bound : row->max_is_lower_bound);
    figures[SWOOP_FIGURE_MAX_ELAPSED] = duration(longest_of(row), row->max_elapsed_is_lower_bound);
    figures[SWOOP_FIGURE_PERIOD] = duration(periods.mean, FALSE);
    figures[SWOOP_FIGURE_JITTER] = duration(periods.jitter, FALSE);
    figures[SWOOP_FIGURE_MEAN_WAIT] = duration(waited.mean, FALSE);
    figures[SWOOP_FIGURE_MAX_WAIT] = duration(waited.max, FALSE);
    figures[SWOOP_FIGURE_DEADLINE] =
        duration(limited ? (double)row->misses.deadline_ns : NAN, FALSE);
    figures[SWOOP_FIGURE_MISSES] =
        limited ? count(row->misses.over, row->misses_are_lower_bound) : duration(NAN, FALSE);
}

gboolean swoop_event_row_needs(const SwoopEventRow *row, SwoopFigureKind kind)
{
    switch (kind) {
    case SWOOP_FIGURE_MAX_ELAPSED:
        return row->runs.own.count > 0 &&
               (swoop_runs_longest_ns(&row->runs) != row->runs.own.max_ns ||
                row->max_elapsed_is_lower_bound != row->max_is_lower_bound);
    case SWOOP_FIGURE_PERIOD:
    case SWOOP_FIGURE_JITTER:
        return row->runs.periods.count > 0;
    case SWOOP_FIGURE_MEAN_WAIT:
    case SWOOP_FIGURE_MAX_WAIT:
        return row->runs.waited.count > 0;
    case SWOOP_FIGURE_DEADLINE:
    case SWOOP_FIGURE_MISSES:
        return row->misses.deadline_ns > 0;
    default:
        return TRUE;
    }
}

SwoopRunFigures swoop_run_figures(const SwoopEventRow *row, const SwoopSpan *span)
{
    SwoopRunTimes times = swoop_span_times(span);
    SwoopRunFigures run = {swoop_known_ns(times.own_ns),
                           swoop_known_ns(times.least_ns),
                           NAN,
                           NAN,
                           span->period_ns > 0 ? (double)span->period_ns : NAN,
                           span->was_submitted ? (double)span->waited_ns : NAN,
                           times.most_ns > times.least_ns};
    if (row == NULL)
        return run;
    SwoopMisses misses = {row->misses.deadline_ns};
    swoop_misses_add(&misses, span);
    run.own_cycles = swoop_event_row_cycles(row, run.own_ns);
    run.elapsed_cycles = swoop_event_row_cycles(row, run.elapsed_ns);
    run.is_judged = misses.deadline_ns > 0 && misses.undecided == 0;
    run.is_miss = run.is_judged && misses.over > 0;
    return run;
}

SwoopQuantity swoop_format_cycles(double cycles)
{
    return isnan(cycles) ? swoop_format_duration(NAN)
                         : swoop_format_count(llround(MIN(cycles, 1e18)));
}

GArray *swoop_event_row_classes(const SwoopEventRow *row)
{
    GArray *classes = swoop_durations_classes(&row->runs.elapsed);
    if (row->runs.bounded > 0 &&
        (classes->len == 0 ||
         swoop_duration_class_start_ns(row->runs.least_ns) > row->runs.elapsed.max_ns))
        g_array_append_vals(classes, &(SwoopDurationClass){1, row->runs.least_ns}, 1);
    return classes;
}

gint64 swoop_round_between(gint64 low_ns, gint64 high_ns)
{
    gint64 middle_ns = llround(sqrt((double)MAX(low_ns, 1) * (double)MAX(high_ns, 1)));
    for (gint64 unit_ns = 100000000 * SWOOP_NS_PER_S; unit_ns > 0; unit_ns /= 10) {
        gint64 round_ns = (middle_ns + unit_ns / 2) / unit_ns * unit_ns;
        if (round_ns > 0 && round_ns >= low_ns && round_ns < high_ns)
            return round_ns;
    }
    return low_ns;
}

gint64 swoop_event_row_slow_ns(const SwoopEventRow *row)
{
    if (row->misses.over > 0)
        return row->misses.deadline_ns;
    g_autoptr(GArray) classes = swoop_event_row_classes(row);
    guint64 count = 0;
    SWOOP_FOR_ARRAY (const SwoopDurationClass, class, classes)
        count += class->count;
    guint64 beyond = count;
    gint64 p99_ns = 0;
    for (guint i = 0; i + 1 < classes->len; i++) {
        const SwoopDurationClass *class = &g_array_index(classes, SwoopDurationClass, i);
        gint64 next_ns = swoop_duration_class_start_ns(class[1].longest_ns);
        beyond -= class->count;
        if ((double)beyond <= MAX(TAIL_SHARE * (double)count, 1) &&
            (double)next_ns > WIDE_GAP * (double)class->longest_ns)
            return swoop_round_between(class->longest_ns, next_ns);
        if (p99_ns == 0 && beyond <= MAX(count / 100, 1))
            p99_ns = swoop_round_between(class->longest_ns, next_ns);
    }
    return p99_ns;
}
