/* SimUsbfs: plays the kernel's part for every program that opens the probe through the preload.
 *
 * Ownership: borrows the bench. Threading: the board's.
 */
#pragma once

#include "sim/bench.h"

typedef struct SimUsbfs SimUsbfs;

SimUsbfs *sim_usbfs_new(SimBench *bench, const char *socket_path, GError **error);

/* Programs that still have the probe open see it unplugged. */
void sim_usbfs_free(SimUsbfs *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimUsbfs, sim_usbfs_free)

/* Waits briefly, for `other_fds` too, and serves whatever has come. */
void sim_usbfs_iterate(SimUsbfs *self, struct pollfd *other_fds, guint other_count);
