/* SimMpu: eight regions of access rights, in Armv7-M's or Armv8-M's form.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/core/bus.h"

#define SIM_MPU_REGIONS 8

typedef enum {
    SIM_MPU_READ,
    SIM_MPU_WRITE,
    SIM_MPU_EXECUTE,
} SimMpuAccess;

typedef struct {
    guint32 ctrl, rnr;
    guint32 rbar[SIM_MPU_REGIONS];
    guint32 rasr[SIM_MPU_REGIONS]; /* Armv8-M's RLAR */
} SimMpu;

extern const SimDevice sim_mpu_device;

static inline gboolean sim_mpu_is_on(const SimMpu *self)
{
    return (self->ctrl & 1) != 0;
}

/* For the core as it is now, with its privilege and priority. */
gboolean sim_mpu_allows(SimBoard *board, guint32 address, SimMpuAccess access);
