#include "target/reset.h"

#include "target/chips/chips.h"
#include "target/registers.h"

#define PATIENCE_US G_USEC_PER_SEC /* a boot ROM may keep debuggers out while it runs */
#define LOOK_US 2000
#define LEAST_CLOCKS_PER_READ 44
#define RESUME_ITEMS 2

#define PRESS_RESET "Record without --from-reset, and press the board's reset button."

gboolean swoop_reset_check(const SwoopCore *core, GError **error)
{
    const SwoopChip *chip = core->device->chip;
    if (core->device->probe->has_debugger)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                SWOOP_NO_RESET_THROUGH_OPENOCD);
    if (core->index > 0)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                "--from-reset is for the first core only, since a reset stops the "
                                "others until the firmware starts them. Leave --core out.");
    return chip == NULL || !chip->special_reset ||
           swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                            "The %s takes a reset sequence of its own, which Swoop does not have, "
                            "so it was not reset. " PRESS_RESET,
                            chip->name);
}

/* The chip may drop the link, or refuse every access, until its reset is over. */
static gboolean is_passing(const GError *failure)
{
    return failure->code == SWOOP_PROBE_ERROR_LINK || failure->code == SWOOP_PROBE_ERROR_WAIT ||
           failure->code == SWOOP_PROBE_ERROR_FAULT || failure->code == SWOOP_PROBE_ERROR_NO_TARGET;
}

/* DFSR tells, since a probe's own reads may swallow DHCSR's flag of the reset. */
static gboolean look(SwoopCore *core, gboolean *caught, GError **error)
{
    guint32 reasons;
    if (!swoop_core_read(core, DFSR, &reasons, error) || !swoop_core_read_status(core, 1, error))
        return FALSE;
    *caught = reasons & DFSR_VCATCH && core->status.halted && !core->status.resetting;
    return TRUE;
}

static gboolean await_catch(SwoopCore *core, GError **error)
{
    guint resets = core->resets;
    gboolean caught = FALSE, lost = FALSE;
    for (gint64 end_us = g_get_monotonic_time() + PATIENCE_US;; g_usleep(LOOK_US)) {
        g_autoptr(GError) failure = NULL;
        lost = (lost && !swoop_device_reattach(core->device, &failure)) ||
               !look(core, &caught, &failure);
        if (caught) {
            core->resets++;
            return TRUE;
        }
        gboolean late = g_get_monotonic_time() >= end_us;
        if (lost && (late || !is_passing(failure)))
            return swoop_pass_on(error, failure);
        if (late)
            return swoop_probe_fail(
                error, SWOOP_PROBE_ERROR_UNSUPPORTED, "%s " PRESS_RESET,
                core->resets != resets
                    ? "The target was reset, but its core did not stop there: the chip's reset "
                      "clears the vector catch, or its boot code bars debuggers."
                    : "The target ignored the request for a reset. Secure firmware can reserve "
                      "that for itself.");
    }
}

gboolean swoop_reset_catch(SwoopCore *core, GError **error)
{
    guint32 reasons, aircr;
    if (!swoop_core_read_status(core, 1, error) || !swoop_core_read(core, DFSR, &reasons, error) ||
        !swoop_core_read(core, AIRCR, &aircr, error))
        return FALSE;

    /* The catch is Swoop's own halt, and so no reason to leave the core standing. */
    guint32 control = core->status.control & DHCSR_C_DEBUGEN;
    core->pause = (SwoopPause){TRUE, .control = control, .reasons = reasons | DFSR_VCATCH};
    guint mark = swoop_core_mark(core);
    if (!swoop_core_write(core, DFSR, DFSR_VCATCH, error) ||
        (control == 0 && !swoop_core_write(core, DHCSR, DHCSR_KEY | DHCSR_C_DEBUGEN, error)) ||
        !swoop_core_change(
            core, (SwoopRegisterChange){DEMCR, DEMCR_VC_CORERESET, DEMCR_VC_CORERESET}, error))
        return FALSE;

    /* The reset may come before the write's answer does. */
    g_autoptr(GError) failure = NULL;
    if (!swoop_core_write(core, AIRCR, AIRCR_KEY | (aircr & AIRCR_SETTINGS) | AIRCR_SYSRESETREQ,
                          &failure) &&
        !is_passing(failure))
        return swoop_pass_on(error, failure);

    /* A debugger that was stepping leaves C_MASKINTS, which may change only while C_HALT stays. */
    return await_catch(core, error) && swoop_core_undo(core, mark, error) &&
           swoop_core_write(core, DHCSR, DHCSR_KEY | DHCSR_C_DEBUGEN | DHCSR_C_HALT, error) &&
           (reasons & DFSR_VCATCH || swoop_core_write(core, DFSR, DFSR_VCATCH, error));
}

/* The first samples share the resumption's exchange: much of a boot can pass before another. */
gboolean swoop_reset_release(SwoopCore *core, SwoopRelease *release, GError **error)
{
    SwoopAccess list[RESUME_ITEMS + SWOOP_FIRST_PCS] = {
        {SWOOP_ACCESS_RESUME, DHCSR, DHCSR_KEY | DHCSR_C_DEBUGEN},
        {SWOOP_ACCESS_RESUME, DHCSR, DHCSR_KEY | core->pause.control}};
    *release = (SwoopRelease){.count = core->device->probe->batches ? SWOOP_FIRST_PCS : 0};
    for (guint i = 0; i < release->count; i++)
        list[RESUME_ITEMS + i] = (SwoopAccess){SWOOP_ACCESS_READ, DWT_PCSR};

    /* The resumption comes first in its exchange, and so about as soon as a lone access does. */
    gint64 asked_us = g_get_monotonic_time();
    if (!swoop_core_read(core, CPUID, &(guint32){0}, error))
        return FALSE;
    release->earliest_us = g_get_monotonic_time();
    gint64 way_us = (release->earliest_us - asked_us) / 2;
    if (!swoop_core_access(core, list, RESUME_ITEMS + release->count, error))
        return FALSE;
    release->ended_us = g_get_monotonic_time();
    gint64 reading_us =
        (gint64)release->count * LEAST_CLOCKS_PER_READ * 1000 / swoop_core_speed_khz(core);
    release->latest_us = MAX(release->ended_us - reading_us, release->earliest_us);
    release->likely_us = MIN(release->earliest_us + way_us, release->latest_us);
    release->ended_us = MAX(release->ended_us - way_us, release->likely_us);
    for (guint i = 0; i < release->count; i++)
        release->pcs[i] = list[RESUME_ITEMS + i].value;
    core->pause.owed = core->status.halted = FALSE;
    return TRUE;
}
