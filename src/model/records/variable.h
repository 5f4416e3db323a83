/* SwoopVariableInfo: a watched variable or a marker's value, with the totals of its readings. */
#pragma once

#include "base/units.h"
#include "elf/variables/value-type.h"
#include "model/records/record.h"

#define SWOOP_SEVERAL_CORES (-1)

/* The values that a variable had during some time. */
typedef struct {
    gboolean has_numbers;
    guint64 min, max; /* of the finite ones */
    gboolean has_others;
    guint64 other; /* one that is not finite */
} SwoopValueSpread;

void swoop_value_spread_add(SwoopValueSpread *self, const SwoopValueType *type, guint64 value);
void swoop_value_spread_merge(SwoopValueSpread *self, const SwoopValueType *type,
                              const SwoopValueSpread *more);

/* For people: "RUN", "3 to 7", "3 to 7, and NaN"; NULL if it has no value. */
char *swoop_value_spread_label(const SwoopValueSpread *self, const SwoopValueType *type);

/* Of the known readings. The values mean nothing while there are none. */
typedef struct {
    guint64 traced;
    guint64 polled;
    long double sum; /* which no sum of doubles overflows */
    guint64 min;     /* these two are NaN only if all readings are */
    guint64 max;
    guint64 last;

    /* All that it is known to have been in the chosen time, also by a write that came earlier. Only
     * a query fills this in. */
    SwoopValueSpread held;
} SwoopValueTotals;

void swoop_value_totals_add(SwoopValueTotals *self, const SwoopValueType *type,
                            const SwoopReading *reading);

static inline guint64 swoop_value_totals_count(const SwoopValueTotals *self)
{
    return self->traced + self->polled;
}

/* NAN without readings. */
double swoop_value_totals_mean(const SwoopValueTotals *self);

/* "every write", "polled" or "both"; NULL without readings. */
const char *swoop_value_totals_method(const SwoopValueTotals *self);

typedef struct {
    char *name; /* fit to show */
    SwoopValueType *type;
    int core; /* as in its readings, or SWOOP_SEVERAL_CORES */
    SwoopValueTotals totals;
    gint64 last_ns; /* of its last reading of any kind, or SWOOP_NO_TIME */
    SwoopReadingKind last_kind;
} SwoopVariableInfo;

SwoopVariableInfo swoop_variable_copy(const SwoopVariableInfo *variable);
void swoop_variable_clear(SwoopVariableInfo *self);

/* Whether its values are states, with names, rather than quantities: an enum's or a boolean's. */
gboolean swoop_value_type_has_states(const SwoopValueType *type);

gboolean swoop_value_is_nan(const SwoopValueType *type, guint64 value);

/* Exact for every type. FALSE if either is NaN. */
gboolean swoop_value_is_less(const SwoopValueType *type, guint64 a, guint64 b);

/* Widens the span from `*min` to `*max` to hold a value. NaN gives way to any number. */
void swoop_value_widen(const SwoopValueType *type, guint64 *min, guint64 *max, guint64 value);

/* In decimal: all of an integer's digits, and the fewest that give the same float. Those that are
 * not finite are "NaN", "Infinity" and "-Infinity". */
SwoopQuantity swoop_value_digits(const SwoopValueType *type, guint64 value);
SwoopQuantity swoop_double_digits(double number);

/* For people: an enumerator's name, true or false, a pointer in hex, or else its digits. */
char *swoop_value_label(const SwoopValueType *type, guint64 value);

/* For people: to six digits, or a dash without readings. */
SwoopQuantity swoop_value_mean_label(const SwoopValueTotals *totals);
