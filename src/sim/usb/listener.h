/* The sockets on which the preload reaches the simulator. */
#pragma once

#include <gio/gio.h>

/* A SOCK_SEQPACKET listener that does not block, or -1. */
int sim_listen(const char *path, GError **error);
