#include "sim/core/mpu.h"

#include "sim/core/board.h"

enum {
    TYPE = 0x00,
    CTRL = 0x04,
    RNR = 0x08,
    RBAR = 0x0C, /* then RASR, and three aliases of the pair */
    END = 0x2C,
};

#define CTRL_HFNMIENA SIM_BIT(1)
#define CTRL_PRIVDEFENA SIM_BIT(2)
#define RBAR_VALID SIM_BIT(4)
#define RASR_XN SIM_BIT(28)
#define PPB_MEGABYTE 0xE00

typedef enum {
    NO_ACCESS,
    READ_ONLY,
    READ_WRITE,
} Rights;

typedef struct {
    Rights privileged, unprivileged;
    gboolean execute_never;
} Region;

static gboolean find_v7(guint32 rbar, guint32 rasr, guint32 address, Region *region)
{
    static const Region by_ap[] = {
        {NO_ACCESS, NO_ACCESS},   {READ_WRITE, NO_ACCESS}, {READ_WRITE, READ_ONLY},
        {READ_WRITE, READ_WRITE}, {NO_ACCESS, NO_ACCESS},  {READ_ONLY, NO_ACCESS},
        {READ_ONLY, READ_ONLY},   {READ_ONLY, READ_ONLY},
    };
    guint64 size = G_GUINT64_CONSTANT(2) << ((rasr >> 1) & 31);

    if (address / size != rbar / size ||
        (size >= 256 && (rasr & SIM_BIT(8 + address % size / (size / 8)))))
        return FALSE;
    *region = by_ap[(rasr >> 24) & 7];
    region->execute_never = (rasr & RASR_XN) != 0;
    return TRUE;
}

static gboolean find_v8(guint32 rbar, guint32 rlar, guint32 address, Region *region)
{
    Rights rights = rbar & SIM_BIT(2) ? READ_ONLY : READ_WRITE;

    if (address < (rbar & ~31U) || address > (rlar | 31))
        return FALSE;
    *region = (Region){rights, rbar & SIM_BIT(1) ? rights : NO_ACCESS, (rbar & 1) != 0};
    return TRUE;
}

gboolean sim_mpu_allows(SimBoard *board, guint32 address, SimMpuAccess access)
{
    const SimMpu *self = &board->mpu;
    gboolean armv8 = board->chip->core->armv8;

    if (!sim_mpu_is_on(self) || address >> 20 == PPB_MEGABYTE ||
        (board->nvic.active_priority < 0 && !(self->ctrl & CTRL_HFNMIENA)))
        return TRUE;

    Region region = {self->ctrl & CTRL_PRIVDEFENA ? READ_WRITE : NO_ACCESS};
    guint matches = 0;
    for (guint i = 0; i < SIM_MPU_REGIONS; i++) {
        if (self->rasr[i] & 1)
            matches += (armv8 ? find_v8 : find_v7)(self->rbar[i], self->rasr[i], address, &region);
    }
    if ((armv8 && matches > 1) || (access == SIM_MPU_EXECUTE && region.execute_never))
        return FALSE;

    Rights needed = access == SIM_MPU_WRITE ? READ_WRITE : READ_ONLY;
    return region.unprivileged >= needed ||
           (region.privileged >= needed &&
            (board->nvic.current != 0 ||
             !(sim_cpu_get(board->core.uc, UC_ARM_REG_CONTROL) & SIM_CONTROL_NPRIV)));
}

/* Armv8-M's aliases reach the next regions, and Armv7-M's the same one. */
static guint32 *find_register(SimBoard *board, guint32 offset)
{
    SimMpu *self = &board->mpu;

    if (offset < RBAR)
        return offset == CTRL ? &self->ctrl : &self->rnr;
    guint alias = (offset - RBAR) / 8;
    guint region = board->chip->core->armv8 && alias != 0 ? (self->rnr & ~3U) + alias : self->rnr;
    return &((offset - RBAR) % 8 == 0 ? self->rbar : self->rasr)[region];
}

static guint32 mpu_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return offset == TYPE ? SIM_MPU_REGIONS << 8 : *find_register(board, offset);
}

static void mpu_write(SimBoard *board, const SimWrite *write)
{
    gboolean is_v7_base =
        !board->chip->core->armv8 && write->offset >= RBAR && (write->offset - RBAR) % 8 == 0;

    if (write->offset == TYPE)
        return;
    if (is_v7_base && (write->value & RBAR_VALID))
        board->mpu.rnr = write->value % SIM_MPU_REGIONS;

    guint32 *word = find_register(board, write->offset);
    *word = sim_merge(*word, write, write->offset < RBAR ? 7 : is_v7_base ? ~31U : G_MAXUINT32);
    sim_faults_update_checks(board);
}

const SimDevice sim_mpu_device = {
    .name = "The MPU",
    .base = 0xE000ED90,
    .size = END,
    .read = mpu_read,
    .write = mpu_write,
};
