/* SimWatch: the cycles spent under each value of one word of memory. Given a kernel's pointer to
 * the running thread, these are the threads' true shares.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/truth/truth.h"

typedef struct SimWatched SimWatched;

typedef struct {
    const guint8 *word; /* NULL without --watch */
    GHashTable *values; /* of SimWatched */
    SimWatched *current;
} SimWatch;

void sim_watch_clear(SimBoard *board);

/* FALSE unless the word is in memory. */
gboolean sim_watch_start(SimBoard *board, guint32 address);

/* These need a `word`. */
guint32 sim_watch_value(const SimBoard *board);
void sim_watch_charge(SimBoard *board, guint64 cycles, gboolean asleep);
JsonObject *sim_watch_describe(SimBoard *board, SimPart part);
