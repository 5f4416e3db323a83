#include "model/session/key-groups.h"

struct SwoopKeyGroups {
    const SwoopKeys *keys;
    const SwoopProgram *program;
    SwoopKeys *groups; /* with a function's index plus one, or 0, in place of the address */
    GArray *of_key;    /* guint32 */
    GArray *leaders;   /* guint32, by group */
};

SwoopKeyGroups *swoop_key_groups_new(const SwoopKeys *keys, const SwoopProgram *program)
{
    return SWOOP_NEW(SwoopKeyGroups, keys, program, swoop_keys_new(),
                     g_array_new(FALSE, FALSE, sizeof(guint32)),
                     g_array_new(FALSE, FALSE, sizeof(guint32)));
}

void swoop_key_groups_free(SwoopKeyGroups *self)
{
    swoop_keys_free(self->groups);
    g_array_unref(self->of_key);
    g_array_unref(self->leaders);
    g_free(self);
}

static void catch_up(SwoopKeyGroups *self)
{
    for (guint32 id = self->of_key->len; id < swoop_keys_count(self->keys); id++) {
        SwoopKey key = *swoop_keys_get(self->keys, id);
        const SwoopFunction *function = swoop_program_function_at(
            self->program, swoop_program_unalias(self->program, key.address));
        key.address = function != NULL ? function->index + 1 : 0;
        guint32 group = swoop_keys_intern(self->groups, &key);
        g_array_append_val(self->of_key, group);
        if (group == self->leaders->len)
            g_array_append_val(self->leaders, id);
    }
}

guint32 swoop_key_groups_leader(SwoopKeyGroups *self, guint32 key)
{
    catch_up(self);
    return g_array_index(self->leaders, guint32, g_array_index(self->of_key, guint32, key));
}

static guint64 *fold(const SwoopKeyGroups *self, const SwoopTally *tally)
{
    guint64 *sums = g_new0(guint64, self->leaders->len + 1);
    for (guint32 id = 0; tally != NULL && id < MIN(tally->samples->len, self->of_key->len); id++)
        sums[g_array_index(self->of_key, guint32, id)] +=
            g_array_index(tally->samples, guint64, id);
    return sums;
}

GArray *swoop_key_groups_count(SwoopKeyGroups *self, const SwoopTally *tally,
                               const SwoopTally *earlier)
{
    catch_up(self);
    g_autofree guint64 *sums = fold(self, tally);
    g_autofree guint64 *earlier_sums = fold(self, earlier);
    GArray *counts = g_array_new(FALSE, FALSE, sizeof(SwoopKeyCount));
    for (guint32 group = 0; group < self->leaders->len; group++) {
        SwoopKeyCount count = {g_array_index(self->leaders, guint32, group), sums[group],
                               earlier != NULL ? sums[group] - earlier_sums[group] : 0};
        if (count.samples > 0)
            g_array_append_val(counts, count);
    }
    return counts;
}

GArray *swoop_tally_count_keys(const SwoopTally *tally, const SwoopTally *earlier)
{
    GArray *counts = g_array_new(FALSE, FALSE, sizeof(SwoopKeyCount));
    for (guint32 id = 0; id < tally->samples->len; id++) {
        guint64 samples = swoop_tally_get(tally, id);
        SwoopKeyCount count = {id, samples,
                               earlier != NULL ? samples - swoop_tally_get(earlier, id) : 0};
        if (samples > 0)
            g_array_append_val(counts, count);
    }
    return counts;
}
