#include "model/records/settings.h"

#include <math.h>

#include "base/units.h"

static void add_rate(GString *list, const char *label, guint64 hz, const char *unit)
{
    if (hz > 0)
        g_string_append_printf(list, "%s%s%s", list->len > 0 ? ", " : "", label,
                               swoop_format_rate(hz, unit).text);
}

double swoop_settings_halted_share(const SwoopSettings *self)
{
    return self->halting_ns > 0 ? MIN((double)self->halted_ns / self->halting_ns, 1) : NAN;
}

char *swoop_settings_describe(const SwoopSettings *self, double samples_per_s)
{
    GString *line = g_string_new(swoop_mode_title(self->mode));
    if (self->interval_cycles > 0)
        g_string_append_printf(line, ", every %" G_GUINT64_FORMAT " cycles", self->interval_cycles);
    if (samples_per_s > 0)
        g_string_append_printf(line, ", %s samples/s",
                               swoop_format_count((guint64)round(MIN(samples_per_s, 1e18))).text);
    if (self->halting_ns > 0)
        g_string_append_printf(line, ", halted %s of the time",
                               swoop_format_share(swoop_settings_halted_share(self), 0).text);

    g_autoptr(GString) rates = g_string_new(self->notes);
    add_rate(rates, swoop_mode_has(self->mode, SWOOP_TRAIT_OWN_CLOCK) ? "clock " : "core ",
             self->clock_hz, "Hz");
    add_rate(rates, "trace clock ",
             self->trace_clock_hz != self->clock_hz ? self->trace_clock_hz : 0, "Hz");
    add_rate(rates, "", self->baud, "baud");
    add_rate(rates, "SWD ", swoop_mode_has(self->mode, SWOOP_TRAIT_SWO) ? 0 : self->swd_hz, "Hz");
    if (rates->len > 0)
        g_string_append_printf(line, " (%s)", rates->str);
    return g_string_free(line, FALSE);
}

char *swoop_settings_details(const SwoopSettings *self)
{
    return g_strjoin("; ", self->source, self->target[0] != '\0' ? self->target : NULL, NULL);
}

gboolean swoop_settings_randomised(const SwoopSettings *self)
{
    return self->grid_shifted != 0 || swoop_mode_has(self->mode, SWOOP_TRAIT_HOST_PACED);
}

gboolean swoop_settings_may_lock(const SwoopSettings *self)
{
    return self->grid_shifted == 0 && swoop_mode_has(self->mode, SWOOP_TRAIT_SWO);
}

gboolean swoop_settings_has_streams(const SwoopSettings *self)
{
    return self->mode[0] == '\0' || swoop_mode_has(self->mode, SWOOP_TRAIT_SWO);
}
