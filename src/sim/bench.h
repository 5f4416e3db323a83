/* SimBench: the board and its probe, kept in step with the host's clock or with a program.
 *
 * Ownership: owns the board, the probe and any lockstep clock; borrows the config. Threading: the
 * board's.
 */
#pragma once

#include "sim/core/board.h"
#include "sim/lockstep.h"
#include "sim/probes/probe.h"

#include <poll.h>

typedef struct {
    SimBoard *board;
    SimProbeModel model; /* as the options altered it */
    SimProbe *probe;     /* replaced when it is unplugged, since it loses power */
    enum {
        SIM_PLUGGED,
        SIM_UNPLUGGED,
        SIM_REPLUGGED
    } plug;
    SimLockstep *lockstep; /* NULL to follow the host's clock */
    guint64 power_on_ns;   /* on the host's clock */
    guint64 now_ns;        /* since power-on, at the end of the last wait */
} SimBench;

SimBench *sim_bench_new(const SimConfig *config, const char *elf_path, GError **error);
void sim_bench_free(SimBench *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimBench, sim_bench_free)

/* Waits briefly for the descriptors or for the probe to be ready, then brings the board up to the
 * present. Call it in a loop. */
void sim_bench_wait(SimBench *self, struct pollfd *fds, guint count);

/* For a caller that keeps the clock itself: runs the board until the probe is next ready, but only
 * briefly and not beyond `limit_ns`. */
void sim_bench_step(SimBench *self, guint64 limit_ns);

/* Call it whenever the probe sends a program something. */
void sim_bench_note_delivery(SimBench *self);

/* TRUE for at least one wait, however soon the probe is plugged in again. */
gboolean sim_bench_unplugged(const SimBench *self);
