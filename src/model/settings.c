#include "model/settings.h"

#include <math.h>

#include "model/units.h"

char *swoop_settings_describe(const SwoopSettings *self, double samples_per_s)
{
    GString *line = g_string_new(g_str_equal(self->mode, "swo")    ? "SWO"
                                 : g_str_equal(self->mode, "poll") ? "Polling over SWD"
                                                                   : self->mode);
    if (self->interval_cycles > 0)
        g_string_append_printf(line, ", every %" G_GUINT64_FORMAT " cycles", self->interval_cycles);
    if (samples_per_s > 0)
        g_string_append_printf(line, ", %s samples/s",
                               swoop_format_count((guint64)round(MIN(samples_per_s, 1e18))).text);
    return g_string_free(line, FALSE);
}

char *swoop_settings_details(const SwoopSettings *self)
{
    GString *text = g_string_new(self->source);
    if (self->target[0] != '\0')
        g_string_append_printf(text, "\n%s", self->target);
    if (self->clock_hz > 0)
        g_string_append_printf(text, "\ncore at %s", swoop_format_rate(self->clock_hz, "Hz").text);
    if (self->trace_clock_hz > 0 && self->trace_clock_hz != self->clock_hz)
        g_string_append_printf(text, "\ntrace clock %s",
                               swoop_format_rate(self->trace_clock_hz, "Hz").text);
    if (self->baud > 0)
        g_string_append_printf(text, "\n%s", swoop_format_rate(self->baud, "baud").text);
    if (self->swd_hz > 0 && g_str_equal(self->mode, "poll"))
        g_string_append_printf(text, "\nSWD at %s", swoop_format_rate(self->swd_hz, "Hz").text);
    return g_string_free(text, FALSE);
}
