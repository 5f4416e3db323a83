/* SimTruth: what really happened on the board, for tests to hold a profiler against.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/core/blocks.h"
#include "sim/core/bus.h"

#include <json-glib/json-glib.h>

#define SIM_TRUTH_MAX_ROWS 200000 /* in each list of calls or writes */

typedef struct {
    SimTally sleep;
    guint64 polls; /* the host's reads of PCSR */
    guint64 samples_emitted;
    guint64 samples_dropped;
    guint64 packets_dropped; /* of any kind */
    guint64 counters[SIM_COUNTERS];
    guint64 halts;
    guint64 halted_cycles;
    guint64 resets;
    gboolean swo_pin_claimed;     /* by the debugger, from firmware that used it */
    GArray *touched;              /* the settings that the debugger has written */
    GPtrArray *violations;        /* distinct messages, in order */
    GHashTable *peripheral_reads; /* the debugger's addresses, as a set */
} SimTruth;

void sim_truth_init(SimBoard *board);
void sim_truth_clear(SimBoard *board);

/* Records a rule that the host broke. */
void sim_truth_violation(SimBoard *board, const char *format, ...) G_GNUC_PRINTF(2, 3);

void sim_truth_note_peripheral_read(SimBoard *board, guint32 address);

void sim_truth_setting_written(SimBoard *board, const SimDevice *device, const SimSetting *setting,
                               SimOrigin origin, guint32 before);

/* A system reset has wiped whatever the debugger did on the system bus. */
void sim_truth_forget_system_settings(SimBoard *board);
void sim_truth_forget_all_settings(SimBoard *board);

typedef enum {
    SIM_PART_ALL,
    SIM_PART_TRACED,
    SIM_PART_POLLED,
} SimPart;

gint64 sim_truth_part(const SimBoard *board, SimTally tally, SimPart part);

/* A word as the file spells it. The caller frees the text. */
char *sim_truth_hex(guint32 value);
void sim_truth_set_hex(JsonObject *object, const char *name, guint32 value);

gboolean sim_truth_save(SimBoard *board, const char *path, GError **error);
