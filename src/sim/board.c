#include "sim/board.h"

#include "sim/firmware.h"

#include <time.h>

#define SLICE_CYCLES 8192
#define HOST_BUDGET_NS SIM_NS_PER_MS

guint64 sim_host_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SIM_NS_PER_S + now.tv_nsec;
}

SimBoard *sim_board_new(const SimConfig *config, const char *elf_path, GError **error)
{
    g_autoptr(SimBoard) self = g_new0(SimBoard, 1);

    self->config = config;
    self->chip = config->chip;
    self->chip_state = g_malloc0(self->chip->state_size);
    self->reset_at_ns = config->reset_at_ns;
    sim_truth_init(self);
    sim_core_init(self);
    sim_bus_init(self);
    sim_tpiu_init(self);
    if (!sim_firmware_load(self, elf_path, error))
        return NULL;
    sim_board_reset(self, SIM_FIRMWARE);
    return g_steal_pointer(&self);
}

void sim_board_free(SimBoard *self)
{
    sim_core_clear(self);
    sim_bus_clear(self);
    sim_truth_clear(self);
    g_free(self->chip_state);
    g_free(self);
}

void sim_board_reset(SimBoard *self, SimOrigin origin)
{
    if (origin == SIM_DEBUGGER)
        self->truth.resets++;
    self->chip->reset(self);
    sim_truth_forget_system_settings(self);
    sim_systick_reset(self);
    sim_nvic_reset(self);
    sim_core_reset(self);
    sim_debug_after_reset(self);
}

void sim_board_drive_reset(SimBoard *self, gboolean asserted)
{
    if (asserted)
        sim_core_set_state(self, SIM_CORE_IN_RESET);
    else if (self->core.state == SIM_CORE_IN_RESET)
        sim_board_reset(self, SIM_DEBUGGER);
}

/* Debuggers measure the clock against the host's, so the clock may never fall behind. When the
 * budget is spent, the rest of the time is covered by one slice of stretched cycles: the firmware,
 * SysTick included, runs in slow motion, which keeps its shares and its load. */
static void run(SimBoard *self, guint64 time_ns)
{
    guint64 hz = self->config->clock_hz;
    guint64 target = time_ns / SIM_NS_PER_S * hz + time_ns % SIM_NS_PER_S * hz / SIM_NS_PER_S;
    guint64 deadline_ns = sim_host_ns() + HOST_BUDGET_NS;

    while (self->now_cycle < target) {
        guint64 left = target - self->now_cycle;
        guint64 stretch = 1;

        if (left > SLICE_CYCLES && sim_host_ns() > deadline_ns)
            stretch = left / SLICE_CYCLES + 1;
        self->now_cycle += MIN(left, SLICE_CYCLES * stretch);
        sim_core_run(self, self->now_cycle, stretch);
    }
    self->now_ns = MAX(self->now_ns, time_ns);
    sim_itm_idle(self);
    sim_tpiu_idle(self);
}

void sim_board_run_until(SimBoard *self, guint64 time_ns)
{
    if (self->reset_at_ns <= time_ns) {
        run(self, self->reset_at_ns);
        self->reset_at_ns = SIM_NEVER;
        sim_board_reset(self, SIM_FIRMWARE);
    }
    run(self, time_ns);
}
