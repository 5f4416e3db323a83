#include "probe/target.h"

#include "probe/chips.h"
#include "probe/debug-sleep.h"
#include "probe/doze.h"
#include "probe/halt.h"
#include "probe/registers.h"

#define FIRST_SPEED_KHZ 4000
#define SLOWEST_KHZ 100
#define PORTS_TO_TRY 8 /* an STM32H5's core is on the second, and an H7's M4 on the fourth */
#define MOST_STATUS_READS 64
#define EXTERNAL_MEMORY 0x60000000U
#define EXTERNAL_DEVICES 0xA0000000U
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

gboolean swoop_target_read(SwoopTarget *self, guint32 address, guint32 *word, GError **error)
{
    return self->probe->ops->read(self->probe, address, word, 1, error);
}

gboolean swoop_target_wait(SwoopTarget *self, gint64 wait_us, GError **error)
{
    if (self->while_waiting != NULL)
        return self->while_waiting(self->while_waiting_data, g_get_monotonic_time() + wait_us,
                                   error);
    g_usleep(wait_us);
    return TRUE;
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

/* A debug monitor's semaphore, which the core itself ignores and every reset clears. */
static const SwoopBits canary = {DEMCR, DEMCR_MON_REQ};

static gboolean check_canary(SwoopTarget *self, gboolean *cleared, GError **error)
{
    guint32 demcr = canary.bits;
    if (swoop_target_has_changed(self, canary) && !swoop_target_read(self, DEMCR, &demcr, error))
        return FALSE;
    *cleared = !(demcr & canary.bits);
    if (*cleared)
        swoop_target_disown(self, canary);
    return TRUE;
}

/* It is read back, since Secure firmware can keep a debugger from setting it. */
gboolean swoop_target_plant_canary(SwoopTarget *self, GError **error)
{
    guint32 demcr;
    gboolean ignored;
    if (!self->has_itm)
        return TRUE;
    return swoop_target_read(self, DEMCR, &demcr, error) &&
           (demcr & DEMCR_MON_EN ||
            (swoop_target_change(self, (SwoopChange){DEMCR, canary.bits, canary.bits}, error) &&
             check_canary(self, &ignored, error)));
}

gboolean swoop_target_read_status(SwoopTarget *self, guint reads, GError **error)
{
    SwoopProbe *probe = self->probe;
    guint32 words[MOST_STATUS_READS], any = 0;
    reads = CLAMP(reads, 1, MIN(probe->max_burst, MOST_STATUS_READS));
    gboolean canary_cleared;
    if (!check_canary(self, &canary_cleared, error))
        return FALSE;
    if (!probe->ops->read_repeatedly(probe, DHCSR, words, reads, error)) {
        self->resets += canary_cleared;
        return FALSE;
    }

    guint asleep = 0;
    gboolean is_real = FALSE;
    for (guint i = 0; i < reads; i++) {
        is_real |= !(words[i] & DHCSR_RESERVED) && words[i] >> 16 != 0;
        self->dozes |= words[i] & DHCSR_RESERVED && self->core_part == PART_M7;
        if (words[i] & DHCSR_RESERVED)
            words[i] = self->core_part == PART_M7 ? DHCSR_S_SLEEP : 0;
        any |= words[i];
        asleep += (words[i] & DHCSR_S_SLEEP) != 0;
    }
    self->status = (SwoopCoreStatus){(any & DHCSR_S_HALT) != 0,
                                     (any & DHCSR_S_LOCKUP) != 0,
                                     any & DHCSR_S_RESET_ST || canary_cleared,
                                     (double)asleep / reads,
                                     words[reads - 1] & 0xFFFF,
                                     is_real};
    self->resets += self->status.resetting;
    self->has_slept |= asleep > 0;
    self->has_retired |= (any & DHCSR_S_RETIRE_ST) != 0;
    if (!self->dozes || !self->kept_awake)
        return TRUE;
    self->kept_awake = FALSE;
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_WAIT,
                            "The firmware keeps clearing DBG_SLEEP, without which the chip cannot "
                            "be read while it sleeps. Have it leave that bit set.");
}

gboolean swoop_target_resume(SwoopTarget *self, GError **error)
{
    /* A debugger that was stepping leaves C_MASKINTS, which may change only while C_HALT stays. */
    SwoopProbe *probe = self->probe;
    return !self->status.halted ||
           (probe->ops->write(probe, DHCSR, DHCSR_KEY | DHCSR_C_DEBUGEN | DHCSR_C_HALT, error) &&
            probe->ops->write(probe, DHCSR, DHCSR_KEY | DHCSR_C_DEBUGEN, error) &&
            swoop_target_read_status(self, 1, error));
}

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
    for (gint64 end_us = g_get_monotonic_time() + SWOOP_DOZE_PATIENCE_US;
         !*is_core && g_get_monotonic_time() < end_us;) {
        SwoopDozeBurst burst;
        if (!swoop_doze_read(self, CPUID, &burst, error))
            return FALSE;
        if (burst.count == 0)
            break;
        for (guint i = 0; i < burst.count; i++) {
            *is_core = *is_core || take_core(self, burst.words[i]);
            self->dozes |= burst.words[i] != 0 && burst.words[i] >> 24 != IMPLEMENTER_ARM;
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
        if (self->dozes && *found == 0 && !is_core)
            return swoop_probe_fail(error, SWOOP_PROBE_ERROR_WAIT, SWOOP_DOZE_ADVICE);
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
    gboolean may_doze = self->chip != NULL && self->chip->doze_bits != 0;
    gint64 end_us = g_get_monotonic_time() + SWOOP_DOZE_PATIENCE_US;
    if (!swoop_target_read_status(self, 1, error))
        return FALSE;
    while (may_doze && (!self->status.is_real || self->status.resetting) &&
           g_get_monotonic_time() < end_us)
        if (!swoop_doze_read_status(self, error))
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
        self->dozes = self->kept_awake = FALSE;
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

guint swoop_target_speed_khz(const SwoopTarget *self)
{
    return self->probe->speed_khz > 0 ? self->probe->speed_khz : FIRST_SPEED_KHZ / 2;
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
        !swoop_target_change(self, (SwoopChange){DEMCR, DEMCR_TRCENA, DEMCR_TRCENA}, error) ||
        !read_trace_users(self, &self->trace_users, error))
        return FALSE;
    self->trcena_mark = swoop_target_mark(self);
    return TRUE;
}

gboolean swoop_target_spares(const SwoopTarget *self, guint32 address)
{
    const SwoopChip *chip = self->chip;
    return self->why_flash_is_busy != NULL &&
           ((address >= EXTERNAL_MEMORY && address < EXTERNAL_DEVICES) ||
            (chip != NULL && address - chip->external_flash.start < chip->external_flash.size));
}

/* A reset or a loss of power may have taken away the bits that undoing needs. */
static gboolean reach_for_undoing(SwoopTarget *self, GError **error)
{
    self->kept_awake = FALSE;
    return self->chip == NULL || self->chip->doze_bits == 0 || self->why_unclocked != NULL ||
           swoop_target_mark(self) == 0 || swoop_doze_prevent(self, FALSE, error);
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

void swoop_target_free(SwoopTarget *self)
{
    g_clear_pointer(&self->changes, g_array_unref);
    g_clear_pointer(&self->witnesses, g_array_unref);
    g_free(self);
}

char *swoop_target_describe(const SwoopTarget *self)
{
    GString *text = g_string_new(NULL);
    if (self->chip != NULL)
        g_string_printf(text, "%s%s, ", self->chip->name,
                        self->chip->experimental ? " (experimental)" : "");
    g_string_append(text, self->core_name);
    if (self->core > 0)
        g_string_append_printf(text, ", core %u", self->core);
    return g_string_free(text, FALSE);
}
