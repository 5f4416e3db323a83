#include "target/chips/trace-clocks.h"

/* With PLL1 as the system clock, an H7's trace clock is that PLL's R output and not its P. */
gboolean swoop_stm32h7_trace_clock(SwoopCore *core, guint32 clock_hz, guint32 *trace_hz,
                                   GError **error)
{
    guint32 cfgr, d1cfgr, pllcfgr, dividers;
    if (!swoop_core_read(core, 0x58024410, &cfgr, error) ||
        !swoop_core_read(core, 0x58024418, &d1cfgr, error) ||
        !swoop_core_read(core, 0x5802442C, &pllcfgr, error) ||
        !swoop_core_read(core, 0x58024430, &dividers, error))
        return FALSE;
    guint prescaler = d1cfgr >> 8 & 0xF; /* 8 to 15 divide by 2 to 512, leaving out 32 */
    guint64 system_hz = (guint64)clock_hz
                        << (prescaler < 8 ? 0 : prescaler - 7 + (prescaler >= 12));
    gboolean on_pll = (cfgr >> 3 & 7) == 3;
    if (on_pll && !(pllcfgr >> 18 & 1))
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "The firmware has turned off PLL1's R output, which clocks SWO. "
                                "Set DIVR1EN in RCC_PLLCFGR before it starts the PLL.");
    *trace_hz = on_pll ? system_hz * ((dividers >> 9 & 0x7F) + 1) / ((dividers >> 24 & 0x7F) + 1)
                       : system_hz;
    return TRUE;
}

static gboolean read_field(SwoopCore *core, guint32 address, guint shift, guint32 mask,
                           guint32 *field, GError **error)
{
    if (!swoop_core_read(core, address, field, error))
        return FALSE;
    *field = *field >> shift & mask;
    return TRUE;
}

gboolean swoop_nrf52_trace_clock(SwoopCore *core, guint32 clock_hz, guint32 *trace_hz,
                                 GError **error)
{
    guint32 speed;
    if (!read_field(core, 0x4000055C, 0, 3, &speed, error))
        return FALSE;
    *trace_hz = 32000000 >> speed;
    return TRUE;
}

gboolean swoop_nrf53_trace_clock(SwoopCore *core, guint32 clock_hz, guint32 *trace_hz,
                                 GError **error)
{
    guint32 speed;
    if (!read_field(core, 0xE0080518, 0, 3, &speed, error))
        return FALSE;
    *trace_hz = 64000000 >> speed;
    return TRUE;
}

gboolean swoop_nrf54l_trace_clock(SwoopCore *core, guint32 clock_hz, guint32 *trace_hz,
                                  GError **error)
{
    guint32 speed;
    if (!read_field(core, 0x50053518, 0, 3, &speed, error))
        return FALSE;
    *trace_hz = clock_hz >> (speed < 3 ? speed : 5);
    return TRUE;
}

/* The recipe feeds PCK3 from the master clock, which MDIV divides from the core's. */
gboolean swoop_samx7_trace_clock(SwoopCore *core, guint32 clock_hz, guint32 *trace_hz,
                                 GError **error)
{
    static const guint dividers[] = {1, 2, 4, 3};
    guint32 mdiv;
    if (!read_field(core, 0x400E0630, 8, 3, &mdiv, error))
        return FALSE;
    *trace_hz = clock_hz / dividers[mdiv];
    return TRUE;
}

/* The recipe feeds the trace clock from the main clock, which AHBCLKDIV divides for the core. */
gboolean swoop_lpc55_trace_clock(SwoopCore *core, guint32 clock_hz, guint32 *trace_hz,
                                 GError **error)
{
    guint32 core_divider, trace_divider;
    if (!read_field(core, 0x40000380, 0, 0xFF, &core_divider, error) ||
        !read_field(core, 0x40000308, 0, 0xFF, &trace_divider, error))
        return FALSE;
    *trace_hz = (guint64)clock_hz * (core_divider + 1) / (trace_divider + 1);
    return TRUE;
}

/* The trace clock comes from the 528 MHz PLL or a fractional divider of it, which firmware sets. */
gboolean swoop_imxrt10_trace_clock(SwoopCore *core, guint32 clock_hz, guint32 *trace_hz,
                                   GError **error)
{
    static const guint fraction_shifts[] = {0, 16, 0, 8};
    guint32 source, divider, fraction = 18;
    if (!read_field(core, 0x400FC018, 14, 3, &source, error) ||
        !read_field(core, 0x400FC024, 25, 15, &divider, error) ||
        (source > 0 &&
         !read_field(core, 0x400D8100, fraction_shifts[source], 0x3F, &fraction, error)))
        return FALSE;
    *trace_hz = G_GUINT64_CONSTANT(528000000) * 18 / MAX(fraction, 12) / (divider + 1);
    return TRUE;
}

gboolean swoop_efr32_trace_clock(SwoopCore *core, guint32 clock_hz, guint32 *trace_hz,
                                 GError **error)
{
    *trace_hz = 19000000;
    return TRUE;
}

/* The trace clock and the core's clock are both divided from the system clock. */
gboolean swoop_efr32x22_trace_clock(SwoopCore *core, guint32 clock_hz, guint32 *trace_hz,
                                    GError **error)
{
    guint32 core_divider, trace_divider;
    if (!read_field(core, 0x40008070, 12, 15, &core_divider, error) ||
        !read_field(core, 0x40008080, 4, 3, &trace_divider, error))
        return FALSE;
    *trace_hz = (guint64)clock_hz * (core_divider + 1) / (trace_divider + 1);
    return TRUE;
}

gboolean swoop_efr32x24_trace_clock(SwoopCore *core, guint32 clock_hz, guint32 *trace_hz,
                                    GError **error)
{
    guint32 source;
    if (!read_field(core, 0x40008080, 0, 3, &source, error))
        return FALSE;
    if (source == 0)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "The firmware has turned the trace clock off. Have it select "
                                "SYSCLK in CMU_TRACECLKCTRL.");
    return (source == 1 ? swoop_efr32x22_trace_clock : swoop_unknown_trace_clock)(core, clock_hz,
                                                                                  trace_hz, error);
}

gboolean swoop_unknown_trace_clock(SwoopCore *core, guint32 clock_hz, guint32 *trace_hz,
                                   GError **error)
{
    *trace_hz = 0;
    return swoop_probe_fail(
        error, SWOOP_PROBE_ERROR_NO_SWO,
        "This chip's trace clock cannot be worked out. Give it with --trace-clock.");
}
