/* Under --lockstep, gives each thread that opens the probe the board's clock: GLib's monotonic time
 * and sleep follow it, and so does a poll() for the probe. Its random numbers come from the seed.
 * Other threads keep the host's, and a thread that has let the probe go returns to it.
 *
 * Threading: the state is each thread's own. Uses only libc.
 */
#pragma once

#include <stdbool.h>

#pragma GCC visibility push(hidden)

void sim_preload_clock_join(void);

/* 1 when the calling thread has opened the probe, and -1 when it closes it. */
void sim_preload_clock_count_probes(int change);

/* In preload.c: whether a descriptor stands for the probe. */
bool sim_preload_is_probe(int fd);

#pragma GCC visibility pop
