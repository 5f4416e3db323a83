#include "target/device.h"

#include "base/arrays.h"
#include "target/chips/chips.h"
#include "target/chips/garbled-sleep.h"
#include "target/registers.h"

#define FIRST_SPEED_KHZ 4000
#define SLOWEST_KHZ 100
#define PORTS_TO_TRY 8 /* an STM32H5's core is on the second, and an H7's M4 on the fourth */
#define IMPLEMENTER_ARM 0x41
#define BASE_PRESENT 1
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

static gboolean take_core(SwoopCore *self, guint32 cpuid)
{
    for (gsize i = 0; i < G_N_ELEMENTS(cores); i++) {
        if (cores[i].part == (cpuid >> 4 & 0xFFF)) {
            self->part = cores[i].part;
            self->revision = cpuid >> 20 & 15;
            self->name = cores[i].name;
            self->has_itm = cores[i].has_itm;
            return TRUE;
        }
    }
    return FALSE;
}

/* Reads the id again and again, in case the core sleeps and most reads are garbage. */
static gboolean await_core(SwoopCore *self, gboolean *is_core, GError **error)
{
    for (gint64 end_us = g_get_monotonic_time() + SWOOP_GARBLED_SLEEP_PATIENCE_US;
         !*is_core && g_get_monotonic_time() < end_us;) {
        SwoopReadBurst burst;
        if (!swoop_garbled_sleep_read(self, CPUID, &burst, error))
            return FALSE;
        if (burst.count == 0)
            break;
        for (guint i = 0; i < burst.count; i++) {
            *is_core = *is_core || take_core(self, burst.words[i]);
            self->device->sleep_garbles |=
                burst.words[i] != 0 && burst.words[i] >> 24 != IMPLEMENTER_ARM;
        }
    }
    return TRUE;
}

static gboolean read_core(SwoopCore *self, gboolean is_patient, gboolean *is_core, GError **error)
{
    guint32 cpuid;
    if (!swoop_core_select(self, error) || !swoop_core_peek(self, CPUID, &cpuid, error))
        return FALSE;
    guint32 base = self->device->probe->rom_table;
    self->rom_table = base & BASE_PRESENT && base != G_MAXUINT32 ? base & -CORESIGHT_BYTES : 0;
    *is_core = take_core(self, cpuid);
    return *is_core || self->port > 0 || !(is_patient || cpuid != 0) ||
           await_core(self, is_core, error);
}

/* Sets `*found` to how many cores there are, up to the one that is wanted. */
static gboolean count_cores(SwoopCore *self, guint wanted, gboolean is_patient, guint *found,
                            GError **error)
{
    *found = 0;
    for (self->port = 0; self->port < PORTS_TO_TRY; self->port++) {
        g_autoptr(GError) failure = NULL;
        gboolean is_core = FALSE;
        if (!read_core(self, is_patient, &is_core, &failure) &&
            (failure->code == SWOOP_PROBE_ERROR_GONE ||
             (self->port == 0 && failure->code != SWOOP_PROBE_ERROR_FAULT)))
            return swoop_pass_on(error, failure);
        if (self->device->sleep_garbles && *found == 0 && !is_core)
            return swoop_probe_fail(error, SWOOP_PROBE_ERROR_WAIT, SWOOP_GARBLED_SLEEP_ADVICE);
        if (is_core && (*found)++ == wanted)
            break;
    }
    return TRUE;
}

static gboolean find_core(SwoopCore *self, gboolean is_patient, GError **error)
{
    guint wanted = self->device->probe->multidrop ? 0 : self->index, found;
    if (!count_cores(self, wanted, FALSE, &found, error) ||
        (found == 0 && is_patient && !count_cores(self, wanted, TRUE, &found, error)))
        return FALSE;
    if (found > wanted)
        return TRUE;
    if (found > 0)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NOT_FOUND,
                                "There is no core %u: %u can be reached, numbered from 0. Choose "
                                "another with --core, or have the firmware start that one.",
                                self->index, found);
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_TARGET,
                            "The target answers, but no Cortex-M core can be read. If its firmware "
                            "sleeps for seconds on end, wake it. Otherwise it is probably locked "
                            "against debugging. Swoop never unlocks a chip, since that erases it: "
                            "use the vendor's tool.");
}

/* The first real status tells of the power-on, which is no reset during a recording. Garbage may
 * repeat that status until another real one has been read. */
static gboolean read_first_status(SwoopCore *self, GError **error)
{
    gboolean may_garble = self->device->chip != NULL && self->device->chip->dbgmcu_bits != 0;
    gint64 end_us = g_get_monotonic_time() + SWOOP_GARBLED_SLEEP_PATIENCE_US;
    if (!swoop_core_read_status(self, 1, error))
        return FALSE;
    while (may_garble && (!self->status.is_real || self->status.resetting) &&
           g_get_monotonic_time() < end_us)
        if (!swoop_garbled_sleep_read_status(self, error))
            return FALSE;
    return TRUE;
}

static gboolean find_cores(SwoopDevice *self, guint speed_khz, GError **error)
{
    SwoopCore *first = self->cores->pdata[0];
    self->sleep_garbles = self->kept_awake = FALSE;
    self->selected = first;
    self->probe->core = first->index;
    gboolean done = self->probe->ops->connect(self->probe, speed_khz, error);
    for (guint i = 0; done && i < self->cores->len; i++) {
        SwoopCore *core = self->cores->pdata[i];
        guint port = core->port;
        done = find_core(core, speed_khz == self->speed_limit_khz, error) &&
               (core != first || swoop_chip_identify(core, error)) &&
               read_first_status(core, error);
        if (!done) /* a last attempt at undoing goes where the core was */
            core->port = port;
    }
    if (!done)
        self->selected = NULL;
    return done;
}

/* Long or loose wires garble a fast clock, so each failure halves it. */
gboolean swoop_device_reattach(SwoopDevice *self, GError **error)
{
    const SwoopProbe *probe = self->probe;
    for (guint speed_khz = self->speed_limit_khz;;
         speed_khz = MIN(speed_khz, probe->speed_khz) / 2) {
        g_autoptr(GError) failure = NULL;
        if (find_cores(self, speed_khz, &failure))
            return TRUE;
        if (MIN(speed_khz, probe->speed_khz) > SLOWEST_KHZ &&
            (failure->code == SWOOP_PROBE_ERROR_LINK ||
             failure->code == SWOOP_PROBE_ERROR_NO_TARGET))
            continue;
        if (failure->code == SWOOP_PROBE_ERROR_NO_TARGET && probe->target_volts >= 0 &&
            probe->target_volts < LOW_VOLTS)
            g_prefix_error(&failure, "The probe senses no supply voltage. ");
        return swoop_pass_on(error, failure);
    }
}

static void free_core(gpointer data)
{
    SwoopCore *core = data;
    g_ptr_array_unref(core->changes);
    g_ptr_array_unref(core->seen_bits);
    g_free(core);
}

SwoopCore *swoop_device_attach(SwoopDevice *self, guint index, GError **error)
{
    if (self->cores == NULL) {
        self->cores = g_ptr_array_new_with_free_func(free_core);
        self->speed_limit_khz = FIRST_SPEED_KHZ;
    }
    SwoopCore *core =
        SWOOP_NEW(SwoopCore, self, index, .changes = g_ptr_array_new_with_free_func(g_free),
                  .seen_bits = g_ptr_array_new_with_free_func(g_free));
    g_ptr_array_add(self->cores, core);
    if (swoop_device_reattach(self, error))
        return core;
    g_ptr_array_remove(self->cores, core);
    return NULL;
}

void swoop_device_slow_down(SwoopDevice *self)
{
    self->speed_limit_khz =
        MAX(MIN(self->speed_limit_khz, self->probe->speed_khz) / 2, SLOWEST_KHZ);
}

void swoop_device_clear(SwoopDevice *self)
{
    g_clear_pointer(&self->cores, g_ptr_array_unref);
}
