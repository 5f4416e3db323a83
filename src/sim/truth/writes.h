/* SimWrites: the firmware's stores to the variables of --writes, and to stimulus ports.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/truth/truth.h"

typedef struct SimVariable SimVariable;

typedef struct {
    guint64 cycle;
    guint32 value;
    guint8 port, size, sent;
} SimStimulus;

typedef struct {
    SimVariable *variables; /* parallel to the config's `written` */
    guint count;
    GArray *stimulus; /* of SimStimulus */
} SimWrites;

void sim_writes_init(SimBoard *board);
void sim_writes_clear(SimBoard *board);

/* FALSE unless these are 1, 2, 4 or 8 bytes of RAM. */
gboolean sim_writes_start(SimBoard *board, guint index, guint32 address, guint size);
void sim_writes_hook(SimBoard *board); /* in a new Unicorn engine */

void sim_writes_note_stimulus(SimBoard *board, const SimStimulus *stimulus);

JsonObject *sim_writes_describe(const SimBoard *board);
JsonArray *sim_writes_describe_stimulus(const SimBoard *board);
