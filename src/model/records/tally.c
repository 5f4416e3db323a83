#include "model/records/tally.h"

#define SAMPLES_AHEAD 32

SwoopTally *swoop_tally_new(void)
{
    SwoopTally *self = g_new0(SwoopTally, 1);
    self->samples = g_array_new(FALSE, TRUE, sizeof(guint64));
    return self;
}

SwoopTally *swoop_tally_copy(const SwoopTally *self)
{
    SwoopTally *copy = g_memdup2(self, sizeof *self);
    copy->samples = g_array_copy(self->samples);
    return copy;
}

void swoop_tally_free(SwoopTally *self)
{
    g_array_unref(self->samples);
    g_free(self);
}

guint64 *swoop_tally_reserve(SwoopTally *self, guint32 key_count)
{
    if (self->samples->len < key_count)
        g_array_set_size(self->samples, key_count);
    return (guint64 *)(void *)self->samples->data;
}

void swoop_tally_add(SwoopTally *self, const SwoopSamples *samples, guint32 key_count)
{
    guint64 *counts = swoop_tally_reserve(self, key_count);
    const guint32 *keys = samples->keys;
    const gsize count = samples->count;
    if (samples->weights != NULL) {
        for (gsize i = 0; i < count; i++)
            counts[keys[i]] += samples->weights[i];
    } else {
        for (gsize i = 0; i < count; i++) {
            __builtin_prefetch(&counts[keys[MIN(i + SAMPLES_AHEAD, count - 1)]], 1);
            counts[keys[i]]++;
        }
    }
}

guint64 swoop_tally_marks(const SwoopTally *self, int core, SwoopMarkKind kind)
{
    guint64 sum = 0;
    for (int other = 0; other < SWOOP_MAX_CORES; other++)
        if (other == 0 || other == core || core <= 0)
            sum += self->marks[other][kind];
    return sum;
}
