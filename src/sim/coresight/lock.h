/* The lock that guards a CoreSight block's registers until its key is written. */
#pragma once

#include "sim/core/bus.h"

#define SIM_LAR 0xFB0
#define SIM_LSR 0xFB4

/* Any other offset reads as zero. */
guint32 sim_lock_read(gboolean unlocked, guint32 offset, SimOrigin origin);

/* Takes a write to the lock itself. TRUE if the write is to another register and may go ahead. */
gboolean sim_lock_admit(SimBoard *board, const char *name, gboolean *unlocked,
                        const SimWrite *write);
