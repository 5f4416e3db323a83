/* Why SWO does not work, or misleads, in words. */
#include <math.h>

#include "base/units.h"
#include "capture/swo/swo-link.h"
#include "target/coresight/clock.h"
#include "target/coresight/interval.h"

#define SAME_CLOCK 0.02

gboolean swoop_swo_find_new_clock(SwoopBoard *board, const SwoopTraceSetup *setup,
                                  guint32 *clock_hz, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (!swoop_clock_measure(board->core, clock_hz, &failure) ||
        fabs((double)*clock_hz / setup->clock_hz - 1) <= SAME_CLOCK)
        *clock_hz = 0;
    return swoop_probe_tolerate(failure, SWOOP_PROBE_ERROR_NO_SWO, error);
}

void swoop_swo_explain(const SwoopBoard *board, const SwoopTraceSetup *setup,
                       SwoopSwoVerdict trouble, guint32 new_clock_hz, GError **error)
{
    const SwoopProbeError code = SWOOP_PROBE_ERROR_NO_SWO;
    const SwoopConfig *config = board->config;
    if (new_clock_hz != 0 && config->clock_hz == setup->clock_hz)
        swoop_probe_fail(error, code,
                         "SWO does not decode, because --clock says %s and the core runs at %s. "
                         "Leave --clock out, and it is measured.",
                         swoop_format_rate(setup->clock_hz, "Hz").text,
                         swoop_format_rate(new_clock_hz, "Hz").text);
    else if (new_clock_hz != 0 || trouble == SWOOP_SWO_OFF_PACE)
        swoop_probe_fail(error, code,
                         "The core's clock keeps changing, and SWO's pace with it. Hold the clock "
                         "steady, or use --mode poll.");
    else if (trouble == SWOOP_SWO_MISSES_SLEEP)
        swoop_probe_fail(error, code,
                         "SWO sends no samples while the core sleeps, so it would show a full "
                         "load. Have the firmware keep the core's clock on in sleep.");
    else if (trouble == SWOOP_SWO_GARBLED)
        swoop_probe_fail(error, code,
                         "Bytes arrive on SWO at %s, but they do not decode. Either the trace "
                         "clock is not %s (%s --trace-clock), or the wire is too poor for this "
                         "speed (lower --baud).",
                         swoop_format_rate(setup->baud, "baud").text,
                         swoop_format_rate(setup->trace_clock_hz, "Hz").text,
                         config->trace_clock_hz != 0 ? "correct or leave out" : "give it with");
    else
        swoop_probe_fail(error, code,
                         "SWD works, but no samples arrive on SWO. Check that the SWO pin is wired "
                         "to the probe: many clone probes lack it, and some boards need a solder "
                         "bridge closed.%s",
                         board->device.chip == NULL ? " Swoop does not know this chip, so its "
                                                      "firmware may have to turn the pin on."
                                                    : "");
}

char *swoop_swo_explain_aliasing(const SwoopBoard *board, const SwoopTraceSetup *setup)
{
    guint32 phases = swoop_interval_phases(setup->interval_cycles, setup->tick_cycles);
    if (phases >= SWOOP_ENOUGH_PHASES || setup->shifts_grid || setup->events_only)
        return NULL;
    return g_strdup_printf(
        "Sampling every %u cycles meets SysTick's period of %u at only %u "
        "point%s, so work that follows the tick may be missed or overcounted. "
        "Swoop cannot shift the samples, since the cycle counter that paces them is in use. "
        "Leave %s out, and it polls.",
        setup->interval_cycles, setup->tick_cycles, phases, phases == 1 ? "" : "s",
        board->config->interval_cycles != 0 ? "--interval" : "--mode swo");
}
