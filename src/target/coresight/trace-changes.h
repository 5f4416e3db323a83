/* Changes to the DWT, the ITM and the TPIU, for the files that set up trace. */
#pragma once

#include "target/core.h"
#include "target/registers.h"

/* Another debugger may clear TRCENA as it leaves, and these blocks need it to be put back. */
static inline gboolean change(SwoopCore *core, SwoopRegisterChange wanted, GError **error)
{
    wanted.gate = (SwoopBits){DEMCR, DEMCR_TRCENA};
    wanted.outlives_reset = TRUE;
    return swoop_core_change(core, wanted, error);
}

static inline gboolean set_flags(SwoopCore *core, guint32 address, guint32 mask, guint32 value,
                                 GError **error)
{
    return change(core, (SwoopRegisterChange){address, mask, value, SWOOP_CHANGE_FLAGS}, error);
}

static inline gboolean set_field(SwoopCore *core, guint32 address, guint32 mask, guint32 value,
                                 GError **error)
{
    return change(core, (SwoopRegisterChange){address, mask, value, SWOOP_CHANGE_FIELD}, error);
}
