#include "target/coresight/trace.h"

#include <math.h>

#include "target/chips/chips.h"
#include "target/coresight/clock.h"
#include "target/coresight/interval.h"
#include "target/coresight/rom-table.h"
#include "target/coresight/trace-changes.h"

#define USUAL_BAUD 2000000 /* exact on every probe, and kind to loose wires */
#define FAST_BAUD 16000000
#define ITM_DRAIN_US G_USEC_PER_SEC
#define CONSOLE_DRAIN_US 100000
#define BITS_PER_TIMESTAMP 30

/* The samples' share of the link beside events. A short handler's packets nearly fill the chip's
 * FIFO, so they overflow it about as often as a sample is in there. */
#define SHARE_BESIDE_BURSTS 0.125
#define SHARE_BESIDE_EVENTS 0.4

/* Half of what a UART bears, the rest being left for the clock's error. */
#define BAUD_TOLERANCE 0.015

static gboolean unlock(SwoopCore *core, guint32 block, GError **error)
{
    return change(core, (SwoopRegisterChange){block, .kind = SWOOP_CHANGE_LOCK}, error);
}

gboolean swoop_trace_check_path(SwoopCore *core, GError **error)
{
    const SwoopChip *chip = core->device->chip;
    if (!core->has_itm)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "A %s has no trace unit, so it cannot send samples over SWO.",
                                core->name);
    if (chip != NULL && chip->no_swo)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO, "The %s has no SWO pin.",
                                chip->name);
    if (chip != NULL && core->index > 0)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "Swoop can route only the first core of the %s to its SWO pin.",
                                chip->name);
    return core->device->probe->max_baud > 0 ||
           swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO, "The %s has no SWO input.",
                            core->device->probe->name);
}

gboolean swoop_trace_start_counter(SwoopCore *core, GError **error)
{
    guint32 ctrl = DWT_CTRL_NOCYCCNT;
    if (core->has_itm && !swoop_core_read(core, DWT_CTRL, &ctrl, error))
        return FALSE;
    if (ctrl & (DWT_CTRL_NOTRCPKT | DWT_CTRL_NOCYCCNT))
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "This %s has no trace unit to count cycles and send samples.",
                                core->name);
    return unlock(core, DWT_BASE, error) &&
           set_flags(core, DWT_CTRL, DWT_CTRL_CYCCNTENA, DWT_CTRL_CYCCNTENA, error);
}

static gboolean holds(SwoopCore *core, const SwoopRegisterChange *conditions, gboolean *result,
                      GError **error)
{
    for (*result = conditions->address != 0; *result && conditions->address != 0; conditions++) {
        guint32 word;
        if (!swoop_core_read(core, conditions->address, &word, error))
            return FALSE;
        *result = (word & conditions->mask) == conditions->value;
    }
    return TRUE;
}

/* Makes a list of changes from a chip's row. `gate` is their registers' clock, if they need one. */
static gboolean change_all(SwoopCore *core, const SwoopRegisterChange *list, SwoopBits gate,
                           GError **error)
{
    for (; list->address != 0; list++) {
        SwoopRegisterChange gated = *list;
        if (gate.address != 0)
            gated.gate = gate;
        if (!swoop_core_change(core, gated, error))
            return FALSE;
    }
    return TRUE;
}

/* The pin may be a live SPI clock, so it is taken only if the firmware has no use for it. */
static gboolean claim_if_free(SwoopCore *core, const SwoopPin *pin, gboolean even_if_used,
                              GError **error)
{
    gboolean free = even_if_used;
    const SwoopRegisterChange *lists[] = {pin->traced, pin->unused, pin->parked};
    for (gsize i = 0; i < G_N_ELEMENTS(lists) && !free; i++)
        if (!holds(core, lists[i], &free, error))
            return FALSE;
    if (!free)
        return swoop_probe_fail(
            error, SWOOP_PROBE_ERROR_NO_SWO,
            "The firmware may be using %s, the SWO pin, for something else. Set "
            "it for trace there, or take it anyway with --claim-swo-pin.",
            pin->name);

    return change_all(core, pin->claim, pin->clock, error);
}

/* A port's clock goes off again at once: later, the firmware may have come to rely on it. */
static gboolean take_pin(SwoopCore *core, const SwoopPin *pin, gboolean even_if_used,
                         GError **error)
{
    SwoopBits opened;
    if (!swoop_core_open_gate(core, pin->clock, &opened, error))
        return FALSE;
    gboolean taken = claim_if_free(core, pin, even_if_used, error);
    return swoop_core_close_gate(core, opened, taken ? error : NULL) && taken;
}

/* A core whose trace stops in sleep would look fully loaded, and its clock and its pins would be
 * misread. */
static gboolean check_sleep(SwoopCore *core, GError **error)
{
    return !swoop_core_bus_stops(core) ||
           swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                            "The core sleeps, and its trace stops meanwhile. %s",
                            core->device->why_unclocked);
}

/* An unknown chip's TPIU may have no clock, and touching it would then hang the access port. */
static gboolean check_recipe(SwoopCore *core, const SwoopTraceSetup *setup, GError **error)
{
    return swoop_trace_has_recipe(core) || setup->tries_any_chip ||
           swoop_probe_fail(
               error, SWOOP_PROBE_ERROR_NO_SWO,
               "Swoop does not know what SWO needs on this chip. If the firmware turns "
               "on the trace clock and the SWO pin, add --claim-swo-pin.");
}

gboolean swoop_trace_check_chip(SwoopCore *core, const SwoopTraceSetup *setup, GError **error)
{
    return swoop_trace_check_path(core, error) && check_recipe(core, setup, error) &&
           check_sleep(core, error);
}

gboolean swoop_trace_unlock_dwt(SwoopCore *core, GError **error)
{
    return unlock(core, DWT_BASE, error);
}

gboolean swoop_trace_has_recipe(const SwoopCore *core)
{
    return core->device->chip != NULL && !core->device->chip->no_recipe;
}

/* A chip's row names an SWO block that only another access port's tables list; its other
 * components may have no clock, and are not read. Where the tables list none, the TPIU is taken to
 * be in the architecture's place. */
static gboolean find_components(SwoopCore *core, GError **error)
{
    const SwoopChip *chip = core->device->chip;
    SwoopComponents found = {.swo = chip != NULL ? chip->swo_block : 0};
    if (found.swo == 0 && !swoop_rom_table_walk(core, &found, error))
        return FALSE;
    core->device->swo_block = found.swo != 0 ? found.swo : TPIU_BASE;
    return !found.is_complete || found.dwt == 0 || found.itm != 0 ||
           swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                            "This %s was built without an ITM, so it cannot send samples over SWO.",
                            core->name);
}

static gboolean find_trace_clock(SwoopCore *core, SwoopTraceSetup *setup, GError **error)
{
    if (setup->trace_clock_hz != 0)
        return TRUE;
    setup->trace_clock_hz = setup->clock_hz;
    return core->device->chip == NULL || core->device->chip->trace_clock == NULL ||
           core->device->chip->trace_clock(core, setup->clock_hz, &setup->trace_clock_hz, error);
}

/* 0 if neither an interval nor a rate was asked for. */
static double wanted_interval(const SwoopTraceSetup *setup)
{
    if (setup->events_only)
        return SWOOP_LONGEST_INTERVAL;
    if (setup->interval_cycles != 0 || setup->rate_hz == 0)
        return setup->interval_cycles;
    return swoop_interval_at_least((double)setup->clock_hz / setup->rate_hz);
}

gboolean swoop_trace_has_instruments(const SwoopTraceEvents *events)
{
    gboolean any = events->marker_ports != 0 || events->has_halts;
    for (guint n = 0; n < SWOOP_TRACING_COMPARATORS; n++)
        any |= events->matches[n].function != 0;
    return any;
}

static gboolean has_timestamps(const SwoopTraceSetup *setup)
{
    return setup->events.exceptions || swoop_trace_has_instruments(&setup->events) ||
           (setup->events.watch.size != 0 && !setup->untimed);
}

static double bits_per_sample(const SwoopTraceSetup *setup)
{
    return SWOOP_BITS_PER_SAMPLE + (has_timestamps(setup) ? BITS_PER_TIMESTAMP : 0);
}

double swoop_trace_sample_load(const SwoopTraceSetup *setup)
{
    return setup->clock_hz * bits_per_sample(setup) / setup->interval_cycles / setup->baud;
}

static guint32 choose_interval(const SwoopTraceSetup *setup)
{
    const SwoopTraceEvents *events = &setup->events;
    double cycle_bits = setup->clock_hz * bits_per_sample(setup), wanted = wanted_interval(setup);
    double densest = cycle_bits / (SWOOP_LINK_HEADROOM * setup->baud);
    gboolean bursts = events->exceptions || events->counters || setup->sparse ||
                      swoop_trace_has_instruments(events);
    if (wanted == 0 && (bursts || setup->read_seldom || events->console || events->watch.size != 0))
        densest =
            cycle_bits / MIN(setup->baud * (bursts ? SHARE_BESIDE_BURSTS : SHARE_BESIDE_EVENTS),
                             USUAL_BAUD * SHARE_BESIDE_EVENTS);
    return swoop_interval_choose(MAX(densest, setup->least_interval), wanted,
                                 setup->events_only ? 0 : setup->tick_cycles);
}

static gboolean probe_receives(SwoopProbe *probe, double baud)
{
    return baud <= probe->max_baud * (1 + BAUD_TOLERANCE) &&
           fabs(probe->ops->nearest_baud(probe, (guint32)baud) - baud) <= BAUD_TOLERANCE * baud;
}

/* The usual baud, or the lowest above it that carries the interval. Returns 0 if none works. */
static guint choose_divider(SwoopProbe *probe, const SwoopTraceSetup *setup, double usual_baud)
{
    double clock_hz = setup->trace_clock_hz;
    if (setup->baud != 0) {
        guint divider = (guint)CLAMP(round(clock_hz / setup->baud), 1, TPIU_ACPR_MAX + 1);
        gboolean close = fabs(clock_hz / divider - setup->baud) <= 2 * BAUD_TOLERANCE * setup->baud;
        return close && probe_receives(probe, clock_hz / divider) ? divider : 0;
    }

    double interval = wanted_interval(setup) > 0 ? wanted_interval(setup) : SWOOP_LONGEST_INTERVAL;
    double needed = setup->clock_hz / interval * bits_per_sample(setup) / SWOOP_LINK_HEADROOM;
    guint best = 0;
    for (guint divider = TPIU_ACPR_MAX + 1; divider > 0; divider--) {
        double baud = clock_hz / divider;
        if (best != 0 && baud > usual_baud * (1 + BAUD_TOLERANCE) && clock_hz / best >= needed)
            break;
        if (probe_receives(probe, baud))
            best = divider;
    }
    return best;
}

static gboolean start_port(SwoopCore *core, SwoopTraceSetup *setup, GError **error)
{
    SwoopProbe *probe = core->device->probe;
    guint divider = choose_divider(probe, setup, setup->fast ? FAST_BAUD : USUAL_BAUD);
    setup->fast = setup->fast && divider != choose_divider(probe, setup, USUAL_BAUD);
    if (divider == 0)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "No such baud rate suits both ends: it must be the trace clock, %u "
                                "Hz, divided by a whole number, and at most %u. Leave --baud out.",
                                setup->trace_clock_hz, probe->max_baud);
    setup->baud = setup->trace_clock_hz / divider;

    /* A saturated link drops samples in code, which are longer, more often than those in sleep. */
    if (setup->interval_cycles == 0 &&
        (double)setup->clock_hz * SWOOP_BITS_PER_SAMPLE / setup->baud > SWOOP_LONGEST_INTERVAL)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "At %u baud SWO cannot carry even the fewest samples that this "
                                "core sends. Raise --baud, or use a faster probe.",
                                setup->baud);
    if (setup->interval_cycles == 0)
        setup->interval_cycles = choose_interval(setup);

    guint32 block = core->device->swo_block;
    const SwoopChip *chip = core->device->chip;
    if ((chip == NULL || chip->swo_block == 0) &&
        ((block != TPIU_BASE && !unlock(core, block, error)) ||
         !set_field(core, block + TPIU_CSPSR, G_MAXUINT32, 1, error) ||
         !set_flags(core, block + TPIU_FFCR, TPIU_FFCR_ENFCONT, 0, error)))
        return FALSE;
    return set_field(core, block + TPIU_ACPR, TPIU_ACPR_MAX, divider - 1, error) &&
           set_field(core, block + TPIU_SPPR, 3, TPIU_SPPR_NRZ, error) &&
           probe->ops->trace_start(probe, probe->ops->nearest_baud(probe, setup->baud), error);
}

static gboolean await_quiet(SwoopCore *core, gint64 patience_us, GError **error)
{
    guint32 tcr = ITM_TCR_BUSY;
    for (gint64 end = g_get_monotonic_time() + patience_us;
         tcr & ITM_TCR_BUSY && g_get_monotonic_time() < end;)
        if (!swoop_core_read(core, ITM_TCR, &tcr, error))
            return FALSE;
    return TRUE;
}

/* The port may be changed only while nothing is on its way through it. */
static gboolean silence(SwoopCore *core, GError **error)
{
    return unlock(core, ITM_BASE, error) &&
           set_flags(core, DWT_CTRL, DWT_CTRL_PCSAMPLENA | DWT_CTRL_EVENTS, 0, error) &&
           set_flags(core, ITM_TCR, ITM_TCR_ITMENA, 0, error) &&
           await_quiet(core, ITM_DRAIN_US, error);
}

static gboolean prepare_matches(SwoopCore *core, SwoopTraceSetup *setup, GError **error)
{
    for (guint n = 0; n < SWOOP_TRACING_COMPARATORS; n++) {
        gboolean works = TRUE;
        SwoopMatch match = setup->events.matches[n];
        if (match.function != 0 && !swoop_comparator_set(core, n, match, &works, error))
            return FALSE;
        setup->refused_comparators |= !works << n;
    }
    return TRUE;
}

/* A run is timed only while the exception trace is on, so that its own time can be told. An entry
 * has a higher comparator than its ends, and so goes on after them. */
static gboolean switch_timing(SwoopCore *core, const SwoopTraceEvents *events, gboolean on,
                              GError **error)
{
    for (guint n = 0; n < SWOOP_TRACING_COMPARATORS; n++)
        if (events->matches[n].of_instruction &&
            !swoop_comparator_switch(core, n, events->matches[n], on, error))
            return FALSE;
    return events->marker_ports == 0 ||
           set_flags(core, ITM_TER, events->marker_ports, on ? events->marker_ports : 0, error);
}

/* Nothing is sent yet, since the ITM is off. */
static gboolean prepare_events(SwoopCore *core, SwoopTraceSetup *setup, GError **error)
{
    SwoopTraceEvents *events = &setup->events;
    guint32 ctrl = 0;
    int comparator = 0;
    if ((events->counters && !swoop_core_read(core, DWT_CTRL, &ctrl, error)) ||
        !prepare_matches(core, setup, error) ||
        (events->watch.size != 0 &&
         !swoop_comparator_take(core, swoop_match_writes(core, events->watch), &comparator, error)))
        return FALSE;
    if (ctrl & DWT_CTRL_NOPRFCNT)
        events->counters = events->sleep_counter = FALSE;
    if (comparator < 0)
        events->watch.size = 0;
    setup->comparator = MAX(comparator, 0);
    return switch_timing(core, events, FALSE, error);
}

/* Timestamps count core cycles only without SWOENA and the prescaler. */
static gboolean start_itm(SwoopCore *core, const SwoopTraceSetup *setup, GError **error)
{
    gboolean stamps = has_timestamps(setup);
    guint32 flags = ITM_TCR_ITMENA | ITM_TCR_SYNCENA | ITM_TCR_DWTENA;
    guint32 timing =
        ITM_TCR_TSENA | ITM_TCR_GTSFREQ | (stamps ? ITM_TCR_SWOENA | ITM_TCR_TSPRESCALE : 0);
    if (!set_field(core, ITM_TCR, ITM_TCR_BUS_ID(0x7FU), ITM_TCR_BUS_ID(1U), error) ||
        !set_flags(core, ITM_TCR, timing, stamps ? ITM_TCR_TSENA : 0, error) ||
        !swoop_core_give_way(core, error))
        return FALSE;
    core->device->between_steps = NULL;
    return set_flags(core, ITM_TCR, flags, flags, error);
}

/* Every write after this read is in the stream, so the two together leave nothing out. */
static gboolean start_events(SwoopCore *core, SwoopTraceSetup *setup, GError **error)
{
    SwoopVariable watch = setup->events.watch;
    if (watch.size != 0) {
        if (!swoop_core_peek(core, watch.address & ~3U, &setup->first_value, error))
            return FALSE;
        setup->first_value = swoop_variable_in(watch, setup->first_value);
    }
    setup->console_mark = swoop_core_mark(core);
    return !setup->events.console || set_flags(core, ITM_TER, 1, 1, error);
}

static gboolean start_sampling(SwoopCore *core, SwoopTraceSetup *setup, GError **error)
{
    const SwoopTraceEvents *events = &setup->events;
    gboolean slow_tap = setup->interval_cycles > 1024;
    guint32 preset = setup->interval_cycles / (slow_tap ? 1024 : 64) - 1;
    guint32 sources = DWT_CTRL_PCSAMPLENA | (events->exceptions ? DWT_CTRL_EXCTRCENA : 0) |
                      (events->counters ? DWT_CTRL_COUNTERS : 0) |
                      (events->sleep_counter ? DWT_CTRL_SLEEPEVTENA : 0);

    /* Sampling goes on in a write of its own, since its pace may be set only while it is off. */
    if (!set_field(core, DWT_CTRL, DWT_CTRL_POSTINIT(15U), DWT_CTRL_POSTINIT(preset), error) ||
        !set_field(core, DWT_CTRL, DWT_CTRL_POSTPRESET(15U) | DWT_CTRL_CYCTAP,
                   DWT_CTRL_POSTPRESET(preset) | (slow_tap ? DWT_CTRL_CYCTAP : 0), error) ||
        !set_field(core, DWT_CTRL, DWT_CTRL_SYNCTAP(3U), DWT_CTRL_SYNCTAP(1U), error) ||
        !start_itm(core, setup, error) || !start_events(core, setup, error))
        return FALSE;
    setup->pause_mark = swoop_core_mark(core);
    if (!set_flags(core, DWT_CTRL, sources, sources, error) ||
        !switch_timing(core, events, TRUE, error) ||
        !swoop_core_read(core, DWT_CTRL, &setup->dwt_ctrl, error))
        return FALSE;
    return setup->dwt_ctrl & DWT_CTRL_PCSAMPLENA ||
           swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                            "PC sampling does not stay on: the chip forbids trace, or the firmware "
                            "keeps rewriting DWT_CTRL.");
}

gboolean swoop_trace_start(SwoopCore *core, SwoopTraceSetup *setup, GError **error)
{
    const SwoopChip *chip = core->device->chip;
    return swoop_trace_check_path(core, error) && check_recipe(core, setup, error) &&
           swoop_trace_start_counter(core, error) && check_sleep(core, error) &&
           (setup->clock_hz != 0 || swoop_clock_measure(core, &setup->clock_hz, error)) &&
           swoop_clock_read_tick(core, &setup->tick_cycles, error) &&
           (chip == NULL || !chip->clock_first || find_trace_clock(core, setup, error)) &&
           (!swoop_trace_has_recipe(core) ||
            (take_pin(core, &chip->pin, setup->claim_pin, error) &&
             change_all(core, chip->enable, (SwoopBits){0}, error))) &&
           find_trace_clock(core, setup, error) && find_components(core, error) &&
           silence(core, error) && prepare_events(core, setup, error) &&
           start_port(core, setup, error) && start_sampling(core, setup, error);
}

gboolean swoop_trace_pause(SwoopCore *core, const SwoopTraceSetup *setup, GError **error)
{
    return swoop_core_undo(core, setup->pause_mark, error);
}

/* A port that is off never reads as ready, so firmware that was waiting for it would hang. */
gboolean swoop_trace_close_console(SwoopCore *core, const SwoopTraceSetup *setup, GError **error)
{
    return !setup->events.console || (await_quiet(core, CONSOLE_DRAIN_US, error) &&
                                      swoop_core_undo(core, setup->console_mark, error));
}

gboolean swoop_trace_read_counter(SwoopCore *core, guint32 clock_hz, SwoopCounterReading *watch,
                                  GError **error)
{
    SwoopCounterReading last = *watch;
    watch->time_us = g_get_monotonic_time();
    if (!swoop_core_read(core, DWT_CYCCNT, &watch->cycles, error))
        return FALSE;

    /* Halts, sleep and a new clock change its pace, but only a wrap or a write sets it back. */
    double most = 2 * (g_get_monotonic_time() - last.time_us) * (clock_hz / 1e6);
    watch->rewritten |=
        last.time_us != 0 && watch->cycles < last.cycles && last.cycles + most < G_MAXUINT32;
    return TRUE;
}

void swoop_trace_leave_counter(SwoopCore *core)
{
    swoop_core_disown(core, (SwoopBits){DWT_CTRL, DWT_CTRL_CYCCNTENA});
}
