/* SwoopTally: how many samples each key has, and how many marks each core has, over some time. */
#pragma once

#include "model/records/record.h"

typedef struct {
    GArray *samples; /* guint64, by key id; keys past its end have none */
    guint64 marks[SWOOP_MAX_CORES][SWOOP_N_MARK_KINDS];
} SwoopTally;

SwoopTally *swoop_tally_new(void);
SwoopTally *swoop_tally_copy(const SwoopTally *self);
void swoop_tally_free(SwoopTally *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopTally, swoop_tally_free)

/* Makes room for `key_count` keys, and returns the counts to add to. */
guint64 *swoop_tally_reserve(SwoopTally *self, guint32 key_count);

/* Every key in `samples` must be below `key_count`. */
void swoop_tally_add(SwoopTally *self, const SwoopSamples *samples, guint32 key_count);

/* The marks that concern a core. A core of 0 or less stands for every one. */
guint64 swoop_tally_marks(const SwoopTally *self, int core, SwoopMarkKind kind);

static inline guint64 swoop_tally_get(const SwoopTally *self, guint32 key)
{
    return key < self->samples->len ? g_array_index(self->samples, guint64, key) : 0;
}
