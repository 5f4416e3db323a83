/* SimDap: whole SWD transfers, for a probe whose firmware hides the wire from the host.
 *
 * Ownership: embedded in a probe; borrows the board. Threading: the board's.
 */
#pragma once

#include "sim/coresight/dp.h"

typedef struct {
    SimBoard *board;
    guint32 clock_hz;
    guint32 gap_ns;   /* what the probe needs between two transfers */
    gboolean stalled; /* while set, the access port answers WAIT */
} SimDap;

/* Switches from JTAG to SWD and resets the line, which does not wake a dormant port. */
void sim_dap_connect(SimDap *self);

/* `reg` is 0, 4, 8 or 12. Reading the access port yields the result of the read before. */
SimAck sim_dap_read(SimDap *self, SimPort port, guint reg, guint32 *value);
SimAck sim_dap_write(SimDap *self, SimPort port, guint reg, guint32 value);
