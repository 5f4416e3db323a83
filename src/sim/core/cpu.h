/* The core's registers, whatever the firmware's privilege. Hides Unicorn's quirks. */
#pragma once

#include <glib.h>
#include <unicorn/unicorn.h>

#define SIM_CONTROL_NPRIV 1U
#define SIM_CONTROL_SPSEL 2U
#define SIM_CONTROL_FPCA 4U
#define SIM_XPSR_EXCEPTION 0x1FFU
#define SIM_XPSR_THUMB (1U << 24)

/* For calls that fail only if the simulator itself is wrong: aborts. */
void sim_cpu_check(uc_err status);

guint32 sim_cpu_get(uc_engine *uc, int reg);
void sim_cpu_set(uc_engine *uc, int reg, guint32 value);

/* For MSP, PSP, PRIMASK, BASEPRI and FAULTMASK, which unprivileged code cannot reach. */
guint32 sim_cpu_get_special(uc_engine *uc, int reg);
void sim_cpu_set_special(uc_engine *uc, int reg, guint32 value);

/* Changes mode, privilege and stack together. */
void sim_cpu_set_mode(uc_engine *uc, guint32 xpsr, guint32 control);

/* Copies the registers between engines. A uc_context cannot: it holds pointers into its own. */
void sim_cpu_copy(uc_engine *to, uc_engine *from);

/* Calls back before each store that may touch these bytes, including some that fall short. */
uc_hook sim_cpu_hook_stores(uc_engine *uc, guint32 address, guint32 size, uc_cb_hookmem_t callback,
                            void *data);
