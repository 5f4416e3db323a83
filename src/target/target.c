#include "target/target.h"

#include "target/chips/chips.h"
#include "target/registers.h"

#define MOST_STATUS_READS 64
#define USUAL_SPEED_KHZ 2000

gboolean swoop_target_read(SwoopTarget *self, guint32 address, guint32 *word, GError **error)
{
    return self->probe->ops->read(self->probe, address, word, 1, error);
}

gboolean swoop_target_read_block(SwoopTarget *self, guint32 address, guint32 *words, gsize count,
                                 GError **error)
{
    return self->probe->ops->read(self->probe, address, words, count, error);
}

gboolean swoop_target_read_repeatedly(SwoopTarget *self, guint32 address, guint32 *words,
                                      gsize count, GError **error)
{
    return self->probe->ops->read_repeatedly(self->probe, address, words, count, error);
}

gboolean swoop_target_access(SwoopTarget *self, SwoopAccess *list, gsize count, GError **error)
{
    return self->probe->ops->access(self->probe, list, count, error);
}

gboolean swoop_target_read_trace(SwoopTarget *self, GByteArray *bytes, gboolean *overrun,
                                 GError **error)
{
    return self->probe->ops->trace_read(self->probe, bytes, overrun, error);
}

gboolean swoop_target_stop_capture(SwoopTarget *self, GError **error)
{
    return self->probe->ops->trace_stop(self->probe, error);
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
            (swoop_target_change(self, (SwoopRegisterChange){DEMCR, canary.bits, canary.bits},
                                 error) &&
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
        self->sleep_garbles |= words[i] & DHCSR_RESERVED && self->core_part == PART_M7;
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
                                     is_real,
                                     reads};
    self->resets += self->status.resetting;
    self->has_slept |= asleep > 0;
    self->has_retired |= (any & DHCSR_S_RETIRE_ST) != 0;
    if (!self->sleep_garbles || !self->kept_awake)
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

guint swoop_target_speed_khz(const SwoopTarget *self)
{
    return self->probe->speed_khz > 0 ? self->probe->speed_khz : USUAL_SPEED_KHZ;
}

gboolean swoop_target_spares(const SwoopTarget *self, guint32 address)
{
    const SwoopChip *chip = self->chip;
    return self->why_flash_is_busy != NULL &&
           ((address >= EXTERNAL_MEMORY && address < EXTERNAL_DEVICES) ||
            (chip != NULL && address - chip->external_flash.start < chip->external_flash.size));
}

void swoop_target_free(SwoopTarget *self)
{
    g_clear_pointer(&self->changes, g_array_unref);
    g_clear_pointer(&self->seen_bits, g_array_unref);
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
