/* SimTestbed: a private sysfs, made by umockdev, in which the probe is the only USB device.
 *
 * Ownership: owns a temporary directory and removes it when freed. Threading: the board's.
 */
#pragma once

#include "sim/probes/probe.h"

typedef struct SimTestbed SimTestbed;

/* umockdev sends hotplug events only from a process that has its library preloaded. This returns
 * TRUE if that is so already; otherwise it runs the program again, and returns only on failure. */
gboolean sim_testbed_enable_hotplug(char **argv, GError **error);

/* `probe` is NULL for an empty bus. */
SimTestbed *sim_testbed_new(const SimProbe *probe, GError **error);
void sim_testbed_free(SimTestbed *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimTestbed, sim_testbed_free)

const char *sim_testbed_socket_path(const SimTestbed *self);
const char *sim_testbed_hidraw_socket_path(const SimTestbed *self);

/* The environment in which a program sees the test bed. The caller frees it. */
char **sim_testbed_environment(const SimTestbed *self);

/* Does nothing if the bus is empty. */
void sim_testbed_unplug(SimTestbed *self);

/* Does nothing unless the bus is empty. The probe gets the next address, as from a kernel. */
void sim_testbed_replug(SimTestbed *self, const SimProbe *probe);
