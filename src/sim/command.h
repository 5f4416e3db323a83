/* Runs a command with the probe plugged into its libusb. */
#pragma once

#include "sim/bench.h"

/* `status` is as a shell gives it: 128 plus the signal for a command that was killed, and, along
 * with an error, 126 or 127 for one that could not be started. */
gboolean sim_run_command(SimBench *bench, char **argv, int *status, GError **error);
