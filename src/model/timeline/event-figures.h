/* The figures of a row of events, as numbers and as the tables show them. */
#pragma once

#include "base/units.h"
#include "model/timeline/events.h"

/* Occurrences a second; NAN without time. */
double swoop_events_rate(const SwoopEvents *self, const SwoopEventRow *row);

/* Its `max` is raised by the least time of any run that is only bounded. */
SwoopDurationFigures swoop_event_row_elapsed(const SwoopEventRow *row);

/* In nanoseconds, and NAN if unknown. The jitter is the periods' standard deviation. */
typedef struct {
    double min, mean, max, jitter;
} SwoopPeriodFigures;

SwoopPeriodFigures swoop_event_row_periods(const SwoopEventRow *row);

/* NAN without a clock. */
double swoop_event_row_cycles(const SwoopEventRow *row, double ns);

/* Its name, and "(thread)" after a thread's, which is often that of a function too. */
char *swoop_event_row_title(const SwoopEventRow *row);

/* Whether the tables show its elapsed times, since it has no own times. */
gboolean swoop_event_row_shows_elapsed(const SwoopEventRow *row);

/* Whether the times that it shows have some of what interrupted its runs in them. */
gboolean swoop_event_row_includes_interrupts(const SwoopEventRow *row);

typedef enum {
    SWOOP_FIGURE_COUNT,
    SWOOP_FIGURE_RATE,
    SWOOP_FIGURE_TOTAL, /* from here to MAX, of own time if the row has any */
    SWOOP_FIGURE_MIN,
    SWOOP_FIGURE_MEAN,
    SWOOP_FIGURE_P50,
    SWOOP_FIGURE_P99,
    SWOOP_FIGURE_MAX,
    SWOOP_FIGURE_MAX_ELAPSED,
    SWOOP_FIGURE_PERIOD,
    SWOOP_FIGURE_JITTER,
    SWOOP_FIGURE_MEAN_WAIT,
    SWOOP_FIGURE_MAX_WAIT,
    SWOOP_FIGURE_DEADLINE,
    SWOOP_FIGURE_MISSES,
    SWOOP_N_FIGURES,
} SwoopFigureKind;

typedef struct {
    double value; /* NAN if unknown */
    SwoopQuantity shown;
} SwoopFigure;

const char *swoop_figure_title(SwoopFigureKind kind);

/* Fills in all of them. */
void swoop_events_figures(const SwoopEvents *self, const SwoopEventRow *row,
                          SwoopFigure figures[SWOOP_N_FIGURES]);

/* Whether a column of this figure would say anything of the row that the others do not. */
gboolean swoop_event_row_needs(const SwoopEventRow *row, SwoopFigureKind kind);

/* Of one run. What is unknown is NAN. */
typedef struct {
    double own_ns, elapsed_ns, own_cycles, elapsed_cycles, period_ns, waited_ns;
    gboolean is_lower_bound; /* its elapsed time */
    gboolean is_judged;      /* it has a deadline, and is known to have kept or missed it */
    gboolean is_miss;
} SwoopRunFigures;

/* `row` gives the clock and the deadline, and may be NULL. */
SwoopRunFigures swoop_run_figures(const SwoopEventRow *row, const SwoopSpan *span);

/* The elapsed time above which its runs are the slow ones, or 0 if none stands out: the deadline if
 * that is missed, else the first wide gap in the tail, else the 99th percentile. */
gint64 swoop_event_row_slow_ns(const SwoopEventRow *row);

/* The elapsed times as an array of SwoopDurationClass, shortest first. If a run that is only
 * bounded took longest of all, it is the last. */
GArray *swoop_event_row_classes(const SwoopEventRow *row);

/* A time with few digits that is at least `low_ns`, and below `high_ns` if it can be. */
gint64 swoop_round_between(gint64 low_ns, gint64 high_ns);

/* With a dash for NAN. */
SwoopQuantity swoop_format_cycles(double cycles);

/* NAN for SWOOP_NO_TIME. */
double swoop_known_ns(gint64 ns);

/* Puts "≥" before a lower bound. */
SwoopQuantity swoop_format_at_least(SwoopQuantity figure, gboolean is_lower_bound);
