#include "probe/trace.h"

#include <math.h>

#include "probe/chips.h"
#include "probe/clock.h"
#include "probe/registers.h"

#define BITS_PER_SAMPLE 50 /* five bytes, each with a start and a stop bit */
#define LINK_HEADROOM 0.8
#define USUAL_BAUD 2000000 /* exact on every probe, and kind to loose wires */
#define BAUD_TOLERANCE                                                                             \
    0.015 /* half of what a UART bears, the rest being left for the clock's error */
#define ITM_DRAIN_US G_USEC_PER_SEC

/* The DWT counts up to 16 taps, of 64 or of 1024 cycles. */
static guint32 interval_at_least(double cycles)
{
    guint tap = cycles <= 1024 ? 64 : 1024;
    return (guint32)CLAMP(ceil(cycles / tap), 1, 16) * tap;
}

gboolean swoop_trace_check_interval(guint64 cycles, GError **error)
{
    guint32 above = interval_at_least((double)cycles);
    if (above == cycles)
        return TRUE;
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_BAD_SPEC,
                            "The core cannot sample every %" G_GUINT64_FORMAT
                            " cycles. It takes multiples of 64 up to 1024, and of 1024 up to "
                            "16384: try %u.",
                            cycles, above);
}

static gboolean set_flags(SwoopTarget *target, guint32 address, guint32 mask, guint32 value,
                          GError **error)
{
    return swoop_target_change(target, (SwoopChange){address, mask, value, SWOOP_CHANGE_FLAGS},
                               error);
}

static gboolean set_field(SwoopTarget *target, guint32 address, guint32 mask, guint32 value,
                          GError **error)
{
    return swoop_target_change(target, (SwoopChange){address, mask, value, SWOOP_CHANGE_FIELD},
                               error);
}

static gboolean unlock(SwoopTarget *target, guint32 block, GError **error)
{
    return swoop_target_change(target, (SwoopChange){block, .kind = SWOOP_CHANGE_LOCK}, error);
}

static gboolean start_counter(SwoopTarget *target, const SwoopTraceSetup *setup, GError **error)
{
    guint32 ctrl = 0;
    if (target->probe->max_baud == 0)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO, "The %s has no SWO input.",
                                target->probe->name);
    if (target->has_itm && (!set_flags(target, DEMCR, DEMCR_TRCENA, DEMCR_TRCENA, error) ||
                            !swoop_target_read(target, DWT_CTRL, &ctrl, error)))
        return FALSE;
    if (!target->has_itm || ctrl & (DWT_CTRL_NOTRCPKT | DWT_CTRL_NOCYCCNT))
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "This %s has no trace unit, so it cannot send samples over SWO.",
                                target->core_name);
    if (target->chip != NULL && !setup->no_debug_sleep &&
        !swoop_target_change_all(target, target->chip->debug_sleep, error))
        return FALSE;
    return unlock(target, DWT_BASE, error) &&
           set_flags(target, DWT_CTRL, DWT_CTRL_CYCCNTENA, DWT_CTRL_CYCCNTENA, error);
}

static gboolean count_holding(SwoopTarget *target, const SwoopChange *list, guint *holding,
                              guint *count, GError **error)
{
    for (*holding = *count = 0; list->address != 0; list++, ++*count) {
        guint32 word;
        if (!swoop_target_read(target, list->address, &word, error))
            return FALSE;
        *holding += (word & list->mask) == list->value;
    }
    return TRUE;
}

/* The pin may be a live SPI clock, so it is taken only if the firmware has no use for it. */
static gboolean take_pin(SwoopTarget *target, const SwoopPin *pin, gboolean even_if_used,
                         GError **error)
{
    guint mark = swoop_target_mark(target), traced, conditions, unused, alternatives;
    if ((pin->clock.address != 0 && !swoop_target_change(target, pin->clock, error)) ||
        !count_holding(target, pin->traced, &traced, &conditions, error) ||
        !count_holding(target, pin->unused, &unused, &alternatives, error))
        return FALSE;
    gboolean ready = conditions > 0 && traced == conditions;
    if (!ready && unused == 0 && alternatives > 0 && !even_if_used)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "The firmware uses %s, the SWO pin, for something else. Free it "
                                "there, or take it anyway with --claim-swo-pin.",
                                pin->name);

    /* A port's clock that is not needed goes off again now: later, the firmware may have come to
     * rely on it. */
    guint before_claim = swoop_target_mark(target);
    if (!swoop_target_change_all(target, pin->claim, error))
        return FALSE;
    return swoop_target_mark(target) > before_claim || swoop_target_undo(target, mark, error);
}

static gboolean find_clocks(SwoopTarget *target, SwoopTraceSetup *setup, GError **error)
{
    if (setup->clock_hz == 0 && !swoop_clock_measure(target, &setup->clock_hz, error))
        return FALSE;
    if (setup->trace_clock_hz != 0)
        return TRUE;
    setup->trace_clock_hz = setup->clock_hz;
    return target->chip == NULL || target->chip->trace_clock == NULL ||
           target->chip->trace_clock(target, setup->clock_hz, &setup->trace_clock_hz, error);
}

static gboolean probe_receives(SwoopProbe *probe, double baud)
{
    return baud <= probe->max_baud * (1 + BAUD_TOLERANCE) &&
           fabs(probe->ops->nearest_baud(probe, (guint32)baud) - baud) <= BAUD_TOLERANCE * baud;
}

/* The usual baud, or the lowest above it that carries the interval. Returns 0 if none works. */
static guint choose_divider(SwoopProbe *probe, const SwoopTraceSetup *setup)
{
    double clock_hz = setup->trace_clock_hz;
    if (setup->baud != 0) {
        guint divider = (guint)CLAMP(round(clock_hz / setup->baud), 1, TPIU_ACPR_MAX + 1);
        gboolean close = fabs(clock_hz / divider - setup->baud) <= 2 * BAUD_TOLERANCE * setup->baud;
        return close && probe_receives(probe, clock_hz / divider) ? divider : 0;
    }

    double needed = setup->interval_cycles == 0 ? 0
                                                : (double)setup->clock_hz / setup->interval_cycles *
                                                      BITS_PER_SAMPLE / LINK_HEADROOM;
    guint best = 0;
    for (guint divider = TPIU_ACPR_MAX + 1; divider > 0; divider--) {
        double baud = clock_hz / divider;
        if (best != 0 && baud > USUAL_BAUD * (1 + BAUD_TOLERANCE) && clock_hz / best >= needed)
            break;
        if (probe_receives(probe, baud))
            best = divider;
    }
    return best;
}

static gboolean start_port(SwoopTarget *target, SwoopTraceSetup *setup, GError **error)
{
    SwoopProbe *probe = target->probe;
    guint divider = choose_divider(probe, setup);
    if (divider == 0)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "No such baud rate suits both ends: it must be the trace clock, %u "
                                "Hz, divided by a whole number, and at most %u. Leave --baud out.",
                                setup->trace_clock_hz, probe->max_baud);
    setup->baud = setup->trace_clock_hz / divider;
    if (setup->interval_cycles == 0)
        setup->interval_cycles = interval_at_least((double)setup->clock_hz * BITS_PER_SAMPLE /
                                                   LINK_HEADROOM / setup->baud);

    guint32 block =
        target->chip != NULL && target->chip->swo_block ? target->chip->swo_block : TPIU_BASE;
    if (block == TPIU_BASE && (!set_field(target, block + TPIU_CSPSR, G_MAXUINT32, 1, error) ||
                               !set_flags(target, block + TPIU_FFCR, TPIU_FFCR_ENFCONT, 0, error)))
        return FALSE;
    return set_field(target, block + TPIU_ACPR, TPIU_ACPR_MAX, divider - 1, error) &&
           set_field(target, block + TPIU_SPPR, 3, TPIU_SPPR_NRZ, error) &&
           probe->ops->trace_start(probe, probe->ops->nearest_baud(probe, setup->baud), error);
}

/* The port may be changed only while nothing is on its way through it. */
static gboolean silence(SwoopTarget *target, GError **error)
{
    if (!unlock(target, ITM_BASE, error) ||
        !set_flags(target, DWT_CTRL, DWT_CTRL_PCSAMPLENA | DWT_CTRL_EVENTS, 0, error) ||
        !set_flags(target, ITM_TCR, ITM_TCR_ITMENA, 0, error))
        return FALSE;
    guint32 tcr = ITM_TCR_BUSY;
    for (gint64 end = g_get_monotonic_time() + ITM_DRAIN_US;
         tcr & ITM_TCR_BUSY && g_get_monotonic_time() < end;)
        if (!swoop_target_read(target, ITM_TCR, &tcr, error))
            return FALSE;
    return TRUE;
}

static gboolean start_sampling(SwoopTarget *target, guint32 interval_cycles, GError **error)
{
    gboolean slow_tap = interval_cycles > 1024;
    guint32 preset = interval_cycles / (slow_tap ? 1024 : 64) - 1, ctrl;
    guint32 itm_flags = ITM_TCR_ITMENA | ITM_TCR_SYNCENA | ITM_TCR_DWTENA;

    /* Sampling goes on in a write of its own, since its pace may be set only while it is off. */
    if (!set_field(target, ITM_TCR, ITM_TCR_BUS_ID(0x7FU), ITM_TCR_BUS_ID(1U), error) ||
        !set_flags(target, ITM_TCR, ITM_TCR_TSENA | ITM_TCR_GTSFREQ, 0, error) ||
        !set_flags(target, ITM_TCR, itm_flags, itm_flags, error) ||
        !set_field(target, DWT_CTRL, DWT_CTRL_POSTINIT(15U), DWT_CTRL_POSTINIT(preset), error) ||
        !set_field(target, DWT_CTRL, DWT_CTRL_POSTPRESET(15U) | DWT_CTRL_CYCTAP,
                   DWT_CTRL_POSTPRESET(preset) | (slow_tap ? DWT_CTRL_CYCTAP : 0), error) ||
        !set_field(target, DWT_CTRL, DWT_CTRL_SYNCTAP(3U), DWT_CTRL_SYNCTAP(1U), error) ||
        !set_flags(target, DWT_CTRL, DWT_CTRL_PCSAMPLENA, DWT_CTRL_PCSAMPLENA, error) ||
        !swoop_target_read(target, DWT_CTRL, &ctrl, error))
        return FALSE;
    return ctrl & DWT_CTRL_PCSAMPLENA ||
           swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                            "PC sampling does not stay on: the chip forbids trace, or the firmware "
                            "keeps rewriting DWT_CTRL.");
}

gboolean swoop_trace_start(SwoopTarget *target, SwoopTraceSetup *setup, GError **error)
{
    const SwoopChip *chip = target->chip;
    return start_counter(target, setup, error) && find_clocks(target, setup, error) &&
           (chip == NULL || (take_pin(target, &chip->pin, setup->claim_pin, error) &&
                             swoop_target_change_all(target, chip->enable, error))) &&
           silence(target, error) && start_port(target, setup, error) &&
           start_sampling(target, setup->interval_cycles, error);
}

gboolean swoop_trace_pause(SwoopTarget *target, GError **error)
{
    /* Turning sampling on is the last change that swoop_trace_start() makes. */
    return swoop_target_undo(target, swoop_target_mark(target) - 1, error);
}
