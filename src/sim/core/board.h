/* SimBoard: a chip running firmware against a clock.
 *
 * The board has no thread of its own: it runs when told that time has passed. Its parts are wired
 * together as closely as in silicon, so each takes the whole board.
 *
 * Ownership: borrows the config, which must outlive it.
 * Threading: the simulator has one thread.
 */
#pragma once

#include "sim/chips/chip.h"
#include "sim/chips/timer.h"
#include "sim/config.h"
#include "sim/core/bus.h"
#include "sim/core/cache.h"
#include "sim/core/core.h"
#include "sim/core/dma.h"
#include "sim/core/faults.h"
#include "sim/core/mpu.h"
#include "sim/core/nvic.h"
#include "sim/coresight/debug.h"
#include "sim/coresight/dp.h"
#include "sim/coresight/lock.h"
#include "sim/coresight/trace.h"
#include "sim/probes/uart.h"
#include "sim/truth/boot.h"
#include "sim/truth/calls.h"
#include "sim/truth/durations.h"
#include "sim/truth/timing.h"
#include "sim/truth/truth.h"
#include "sim/truth/watch.h"
#include "sim/truth/writes.h"

struct SimBoard {
    const SimConfig *config;
    const SimChip *chip;
    void *chip_state; /* chip->state_size bytes, zero at power-on */
    guint32 boot_vectors;

    guint64 now_ns; /* since power-on; ahead of the host while a probe is busy on the wire */
    guint64 now_cycle;
    guint32 clock_hz;
    guint32 reset_clock_hz; /* of the oscillator that the chip starts on */
    guint64 clock_since_ns; /* when the clock last changed */
    guint64 clock_since_cycle;
    guint past_events; /* a bit for each SimEvent */
    gboolean swo_pin_in_use;
    gboolean running_late; /* the time now passing was lost by the simulator, not by the host */

    SimBus bus;
    SimCache cache;
    SimDma dma;
    SimCore core;
    SimNvic nvic;
    SimFaults faults;
    SimMpu mpu;
    SimSysTick systick;
    SimTimer timer;
    SimDebug debug;
    SimDebugPorts dp;
    SimAp ports[SIM_MAX_PORTS];
    SimDwt dwt;
    GArray *held_packets; /* of SimPacket, earliest first */
    SimItm itm;
    SimTimestamps timestamps;
    SimTpiu tpiu;
    SimTruth truth;
    SimBoot boot;
    SimCalls calls;
    SimTiming timing;
    SimWatch watch;
    SimWrites writes;
    SimDurations durations;
    SimUart *swo_receiver; /* borrowed from the probe while it captures, else NULL */
};

SimBoard *sim_board_new(const SimConfig *config, const char *elf_path, GError **error);
void sim_board_free(SimBoard *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimBoard, sim_board_free)

/* Runs up to a time, spending at most about a millisecond of the host's on it. */
void sim_board_run_until(SimBoard *self, guint64 time_ns);

/* A system reset. As on real chips, the debug and trace blocks keep their settings. */
void sim_board_reset(SimBoard *self, SimOrigin origin);

/* A reset of everything but the memories. */
void sim_board_power_on(SimBoard *self);

/* These two also work while the core runs, when the present is where the core has got to. */
void sim_board_set_clock(SimBoard *self, guint32 hz);
double sim_board_present_ns(const SimBoard *self);

double sim_board_ns_at(const SimBoard *self, guint64 cycle);

/* Drives the NRST pin: the core stays in reset while it is asserted. */
void sim_board_drive_reset(SimBoard *self, gboolean asserted);

/* The host's monotonic clock. */
guint64 sim_host_ns(void);
