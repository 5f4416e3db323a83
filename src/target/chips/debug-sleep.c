#include "target/chips/debug-sleep.h"

#include "target/chips/chips.h"
#include "target/chips/garbled-sleep.h"

#define SLEEP_LOOKS 48
#define WAIT_STATE_LOOKS 8

static gboolean look_for_sleep(SwoopCore *core, GError **error)
{
    const SwoopRegisterChange *bits = &core->device->chip->debug_sleep;
    guint32 word = SWOOP_DBG_SLEEP;
    if (core->device->chip->dbgmcu_bits != 0 && !swoop_garbled_sleep_look(core, error))
        return FALSE;
    if (core->device->sleep_garbles)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                "An %s cannot be read at all while its core sleeps. %s",
                                core->device->chip->name, core->device->why_unclocked);
    if (bits->mask & SWOOP_DBG_SLEEP && !swoop_core_peek(core, bits->address, &word, error))
        return FALSE;
    core->device->clocked_in_sleep = (word & SWOOP_DBG_SLEEP) != 0;
    core->device->unclocked_in_sleep = !core->device->clocked_in_sleep;
    for (guint i = 0; i < SLEEP_LOOKS && core->device->unclocked_in_sleep && !core->has_slept; i++)
        if (!swoop_garbled_sleep_read_status(core, error))
            return FALSE;
    return TRUE;
}

/* Turning a clock on means reading its register and writing it back, which would undo whatever the
 * firmware turns on meanwhile. So the bits are first tried without theirs. */
static gboolean set_bits(SwoopCore *core, SwoopRegisterChange change, GError **error)
{
    SwoopRegisterChange ungated = change;
    guint mark = swoop_core_mark(core);
    guint32 word = change.value;
    ungated.gate = (SwoopBits){0};
    if (!swoop_core_change(core, ungated, error) ||
        (change.gate.address != 0 && !swoop_core_peek(core, change.address, &word, error)))
        return FALSE;
    return (word & change.mask) == change.value ||
           (swoop_core_undo(core, mark, error) && swoop_core_change(core, change, error));
}

gboolean swoop_debug_sleep_prepare(SwoopCore *core, GError **error)
{
    const SwoopChip *chip = core->device->chip;
    if (chip == NULL || chip->debug_sleep.address == 0)
        return TRUE;
    if (core->device->why_unclocked != NULL)
        return look_for_sleep(core, error);
    SwoopRegisterChange change = chip->debug_sleep;
    change.optional = TRUE; /* sampling is still worth trying where secure firmware reserves it */
    core->device->clocked_in_sleep = TRUE;
    core->device->unclocked_in_sleep = FALSE;
    if ((chip->dbgmcu_bits != 0 && !swoop_garbled_sleep_prevent(core, TRUE, error)) ||
        !set_bits(core, change, error))
        return FALSE;
    core->device->kept_awake = chip->dbgmcu_bits != 0;
    return TRUE;
}

/* The register may read as 0 while the core sleeps. */
gboolean swoop_debug_sleep_read_wait_states(SwoopCore *core, gboolean *has, GError **error)
{
    SwoopBits latency = core->device->chip->wait_states;
    *has = FALSE;
    for (guint look = 0; look < WAIT_STATE_LOOKS && !*has; look++) {
        SwoopReadBurst burst;
        if (!swoop_garbled_sleep_read(core, latency.address, &burst, error))
            return FALSE;
        for (guint i = 0; i < burst.count; i++)
            *has |= (burst.words[i] & latency.bits) != 0;
    }
    return TRUE;
}
