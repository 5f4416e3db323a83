#include "sim/coresight/lock.h"

#include "sim/truth/truth.h"

#define KEY 0xC5ACCE55U
#define LSR_PRESENT SIM_BIT(0)
#define LSR_LOCKED SIM_BIT(1)

guint32 sim_lock_read(gboolean unlocked, guint32 offset, SimOrigin origin)
{
    if (offset == SIM_LSR)
        return LSR_PRESENT | (unlocked ? 0 : LSR_LOCKED);
    /* LAR is write-only, but the truth follows the lock through it. */
    return offset == SIM_LAR && origin == SIM_OBSERVER && unlocked ? KEY : 0;
}

gboolean sim_lock_admit(SimBoard *board, const char *name, gboolean *unlocked,
                        const SimWrite *write)
{
    if (write->offset == SIM_LAR) {
        *unlocked = write->value == KEY;
        return FALSE;
    }
    if (!*unlocked && write->origin == SIM_DEBUGGER)
        sim_truth_violation(board, "%s was written while locked", name);
    return *unlocked;
}
