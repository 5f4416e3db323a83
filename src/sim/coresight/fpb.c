/* The breakpoint unit's registers, which debuggers size and clear when they attach. The comparators
 * hold their values but match nothing. */
#include "sim/core/board.h"

#define FP_CTRL 0x0
#define FP_COMP0 0x8
#define CTRL_ENABLE SIM_BIT(0)
#define CTRL_KEY SIM_BIT(1)
#define CTRL_SIX_CODE_TWO_LITERAL 0x260U

static guint32 fpb_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    guint32 index = (offset - FP_COMP0) / 4;

    if (offset == FP_CTRL)
        return CTRL_SIX_CODE_TWO_LITERAL | board->debug.fp_ctrl;
    return index < SIM_FPB_COMPARATORS ? board->debug.fp_comp[index] : 0;
}

static void fpb_write(SimBoard *board, const SimWrite *write)
{
    guint32 index = (write->offset - FP_COMP0) / 4;

    if (write->offset == FP_CTRL && (write->value & CTRL_KEY))
        board->debug.fp_ctrl = write->value & CTRL_ENABLE;
    else if (index < SIM_FPB_COMPARATORS)
        board->debug.fp_comp[index] = write->value;
}

const SimDevice sim_fpb_device = {
    .name = "The FPB",
    .base = 0xE0002000,
    .size = 0x1000,
    .read = fpb_read,
    .write = fpb_write,
    .settings = (const SimSetting[]){{"FP_CTRL", FP_CTRL, CTRL_ENABLE}, {NULL}},
    .words_only = TRUE,
    .coresight_pid = 0x4002BB003,
    .coresight_class = 0xE,
};
