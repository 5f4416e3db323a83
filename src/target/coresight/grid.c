#include "target/coresight/grid.h"

#include "target/ownership.h"
#include "target/registers.h"

#define LONGEST_PAUSE_US 2000

static const SwoopBits counter = {DWT_CTRL, DWT_CTRL_CYCCNTENA};

gboolean swoop_grid_owns_counter(SwoopCore *core, gboolean *owns, GError **error)
{
    guint32 ctrl = 0;
    gboolean read = swoop_core_read(core, DWT_CTRL, &ctrl, error);
    *owns = swoop_core_has_changed(core, counter) || ctrl & DWT_CTRL_PCSAMPLENA;
    return read;
}

/* Scattered, since a pause of whole USB frames would not shift the grid against a 1 kHz tick. */
static gboolean write_control(SwoopCore *core, guint32 ctrl, gint64 *time_us, GError **error)
{
    swoop_probe_scatter(core->device->probe);
    gboolean written = swoop_core_write(core, DWT_CTRL, ctrl, error);
    *time_us = g_get_monotonic_time();
    return written;
}

gboolean swoop_grid_shift(SwoopCore *core, const SwoopTraceSetup *setup, gint64 *paused_us,
                          GError **error)
{
    guint32 ctrl;
    *paused_us = -1;
    if (!swoop_core_read(core, DWT_CTRL, &ctrl, error))
        return FALSE;
    if ((ctrl ^ setup->dwt_ctrl) & ~DWT_CTRL_POSTINIT(15U)) /* which may read as a running count */
        return TRUE;

    /* Should the link fail in between, the stopped counter is no sign of the firmware. */
    swoop_ownership_ignore(core, counter);
    gint64 stopped_us, started_us;
    if (!write_control(core, setup->dwt_ctrl & ~DWT_CTRL_CYCCNTENA, &stopped_us, error))
        return FALSE;
    double interval_us = 1e6 * setup->interval_cycles / setup->clock_hz;
    g_usleep((gulong)g_random_double_range(0, MIN(interval_us, LONGEST_PAUSE_US)));
    if (!write_control(core, setup->dwt_ctrl, &started_us, error))
        return FALSE;
    *paused_us = started_us - stopped_us;
    return TRUE;
}
