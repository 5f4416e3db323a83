#include "sim/core/board.h"

enum {
    CTRL = 0x00,
    CYCCNT = 0x04,
    CPICNT = 0x08,
    PCSR = 0x1C,
    COMP0 = 0x20,
    DEVARCH = 0xFBC,
};

#define CTRL_CYCCNTENA SIM_BIT(0)
#define CTRL_POSTPRESET 0x1EU
#define CTRL_POSTINIT 0x1E0U
#define CTRL_CYCTAP SIM_BIT(9)
#define CTRL_PCSAMPLENA SIM_BIT(12)
#define CTRL_EXCTRCENA SIM_BIT(16)
#define CTRL_CPIEVTENA SIM_BIT(17)
#define CTRL_CYCEVTENA SIM_BIT(22)
#define CTRL_WRITABLE 0x007F1FFFU
#define CTRL_POSTCNT_USERS (CTRL_PCSAMPLENA | CTRL_CYCEVTENA)

#define COUNTER_RANGE 256
#define WRAP_POSTCNT SIM_BIT(5)
#define FASTEST_SYNC_CYCLES SIM_BIT(24)

/* CYCCNT sees the pipeline drain and fill again. Arm gives no figure. */
#define CYCLES_PER_HALT 3

static guint32 cyccnt_at(const SimDwt *dwt, guint64 cycle)
{
    if (!dwt->counting || cycle < dwt->cyccnt_cycle)
        return dwt->cyccnt;
    return dwt->cyccnt + (cycle - dwt->cyccnt_cycle);
}

/* Taps follow CYCCNT's bits, so writing CYCCNT shifts them. */
static void schedule(SimDwt *dwt, guint64 from_cycle)
{
    guint32 period = FASTEST_SYNC_CYCLES;

    if (dwt->ctrl & CTRL_POSTCNT_USERS)
        period = dwt->ctrl & CTRL_CYCTAP ? 1024 : 64;
    dwt->event_cycle = SIM_NEVER;
    if (dwt->counting)
        dwt->event_cycle = from_cycle + (period - 1 - cyccnt_at(dwt, from_cycle) % period);
}

void sim_dwt_update(SimBoard *board)
{
    SimDwt *dwt = &board->dwt;
    const SimCore *core = &board->core;
    gboolean enabled = sim_debug_trace_enabled(board) && (dwt->ctrl & CTRL_CYCCNTENA);
    gboolean sampling = enabled && (dwt->ctrl & CTRL_PCSAMPLENA);
    gboolean counting = enabled && core->state != SIM_CORE_HALTED &&
                        core->state != SIM_CORE_IN_RESET && !sim_core_clock_stopped(board);

    if (counting != dwt->counting) {
        dwt->cyccnt = cyccnt_at(dwt, core->cycle);
        dwt->cyccnt_cycle = core->cycle;
        dwt->counting = counting;
    }
    dwt->sampling_changes += sampling != dwt->sampling;
    dwt->sampling = sampling;
    schedule(dwt, core->cycle);
}

void sim_dwt_count_halt(SimBoard *board)
{
    if (board->dwt.counting)
        board->dwt.cyccnt += CYCLES_PER_HALT;
    schedule(&board->dwt, board->core.cycle);
}

static void sample(SimBoard *board, guint64 cycle)
{
    gboolean asleep = sim_core_asleep(board);
    guint32 payload = asleep ? 0 : sim_core_address_at(board, cycle);

    sim_packets_hold(board, &(SimPacket){cycle, SIM_ID_PC_SAMPLE, payload, asleep ? 1 : 4});
}

static void tap(SimBoard *board, guint64 cycle)
{
    SimDwt *dwt = &board->dwt;
    guint synctap = (dwt->ctrl >> 10) & 3;

    if (synctap != 0 && cyccnt_at(dwt, cycle + 1) % SIM_BIT(22 + 2 * synctap) == 0)
        sim_packets_hold(board, &(SimPacket){.cycle = cycle});
    if (!(dwt->ctrl & CTRL_POSTCNT_USERS) || dwt->postcnt-- != 0)
        return;

    dwt->postcnt = (dwt->ctrl & CTRL_POSTPRESET) >> 1;
    if (dwt->ctrl & CTRL_PCSAMPLENA)
        sample(board, cycle);
    else
        sim_packets_hold(board, &(SimPacket){cycle, SIM_ID_COUNTER_WRAP, WRAP_POSTCNT, 1});
}

static void run_taps(SimBoard *board, guint64 end_cycle)
{
    SimDwt *dwt = &board->dwt;

    while (dwt->event_cycle < end_cycle) {
        tap(board, dwt->event_cycle);
        schedule(dwt, dwt->event_cycle + 1);
    }
}

static guint64 events_in_span(const SimBoard *board, SimCounter counter)
{
    const SimCore *core = &board->core;

    if (!(board->dwt.ctrl & (CTRL_CPIEVTENA << counter)))
        return 0;
    if (core->span_block != NULL)
        return core->span_block->events[counter] * core->span_stretch;
    if (counter == SIM_COUNT_SLEEP && sim_core_asleep(board) && !sim_core_clock_stopped(board))
        return core->cycle - core->span_cycle;
    return 0;
}

/* A span's events are spread evenly over it, and their wraps take turns with the taps. */
static void run_counters(SimBoard *board)
{
    const SimCore *core = &board->core;
    guint64 events[SIM_COUNTERS];
    guint64 wrap_at[SIM_COUNTERS]; /* the number of the event that next wraps the counter */

    for (guint i = 0; i < SIM_COUNTERS; i++) {
        events[i] = events_in_span(board, i);
        wrap_at[i] = COUNTER_RANGE - board->dwt.counters[i];
        board->dwt.counters[i] += events[i];
        board->truth.counters[i] += events[i];
    }
    for (;;) {
        guint64 first_cycle = SIM_NEVER;
        guint first = 0;

        for (guint i = 0; i < SIM_COUNTERS; i++) {
            if (wrap_at[i] > events[i])
                continue;

            double part = (double)wrap_at[i] / (double)events[i];
            guint64 cycle =
                core->span_cycle + (guint64)(part * (double)(core->cycle - core->span_cycle));
            if (cycle < first_cycle) {
                first_cycle = cycle;
                first = i;
            }
        }
        if (first_cycle == SIM_NEVER)
            return;
        run_taps(board, first_cycle);
        sim_packets_hold(board, &(SimPacket){first_cycle, SIM_ID_COUNTER_WRAP, SIM_BIT(first), 1});
        wrap_at[first] += COUNTER_RANGE;
    }
}

void sim_dwt_run(SimBoard *board)
{
    if ((board->dwt.ctrl & SIM_DWT_COUNTER_ENABLES) && sim_debug_trace_enabled(board))
        run_counters(board);
    run_taps(board, board->core.cycle);
}

gboolean sim_dwt_traces_exceptions(const SimBoard *board)
{
    return (board->dwt.ctrl & CTRL_EXCTRCENA) && sim_debug_trace_enabled(board);
}

void sim_dwt_trace_exception(SimBoard *board, guint number, SimExceptionEvent event)
{
    if (sim_dwt_traces_exceptions(board))
        sim_packets_send(
            board, &(SimPacket){board->core.cycle, SIM_ID_EXCEPTION, number | event << 12, 2});
}

static gboolean is_counter(guint32 offset)
{
    return offset >= CPICNT && offset < CPICNT + 4 * SIM_COUNTERS;
}

static gboolean is_comparator(guint32 offset)
{
    return offset >= COMP0 && offset < COMP0 + 16 * SIM_DWT_COMPARATORS;
}

static guint32 read_pcsr(const SimBoard *board, guint64 cycle)
{
    if (!sim_debug_trace_enabled(board) || board->config->no_pcsr)
        return 0;
    if (board->core.state == SIM_CORE_HALTED || board->core.state == SIM_CORE_IN_RESET ||
        (board->config->sleep_pcsr_ones && sim_core_asleep(board)))
        return G_MAXUINT32;
    return sim_core_address_at(board, cycle);
}

static guint32 dwt_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    guint64 cycle = origin == SIM_FIRMWARE ? board->core.cycle : board->now_cycle;

    if (is_counter(offset))
        return board->dwt.counters[(offset - CPICNT) / 4];
    if (is_comparator(offset))
        return sim_comparator_read(board, (offset - COMP0) / 16, offset % 16, origin);
    switch (offset) {
    case CTRL:
        /* Armv6-M has no NOCYCCNT or NOTRCPKT to say what it lacks. */
        return (board->chip->core->has_trace ? SIM_DWT_COMPARATORS : 2) << 28 | board->dwt.ctrl;
    case CYCCNT:
        return cyccnt_at(&board->dwt, cycle);
    case SIM_LAR:
    case SIM_LSR:
        return board->chip->core->dwt_locks ? sim_lock_read(board->dwt.unlocked, offset, origin)
                                            : 0;
    case PCSR:
        board->truth.polls += origin == SIM_DEBUGGER;
        return read_pcsr(board, cycle);
    case DEVARCH:
        return board->chip->core->armv8 ? 0x47701A02 : 0;
    default:
        return 0;
    }
}

static void write_ctrl(SimBoard *board, const SimWrite *write)
{
    SimDwt *dwt = &board->dwt;
    gboolean was_on = (dwt->ctrl & CTRL_POSTCNT_USERS) != 0;
    guint32 ctrl = sim_merge(dwt->ctrl, write, CTRL_WRITABLE & ~(was_on ? CTRL_POSTINIT : 0));
    guint32 changed = ctrl ^ dwt->ctrl;

    if (write->origin == SIM_FIRMWARE)
        dwt->firmware_counts = (ctrl & CTRL_CYCCNTENA) != 0;
    else if ((ctrl & CTRL_POSTCNT_USERS) &&
             (changed & (CTRL_POSTPRESET | CTRL_POSTINIT | CTRL_CYCTAP)))
        sim_truth_violation(board, "DWT_CTRL's interval was changed with PC sampling on; set it "
                                   "first, and enable sampling in a second write");
    if (write->origin == SIM_DEBUGGER && dwt->firmware_counts && (ctrl & CTRL_PCSAMPLENA) &&
        (changed & ~ctrl & CTRL_CYCCNTENA))
        sim_truth_violation(board, "DWT_CYCCNT was paused while the firmware used it");
    if (!was_on)
        dwt->postcnt = (ctrl & CTRL_POSTINIT) >> 5;
    for (guint i = 0; i < SIM_COUNTERS; i++) {
        if (changed & ctrl & (CTRL_CPIEVTENA << i))
            dwt->counters[i] = 0;
    }
    dwt->ctrl = ctrl;
}

static void dwt_write(SimBoard *board, const SimWrite *write)
{
    SimDwt *dwt = &board->dwt;
    gboolean comparator = is_comparator(write->offset);
    const SimCoreModel *model = board->chip->core;

    /* Firmware gets past the lock, so that images for other cores run. So do the comparators, which
     * OpenOCD clears without unlocking. */
    if (model->dwt_locks && !comparator &&
        !sim_lock_admit(board, "The DWT", &dwt->unlocked, write) && write->origin == SIM_DEBUGGER)
        return;
    if (!model->has_trace && !comparator)
        return;
    if (write->offset == CTRL) {
        write_ctrl(board, write);
    } else if (write->offset == CYCCNT) {
        if (write->origin == SIM_DEBUGGER && dwt->firmware_counts)
            sim_truth_violation(board, "DWT_CYCCNT was overwritten while the firmware used it");
        dwt->cyccnt = write->value;
        dwt->cyccnt_cycle = board->core.cycle;
    } else if (is_counter(write->offset)) {
        dwt->counters[(write->offset - CPICNT) / 4] = write->value;
    } else if (comparator) {
        sim_comparator_write(board, (write->offset - COMP0) / 16, write->offset % 16, write->value);
    }
    sim_dwt_update(board);
}

#define NOT_MATCHED (~SIM_BIT(24))

static const SimSetting settings[] = {
    {"DWT_CTRL", CTRL, ~CTRL_POSTINIT}, /* POSTINIT is a counter's value */
    {"DWT_LAR", SIM_LAR, ~0U},
    {"DWT_COMP0", 0x20, ~0U},
    {"DWT_MASK0", 0x24, ~0U},
    {"DWT_FUNCTION0", 0x28, NOT_MATCHED},
    {"DWT_COMP1", 0x30, ~0U},
    {"DWT_MASK1", 0x34, ~0U},
    {"DWT_FUNCTION1", 0x38, NOT_MATCHED},
    {"DWT_COMP2", 0x40, ~0U},
    {"DWT_MASK2", 0x44, ~0U},
    {"DWT_FUNCTION2", 0x48, NOT_MATCHED},
    {"DWT_COMP3", 0x50, ~0U},
    {"DWT_MASK3", 0x54, ~0U},
    {"DWT_FUNCTION3", 0x58, NOT_MATCHED},
    {NULL},
};

const SimDevice sim_dwt_device = {
    .name = "The DWT",
    .base = 0xE0001000,
    .size = 0x1000,
    .read = dwt_read,
    .write = dwt_write,
    .settings = settings,
    .words_only = TRUE,
    .needs_trace = TRUE,
    .coresight_pid = 0x4003BB002,
    .coresight_class = 0xE,
};
