/* SimBench: the board and its probe, kept in step with the host's clock.
 *
 * Ownership: owns both; borrows the config. Threading: the board's.
 */
#pragma once

#include "sim/board.h"
#include "sim/probe.h"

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
    guint64 power_on_ns; /* on the host's clock */
    guint64 now_ns;      /* since power-on, at the end of the last wait */
} SimBench;

SimBench *sim_bench_new(const SimConfig *config, const char *elf_path, GError **error);
void sim_bench_free(SimBench *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimBench, sim_bench_free)

/* Waits briefly for the descriptors or for the probe to be ready, then brings the board up to the
 * present. Call it in a loop. */
void sim_bench_wait(SimBench *self, struct pollfd *fds, guint count);

/* TRUE for at least one wait, however soon the probe is plugged in again. */
gboolean sim_bench_unplugged(const SimBench *self);
