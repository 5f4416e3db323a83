#include "target/coresight/clock.h"

#include <math.h>

#include "target/registers.h"

#define STEP_US 100000
#define MOST_STEPS 8
#define READS_PER_POINT 6
#define AGREEMENT 0.01
#define CLOSE_ENOUGH 0.006

typedef struct {
    double time_us;
    double doubt_us;
    guint32 cycles;
} Point;

/* The counter is read at some moment within the exchange, so the quickest of a few is the best. */
static gboolean take_point(SwoopCore *core, Point *point, GError **error)
{
    *point = (Point){.doubt_us = INFINITY};
    for (guint i = 0; i < READS_PER_POINT; i++) {
        guint32 cycles;
        gint64 before = g_get_monotonic_time();
        if (!swoop_core_read(core, DWT_CYCCNT, &cycles, error))
            return FALSE;
        double half_us = (g_get_monotonic_time() - before) / 2.0;
        if (half_us < point->doubt_us)
            *point = (Point){before + half_us, half_us, cycles};
    }
    return TRUE;
}

static double rate_hz(const Point *from, const Point *to)
{
    return (guint32)(to->cycles - from->cycles) * 1e6 / (to->time_us - from->time_us);
}

/* Clocks are nearly always whole megahertz, so take one that the measurement cannot tell apart. */
static guint32 tidy(double hz, double error_share)
{
    double whole = round(hz / 1e6) * 1e6;
    return (guint32)(fabs(hz - whole) <= hz * CLAMP(error_share, 0.001, 0.005)
                         ? whole
                         : round(hz / 100) * 100);
}

/* How far off a rate between these two may be, as a share of it. */
static double doubt(const Point *from, const Point *to)
{
    return (from->doubt_us + to->doubt_us) / (to->time_us - from->time_us);
}

gboolean swoop_clock_measure(SwoopCore *core, guint32 *clock_hz, GError **error)
{
    /* Firmware may be starting its PLL or resetting the counter, so each step must agree with those
     * since the first, or becomes the first. A slow link needs more of them. */
    Point points[MOST_STEPS + 1];
    const Point *first = points;
    for (guint i = 0; i <= MOST_STEPS; i++) {
        if ((i > 0 && !swoop_core_wait(core, STEP_US, error)) ||
            !take_point(core, &points[i], error))
            return FALSE;
        if (i < 2)
            continue;
        const Point *middle = &points[i - 1], *last = &points[i];
        double hz = rate_hz(first, last);
        gboolean steady = hz >= 1000 && hz < G_MAXUINT32 &&
                          fabs(rate_hz(first, middle) - rate_hz(middle, last)) <=
                              hz * (AGREEMENT + doubt(first, middle) + doubt(middle, last));
        if (steady && (doubt(first, last) <= CLOSE_ENOUGH || i == MOST_STEPS)) {
            *clock_hz = tidy(hz, doubt(first, last));
            return TRUE;
        }
        if (first->cycles == middle->cycles && middle->cycles == last->cycles)
            return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                    "The core's cycle counter stands still: the core is halted, or "
                                    "in deep sleep. Resume it, or reset the board.");
        if (!steady)
            first = middle;
    }
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                            "The core's clock cannot be measured: the firmware resets the cycle "
                            "counter, or sleep stops it. Give the clock with --clock.");
}

/* SysTick's control register would say more, but reading it clears the firmware's COUNTFLAG. */
gboolean swoop_clock_read_tick(SwoopCore *core, guint32 *period_cycles, GError **error)
{
    guint32 reload, first, later;
    if (!swoop_core_peek(core, SYST_RVR, &reload, error) ||
        !swoop_core_peek(core, SYST_CVR, &first, error))
        return FALSE;
    *period_cycles = 0;
    for (guint i = 0; i < 2 && *period_cycles == 0; i++) {
        if (!swoop_core_peek(core, SYST_CVR, &later, error))
            return FALSE;
        if (later != first)
            *period_cycles = (reload & 0xFFFFFF) + 1;
    }
    return TRUE;
}
