#include "sim/core/board.h"

#include "sim/core/events.h"
#include "sim/core/firmware.h"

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
    self->clock_hz = self->reset_clock_hz = config->clock_hz;
    self->swo_pin_in_use = config->swo_pin_in_use;
    self->held_packets = g_array_new(FALSE, FALSE, sizeof(SimPacket));
    sim_truth_init(self);
    sim_boot_init(self);
    sim_calls_init(self);
    sim_timing_init(self);
    sim_writes_init(self);
    sim_core_init(self);
    sim_bus_init(self);
    /* A trial, so that a bad file is reported before the command starts. */
    if (config->reflash_elf_path != NULL) {
        if (!sim_firmware_load(self, config->reflash_elf_path, error))
            return NULL;
        sim_bus_erase(self);
    }
    if (!sim_firmware_load(self, elf_path, error))
        return NULL;
    sim_board_power_on(self);
    return g_steal_pointer(&self);
}

void sim_board_free(SimBoard *self)
{
    sim_core_clear(self);
    sim_bus_clear(self);
    sim_cache_enable(self, FALSE);
    sim_boot_clear(self);
    sim_calls_clear(self);
    sim_timing_clear(self);
    sim_writes_clear(self);
    sim_watch_clear(self);
    sim_truth_clear(self);
    g_array_unref(self->held_packets);
    g_free(self->chip_state);
    g_free(self);
}

void sim_board_reset(SimBoard *self, SimOrigin origin)
{
    if (origin == SIM_DEBUGGER)
        self->truth.resets++;
    if (self->chip->reset != NULL)
        self->chip->reset(self);
    sim_board_set_clock(self, self->reset_clock_hz);
    sim_boot_reset(self);
    sim_truth_forget_system_settings(self);
    if (self->swo_pin_in_use)
        self->chip->take_swo_pin(self);
    sim_systick_reset(self);
    sim_timer_reset(self);
    sim_nvic_reset(self);
    sim_faults_reset(self);
    sim_cache_enable(self, FALSE);
    sim_calls_reset(self);
    sim_core_reset(self);
    sim_debug_after_reset(self);
}

void sim_board_power_on(SimBoard *self)
{
    memset(self->chip_state, 0, self->chip->state_size);
    self->debug = (SimDebug){0};
    sim_comparators_power_off(self);
    self->dwt = (SimDwt){0};
    g_array_set_size(self->held_packets, 0);
    self->itm = (SimItm){0};
    self->timestamps = (SimTimestamps){0};
    sim_tpiu_init(self);
    sim_dp_power_on(self);
    sim_truth_forget_all_settings(self);
    sim_board_reset(self, SIM_FIRMWARE);
}

static guint64 present_cycle(const SimBoard *self)
{
    return MIN(self->core.cycle, self->now_cycle);
}

double sim_board_present_ns(const SimBoard *self)
{
    return sim_board_ns_at(self, present_cycle(self));
}

/* The slice that is running was measured out at the old clock, so it ends here. */
void sim_board_set_clock(SimBoard *self, guint32 hz)
{
    if (hz == self->clock_hz)
        return;
    sim_boot_note_clock(self, hz);
    self->clock_since_ns = (guint64)sim_board_present_ns(self);
    self->clock_since_cycle = self->now_cycle = self->core.limit_cycle = present_cycle(self);
    self->clock_hz = hz;
}

double sim_board_ns_at(const SimBoard *self, guint64 cycle)
{
    return (double)self->clock_since_ns +
           ((double)cycle - (double)self->clock_since_cycle) * 1e9 / self->clock_hz;
}

void sim_board_drive_reset(SimBoard *self, gboolean asserted)
{
    if (asserted)
        sim_core_set_state(self, SIM_CORE_IN_RESET);
    else if (self->core.state == SIM_CORE_IN_RESET)
        sim_board_reset(self, SIM_DEBUGGER);
}

static guint64 cycle_at(const SimBoard *self, guint64 time_ns)
{
    guint64 hz = self->clock_hz;
    guint64 span_ns = MAX(time_ns, self->clock_since_ns) - self->clock_since_ns;

    return self->clock_since_cycle + span_ns / SIM_NS_PER_S * hz +
           span_ns % SIM_NS_PER_S * hz / SIM_NS_PER_S;
}

/* Debuggers measure the clock against the host's, so the clock may never fall behind. When the
 * budget is spent, the rest of the time is covered by one slice of stretched cycles: the firmware,
 * SysTick included, runs in slow motion, which keeps its shares and its load. In lockstep the
 * host's clock does not count, so there is no budget. */
static void run(SimBoard *self, guint64 time_ns)
{
    guint64 deadline_ns = self->config->lockstep ? SIM_NEVER : sim_host_ns() + HOST_BUDGET_NS;

    while (self->now_cycle < cycle_at(self, time_ns)) {
        guint64 left = cycle_at(self, time_ns) - self->now_cycle;
        guint64 stretch = 1;

        if (left > SLICE_CYCLES && sim_host_ns() > deadline_ns)
            stretch = left / SLICE_CYCLES + 1;
        self->now_cycle += MIN(left, SLICE_CYCLES * stretch);
        sim_core_run(self, self->now_cycle, stretch);
        sim_packets_release(self, sim_core_settled_cycle(self));
        if (self->chip->update_clock != NULL)
            self->chip->update_clock(self);
    }
    self->now_ns = MAX(self->now_ns, time_ns);
    sim_dma_run(self);
    sim_itm_idle(self);
    sim_tpiu_idle(self);
}

void sim_board_run_until(SimBoard *self, guint64 time_ns)
{
    while (sim_events_next_ns(self) <= time_ns) {
        run(self, sim_events_next_ns(self));
        sim_events_fire_next(self);
    }
    run(self, time_ns);
}
