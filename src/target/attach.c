/* Finding the core behind a probe, preparing it for a recording, and leaving it as it was found. */
#include "target/chips/chips.h"
#include "target/chips/debug-sleep.h"
#include "target/chips/garbled-sleep.h"
#include "target/halt.h"
#include "target/registers.h"

#define FIRST_SPEED_KHZ 4000
#define SLOWEST_KHZ 100
#define PORTS_TO_TRY 8 /* an STM32H5's core is on the second, and an H7's M4 on the fourth */
#define IMPLEMENTER_ARM 0x41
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

static gboolean take_core(SwoopTarget *self, guint32 cpuid)
{
    for (gsize i = 0; i < G_N_ELEMENTS(cores); i++) {
        if (cores[i].part == (cpuid >> 4 & 0xFFF)) {
            self->core_part = cores[i].part;
            self->core_revision = cpuid >> 20 & 15;
            self->core_name = cores[i].name;
            self->has_itm = cores[i].has_itm;
            return TRUE;
        }
    }
    return FALSE;
}

/* Reads the id again and again, in case the core sleeps and most reads are garbage. */
static gboolean await_core(SwoopTarget *self, gboolean *is_core, GError **error)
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
            self->sleep_garbles |= burst.words[i] != 0 && burst.words[i] >> 24 != IMPLEMENTER_ARM;
        }
    }
    return TRUE;
}

static gboolean read_core(SwoopTarget *self, gboolean is_patient, gboolean *is_core, GError **error)
{
    guint32 cpuid;
    if (!self->probe->ops->select_port(self->probe, self->port, error) ||
        !swoop_target_peek(self, CPUID, &cpuid, error))
        return FALSE;
    *is_core = take_core(self, cpuid);
    return *is_core || self->port > 0 || !(is_patient || cpuid != 0) ||
           await_core(self, is_core, error);
}

/* Sets `*found` to how many cores there are, up to the one that is wanted. */
static gboolean count_cores(SwoopTarget *self, guint wanted, gboolean is_patient, guint *found,
                            GError **error)
{
    *found = 0;
    for (self->port = 0; self->port < PORTS_TO_TRY; self->port++) {
        g_autoptr(GError) failure = NULL;
        gboolean is_core = FALSE;
        if (!read_core(self, is_patient, &is_core, &failure) &&
            (failure->code == SWOOP_PROBE_ERROR_GONE ||
             (self->port == 0 && failure->code != SWOOP_PROBE_ERROR_FAULT))) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        if (self->sleep_garbles && *found == 0 && !is_core)
            return swoop_probe_fail(error, SWOOP_PROBE_ERROR_WAIT, SWOOP_GARBLED_SLEEP_ADVICE);
        if (is_core && (*found)++ == wanted)
            break;
    }
    return TRUE;
}

static gboolean find_core(SwoopTarget *self, gboolean is_patient, GError **error)
{
    guint wanted = self->probe->multidrop ? 0 : self->core, found;
    if (!count_cores(self, wanted, FALSE, &found, error) ||
        (found == 0 && is_patient && !count_cores(self, wanted, TRUE, &found, error)))
        return FALSE;
    if (found > wanted)
        return TRUE;
    if (found > 0)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NOT_FOUND,
                                "There is no core %u: %u can be reached, numbered from 0. Choose "
                                "another with --core, or have the firmware start that one.",
                                self->core, found);
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_TARGET,
                            "The target answers, but no Cortex-M core can be read. If its firmware "
                            "sleeps for seconds on end, wake it. Otherwise it is probably locked "
                            "against debugging. Swoop never unlocks a chip, since that erases it: "
                            "use the vendor's tool.");
}

/* The first real status tells of the power-on, which is no reset during a recording. Garbage may
 * repeat that word until there has been another. */
static gboolean read_first_status(SwoopTarget *self, GError **error)
{
    gboolean may_garble = self->chip != NULL && self->chip->dbgmcu_bits != 0;
    gint64 end_us = g_get_monotonic_time() + SWOOP_GARBLED_SLEEP_PATIENCE_US;
    if (!swoop_target_read_status(self, 1, error))
        return FALSE;
    while (may_garble && (!self->status.is_real || self->status.resetting) &&
           g_get_monotonic_time() < end_us)
        if (!swoop_garbled_sleep_read_status(self, error))
            return FALSE;
    return TRUE;
}

/* Long or loose wires garble a fast clock, so each failure halves it. */
gboolean swoop_target_reattach(SwoopTarget *self, SwoopProbe *probe, GError **error)
{
    self->probe = probe;
    probe->core = self->core;
    for (guint speed_khz = self->speed_limit_khz;;
         speed_khz = MIN(speed_khz, probe->speed_khz) / 2) {
        g_autoptr(GError) failure = NULL;
        self->sleep_garbles = self->kept_awake = FALSE;
        if (probe->ops->connect(probe, speed_khz, &failure) &&
            find_core(self, speed_khz == self->speed_limit_khz, &failure) &&
            swoop_chip_identify(self, &failure) && read_first_status(self, &failure))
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

SwoopTarget *swoop_target_attach(SwoopProbe *probe, guint core, GError **error)
{
    g_autoptr(SwoopTarget) self = g_new0(SwoopTarget, 1);
    self->core = core;
    self->speed_limit_khz = FIRST_SPEED_KHZ;
    return swoop_target_reattach(self, probe, error) ? g_steal_pointer(&self) : NULL;
}

void swoop_target_slow_down(SwoopTarget *self)
{
    self->speed_limit_khz =
        MAX(MIN(self->speed_limit_khz, self->probe->speed_khz) / 2, SLOWEST_KHZ);
}

/* A bit for each block that is running and so needs TRCENA. */
static gboolean read_trace_users(SwoopTarget *self, guint *users, GError **error)
{
    guint32 ctrl, tcr = 0;
    if (!swoop_target_peek(self, DWT_CTRL, &ctrl, error) ||
        (self->has_itm && !swoop_target_peek(self, ITM_TCR, &tcr, error)))
        return FALSE;
    *users = (ctrl & DWT_CTRL_CYCCNTENA) | (tcr & ITM_TCR_ITMENA) << 1;
    return TRUE;
}

gboolean swoop_target_prepare(SwoopTarget *self, GError **error)
{
    if (!swoop_debug_sleep_prepare(self, error) ||
        !swoop_target_change(self, (SwoopRegisterChange){DEMCR, DEMCR_TRCENA, DEMCR_TRCENA},
                             error) ||
        !read_trace_users(self, &self->trace_users, error))
        return FALSE;
    self->trcena_mark = swoop_target_mark(self);
    return TRUE;
}

/* A reset or a loss of power may have taken away the bits that undoing needs. */
static gboolean reach_for_undoing(SwoopTarget *self, GError **error)
{
    self->kept_awake = FALSE;
    return self->chip == NULL || self->chip->dbgmcu_bits == 0 || self->why_unclocked != NULL ||
           swoop_target_mark(self) == 0 || swoop_garbled_sleep_prevent(self, FALSE, error);
}

gboolean swoop_target_restore(SwoopTarget *self, GError **error)
{
    if (!swoop_halt_release(self, error) || !reach_for_undoing(self, error))
        return FALSE;
    guint users = 0;
    gboolean done = swoop_target_undo(self, self->trcena_mark, error);
    if (swoop_target_mark(self) > self->trcena_mark ||
        (self->trcena_mark > 0 && !read_trace_users(self, &users, done ? error : NULL)))
        return FALSE;
    if (users & ~self->trace_users) /* the firmware has started one since */
        swoop_target_disown(self, (SwoopBits){DEMCR, DEMCR_TRCENA});
    self->trcena_mark = 0;
    self->clocked_in_sleep = FALSE;
    return swoop_target_undo(self, 0, done ? error : NULL) && done;
}
