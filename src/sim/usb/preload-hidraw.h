/* The preload's stand-in for the probe's hidraw node: a socket to the simulator, on which read()
 * and poll() need no help.
 *
 * Threading: any thread may call in; there are no locks. Uses only libc.
 */
#pragma once

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* Connects `socket` to the path that an environment variable holds. */
bool sim_preload_connect(int socket, const char *variable);

int sim_preload_hidraw_open(void);
bool sim_preload_is_hidraw(int fd);
void sim_preload_hidraw_forget(int fd);
int sim_preload_hidraw_ioctl(unsigned request, void *argument);

#pragma GCC visibility pop
