#include "model/statistics/weights.h"

#include <math.h>

#define BLOCK_NS (25 * SWOOP_NS_PER_MS)
#define FEWEST_IN_BLOCK 64
#define WIDEST_RATIO 1e6
#define ROUNDING 1e-9
#define CHANCE_Z 3.5

typedef struct {
    gint64 time_ns;
    gboolean is_gap;
} Boundary;

void swoop_weights_init(SwoopWeights *self)
{
    *self = (SwoopWeights){g_array_new(FALSE, FALSE, sizeof(Boundary)), .begin_ns = SWOOP_NO_TIME,
                           .last_weight = 1, .excess = g_array_new(FALSE, TRUE, sizeof(double))};
    swoop_chunk_init(&self->block);
}

void swoop_weights_copy(SwoopWeights *copy, const SwoopWeights *self)
{
    *copy = *self;
    copy->marks = g_array_copy(self->marks);
    copy->excess = g_array_append_vals(g_array_new(FALSE, TRUE, sizeof(double)), self->excess->data,
                                       self->excess->len);
    swoop_chunk_init(&copy->block);
    SwoopSamples held = swoop_chunk_samples(&self->block, 0);
    swoop_chunk_append(&copy->block, &held);
}

void swoop_weights_clear(SwoopWeights *self)
{
    g_array_unref(self->marks);
    g_array_unref(self->excess);
    swoop_chunk_clear(&self->block);
}

void swoop_weights_add_mark(SwoopWeights *self, const SwoopMark *mark)
{
    /* A boot is polled, which a file that is being opened shows in no other way. */
    if (mark->time_ns == SWOOP_NO_TIME ||
        (mark->kind != SWOOP_MARK_GAP && mark->kind != SWOOP_MARK_RATE &&
         mark->kind != SWOOP_MARK_BOOT))
        return;
    g_array_append_vals(self->marks, &(Boundary){mark->time_ns, mark->kind == SWOOP_MARK_GAP}, 1);
    self->marks_sorted = FALSE;
}

static int latest_first(gconstpointer left, gconstpointer right)
{
    gint64 a = ((const Boundary *)left)->time_ns, b = ((const Boundary *)right)->time_ns;
    return SWOOP_COMPARE(b, a);
}

static Boundary next_mark(SwoopWeights *self)
{
    if (!self->marks_sorted)
        g_array_sort(self->marks, latest_first);
    self->marks_sorted = TRUE;
    return self->marks->len > 0 ? g_array_index(self->marks, Boundary, self->marks->len - 1)
                                : (Boundary){G_MAXINT64};
}

/* A stored time may be anything. */
static gint64 time_at(const SwoopSamples *samples, gsize index)
{
    return CLAMP(samples->times_ns[index], 0, SWOOP_MAX_TIME_NS);
}

static void extend_block(SwoopWeights *self, double count, gint64 first_ns, gint64 last_ns)
{
    if (self->block_count == 0)
        self->first_ns = first_ns;
    if (self->begin_ns == SWOOP_NO_TIME)
        self->begin_ns = first_ns;
    self->last_ns = last_ns;
    self->block_count += count;
}

static double weigh(SwoopWeights *self, double length_ns)
{
    if (length_ns <= 0)
        return self->last_weight;
    double period_ns = length_ns / self->block_count;
    if (self->unit_ns == 0)
        self->unit_ns = period_ns;
    return CLAMP(period_ns / self->unit_ns, 1 / WIDEST_RATIO, WIDEST_RATIO);
}

/* Without an `end_ns`, the last sample lasts as long as the others. */
static void weigh_block(SwoopWeights *self, gint64 end_ns)
{
    double count = self->block_count;
    if (count > 0) {
        double length_ns = (double)(MAX(end_ns, self->last_ns) - self->begin_ns);
        if (end_ns == SWOOP_NO_TIME)
            length_ns += (double)(self->last_ns - self->first_ns) / MAX(count - 1, 1);
        double weight = self->weighing ? weigh(self, length_ns) : 1;
        self->unweighed_ns += self->weighing ? 0 : length_ns;
        self->last_weight = weight;
        self->blocks++;
        self->samples += count;
        self->weight += count * weight;
        self->squared_weights += count * weight * weight;
        self->begin_ns = MAX(end_ns, self->last_ns);
    }
    if (end_ns == SWOOP_NO_TIME)
        self->begin_ns = SWOOP_NO_TIME;
    self->block_count = 0;
}

/* Returns how many samples they count for. */
static double add_excess(SwoopWeights *self, const SwoopSamples *samples, double weight)
{
    double all = 0;
    for (gsize i = 0; i < samples->count; i++) {
        double count = samples->weights != NULL ? (double)samples->weights[i] : 1;
        if (samples->keys[i] >= self->excess->len)
            g_array_set_size(self->excess, samples->keys[i] + 1);
        g_array_index(self->excess, double, samples->keys[i]) += (weight - 1) * count;
        all += count;
    }
    return all;
}

void swoop_weights_add_weighed(SwoopWeights *self, const SwoopSamples *samples, double weight)
{
    double count = add_excess(self, samples, weight);
    self->samples += count;
    self->weight += count * weight;
}

static void end_block(SwoopWeights *self, gint64 end_ns, SwoopWeighedFunc func, gpointer data)
{
    weigh_block(self, end_ns);
    SwoopSamples held = swoop_chunk_samples(&self->block, 0);
    add_excess(self, &held, self->last_weight);
    if (held.count > 0)
        func(&held, self->last_weight, data);
    swoop_chunk_reset(&self->block);
}

void swoop_weights_start(SwoopWeights *self)
{
    if (self->weighing)
        return;
    if (self->block_count > 0)
        weigh_block(self, SWOOP_NO_TIME);
    if (self->unweighed_ns > 0)
        self->unit_ns = self->unweighed_ns / self->samples;
    self->weighing = TRUE;
}

/* A block's time never reaches to the mark: samples are timed by another clock than marks, so a few
 * can lie in a gap, and must not stand for it. */
static void pass_marks(SwoopWeights *self, gint64 time_ns, SwoopWeighedFunc func, gpointer data)
{
    for (Boundary mark; (mark = next_mark(self)).time_ns <= time_ns;) {
        g_array_set_size(self->marks, self->marks->len - 1);
        end_block(self, SWOOP_NO_TIME, func, data);
        if (!mark.is_gap) {
            self->rate_changed = TRUE;
            swoop_weights_start(self);
        }
    }
}

static gboolean block_is_full(const SwoopWeights *self, gsize more, gint64 first_ns, gint64 next_ns)
{
    return self->weighing && self->block.keys->len + more >= FEWEST_IN_BLOCK &&
           next_ns - first_ns >= BLOCK_NS;
}

/* How many of the samples belong to the present block. */
static gsize count_in_block(SwoopWeights *self, const SwoopSamples *samples)
{
    gint64 mark_ns = next_mark(self).time_ns;
    if (!self->weighing && mark_ns == G_MAXINT64)
        return samples->count;
    gint64 first_ns = self->block_count > 0 ? self->first_ns : time_at(samples, 0);
    gsize count = 0;
    while (count < samples->count && time_at(samples, count) < mark_ns &&
           !block_is_full(self, count, first_ns, time_at(samples, count)))
        count++;
    return count;
}

void swoop_weights_add(SwoopWeights *self, const SwoopSamples *samples, SwoopWeighedFunc func,
                       gpointer data)
{
    for (SwoopSamples rest = *samples; rest.count > 0;) {
        gint64 next_ns = time_at(&rest, 0);
        pass_marks(self, next_ns, func, data);
        SwoopSamples some = rest;
        some.count = count_in_block(self, &rest);
        if (self->weighing)
            some.count = swoop_chunk_append(&self->block, &some);
        else
            func(&some, 1, data);
        if (some.count == 0) { /* the two blocks share the pause between them */
            end_block(self, (self->last_ns + next_ns) / 2, func, data);
            continue;
        }
        double count = (double)some.count;
        for (gsize i = 0; some.weights != NULL && i < some.count; i++)
            count += (double)some.weights[i] - 1;
        extend_block(self, count, next_ns, time_at(&some, some.count - 1));
        rest = swoop_samples_skip(&rest, some.count);
    }
}

void swoop_weights_finish(SwoopWeights *self, SwoopWeighedFunc func, gpointer data)
{
    end_block(self, SWOOP_NO_TIME, func, data);
}

gboolean swoop_weights_skip(SwoopWeights *self, guint64 count, SwoopRange covered)
{
    if (self->weighing || next_mark(self).time_ns < covered.until_ns)
        return FALSE;
    extend_block(self, (double)count, MAX(covered.from_ns, 0), MAX(covered.until_ns - 1, 0));
    return TRUE;
}

/* Between blocks of samples at random times, the spread times the count follows chi-squared. */
gboolean swoop_weights_are_uneven(const SwoopWeights *self, gboolean beyond_chance)
{
    if (!self->weighing || self->blocks < 2 || self->weight <= 0)
        return FALSE;
    double spread = self->squared_weights * self->samples / (self->weight * self->weight) - 1;
    if (!beyond_chance || self->rate_changed)
        return spread > ROUNDING;
    return sqrt(2 * MAX(spread, 0) * self->samples) > sqrt(2 * self->blocks) + CHANCE_Z;
}
