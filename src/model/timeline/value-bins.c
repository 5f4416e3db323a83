#include "model/timeline/value-bins.h"

#include <string.h>

static void merge(SwoopValueBin *self, const SwoopValueType *type, const SwoopValueBin *later)
{
    if (!later->has_readings)
        return;
    swoop_value_spread_merge(&self->spread, type, &later->spread);
    *self = (SwoopValueBin){self->spread, TRUE, later->last_kind, later->last};
}

void swoop_value_bins_add(SwoopValueBins *self, gint64 bin, const SwoopReading *reading)
{
    if (bin >= SWOOP_BIN_COUNT)
        return;
    SwoopValueBin *it = bin < 0 ? &self->before : &self->at[bin];
    if (reading->kind != SWOOP_READING_UNKNOWN)
        swoop_value_spread_add(&it->spread, self->variable->type, reading->value);
    *it = (SwoopValueBin){it->spread, TRUE, reading->kind, reading->value};
}

void swoop_value_bins_add_summary(SwoopValueBins *self, gint64 first_bin, gint64 last_bin,
                                  const SwoopTrackSummary *summary)
{
    SwoopValueBin all = {{summary->numbers > 0, summary->min_bits, summary->max_bits},
                         TRUE,
                         summary->last_kind,
                         summary->last_bits};
    for (gint64 bin = MAX(first_bin, 0); bin <= MIN(last_bin, SWOOP_BIN_COUNT - 1); bin++)
        merge(&self->at[bin], self->variable->type, &all);
}

void swoop_value_bins_widen(SwoopValueBins *self)
{
    for (gsize bin = 0; bin < SWOOP_BIN_COUNT / 2; bin++) {
        self->at[bin] = self->at[2 * bin];
        merge(&self->at[bin], self->variable->type, &self->at[2 * bin + 1]);
    }
    memset(&self->at[SWOOP_BIN_COUNT / 2], 0, sizeof self->at / 2);
}

void swoop_value_bins_slide(SwoopValueBins *self, gsize count)
{
    for (gsize bin = 0; bin < count; bin++)
        merge(&self->before, self->variable->type, &self->at[bin]);
    memmove(self->at, self->at + count, (SWOOP_BIN_COUNT - count) * sizeof *self->at);
    memset(self->at + SWOOP_BIN_COUNT - count, 0, count * sizeof *self->at);
}

SwoopValueSpread *swoop_value_bins_cut(const SwoopValueBins *self, guint first, guint count,
                                       gint64 newest)
{
    SwoopValueSpread *spreads = g_new0(SwoopValueSpread, count);
    const SwoopValueBin *held = &self->before;
    for (guint bin = 0; bin < first + count; bin++) {
        gboolean holds = held->has_readings &&
                         (held->last_kind == SWOOP_READING_TRACED ||
                          (held->last_kind == SWOOP_READING_POLLED && (gint64)bin <= newest));
        if (bin >= first)
            spreads[bin - first] = self->at[bin].spread;
        if (bin >= first && holds)
            swoop_value_spread_add(&spreads[bin - first], self->variable->type, held->last);
        held = self->at[bin].has_readings ? &self->at[bin] : held;
    }
    return spreads;
}
