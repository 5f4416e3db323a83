#include "probe/target.h"

#include "probe/chips.h"
#include "probe/registers.h"

#define FIRST_SPEED_KHZ 4000
#define SLOWEST_KHZ 100
#define PORTS_TO_TRY 2 /* an STM32H5's core is on the second */
#define LOW_VOLTS 1.5

static const struct {
    guint part;
    gboolean has_itm;
    const char *name;
} cores[] = {
    {0xC20, FALSE, "Cortex-M0"},  {0xC60, FALSE, "Cortex-M0+"}, {0xC21, FALSE, "Cortex-M1"},
    {0xD20, FALSE, "Cortex-M23"}, {0xC23, TRUE, "Cortex-M3"},   {0xC24, TRUE, "Cortex-M4"},
    {0xC27, TRUE, "Cortex-M7"},   {0xD21, TRUE, "Cortex-M33"},  {0xD31, TRUE, "Cortex-M35P"},
    {0xD22, TRUE, "Cortex-M55"},  {0xD23, TRUE, "Cortex-M85"},  {0xD24, TRUE, "Cortex-M52"},
};

gboolean swoop_target_read(SwoopTarget *self, guint32 address, guint32 *word, GError **error)
{
    return self->probe->ops->read(self->probe, address, word, 1, error);
}

gboolean swoop_target_peek(SwoopTarget *self, guint32 address, guint32 *word, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (swoop_target_read(self, address, word, &failure))
        return TRUE;
    *word = 0;
    if (g_error_matches(failure, SWOOP_PROBE_ERROR, SWOOP_PROBE_ERROR_FAULT))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static gboolean find_core(SwoopTarget *self, GError **error)
{
    for (guint port = 0; port < PORTS_TO_TRY; port++) {
        guint32 cpuid;
        if (!self->probe->ops->select_port(self->probe, port, port == 0 ? error : NULL) ||
            !swoop_target_peek(self, CPUID, &cpuid, port == 0 ? error : NULL)) {
            if (port == 0)
                return FALSE;
            continue;
        }
        for (gsize i = 0; i < G_N_ELEMENTS(cores); i++) {
            if (cores[i].part == (cpuid >> 4 & 0xFFF)) {
                self->core_name = cores[i].name;
                self->has_itm = cores[i].has_itm;
                return TRUE;
            }
        }
    }
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_TARGET,
                            "The target answers, but no Cortex-M core can be read. It is probably "
                            "locked against debugging. Swoop never unlocks a chip, since that "
                            "erases it: use the vendor's tool.");
}

/* Long or loose wires garble a fast clock, so each failure halves it. */
static gboolean connect_and_identify(SwoopTarget *self, GError **error)
{
    SwoopProbe *probe = self->probe;
    for (guint speed_khz = FIRST_SPEED_KHZ;; speed_khz = MIN(speed_khz, probe->speed_khz) / 2) {
        g_autoptr(GError) failure = NULL;
        if (probe->ops->connect(probe, speed_khz, &failure) && find_core(self, &failure) &&
            swoop_chip_identify(self, &failure))
            return TRUE;
        if (MIN(speed_khz, probe->speed_khz) > SLOWEST_KHZ &&
            (failure->code == SWOOP_PROBE_ERROR_LINK ||
             failure->code == SWOOP_PROBE_ERROR_NO_TARGET))
            continue;
        if (failure->code == SWOOP_PROBE_ERROR_NO_TARGET && probe->target_volts >= 0 &&
            probe->target_volts < LOW_VOLTS)
            g_prefix_error(&failure, "The probe senses no supply voltage. ");
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
}

SwoopTarget *swoop_target_attach(SwoopProbe *probe, GError **error)
{
    g_autoptr(SwoopTarget) self = g_new0(SwoopTarget, 1);
    self->probe = probe;
    return connect_and_identify(self, error) ? g_steal_pointer(&self) : NULL;
}

void swoop_target_free(SwoopTarget *self)
{
    g_clear_pointer(&self->changes, g_array_unref);
    g_free(self);
}

char *swoop_target_describe(const SwoopTarget *self)
{
    if (self->chip == NULL)
        return g_strdup(self->core_name);
    return g_strjoin(", ", self->chip->name, self->core_name, NULL);
}
