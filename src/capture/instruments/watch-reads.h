/* SwoopWatchReads: one list of reads that takes several rounds of readings of some variables, and
 * what each round proves.
 *
 * Ownership: borrows the core. Threading: belongs to the probe's thread.
 */
#pragma once

#include "elf/variables/watch.h"
#include "target/core.h"

/* Where a variable lies, by its pointers as they were last read. */
typedef struct {
    const SwoopWatch *watch;
    const GArray *memory; /* SwoopExtent: RAM that may lie outside the usual regions */
    guint followed;       /* of its hops */
    guint32 pointers[SWOOP_MAX_HOPS];
} SwoopWatchPlace;

/* Whether it takes more than one word to know its value. */
gboolean swoop_watch_place_is_wide(const SwoopWatchPlace *self);

typedef enum {
    SWOOP_WATCH_READ,
    SWOOP_WATCH_UNSURE,   /* it changed or moved meanwhile, or the bus may have been asleep */
    SWOOP_WATCH_FLICKERS, /* a word of it changed and changed back */
    SWOOP_WATCH_NOWHERE,  /* a pointer is null, or leads where reading might do harm */
} SwoopWatchVerdict;

typedef struct SwoopWatchReads SwoopWatchReads;

/* `*saw_dead_bus` is the caller's to keep: it is set once memory has read wrongly in sleep. */
SwoopWatchReads *swoop_watch_reads_new(SwoopCore *core, gboolean *saw_dead_bus);
void swoop_watch_reads_free(SwoopWatchReads *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopWatchReads, swoop_watch_reads_free)

void swoop_watch_reads_add(SwoopWatchReads *self, const SwoopWatchPlace *place);

/* Takes `*rounds`, or as many as fit into `most_words` and at least one, and says how many. */
gboolean swoop_watch_reads_run(SwoopWatchReads *self, guint *rounds, guint most_words,
                               GError **error);

/* It brings the place's pointers up to date. */
SwoopWatchVerdict swoop_watch_reads_judge(const SwoopWatchReads *self, guint round,
                                          SwoopWatchPlace *place, guint64 *value);
