#include "target/chips/debug-sleep.h"

#include "target/chips/chips.h"
#include "target/chips/garbled-sleep.h"

#define SLEEP_LOOKS 48
#define WAIT_STATE_LOOKS 8

static gboolean look_for_sleep(SwoopTarget *target, GError **error)
{
    const SwoopRegisterChange *bits = &target->chip->debug_sleep;
    guint32 word = SWOOP_DBG_SLEEP;
    if (target->chip->dbgmcu_bits != 0 && !swoop_garbled_sleep_look(target, error))
        return FALSE;
    if (target->sleep_garbles)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                "An %s cannot be read at all while its core sleeps. %s",
                                target->chip->name, target->why_unclocked);
    if (bits->mask & SWOOP_DBG_SLEEP && !swoop_target_peek(target, bits->address, &word, error))
        return FALSE;
    target->clocked_in_sleep = (word & SWOOP_DBG_SLEEP) != 0;
    target->unclocked_in_sleep = !target->clocked_in_sleep;
    for (guint i = 0; i < SLEEP_LOOKS && target->unclocked_in_sleep && !target->has_slept; i++)
        if (!swoop_garbled_sleep_read_status(target, error))
            return FALSE;
    return TRUE;
}

/* Turning a clock on means reading its register and writing it back, which would undo whatever the
 * firmware turns on meanwhile. So the bits are first tried without theirs. */
static gboolean set_bits(SwoopTarget *target, SwoopRegisterChange change, GError **error)
{
    SwoopRegisterChange ungated = change;
    guint mark = swoop_target_mark(target);
    guint32 word = change.value;
    ungated.gate = (SwoopBits){0};
    if (!swoop_target_change(target, ungated, error) ||
        (change.gate.address != 0 && !swoop_target_peek(target, change.address, &word, error)))
        return FALSE;
    return (word & change.mask) == change.value ||
           (swoop_target_undo(target, mark, error) && swoop_target_change(target, change, error));
}

gboolean swoop_debug_sleep_prepare(SwoopTarget *target, GError **error)
{
    const SwoopChip *chip = target->chip;
    if (chip == NULL || chip->debug_sleep.address == 0)
        return TRUE;
    if (target->why_unclocked != NULL)
        return look_for_sleep(target, error);
    SwoopRegisterChange change = chip->debug_sleep;
    change.optional = TRUE; /* sampling is still worth trying where secure firmware reserves it */
    target->clocked_in_sleep = TRUE;
    target->unclocked_in_sleep = FALSE;
    if ((chip->dbgmcu_bits != 0 && !swoop_garbled_sleep_prevent(target, TRUE, error)) ||
        !set_bits(target, change, error))
        return FALSE;
    target->kept_awake = chip->dbgmcu_bits != 0;
    return TRUE;
}

/* The register may read as 0 while the core sleeps. */
gboolean swoop_debug_sleep_read_wait_states(SwoopTarget *target, gboolean *has, GError **error)
{
    SwoopBits latency = target->chip->wait_states;
    *has = FALSE;
    for (guint look = 0; look < WAIT_STATE_LOOKS && !*has; look++) {
        SwoopReadBurst burst;
        if (!swoop_garbled_sleep_read(target, latency.address, &burst, error))
            return FALSE;
        for (guint i = 0; i < burst.count; i++)
            *has |= (burst.words[i] & latency.bits) != 0;
    }
    return TRUE;
}
