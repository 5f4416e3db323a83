/* The breakpoint unit. It patches no flash, and its literal comparators only hold their values. */
#include "sim/core/board.h"

#define FP_CTRL 0x0
#define FP_COMP0 0x8
#define CTRL_ENABLE SIM_BIT(0)
#define CTRL_KEY SIM_BIT(1)
#define CTRL_REVISION_2 SIM_BIT(28)
#define COMP_ENABLE SIM_BIT(0)

/* Revision 1 names a word of the code region, and REPLACE says which of its halves match. */
#define V1_ADDRESS 0x1FFFFFFCU
#define V1_REPLACE_LOWER SIM_BIT(30)
#define V1_REPLACE_UPPER SIM_BIT(31)
#define V1_REPLACE (V1_REPLACE_LOWER | V1_REPLACE_UPPER)

static guint code_comparators(const SimCoreModel *model)
{
    if (model->fpb_revision_2)
        return SIM_FPB_COMPARATORS;
    return model->has_trace ? 6 : 4;
}

static guint literal_comparators(const SimCoreModel *model)
{
    return model->has_trace && !model->fpb_revision_2 ? 2 : 0;
}

gboolean sim_fpb_matches(const SimBoard *board, guint32 address, guint32 size)
{
    for (guint i = 0; i < board->debug.breakpoint_count; i++) {
        if (board->debug.breakpoints[i] - address < size)
            return TRUE;
    }
    return FALSE;
}

static void arm(SimBoard *board, guint32 comp)
{
    SimDebug *debug = &board->debug;

    if (board->chip->core->fpb_revision_2) {
        debug->breakpoints[debug->breakpoint_count++] = comp & ~COMP_ENABLE;
        return;
    }
    if (comp & V1_REPLACE_LOWER)
        debug->breakpoints[debug->breakpoint_count++] = comp & V1_ADDRESS;
    if (comp & V1_REPLACE_UPPER)
        debug->breakpoints[debug->breakpoint_count++] = (comp & V1_ADDRESS) + 2;
    if (!(comp & V1_REPLACE))
        sim_truth_violation(board, "A comparator of a revision 1 FPB was enabled without REPLACE, "
                                   "which sets no breakpoint and may remap the code");
}

static guint32 fpb_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    const SimCoreModel *model = board->chip->core;
    guint32 index = (offset - FP_COMP0) / 4;

    if (offset == FP_CTRL)
        return (model->fpb_revision_2 ? CTRL_REVISION_2 : 0) | literal_comparators(model) << 8 |
               code_comparators(model) << 4 | board->debug.fp_ctrl;
    return index < SIM_FPB_COMPARATORS ? board->debug.fp_comp[index] : 0;
}

static void fpb_write(SimBoard *board, const SimWrite *write)
{
    const SimCoreModel *model = board->chip->core;
    SimDebug *debug = &board->debug;
    guint32 index = (write->offset - FP_COMP0) / 4;
    guint32 writable = model->fpb_revision_2 ? G_MAXUINT32 : V1_REPLACE | V1_ADDRESS | COMP_ENABLE;

    if (write->offset == FP_CTRL && (write->value & CTRL_KEY))
        debug->fp_ctrl = write->value & CTRL_ENABLE;
    else if (index < code_comparators(model) + literal_comparators(model))
        debug->fp_comp[index] = write->value & writable;

    debug->breakpoint_count = 0;
    for (guint i = 0; debug->fp_ctrl != 0 && i < code_comparators(model); i++) {
        if (debug->fp_comp[i] & COMP_ENABLE)
            arm(board, debug->fp_comp[i]);
    }
}

static const SimSetting settings[] = {
    {"FP_CTRL", FP_CTRL, CTRL_ENABLE}, {"FP_COMP0", 0x08, ~0U},
    {"FP_COMP1", 0x0C, ~0U},           {"FP_COMP2", 0x10, ~0U},
    {"FP_COMP3", 0x14, ~0U},           {"FP_COMP4", 0x18, ~0U},
    {"FP_COMP5", 0x1C, ~0U},           {"FP_COMP6", 0x20, ~0U},
    {"FP_COMP7", 0x24, ~0U},           {NULL},
};

const SimDevice sim_fpb_device = {
    .name = "The FPB",
    .base = 0xE0002000,
    .size = 0x1000,
    .read = fpb_read,
    .write = fpb_write,
    .settings = settings,
    .words_only = TRUE,
    .coresight_pid = 0x4002BB003,
    .coresight_class = 0xE,
};
