#include "target/halt.h"

#include <string.h>

#include "target/registers.h"

/* A core stops only when its bus is free, and a flash erase holds it. */
#define PATIENCE_US 100000
#define KEPT_CONTROL (DHCSR_C_DEBUGEN | DHCSR_C_MASKINTS | DHCSR_C_PMOV)
#define RESUME_ITEMS 3
#define MOST_REGISTER_WAITS 128
#define PLACE_REGISTERS 4 /* the first of the wanted */
#define STACK_REGISTERS 8
#define XPSR_THUMB (1U << 24)

/* Where each register takes transfers of its own, a stack gets only those that unwinding can need:
 * the two frame pointers, and R3, through which Armv6-M code sometimes returns. */
static const guint8 wanted[] = {SWOOP_REGISTER_PC,
                                SWOOP_REGISTER_XPSR,
                                SWOOP_REGISTER_SP,
                                SWOOP_REGISTER_LR,
                                SWOOP_REGISTER_PSP,
                                7,
                                11,
                                3,
                                SWOOP_REGISTER_MSP,
                                0,
                                1,
                                2,
                                4,
                                5,
                                6,
                                8,
                                9,
                                10,
                                12};

/* Reading DHCSR clears its reset flag, so every read must record that flag in the core. */
static guint32 heed(SwoopCore *core, guint32 dhcsr)
{
    core->resets += (dhcsr & DHCSR_S_RESET_ST) != 0;
    core->has_retired |= (dhcsr & DHCSR_S_RETIRE_ST) != 0;
    return dhcsr;
}

static gboolean await_status(SwoopCore *core, guint32 bit, guint32 *dhcsr, GError **error)
{
    for (gint64 end_us = g_get_monotonic_time() + PATIENCE_US;
         !(heed(core, *dhcsr) & (bit | DHCSR_S_RESET_ST)) && g_get_monotonic_time() < end_us;)
        if (!swoop_core_read(core, DHCSR, dhcsr, error))
            return FALSE;
    return TRUE;
}

/* Without C_DEBUGEN nothing but a debugger can stop the core, and there is none but Swoop. */
static gboolean is_debugged(const SwoopCore *core)
{
    return (core->pause.control & DHCSR_C_DEBUGEN) != 0;
}

/* A breakpoint or a watchpoint may have stopped the core just before Swoop did. */
static gboolean check_reason(SwoopCore *core, GError **error)
{
    guint32 reasons = 0;
    if (is_debugged(core) && !swoop_core_read(core, DFSR, &reasons, error))
        return FALSE;
    core->pause.foreign |= (reasons & ~core->pause.reasons & DFSR_EVENTS) != 0;
    return TRUE;
}

/* The first read shows whether the core slept, and that nobody has stopped it since the last. */
static gboolean request_halt(SwoopHalt *self, SwoopCore *core, guint32 *dhcsr, GError **error)
{
    SwoopAccess list[] = {
        {SWOOP_ACCESS_READ, DHCSR},
        {SWOOP_ACCESS_HALT, DHCSR,
         DHCSR_KEY | core->pause.control | DHCSR_C_DEBUGEN | DHCSR_C_HALT},
        {SWOOP_ACCESS_READ, DHCSR},
    };
    gint64 sent_us = g_get_monotonic_time() + swoop_probe_scatter(core->device->probe);
    core->pause.owed = TRUE;
    gboolean done = swoop_core_access(core, list, G_N_ELEMENTS(list), error);
    gint64 answered_us = g_get_monotonic_time();
    self->began_us = (MIN(sent_us, answered_us) + answered_us) / 2;
    if (!done)
        return FALSE;
    self->slept = (heed(core, list[0].value) & DHCSR_S_SLEEP) != 0;
    core->pause.foreign = (list[0].value & DHCSR_S_HALT) != 0;
    *dhcsr = list[2].value;
    return await_status(core, DHCSR_S_HALT, dhcsr, error);
}

/* Reads the first `count` of the wanted registers in one list. `*ready` says if all were in time.
 */
static gboolean try_registers(SwoopHalt *self, SwoopCore *core, gsize count, gboolean *ready,
                              GError **error)
{
    gsize stride = core->register_waits + 2;
    g_autofree SwoopAccess *list = g_new(SwoopAccess, count * stride);
    for (gsize i = 0; i < count * stride; i++)
        list[i] = i % stride == 0
                      ? (SwoopAccess){SWOOP_ACCESS_WRITE, DCRSR, wanted[i / stride]}
                      : (SwoopAccess){SWOOP_ACCESS_READ, (i + 1) % stride == 0 ? DCRDR : DHCSR};
    if (!swoop_core_access(core, list, count * stride, error))
        return FALSE;

    *ready = TRUE;
    for (gsize i = 0; i < count * stride; i++)
        if (list[i].address == DHCSR)
            heed(core, list[i].value);
    for (gsize i = 0; i < count; i++) {
        const SwoopAccess *value = &list[(i + 1) * stride - 1];
        *ready &= (value[-1].value & DHCSR_S_REGRDY) != 0;
        self->registers[wanted[i]] = value->value;
        self->known |= 1U << wanted[i];
    }
    return TRUE;
}

/* A register is ready within some of the core's cycles, which on a slow core is later than the
 * next transfer. Reads of DHCSR fill that time, and one register tries their number out first. */
static gboolean read_wanted(SwoopHalt *self, SwoopCore *core, gsize count, GError **error)
{
    gboolean proven = core->register_waits > 0, ready;
    if (!proven)
        core->register_waits = core->device->probe->batches ? 2 : 1;
    while (try_registers(self, core, proven ? count : 1, &ready, error)) {
        if (ready && proven)
            return TRUE;
        proven = ready;
        if (ready)
            continue;
        if (core->register_waits >= MOST_REGISTER_WAITS) {
            self->taken = FALSE;
            core->register_waits = 0;
            return TRUE;
        }
        core->register_waits *= 2;
        if (!await_status(core, DHCSR_S_REGRDY, &(guint32){0}, error))
            break;
    }
    return FALSE;
}

/* A probe may not wait for each register, and on a slow core then gives the one before. */
static gboolean are_credible(const guint32 *registers)
{
    guint32 sp = registers[SWOOP_REGISTER_SP];
    return registers[SWOOP_REGISTER_XPSR] & XPSR_THUMB &&
           (sp == registers[SWOOP_REGISTER_MSP] || sp == registers[SWOOP_REGISTER_PSP]);
}

static gboolean read_registers(SwoopHalt *self, SwoopCore *core, GError **error)
{
    if (!core->device->probe->reads_registers)
        return read_wanted(self, core, STACK_REGISTERS, error);
    self->known = (1U << SWOOP_PROBE_REGISTERS) - 1;
    guint32 dhcsr;
    if (!swoop_core_read_registers(core, self->registers, error) ||
        !swoop_core_read(core, DHCSR, &dhcsr, error))
        return FALSE;

    /* The probe has read DHCSR too, and so may have cleared its reset flag. After a reset, the
     * core either runs, or stands at its start with the LR that a reset gives it. */
    gboolean at_start = self->registers[SWOOP_REGISTER_LR] == G_MAXUINT32 &&
                        self->registers[SWOOP_REGISTER_PC] == core->reset_pc;
    if (!(dhcsr & DHCSR_S_HALT) || at_start)
        dhcsr |= DHCSR_S_RESET_ST;
    if (heed(core, dhcsr) & DHCSR_S_RESET_ST || are_credible(self->registers))
        return TRUE;
    self->known = 0;
    return read_wanted(self, core, STACK_REGISTERS, error);
}

/* A probe's own command would swallow the flag of a reset, after which the core may be standing at
 * a breakpoint again. */
gboolean swoop_halt_read_place(SwoopHalt *self, SwoopCore *core, GError **error)
{
    guint resets = core->resets;
    self->taken = TRUE;
    gboolean done = read_wanted(self, core, PLACE_REGISTERS, error);
    self->taken &= core->resets == resets;
    return done;
}

static gboolean read_whole(SwoopHalt *self, SwoopCore *core, GError **error)
{
    return read_wanted(self, core, G_N_ELEMENTS(wanted), error);
}

static gboolean begin(SwoopHalt *self, SwoopCore *core, gboolean whole, GError **error)
{
    *self = (SwoopHalt){.began_us = g_get_monotonic_time()};
    self->ended_us = self->began_us;
    if (!swoop_halt_release(core, error) || !swoop_core_read_status(core, 1, error))
        return FALSE;
    const SwoopCoreStatus *status = &core->status;
    guint32 control = status->control & DHCSR_C_DEBUGEN ? status->control : 0, dhcsr;
    if (whole && status->halted) {
        self->taken = TRUE;
        return read_whole(self, core, error);
    }
    if (status->halted || (status->locked_up && !whole) || status->resetting ||
        control & (DHCSR_C_HALT | DHCSR_C_STEP))
        return TRUE;

    guint resets = core->resets;
    core->pause = (SwoopPause){.control = control & KEPT_CONTROL};
    if ((is_debugged(core) && !swoop_core_read(core, DFSR, &core->pause.reasons, error)) ||
        !request_halt(self, core, &dhcsr, error) || !check_reason(core, error))
        return FALSE;
    self->taken = dhcsr & DHCSR_S_HALT && !core->pause.foreign && core->resets == resets;
    if (self->taken && !(whole ? read_whole : read_registers)(self, core, error))
        return FALSE;
    self->taken &= core->resets == resets;
    return TRUE;
}

gboolean swoop_halt_begin(SwoopHalt *self, SwoopCore *core, GError **error)
{
    return begin(self, core, FALSE, error);
}

gboolean swoop_halt_begin_whole(SwoopHalt *self, SwoopCore *core, GError **error)
{
    return begin(self, core, TRUE, error);
}

/* Some cores leave debug state only if C_DEBUGEN outlasts C_HALT. */
static gsize add_resumption(const SwoopPause *pause, SwoopAccess *list)
{
    guint32 word = DHCSR_KEY | pause->control | DHCSR_C_DEBUGEN;
    gsize count = 0;
    list[count++] =
        (SwoopAccess){SWOOP_ACCESS_RESUME, DHCSR, word | (pause->foreign ? DHCSR_C_HALT : 0)};
    if (pause->foreign)
        return count;
    if (!(pause->control & DHCSR_C_DEBUGEN))
        list[count++] = (SwoopAccess){SWOOP_ACCESS_RESUME, DHCSR, DHCSR_KEY};
    if (!(pause->reasons & DFSR_HALTED))
        list[count++] = (SwoopAccess){SWOOP_ACCESS_WRITE, DFSR, DFSR_HALTED};
    return count;
}

static gboolean resume(SwoopCore *core, SwoopAccess *reads, gsize count, GError **error)
{
    g_autofree SwoopAccess *list = g_new(SwoopAccess, count + RESUME_ITEMS);
    if (count > 0)
        memcpy(list, reads, count * sizeof *list);
    if (!swoop_core_access(core, list, count + add_resumption(&core->pause, list + count), error))
        return FALSE;
    if (count > 0)
        memcpy(reads, list, count * sizeof *list);
    core->pause.owed = FALSE;
    core->status.halted = core->pause.foreign;
    return TRUE;
}

gboolean swoop_halt_release(SwoopCore *core, GError **error)
{
    return !core->pause.owed || (check_reason(core, error) && resume(core, NULL, 0, error));
}

gboolean swoop_halt_end(SwoopHalt *self, SwoopCore *core, SwoopAccess *reads, gsize count,
                        GError **error)
{
    if (!core->pause.owed)
        return TRUE;
    gboolean done = resume(core, reads, count, error);
    swoop_halt_release(core, NULL);
    self->ended_us = g_get_monotonic_time();
    return done;
}
