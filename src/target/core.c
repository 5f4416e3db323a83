#include "target/core.h"

#include "target/chips/chips.h"
#include "target/registers.h"

#define MOST_STATUS_READS 64
#define GIVE_WAY_US 1000
#define USUAL_SPEED_KHZ 2000

/* On a multidrop bus each core has a debug port of its own. */
gboolean swoop_core_select(SwoopCore *self, GError **error)
{
    SwoopProbe *probe = self->device->probe;
    gboolean is_connected = !probe->multidrop || self->device->selected == self;
    probe->core = self->index;
    gboolean done = (is_connected || probe->ops->connect(probe, probe->speed_khz, error)) &&
                    probe->ops->select_port(probe, self->port, error);
    self->device->selected = done ? self : NULL;
    return done;
}

#define CALL_DRIVER(op, ...)                                                                       \
    ((self->device->selected == self || swoop_core_select(self, error)) &&                         \
     self->device->probe->ops->op(self->device->probe, __VA_ARGS__, error))

gboolean swoop_core_read(SwoopCore *self, guint32 address, guint32 *word, GError **error)
{
    return CALL_DRIVER(read, address, word, 1);
}

gboolean swoop_core_read_block(SwoopCore *self, guint32 address, guint32 *words, gsize count,
                               GError **error)
{
    return CALL_DRIVER(read, address, words, count);
}

gboolean swoop_core_read_repeatedly(SwoopCore *self, guint32 address, guint32 *words, gsize count,
                                    GError **error)
{
    return CALL_DRIVER(read_repeatedly, address, words, count);
}

gboolean swoop_core_access(SwoopCore *self, SwoopAccess *list, gsize count, GError **error)
{
    return CALL_DRIVER(access, list, count);
}

gboolean swoop_core_write(SwoopCore *self, guint32 address, guint32 word, GError **error)
{
    return CALL_DRIVER(write, address, word);
}

gboolean swoop_core_write_byte(SwoopCore *self, guint32 address, guint8 byte, GError **error)
{
    return CALL_DRIVER(write_byte, address, byte);
}

gboolean swoop_core_read_registers(SwoopCore *self, guint32 *values, GError **error)
{
    return CALL_DRIVER(read_registers, values);
}

gboolean swoop_core_read_trace(SwoopCore *self, GByteArray *bytes, gboolean *overrun,
                               GError **error)
{
    return self->device->probe->ops->trace_read(self->device->probe, bytes, overrun, error);
}

gboolean swoop_core_stop_capture(SwoopCore *self, GError **error)
{
    return self->device->probe->ops->trace_stop(self->device->probe, error);
}

gboolean swoop_core_give_way(SwoopCore *self, GError **error)
{
    SwoopDevice *device = self->device;
    return device->between_steps == NULL ||
           device->between_steps(device->between_steps_data, error);
}

gboolean swoop_core_wait(SwoopCore *self, gint64 wait_us, GError **error)
{
    if (self->device->while_waiting != NULL)
        return self->device->while_waiting(self->device->while_waiting_data,
                                           g_get_monotonic_time() + wait_us, error);
    if (self->device->between_steps == NULL) {
        g_usleep(wait_us);
        return TRUE;
    }
    for (gint64 end_us = g_get_monotonic_time() + wait_us; g_get_monotonic_time() < end_us;
         g_usleep(GIVE_WAY_US))
        if (!swoop_core_give_way(self, error))
            return FALSE;
    return TRUE;
}

gboolean swoop_core_try_read(SwoopCore *self, guint32 address, guint32 *words, gsize count,
                             gboolean *readable, GError **error)
{
    g_autoptr(GError) failure = NULL;
    *readable = swoop_core_read_block(self, address, words, count, &failure);
    return swoop_probe_tolerate(failure, SWOOP_PROBE_ERROR_FAULT, error);
}

gboolean swoop_core_peek(SwoopCore *self, guint32 address, guint32 *word, GError **error)
{
    gboolean readable;
    gboolean done = swoop_core_try_read(self, address, word, 1, &readable, error);
    if (!readable)
        *word = 0;
    return done;
}

/* A debug monitor's semaphore, which the core itself ignores and every reset clears. */
static const SwoopBits canary = {DEMCR, DEMCR_MON_REQ};

static gboolean check_canary(SwoopCore *self, gboolean *cleared, GError **error)
{
    guint32 demcr = canary.bits;
    if (swoop_core_has_changed(self, canary) && !swoop_core_read(self, DEMCR, &demcr, error))
        return FALSE;
    *cleared = !(demcr & canary.bits);
    if (*cleared)
        swoop_core_disown(self, canary);
    return TRUE;
}

/* The canary is read back, since Secure firmware can keep a debugger from setting it. */
gboolean swoop_core_plant_canary(SwoopCore *self, GError **error)
{
    guint32 demcr;
    gboolean ignored;
    if (!self->has_itm)
        return TRUE;
    return swoop_core_read(self, DEMCR, &demcr, error) &&
           (demcr & DEMCR_MON_EN ||
            (swoop_core_change(self, (SwoopRegisterChange){DEMCR, canary.bits, canary.bits},
                               error) &&
             check_canary(self, &ignored, error)));
}

gboolean swoop_core_read_status(SwoopCore *self, guint reads, GError **error)
{
    guint32 words[MOST_STATUS_READS], any = 0;
    reads = CLAMP(reads, 1, MIN(self->device->probe->max_burst, MOST_STATUS_READS));
    gboolean canary_cleared;
    if (!check_canary(self, &canary_cleared, error))
        return FALSE;
    if (!swoop_core_read_repeatedly(self, DHCSR, words, reads, error)) {
        self->resets += canary_cleared;
        return FALSE;
    }

    guint asleep = 0;
    gboolean is_real = FALSE;
    for (guint i = 0; i < reads; i++) {
        is_real |= !(words[i] & DHCSR_RESERVED) && words[i] >> 16 != 0;
        self->device->sleep_garbles |= words[i] & DHCSR_RESERVED && self->part == PART_M7;
        if (words[i] & DHCSR_RESERVED)
            words[i] = self->part == PART_M7 ? DHCSR_S_SLEEP : 0;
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
    if (!self->device->sleep_garbles || !self->device->kept_awake)
        return TRUE;
    self->device->kept_awake = FALSE;
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_WAIT,
                            "The firmware keeps clearing DBG_SLEEP, without which the chip cannot "
                            "be read while it sleeps. Have it leave that bit set.");
}

gboolean swoop_core_resume(SwoopCore *self, GError **error)
{
    /* A debugger that was stepping leaves C_MASKINTS, which may change only while C_HALT stays. */
    return !self->status.halted ||
           (swoop_core_write(self, DHCSR, DHCSR_KEY | DHCSR_C_DEBUGEN | DHCSR_C_HALT, error) &&
            swoop_core_write(self, DHCSR, DHCSR_KEY | DHCSR_C_DEBUGEN, error) &&
            swoop_core_read_status(self, 1, error));
}

guint swoop_core_speed_khz(const SwoopCore *self)
{
    return self->device->probe->speed_khz > 0 ? self->device->probe->speed_khz : USUAL_SPEED_KHZ;
}

gboolean swoop_core_spares(const SwoopCore *self, guint32 address)
{
    const SwoopChip *chip = self->device->chip;
    return self->device->why_flash_is_busy != NULL &&
           ((address >= EXTERNAL_MEMORY && address < EXTERNAL_DEVICES) ||
            (chip != NULL && address - chip->external_flash.start < chip->external_flash.size));
}

char *swoop_core_describe(const SwoopCore *self)
{
    GString *text = g_string_new(NULL);
    if (self->device->chip != NULL)
        g_string_printf(text, "%s%s, ", self->device->chip->name,
                        self->device->chip->experimental ? " (experimental)" : "");
    g_string_append(text, self->name);
    if (self->index > 0)
        g_string_append_printf(text, ", core %u", self->index);
    return g_string_free(text, FALSE);
}
