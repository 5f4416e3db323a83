/* SimHidraw: plays the kernel's HID driver for programs that open the probe's hidraw node.
 *
 * Ownership: borrows the bench. Threading: the board's.
 */
#pragma once

#include "sim/bench.h"

#define SIM_HIDRAW_FDS 9 /* the listener, and a place for each program */

typedef struct SimHidraw SimHidraw;

SimHidraw *sim_hidraw_new(SimBench *bench, const char *socket_path, GError **error);
void sim_hidraw_free(SimHidraw *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimHidraw, sim_hidraw_free)

/* Fill SIM_HIDRAW_FDS descriptors, wait for them, then serve whatever has come. */
void sim_hidraw_prepare(const SimHidraw *self, struct pollfd *fds);
void sim_hidraw_serve(SimHidraw *self, const struct pollfd *fds);
