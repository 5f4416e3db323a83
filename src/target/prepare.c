/* Preparing a core for a recording, and leaving the device as it was found. */
#include "target/breakpoints.h"
#include "target/chips/chips.h"
#include "target/chips/debug-sleep.h"
#include "target/chips/garbled-sleep.h"
#include "target/registers.h"

/* A bit for each block that is running and so needs TRCENA. */
static gboolean read_trace_users(SwoopCore *self, guint *users, GError **error)
{
    guint32 ctrl, tcr = 0;
    if (!swoop_core_peek(self, DWT_CTRL, &ctrl, error) ||
        (self->has_itm && !swoop_core_peek(self, ITM_TCR, &tcr, error)))
        return FALSE;
    *users = (ctrl & DWT_CTRL_CYCCNTENA) | (tcr & ITM_TCR_ITMENA) << 1;
    return TRUE;
}

gboolean swoop_core_prepare(SwoopCore *self, GError **error)
{
    /* The firmware may have turned its data cache on since the probe last looked. */
    if (!swoop_debug_sleep_prepare(self, error) ||
        (swoop_may_have_cache(self->part << 4) && !swoop_core_select(self, error)) ||
        !swoop_core_change(self, (SwoopRegisterChange){DEMCR, DEMCR_TRCENA, DEMCR_TRCENA}, error) ||
        !read_trace_users(self, &self->trace_users, error))
        return FALSE;
    self->trcena_mark = swoop_core_mark(self);
    return TRUE;
}

/* A reset or a loss of power may have taken away the bits that undoing needs. */
static gboolean reach_for_undoing(SwoopCore *self, GError **error)
{
    self->device->kept_awake = FALSE;
    return self->device->chip == NULL || self->device->chip->dbgmcu_bits == 0 ||
           self->device->why_unclocked != NULL || swoop_core_mark(self) == 0 ||
           swoop_garbled_sleep_prevent(self, FALSE, error);
}

static gboolean restore_core(SwoopCore *self, GError **error)
{
    if (!swoop_halt_release(self, error) || !swoop_breakpoints_close(self, error) ||
        !reach_for_undoing(self, error))
        return FALSE;
    guint users = 0;
    gboolean done = swoop_core_undo(self, self->trcena_mark, error);
    if (swoop_core_mark(self) > self->trcena_mark ||
        (self->trcena_mark > 0 && !read_trace_users(self, &users, done ? error : NULL)))
        return FALSE;
    if (users & ~self->trace_users) /* the firmware has started the DWT or the ITM since */
        swoop_core_disown(self, (SwoopBits){DEMCR, DEMCR_TRCENA});
    self->trcena_mark = 0;
    self->device->clocked_in_sleep = FALSE;
    return swoop_core_undo(self, 0, done ? error : NULL) && done;
}

gboolean swoop_device_restore(SwoopDevice *self, GError **error)
{
    gboolean done = TRUE;
    for (guint i = self->cores->len; i-- > 0;)
        done &= restore_core(self->cores->pdata[i], done ? error : NULL);
    return done;
}
