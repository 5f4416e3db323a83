#include "model/statistics/sampling.h"

#include "model/session/session-private.h"

static void sampling_clear(gpointer data)
{
    SwoopSampling *self = data;
    swoop_weights_clear(&self->weights);
    swoop_scatter_table_clear(&self->scatter);
}

SwoopSampling *swoop_sampling_new(SwoopSession *session)
{
    SwoopSampling *self = g_rc_box_new0(SwoopSampling);
    self->session = session;
    swoop_weights_init(&self->weights);
    swoop_scatter_table_init(&self->scatter);
    return self;
}

void swoop_sampling_unref(SwoopSampling *self)
{
    g_rc_box_release_full(self, sampling_clear);
}

/* A variance is well known long before the millionth sample. So only the runs of a chunk's length
 * that are numbered 0, 1, 8, 64 and so on are studied. Returns how many samples come before the
 * next of those. */
static guint64 samples_to_pass(const SwoopSampling *self)
{
    guint64 run = self->samples / SWOOP_CHUNK_MAX_SAMPLES, next = 1;
    while (next < run)
        next *= 8;
    return run == 0 || run == next ? 0 : next * SWOOP_CHUNK_MAX_SAMPLES - self->samples;
}

static void study(SwoopSampling *self, const SwoopSamples *samples, double weight)
{
    if (samples->weights != NULL) /* counts have no order */
        return;
    SwoopSession *session = self->session;
    swoop_scatter_table_add(&self->scatter, samples->keys, samples->times_ns, samples->count,
                            weight);
    if (swoop_settings_may_lock(&session->settings))
        swoop_aliasing_add(&self->aliasing, samples, session->keys, session->groups);
}

static void take_weighed(const SwoopSamples *samples, double weight, gpointer data)
{
    SwoopSampling *self = data;
    for (SwoopSamples rest = *samples; rest.count > 0;) {
        SwoopSamples some = rest;
        some.count =
            MIN(rest.count, SWOOP_CHUNK_MAX_SAMPLES - self->samples % SWOOP_CHUNK_MAX_SAMPLES);
        if (self->weights.weighing || samples_to_pass(self) == 0)
            study(self, &some, weight);
        self->samples += some.count;
        rest = swoop_samples_skip(&rest, some.count);
    }
}

void swoop_sampling_add_samples(SwoopSampling *self, const SwoopSamples *samples)
{
    if (samples->times_ns == NULL) {
        take_weighed(samples, 1, self);
        return;
    }
    if (swoop_session_is_host_paced(self->session))
        swoop_weights_start(&self->weights);
    swoop_weights_add(&self->weights, samples, take_weighed, self);
}

void swoop_sampling_add_mark(SwoopSampling *self, const SwoopMark *mark)
{
    swoop_weights_add_mark(&self->weights, mark);
}

gboolean swoop_sampling_skip(SwoopSampling *self, guint64 count, SwoopRange covered)
{
    if (samples_to_pass(self) < count || swoop_session_is_host_paced(self->session) ||
        (covered.from_ns != SWOOP_NO_TIME && !swoop_weights_skip(&self->weights, count, covered)))
        return FALSE;
    self->samples += count;
    return TRUE;
}

void swoop_sampling_add_weighed(SwoopSampling *self, const SwoopSamples *samples, double weight,
                                gint64 shift_ns)
{
    swoop_weights_add_weighed(&self->weights, samples, weight);
    for (gsize i = 0; samples->weights == NULL && i < samples->count; i++)
        swoop_scatter_table_add(&self->scatter, &samples->keys[i],
                                &(gint64){samples->times_ns[i] + shift_ns}, 1, weight);
}

SwoopSampling *swoop_sampling_copy(const SwoopSampling *self)
{
    SwoopSampling *copy = (g_rc_box_dup)(sizeof *self, self);
    swoop_weights_copy(&copy->weights, &self->weights);
    swoop_scatter_table_copy(&copy->scatter, &self->scatter);
    return copy;
}

SwoopSampling *swoop_sampling_settle(SwoopSampling *self)
{
    if (self->weights.block.keys->len == 0)
        return g_rc_box_acquire(self);
    SwoopSampling *copy = swoop_sampling_copy(self);
    swoop_weights_finish(&copy->weights, take_weighed, copy);
    return copy;
}

static guint32 leader_of(SwoopKeyGroups *groups, guint32 key)
{
    return groups != NULL ? swoop_key_groups_leader(groups, key) : key;
}

GHashTable *swoop_sampling_scatters(const SwoopSampling *self, SwoopKeyGroups *groups)
{
    GHashTable *sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < self->scatter.keys->len; i++) {
        gpointer key =
            GUINT_TO_POINTER(leader_of(groups, g_array_index(self->scatter.keys, guint32, i)));
        SwoopScatter *known = g_hash_table_lookup(sums, key), *sum = known;
        swoop_scatter_add(&sum, &g_array_index(self->scatter.scatters, SwoopScatter, i));
        if (known == NULL)
            g_hash_table_insert(sums, key, sum);
    }
    return sums;
}

double *swoop_sampling_excess(const SwoopSampling *self, SwoopKeyGroups *groups)
{
    double *sums = g_new0(double, swoop_keys_count(self->session->keys));
    for (guint32 key = 0; key < self->weights.excess->len; key++)
        sums[leader_of(groups, key)] += g_array_index(self->weights.excess, double, key);
    return sums;
}
