/* Reads the fault status registers, which takes no halt and changes nothing.
 *
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "model/records/fault.h"
#include "target/core.h"

/* Reads ICSR, and just before it the status. So if ICSR shows no fault, the bits are of faults that
 * are over. A register that cannot be read gives 0. */
gboolean swoop_fault_status_glance(SwoopCore *core, SwoopFaultStatus *status, guint32 *icsr,
                                   GError **error);

/* Fills in the status and the fault addresses, if the core has them. */
gboolean swoop_fault_status_read(SwoopCore *core, SwoopFault *fault, GError **error);

/* The most urgent fault whose handler is active, even if an interrupt has preempted it; or 0. */
gboolean swoop_fault_status_find_active(SwoopCore *core, guint *exception, GError **error);
