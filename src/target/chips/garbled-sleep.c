#include "target/chips/garbled-sleep.h"

#include "target/chips/chips.h"

#define JITTER_US 1000
#define LOOKS 24
#define WAKINGS 8 /* times the core is met awake, before a register's 0 is believed */
#define WRITES 24

gboolean swoop_garbled_sleep_read(SwoopCore *core, guint32 address, SwoopReadBurst *burst,
                                  GError **error)
{
    SwoopProbe *probe = core->device->probe;
    g_autoptr(GError) failure = NULL;
    g_usleep(g_random_int_range(0, JITTER_US));
    swoop_probe_scatter(probe);
    burst->count = MIN(probe->max_burst, SWOOP_READ_BURST);
    if (swoop_core_read_repeatedly(core, address, burst->words, burst->count, &failure))
        return TRUE;
    burst->count = 0;
    return swoop_probe_tolerate(failure, SWOOP_PROBE_ERROR_FAULT, error);
}

gboolean swoop_garbled_sleep_read_status(SwoopCore *core, GError **error)
{
    g_usleep(g_random_int_range(0, JITTER_US));
    swoop_probe_scatter(core->device->probe);
    return swoop_core_read_status(core, SWOOP_READ_BURST, error);
}

gboolean swoop_garbled_sleep_look(SwoopCore *core, GError **error)
{
    /* A status of zeros may be garbage too, and so is no evidence that there is none. */
    for (guint i = 0, real = 0; real < LOOKS && i < 4 * LOOKS && !core->device->sleep_garbles;
         i++) {
        if (!swoop_garbled_sleep_read_status(core, error))
            return FALSE;
        real += core->status.is_real;
    }
    return TRUE;
}

/* Garbage may be 0, and so may the register: that is what it holds if nothing else turns up while
 * the chip's id does, time and again. */
static gboolean read_control(SwoopCore *core, gint64 end_us, guint32 *control, GError **error)
{
    const SwoopChip *chip = core->device->chip;
    *control = 0;
    for (guint wakings = 0; wakings < WAKINGS && g_get_monotonic_time() < end_us;) {
        SwoopReadBurst ids, values;
        if (!swoop_garbled_sleep_read(core, chip->id_address, &ids, error) ||
            !swoop_garbled_sleep_read(core, chip->debug_sleep.address, &values, error))
            return FALSE;
        wakings += swoop_chip_has_id(chip, ids.words, ids.count);
        for (guint i = 0; i < values.count; i++)
            if (values.words[i] != 0 && !(values.words[i] & (~chip->dbgmcu_bits | SWOOP_DBG_SLEEP)))
                *control = values.words[i];
    }
    return TRUE;
}

/* Garbage may be the last word on the bus, so a real status must come between the writes and
 * the read that checks them. */
static gboolean write_control(SwoopCore *core, guint32 control, gboolean *holds, GError **error)
{
    guint32 address = core->device->chip->debug_sleep.address, word;
    SwoopAccess list[WRITES];
    for (guint i = 0; i < WRITES; i++)
        list[i] = (SwoopAccess){SWOOP_ACCESS_WRITE, address, control};
    g_usleep(g_random_int_range(0, JITTER_US));
    swoop_probe_scatter(core->device->probe);
    core->device->sleep_garbles = FALSE;
    if (!swoop_core_access(core, list, WRITES, error) ||
        !swoop_core_read_status(core, SWOOP_READ_BURST, error) ||
        !swoop_core_peek(core, address, &word, error))
        return FALSE;
    *holds = !core->device->sleep_garbles && core->status.is_real && word == control;
    return TRUE;
}

gboolean swoop_garbled_sleep_prevent(SwoopCore *core, gboolean logs, GError **error)
{
    SwoopRegisterChange change = core->device->chip->debug_sleep;
    guint32 control;
    core->device->sleep_garbles = core->device->kept_awake = FALSE;
    if (!swoop_garbled_sleep_look(core, error))
        return FALSE;
    if (!core->device->sleep_garbles)
        return TRUE;
    if (!read_control(core, g_get_monotonic_time() + SWOOP_GARBLED_SLEEP_PATIENCE_US, &control,
                      error))
        return FALSE;
    if (logs)
        swoop_core_log_change(core, change, control);

    gboolean holds = FALSE;
    for (gint64 end_us = g_get_monotonic_time() + 2 * SWOOP_GARBLED_SLEEP_PATIENCE_US;
         !holds && g_get_monotonic_time() < end_us;)
        if (!write_control(core, control | change.value, &holds, error))
            return FALSE;

    /* A driver may have chosen its way to the memory by a core id that was garbage. */
    return holds ? swoop_core_select(core, error)
                 : swoop_probe_fail(error, SWOOP_PROBE_ERROR_WAIT, SWOOP_GARBLED_SLEEP_ADVICE);
}
