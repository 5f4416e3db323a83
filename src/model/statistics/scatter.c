#include "model/statistics/scatter.h"

#include <math.h>
#include <stdlib.h>

#include "model/records/record.h"

#define SINE_BITS 8
#define SINE_STEPS (1 << SINE_BITS)
#define STEP_NS (12 * SWOOP_NS_PER_MS / SINE_STEPS)
#define BITS_PER_SCALE 2

#define EARLY_KEYS 8192
#define MOST_KEYS 16384
#define HOT_DIVISOR 4096 /* a later key needs one sample in so many */

#define FEWEST_WINDOWS 4
#define FEWEST_COARSE_WINDOWS 2
#define GROWTH_RATIO 2.5
#define SLOWEST_GROWTH 4.0 /* of what phases add, from one scale to the next; at most 16 */
#define SINE_LOSS 1.12     /* what is still missed of the errors that last longest */
#define FEW_EVENTS 12
#define BRIEF_WINDOWS 3
#define LONGER_ERRORS_RATIO 3.0
#define LONGER_ERRORS_WEIGHT 2.0
#define OUTLIER_RATIO 9.0   /* of a square to the mean of the others */
#define MEDIAN_SQUARE 0.455 /* of a normal deviate */
#define MEDIAN_EFFICIENCY 0.37
#define FEW_PHASES 12.0
#define MOST_TRIMMED 0.6
#define RHYTHM_RATIO 8.0
#define RHYTHM_Z 1.0
#define CHANCE_Z 2.8 /* how far two variances may differ by chance */

void swoop_scatter_add(SwoopScatter **sum, const SwoopScatter *more)
{
    if (more == NULL)
        return;
    if (*sum == NULL) {
        *sum = g_memdup2(more, sizeof *more);
        return;
    }
    SwoopScatter *to = *sum;
    for (guint scale = 0; scale < SWOOP_SCATTER_SCALES; scale++)
        for (guint i = 0; i < SWOOP_SCATTER_REPLICATES; i++)
            to->replicates[scale][i] += more->replicates[scale][i];
    to->weight += more->weight;
    to->samples += more->samples;
}

typedef struct {
    double value;
    double freedom;
    double trimmed; /* the value, had the largest replicate been no outlier */
    double robust;  /* the value by their median, which a few changes of phase do not move */
} Variance;

static int compare_doubles(const void *left, const void *right)
{
    return SWOOP_COMPARE(*(const double *)left, *(const double *)right);
}

/* A variance that rests on a few of the replicates has fewer degrees of freedom (Satterthwaite). */
static Variance variance_at(const SwoopScatter *part, const SwoopScatter *whole, guint scale,
                            guint64 windows)
{
    double share = part->weight / whole->weight, squares = 0, fourths = 0, largest = 0;
    double sorted[SWOOP_SCATTER_REPLICATES];
    for (guint i = 0; i < SWOOP_SCATTER_REPLICATES; i++) {
        double residual = part->replicates[scale][i] - share * whole->replicates[scale][i];
        squares += sorted[i] = residual * residual;
        largest = MAX(largest, residual * residual);
        fourths += residual * residual * residual * residual;
    }
    double freedom = (double)MIN(windows, SWOOP_SCATTER_REPLICATES);
    if (scale == 1)
        qsort(sorted, SWOOP_SCATTER_REPLICATES, sizeof *sorted, compare_doubles);
    double median = sorted[SWOOP_SCATTER_REPLICATES - 1 - (guint)freedom / 2];
    double usual = (squares - largest) / MAX(freedom - 1, 1);
    double outlying = largest > usual * OUTLIER_RATIO ? largest - usual : 0;
    return (Variance){squares,
                      fourths > 0 ? MIN(freedom, 4 * squares * squares / fourths) : freedom,
                      squares - MIN(outlying, squares * MOST_TRIMMED),
                      scale == 1 ? median * freedom / MEDIAN_SQUARE : 0};
}

static gboolean is_clearly_less(Variance a, Variance b, double z)
{
    double skew = 1 + 4 * z / (a.freedom * a.freedom); /* the logarithm's long lower tail */
    return a.value * skew * exp(z * sqrt(2 / a.freedom + 2 / b.freedom)) < b.value;
}

static Variance pool(Variance own, Variance next, double most)
{
    double weight = next.freedom * (next.value > own.value ? LONGER_ERRORS_WEIGHT : 1);
    double longer = MIN(next.value, most);
    return (Variance){(own.value * own.freedom + longer * weight) / (own.freedom + weight),
                      own.freedom + next.freedom};
}

/* From the finest whose windows outlast the sampler's errors. */
typedef struct {
    Variance at[SWOOP_SCATTER_SCALES];
    guint count;
    guint usable;  /* those with enough windows to be pooled, */
    guint trusted; /* and to count alone */
    double floor;  /* the variance at a still finer scale, or infinity */
} Scales;

/* Errors that last a good part of a window show in full only at the next scale. They never grow as
 * much from scale to scale as the firmware's phases do, whose part is taken off. */
static Variance finest_variance(const Scales *scales)
{
    Variance own = scales->at[0];
    double phases = 0;
    gboolean has_phases = FALSE;
    for (guint i = 1; i < scales->count; i++) {
        double ratio = i == 1 && !isinf(scales->floor) ? GROWTH_RATIO : RHYTHM_RATIO;
        has_phases |= scales->at[i].value > own.value * ratio;
        phases = MAX(phases, (scales->at[i].value - own.value) / SLOWEST_GROWTH / pow(16, i - 1));
    }
    double least = MIN(own.trimmed, MAX(own.value - phases, scales->floor));

    /* The floor misses errors that last from one shift of SWO's grid to the next. */
    if (has_phases && scales->at[1].freedom < FEW_PHASES && own.robust > least)
        return (Variance){MIN(own.robust, own.value), own.freedom * MEDIAN_EFFICIENCY};
    if (has_phases)
        return (Variance){least, own.freedom};
    return scales->usable > 1 ? pool(own, scales->at[1], own.value * LONGER_ERRORS_RATIO) : own;
}

/* Every scale holds the sampling noise, and some also the firmware's own rhythm. Returns a coarser
 * one that is clearly quieter, or 0. */
static guint quietest_scale(const Scales *scales)
{
    guint best = 0;
    for (guint i = 1; i < scales->trusted; i++)
        if (is_clearly_less(scales->at[i], scales->at[best], best == 0 ? CHANCE_Z : RHYTHM_Z))
            best = i;
    return best;
}

static SwoopPrecision precision_of(Variance variance, const SwoopScatter *part,
                                   const SwoopScatter *whole)
{
    double binomial = part->weight * MAX(whole->weight - part->weight, 0);
    return (SwoopPrecision){variance.value > 0 ? binomial / (variance.value * SINE_LOSS) : INFINITY,
                            variance.freedom};
}

gboolean swoop_scatter_precision(const SwoopScatter *part, const SwoopScatter *whole,
                                 const guint64 windows[SWOOP_SCATTER_SCALES], guint finest,
                                 SwoopPrecision measured[2])
{
    if (part == NULL || whole == NULL || part->samples >= whole->samples ||
        windows[finest] < FEWEST_WINDOWS)
        return FALSE;
    Scales scales = {.floor = INFINITY};
    if (finest > 0)
        scales.floor = variance_at(part, whole, finest - 1, windows[finest - 1]).value;
    for (guint scale = finest; scale < SWOOP_SCATTER_SCALES; scale++) {
        /* The windows at the ends may be nearly empty. */
        guint64 full = windows[scale];
        if (scale > finest && full <= FEWEST_WINDOWS)
            full = MIN(full, (windows[scale - 1] + 1) / 4);
        scales.at[scales.count++] = variance_at(part, whole, scale, MAX(full, 1));
        scales.usable += full >= FEWEST_COARSE_WINDOWS;
        scales.trusted += full >= FEWEST_WINDOWS;
    }

    Variance fine = finest_variance(&scales);
    guint quietest = quietest_scale(&scales);

    /* A handful of events may lie where one scale's sine is low, and show no rhythm. The next
     * scale would take a phase for one, unless the part is too brief to have phases. */
    double lesser = MIN(part->weight, whole->weight - part->weight);
    gboolean brief = lesser * (double)windows[0] < BRIEF_WINDOWS * whole->weight;
    if (scales.usable > 1 &&
        lesser * lesser < FEW_EVENTS * MAX(scales.at[0].value, brief ? scales.at[1].value : 0)) {
        fine = (Variance){pool(scales.at[0], scales.at[1], INFINITY).value, scales.at[0].freedom};
        quietest = 0;
    }
    measured[0] = precision_of(quietest > 0 ? scales.at[quietest] : fine, part, whole);
    measured[1] = precision_of(fine, part, whole);
    return TRUE;
}

void swoop_scatter_table_init(SwoopScatterTable *self)
{
    *self = (SwoopScatterTable){g_array_new(FALSE, TRUE, sizeof(gint32)),
                                g_array_new(FALSE, FALSE, sizeof(guint32)),
                                g_array_new(FALSE, TRUE, sizeof(SwoopScatter))};
}

static GArray *copy_array(GArray *array, gboolean zeroed)
{
    GArray *copy = g_array_sized_new(FALSE, zeroed, g_array_get_element_size(array), array->len);
    return g_array_append_vals(copy, array->data, array->len);
}

void swoop_scatter_table_copy(SwoopScatterTable *copy, const SwoopScatterTable *self)
{
    *copy = *self;
    copy->slots = copy_array(self->slots, TRUE);
    copy->keys = copy_array(self->keys, FALSE);
    copy->scatters = copy_array(self->scatters, TRUE);
}

void swoop_scatter_table_clear(SwoopScatterTable *self)
{
    g_array_unref(self->slots);
    g_array_unref(self->keys);
    g_array_unref(self->scatters);
}

/* Its mean square is 1. */
static const float *sine(void)
{
    static float table[SINE_STEPS];
    static gsize made;
    if (g_once_init_enter(&made)) {
        for (guint i = 0; i < SINE_STEPS; i++)
            table[i] = (float)(G_SQRT2 * sin(2 * G_PI * (i + 0.5) / SINE_STEPS));
        g_once_init_leave(&made, 1);
    }
    return table;
}

/* From SplitMix64's mixer, so that the same samples always give the same intervals. */
static float sign_of(guint64 window, guint scale)
{
    guint64 bits = (window * SWOOP_SCATTER_SCALES + scale) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits >> 63 ? 1 : -1;
}

static inline SwoopScatter *scatter_of(SwoopScatterTable *self, guint32 key)
{
    if (key >= self->slots->len)
        g_array_set_size(self->slots, key + 1);
    gint32 *slot = &g_array_index(self->slots, gint32, key);
    if (*slot <= 0) {
        guint count = self->keys->len;
        if (count == MOST_KEYS ||
            (count >= EARLY_KEYS && (guint64)(-(--*slot)) <= self->samples / HOT_DIVISOR))
            return NULL;
        g_array_append_val(self->keys, key);
        g_array_set_size(self->scatters, count + 1);
        *slot = (gint32)count + 1;
    }
    return &g_array_index(self->scatters, SwoopScatter, *slot - 1);
}

void swoop_scatter_table_add(SwoopScatterTable *self, const guint32 *keys, const gint64 *times_ns,
                             gsize count, double weight)
{
    const float *shape = sine();
    for (gsize i = 0; i < count; i++, self->samples++) {
        SwoopScatter *scatter = scatter_of(self, keys[i]);
        if (scatter == NULL)
            continue;
        guint64 step =
            (times_ns != NULL ? (guint64)times_ns[i] : self->samples * SWOOP_NS_PER_MS) / STEP_NS;
        for (guint scale = 0; scale < SWOOP_SCATTER_SCALES; scale++, step >>= BITS_PER_SCALE) {
            guint64 window = step >> SINE_BITS;
            if (G_UNLIKELY(window + 1 != self->numbers[scale])) {
                self->numbers[scale] = window + 1;
                self->signs[scale] = sign_of(window, scale);
                self->windows[scale]++;
            }
            scatter->replicates[scale][window % SWOOP_SCATTER_REPLICATES] +=
                (float)weight * self->signs[scale] * shape[step % SINE_STEPS];
        }
        scatter->weight += weight;
        scatter->samples++;
    }
}
