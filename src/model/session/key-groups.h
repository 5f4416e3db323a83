/* SwoopKeyGroups: a session's keys, with those taken together that differ only in where within one
 * function they lie. Most queries need no more, and there are far fewer groups than keys.
 *
 * Threading: belongs to its session's thread.
 */
#pragma once

#include "elf/image/program.h"
#include "model/records/keys.h"
#include "model/records/tally.h"

typedef struct SwoopKeyGroups SwoopKeyGroups;

/* It borrows both. */
SwoopKeyGroups *swoop_key_groups_new(const SwoopKeys *keys, const SwoopProgram *program);
void swoop_key_groups_free(SwoopKeyGroups *self);

/* The first key of this key's group, which stands for them all. */
guint32 swoop_key_groups_leader(SwoopKeyGroups *self, guint32 key);

/* The samples of one key, or of the group that it leads. */
typedef struct {
    guint32 key;
    guint64 samples;
    guint64 recent;
} SwoopKeyCount;

/* These give an array of SwoopKeyCount, without those that have no samples. `recent` counts what
 * came after `earlier`, and is 0 if that is NULL. */
GArray *swoop_key_groups_count(SwoopKeyGroups *self, const SwoopTally *tally,
                               const SwoopTally *earlier);
GArray *swoop_tally_count_keys(const SwoopTally *tally, const SwoopTally *earlier);
