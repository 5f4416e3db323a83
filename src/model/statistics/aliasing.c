#include "model/statistics/aliasing.h"

#define FEWEST_SAMPLES 256
#define FEWEST_PERIODS 8
#define STRAY_DIVISOR 50 /* jitter moves a sample at a function's edge, one time in so many */
#define EARLY_EXCERPTS 8
#define STARTS 8 /* the places in an excerpt's first half at which a lock may begin */
#define LEAST_LOCKED_SHARE 0.4

/* Boyer and Moore's vote finds the value that most of them have, if there is one. */
static guint count_minority(const guint32 *values, guint count)
{
    guint32 leader = 0;
    guint lead = 0, others = 0;
    for (guint i = 0; i < count; i++) {
        leader = lead == 0 ? values[i] : leader;
        lead = values[i] == leader ? lead + 1 : lead - 1;
    }
    for (guint i = 0; i < count; i++)
        others += values[i] != leader;
    return others;
}

/* Each is compared with the first period, since a slow drift looks periodic from close by. */
static gboolean repeats(const guint32 *values, guint count, guint period, guint strays)
{
    for (guint i = period, phase = 0; i < count; i++, phase = phase + 1 < period ? phase + 1 : 0)
        if (values[i] != values[phase] && strays-- == 0)
            return FALSE;
    return TRUE;
}

/* The shortest, or 0. A mostly sleeping core repeats itself by chance, so the allowance is a share
 * of the other samples. */
static guint period_of(const guint32 *values, guint count)
{
    guint strays = count_minority(values, count) / STRAY_DIVISOR;
    for (guint period = 1; period < SWOOP_UNLOCKED_PHASES && period <= count / FEWEST_PERIODS;
         period++)
        if (repeats(values, count, period, strays))
            return period;
    return 0;
}

/* Addresses within one function can cycle at a single point of the period, so functions give the
 * phases. But staying in one function is no sign of a lock unless the addresses repeat. */
static guint phases_of(const guint32 *keys, const guint32 *functions, guint count)
{
    guint phases = period_of(functions, count);
    return phases == 1 && period_of(keys, count) == 0 ? 0 : phases;
}

/* A long sleep that ends is a phase of the firmware. One that never does may hide its work. */
static void examine(const SwoopAliasing *self, const SwoopKeys *keys, SwoopKeyGroups *groups,
                    double times, SwoopExcerptTotals *totals)
{
    guint count = self->count, start = 0, phases = 0;
    g_autofree guint32 *functions = g_new(guint32, count);
    for (guint i = 0; i < count; i++)
        functions[i] = swoop_key_groups_leader(groups, self->keys[i]);
    for (guint i = 0; i <= STARTS && phases == 0; i++) {
        start = count * i / STARTS / 2;
        phases = phases_of(self->keys + start, functions + start, count - start);
    }

    double samples = (count - start) * times;
    totals->examined += count * times;
    if (phases == 1 && swoop_keys_get(keys, self->keys[start])->activity == SWOOP_ACTIVITY_SLEEP) {
        totals->asleep = (start == 0 ? totals->asleep : 0) + samples;
        return;
    }
    totals->asleep = 0;
    if (phases > 0) {
        totals->locked += samples;
        totals->over_phases += samples / phases;
    }
}

/* Later excerpts are examined ever more seldom, and each stands for those that were passed over. */
static guint64 stride_of(guint64 excerpt)
{
    return (guint64)1 << (g_bit_storage(excerpt / EARLY_EXCERPTS * 2 + 1) - 1);
}

void swoop_aliasing_add(SwoopAliasing *self, const SwoopSamples *samples, const SwoopKeys *keys,
                        SwoopKeyGroups *groups)
{
    for (gsize i = 0; i < samples->count;) {
        guint64 stride = stride_of(self->excerpts);
        if (self->excerpts % stride != 0) {
            guint skipped = MIN(samples->count - i, SWOOP_EXCERPT_SAMPLES - self->count);
            self->count += skipped;
            i += skipped;
        } else {
            const SwoopKey *key = swoop_keys_get(keys, samples->keys[i]);
            if (self->excerpts == 0 && self->count == 0)
                self->core = key->core;
            if (key->core == self->core && key->activity != SWOOP_ACTIVITY_UNAVAILABLE)
                self->keys[self->count++] = samples->keys[i];
            if (self->count == SWOOP_EXCERPT_SAMPLES)
                examine(self, keys, groups, (double)stride, &self->totals);
            i++;
        }
        if (self->count == SWOOP_EXCERPT_SAMPLES) {
            self->count = 0;
            self->excerpts++;
        }
    }
}

SwoopLock swoop_aliasing_lock(const SwoopAliasing *self, const SwoopKeys *keys,
                              SwoopKeyGroups *groups)
{
    SwoopExcerptTotals totals = self->totals;
    if (self->count >= FEWEST_SAMPLES && self->excerpts % stride_of(self->excerpts) == 0)
        examine(self, keys, groups, 1, &totals);
    double locked = totals.locked + totals.asleep;
    if (locked == 0 || locked < totals.examined * LEAST_LOCKED_SHARE)
        return (SwoopLock){0};
    return (SwoopLock){locked / totals.examined, locked / (totals.over_phases + totals.asleep)};
}
