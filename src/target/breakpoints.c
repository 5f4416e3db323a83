#include "target/breakpoints.h"

#include "target/registers.h"

#define FP_CTRL 0xE0002000U
#define FP_CTRL_ENABLE (1U << 0)
#define FP_CTRL_KEY (1U << 1)
#define FP_CTRL_NUM_CODE(ctrl) (((ctrl) >> 4 & 0xF) | ((ctrl) >> 8 & 0x70))
#define FP_CTRL_REV(ctrl) ((ctrl) >> 28) /* 0 for the first version */
#define FP_COMP(n) (0xE0002008U + 4 * (n))
#define FP_COMP_ENABLE (1U << 0)
#define FP_COMP_LOWER_HALF (1U << 30)
#define FP_COMP_UPPER_HALF (1U << 31)
#define IS_BKPT(halfword) (((halfword)&0xFF00) == 0xBE00)

static gboolean is_ours(const SwoopBreakpoints *self, guint n)
{
    return (self->ours >> n & 1) != 0;
}

/* Comparators that a debugger has left set in an FPB that is off must not come to life. A
 * breakpoint is a HardFault without C_DEBUGEN, so that comes first. */
gboolean swoop_breakpoints_open(SwoopCore *core, GError **error)
{
    SwoopBreakpoints found = {.control = core->status.control & DHCSR_C_DEBUGEN};
    if (!swoop_core_read(core, FP_CTRL, &found.ctrl, error))
        return FALSE;
    guint count = MIN(FP_CTRL_NUM_CODE(found.ctrl), SWOOP_MOST_BREAKPOINTS);
    if (count > 0 && !swoop_core_read_block(core, FP_COMP(0), found.was, count, error))
        return FALSE;

    SwoopAccess list[SWOOP_MOST_BREAKPOINTS + 3];
    gsize items = 0;
    for (guint n = 0; n < count; n++) {
        gboolean is_set = (found.was[n] & FP_COMP_ENABLE) != 0;
        found.has_others |= is_set && found.ctrl & FP_CTRL_ENABLE;
        found.ours |= !(is_set && found.ctrl & FP_CTRL_ENABLE) << n;
        if (is_set && is_ours(&found, n))
            list[items++] = (SwoopAccess){SWOOP_ACCESS_WRITE, FP_COMP(n), 0};
    }
    if (found.control == 0)
        list[items++] = (SwoopAccess){SWOOP_ACCESS_WRITE, DHCSR, DHCSR_KEY | DHCSR_C_DEBUGEN};
    list[items++] = (SwoopAccess){SWOOP_ACCESS_WRITE, DFSR, DFSR_HALTED | DFSR_EVENTS};
    list[items++] = (SwoopAccess){SWOOP_ACCESS_WRITE, FP_CTRL, FP_CTRL_KEY | FP_CTRL_ENABLE};
    found.is_open = TRUE;
    core->breakpoints = found;
    return swoop_core_access(core, list, items, error);
}

gboolean swoop_breakpoints_reach(const SwoopCore *core, guint32 address)
{
    const SwoopBreakpoints *self = &core->breakpoints;
    gboolean is_first_version = self->is_open ? FP_CTRL_REV(self->ctrl) == 0 : core->part < PART_M7;
    return !is_first_version || address < SRAM;
}

gboolean swoop_breakpoints_fit(const SwoopCore *core, const guint32 *addresses, guint count)
{
    const SwoopBreakpoints *self = &core->breakpoints;
    for (guint i = 0; i < count; i++)
        if (!swoop_breakpoints_reach(core, addresses[i]))
            return FALSE;
    return count <= (guint)__builtin_popcount(self->ours);
}

static guint32 encode(const SwoopBreakpoints *self, guint32 address)
{
    if (FP_CTRL_REV(self->ctrl) != 0)
        return address | FP_COMP_ENABLE;
    return (address & ~3U) | (address & 2 ? FP_COMP_UPPER_HALF : FP_COMP_LOWER_HALF) |
           FP_COMP_ENABLE;
}

static gsize add_resumption(SwoopAccess *list)
{
    list[0] = (SwoopAccess){SWOOP_ACCESS_WRITE, DFSR, DFSR_BKPT};
    list[1] = (SwoopAccess){SWOOP_ACCESS_WRITE, DHCSR, DHCSR_KEY | DHCSR_C_DEBUGEN};
    return 2;
}

/* Debuggers hand their breakpoints out from the first, so these go from the last. */
static gboolean write_comparators(SwoopCore *core, const guint32 *addresses, guint count,
                                  gboolean resume, GError **error)
{
    SwoopBreakpoints *self = &core->breakpoints;
    SwoopAccess list[SWOOP_MOST_BREAKPOINTS + 2];
    gsize items = 0;
    for (guint n = SWOOP_MOST_BREAKPOINTS, used = 0; n-- > 0;) {
        if (!is_ours(self, n) || (used == count && !(self->written >> n & 1)))
            continue;
        self->written |= 1U << n;
        list[items++] = (SwoopAccess){SWOOP_ACCESS_WRITE, FP_COMP(n),
                                      used < count ? encode(self, addresses[used++]) : 0};
    }
    items += resume ? add_resumption(list + items) : 0;
    if (items > 0 && !swoop_core_access(core, list, items, error))
        return FALSE;
    core->status.halted &= !resume;
    self->stands &= !resume;
    return TRUE;
}

gboolean swoop_breakpoints_set(SwoopCore *core, const guint32 *addresses, guint count,
                               GError **error)
{
    SwoopBreakpoints *self = &core->breakpoints;
    if (!swoop_breakpoints_fit(core, addresses, count))
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                "No breakpoint can be set at 0x%08x: %s", addresses[0],
                                self->ours == 0 ? "a debugger has them all."
                                                : "this core's do not reach code in RAM.");
    for (self->count = 0; self->count < count; self->count++)
        self->addresses[self->count] = addresses[self->count];
    return write_comparators(core, addresses, count, self->stands, error);
}

gboolean swoop_breakpoints_examine(SwoopCore *core, SwoopBreak *stop, GError **error)
{
    SwoopBreakpoints *self = &core->breakpoints;
    SwoopAccess list[] = {
        {SWOOP_ACCESS_READ, DFSR}, {SWOOP_ACCESS_READ, DWT_CYCCNT}, {SWOOP_ACCESS_READ, ICSR}};
    if (!swoop_core_access(core, list, G_N_ELEMENTS(list), error))
        return FALSE;
    *stop = (SwoopBreak){SWOOP_BREAK_FOREIGN, .cycles = list[1].value, .icsr = list[2].value};
    if ((list[0].value & (DFSR_HALTED | DFSR_EVENTS)) != DFSR_BKPT)
        return TRUE;
    if (!swoop_halt_read_place(&stop->halt, core, error))
        return FALSE;

    guint32 pc = stop->halt.registers[SWOOP_REGISTER_PC] & ~1U, code = 0;
    for (guint i = 0; i < self->count; i++)
        if (stop->halt.taken && self->addresses[i] == pc)
            stop->reason = SWOOP_BREAK_HIT;
    if (stop->reason != SWOOP_BREAK_HIT && !self->has_others) {
        if (stop->halt.taken && !swoop_core_peek(core, pc & ~3U, &code, error))
            return FALSE;
        if (!IS_BKPT(code >> pc % 4 * 8))
            stop->reason = SWOOP_BREAK_ASTRAY;
    }
    self->stands = stop->reason != SWOOP_BREAK_FOREIGN;
    self->met_own_bkpt = IS_BKPT(code >> pc % 4 * 8);
    return TRUE;
}

/* The firmware's own BKPT would have faulted without C_DEBUGEN, and does so when it runs again. */
gboolean swoop_breakpoints_close(SwoopCore *core, GError **error)
{
    SwoopBreakpoints *self = &core->breakpoints;
    SwoopBreak stop;
    if (!self->is_open)
        return TRUE;
    gboolean stood = self->stands;
    if (!write_comparators(core, NULL, 0, FALSE, error) ||
        !swoop_core_read_status(core, 1, error) ||
        (core->status.halted && !stood && !swoop_breakpoints_examine(core, &stop, error)))
        return FALSE;

    SwoopAccess list[SWOOP_MOST_BREAKPOINTS + 4];
    gsize items = 0;
    if (!(self->ctrl & FP_CTRL_ENABLE))
        list[items++] = (SwoopAccess){SWOOP_ACCESS_WRITE, FP_CTRL, FP_CTRL_KEY};
    for (guint n = 0; n < SWOOP_MOST_BREAKPOINTS; n++)
        if (is_ours(self, n) && (self->written >> n & 1 || self->was[n] & FP_COMP_ENABLE))
            list[items++] = (SwoopAccess){SWOOP_ACCESS_WRITE, FP_COMP(n), self->was[n]};
    gboolean runs =
        !core->status.halted || self->stands || (self->met_own_bkpt && self->control == 0);
    if (core->status.halted && runs && self->stands)
        items += add_resumption(list + items);
    if (runs && self->control == 0)
        list[items++] = (SwoopAccess){SWOOP_ACCESS_WRITE, DHCSR, DHCSR_KEY};
    if (items > 0 && !swoop_core_access(core, list, items, error))
        return FALSE;
    core->status.halted = !runs;
    core->status.control = self->control;
    *self = (SwoopBreakpoints){0};
    return TRUE;
}
