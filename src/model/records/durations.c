#include "model/records/durations.h"

#include <math.h>

#define CLASS_BITS 9 /* the leading bits that the durations of a class share */

static inline guint ignored_bits(gint64 ns)
{
    return 64 - CLASS_BITS - __builtin_clzll((guint64)ns | 1U << (CLASS_BITS - 1));
}

gint64 swoop_duration_class_start_ns(gint64 ns)
{
    return ns >> ignored_bits(ns) << ignored_bits(ns);
}

/* The slot of the class of `ns`, or the free one where it belongs. */
static inline SwoopDurationClass *slot_of(const SwoopDurations *self, gint64 ns)
{
    guint shift = ignored_bits(ns);
    guint32 number = (shift << (CLASS_BITS - 1)) + (guint32)(ns >> shift);
    guint at = (guint)((guint64)(number * 2654435769U) * self->slot_count >> 32);
    while (self->slots[at].count > 0 && self->slots[at].longest_ns >> shift != ns >> shift)
        at = (at + 1) & (self->slot_count - 1);
    return &self->slots[at];
}

static void reserve(SwoopDurations *self, guint classes)
{
    if (2 * classes <= self->slot_count)
        return;
    g_autofree SwoopDurationClass *old = self->slots;
    guint old_count = self->slot_count;
    self->slot_count = 1U << g_bit_storage(2 * classes - 1);
    self->slots = g_new0(SwoopDurationClass, self->slot_count);
    for (guint i = 0; i < old_count; i++)
        if (old[i].count > 0)
            *slot_of(self, old[i].longest_ns) = old[i];
}

static inline void add_class(SwoopDurations *self, SwoopDurationClass more)
{
    if (G_UNLIKELY(2 * self->class_count >= self->slot_count))
        reserve(self, self->class_count + 1);
    SwoopDurationClass *slot = slot_of(self, more.longest_ns);
    self->class_count += slot->count == 0;
    slot->count += more.count;
    slot->longest_ns = MAX(slot->longest_ns, more.longest_ns);
}

void swoop_durations_clear(SwoopDurations *self)
{
    g_free(self->slots);
    *self = (SwoopDurations){0};
}

void swoop_durations_add(SwoopDurations *self, gint64 ns)
{
    ns = MAX(ns, 0);
    self->min_ns = self->count == 0 ? ns : MIN(self->min_ns, ns);
    self->max_ns = MAX(self->max_ns, ns);
    self->total_ns += (double)ns;
    self->count++;
    add_class(self, (SwoopDurationClass){1, ns});
}

void swoop_durations_merge(SwoopDurations *self, const SwoopDurations *more)
{
    if (more->count == 0)
        return;
    self->min_ns = self->count == 0 ? more->min_ns : MIN(self->min_ns, more->min_ns);
    self->max_ns = MAX(self->max_ns, more->max_ns);
    self->total_ns += more->total_ns;
    self->count += more->count;
    reserve(self, more->class_count);
    for (guint i = 0; i < more->slot_count; i++)
        if (more->slots[i].count > 0)
            add_class(self, more->slots[i]);
}

SWOOP_DEFINE_ORDER(by_length, SwoopDurationClass, longest_ns)

GArray *swoop_durations_classes(const SwoopDurations *self)
{
    GArray *classes =
        g_array_sized_new(FALSE, FALSE, sizeof(SwoopDurationClass), self->class_count);
    for (guint i = 0; i < self->slot_count; i++)
        if (self->slots[i].count > 0)
            g_array_append_val(classes, self->slots[i]);
    g_array_sort(classes, by_length);
    return classes;
}

gboolean swoop_durations_count_over(const SwoopDurations *self, gint64 ns, guint64 *count)
{
    *count = self->min_ns > ns ? self->count : 0;
    if (self->min_ns > ns || self->max_ns <= ns)
        return TRUE;
    for (guint i = 0; i < self->slot_count; i++) {
        SwoopDurationClass class = self->slots[i];
        if (class.longest_ns <= ns)
            continue;
        if (class.count > 1 && swoop_duration_class_start_ns(class.longest_ns) <= ns)
            return FALSE;
        *count += class.count;
    }
    return TRUE;
}

static double percentile(const GArray *classes, guint64 count, guint percent)
{
    guint64 rank = (count * percent + 99) / 100, passed = 0;
    SWOOP_FOR_ARRAY (const SwoopDurationClass, class, classes) {
        passed += class->count;
        if (passed >= rank)
            return (double)class->longest_ns;
    }
    return NAN;
}

SwoopDurationFigures swoop_durations_figures(const SwoopDurations *self)
{
    if (self->count == 0)
        return (SwoopDurationFigures){NAN, NAN, NAN, NAN, NAN, NAN};
    g_autoptr(GArray) classes = swoop_durations_classes(self);
    return (SwoopDurationFigures){self->total_ns,
                                  (double)self->min_ns,
                                  self->total_ns / (double)self->count,
                                  percentile(classes, self->count, 50),
                                  percentile(classes, self->count, 99),
                                  (double)self->max_ns};
}
