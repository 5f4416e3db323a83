/* Serves the probe on a stream socket, for the demo. docs/simulator.md gives the protocol. */
#pragma once

#include "sim/bench.h"

/* Returns when the client closes the socket. Fails if the client breaks the protocol. */
gboolean sim_serve(SimBench *bench, int fd, const char *elf_path, GError **error);
