#include "sim/core/events.h"

#include "sim/core/board.h"
#include "sim/core/firmware.h"

#define ERASE_NS (2 * SIM_NS_PER_S) /* as for a sector of 128 KiB on an STM32F4 */

static void press_reset(SimBoard *board)
{
    sim_board_reset(board, SIM_FIRMWARE);
}

static void halt(SimBoard *board)
{
    sim_debug_halt_from_elsewhere(board, TRUE);
}

static void resume(SimBoard *board)
{
    sim_debug_halt_from_elsewhere(board, FALSE);
}

static void change_clock(SimBoard *board)
{
    board->reset_clock_hz = board->config->later_clock_hz;
    if (board->chip->update_clock != NULL)
        board->chip->update_clock(board);
    else
        sim_board_set_clock(board, board->reset_clock_hz);
}

static void steal_swo(SimBoard *board)
{
    board->swo_pin_in_use = TRUE;
    board->chip->take_swo_pin(board);
}

static void reflash(SimBoard *board)
{
    g_autoptr(GError) error = NULL;

    sim_bus_erase(board);
    sim_blocks_retire(board->core.blocks);
    /* It loaded at start-up, so it fails only if it was changed since. The flash stays blank. */
    if (!sim_firmware_load(board, board->config->reflash_elf_path, &error))
        g_printerr("swoop-sim: %s\n", error->message);
    press_reset(board);
}

static void erase(SimBoard *board)
{
    board->bus.flash_busy_until_ns = board->now_ns + ERASE_NS;
}

static void (*const handlers[SIM_BOARD_EVENTS])(SimBoard *board) = {
    [SIM_AT_RESET] = press_reset,
    [SIM_AT_HALT] = halt,
    [SIM_AT_RESUME] = resume,
    [SIM_AT_CLOCK_CHANGE] = change_clock,
    [SIM_AT_STEAL_SWO] = steal_swo,
    [SIM_AT_REFLASH] = reflash,
    [SIM_AT_POWER_CYCLE] = sim_board_power_on,
    [SIM_AT_ERASE] = erase,
};

static guint64 time_of(const SimBoard *board, guint event)
{
    return board->past_events & SIM_BIT(event) ? SIM_NEVER : board->config->at_ns[event];
}

static guint find_next(const SimBoard *board)
{
    guint next = 0;

    for (guint event = 1; event < SIM_BOARD_EVENTS; event++) {
        if (time_of(board, event) < time_of(board, next))
            next = event;
    }
    return next;
}

guint64 sim_events_next_ns(const SimBoard *board)
{
    return time_of(board, find_next(board));
}

void sim_events_fire_next(SimBoard *board)
{
    guint event = find_next(board);

    board->past_events |= SIM_BIT(event);
    handlers[event](board);
}
