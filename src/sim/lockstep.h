/* SimLockstep: a clock that moves only while a program waits for the probe or sleeps, so that a run
 * does not depend on how busy the host is. It also plays the host's part in each wait: a short
 * delay before the program runs again, and now and then a long one. Both are drawn from a seed.
 *
 * Ownership: borrows the config. Threading: the board's.
 */
#pragma once

#include "sim/config.h"

#include <poll.h>

typedef struct SimLockstep SimLockstep;

SimLockstep *sim_lockstep_new(const SimConfig *config, const char *socket_path, GError **error);
void sim_lockstep_free(SimLockstep *self);

/* Says that the probe has sent a program something. */
void sim_lockstep_note_delivery(SimLockstep *self);

/* Polls `fds`, and returns the time that the board is to reach. That is `now_ns` until all that the
 * programs have sent has been served, and never beyond `limit_ns`. Call it in a loop. */
guint64 sim_lockstep_wait(SimLockstep *self, struct pollfd *fds, guint count, guint64 now_ns,
                          guint64 limit_ns, gboolean probe_busy);
