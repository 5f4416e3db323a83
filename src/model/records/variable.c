#include "model/records/variable.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define LARGEST_PLAIN 1e16 /* a number is written without an exponent between these two */
#define SMALLEST_PLAIN 1e-4

void swoop_value_spread_add(SwoopValueSpread *self, const SwoopValueType *type, guint64 value)
{
    value = swoop_value_cut(type, value);
    if (!isfinite(swoop_value_number(type, value))) {
        self->has_others = TRUE;
        self->other = value;
        return;
    }
    if (!self->has_numbers)
        self->min = self->max = value;
    self->has_numbers = TRUE;
    swoop_value_widen(type, &self->min, &self->max, value);
}

void swoop_value_spread_merge(SwoopValueSpread *self, const SwoopValueType *type,
                              const SwoopValueSpread *more)
{
    if (more->has_numbers) {
        swoop_value_spread_add(self, type, more->min);
        swoop_value_spread_add(self, type, more->max);
    }
    if (more->has_others)
        swoop_value_spread_add(self, type, more->other);
}

char *swoop_value_spread_label(const SwoopValueSpread *self, const SwoopValueType *type)
{
    g_autofree char *min = swoop_value_label(type, self->min);
    g_autofree char *max = swoop_value_label(type, self->max);
    GString *text = g_string_new(self->has_numbers ? min : "");
    if (self->has_numbers && self->min != self->max)
        g_string_append_printf(text, " to %s", max);
    if (self->has_others)
        g_string_append_printf(text, "%s%s", self->has_numbers ? ", and " : "",
                               swoop_value_digits(type, self->other).text);
    return g_string_free(text, text->len == 0);
}

void swoop_value_totals_add(SwoopValueTotals *self, const SwoopValueType *type,
                            const SwoopReading *reading)
{
    if (reading->kind == SWOOP_READING_UNKNOWN)
        return;
    guint64 value = swoop_value_cut(type, reading->value);
    if (swoop_value_totals_count(self) == 0)
        self->min = self->max = value;
    swoop_value_widen(type, &self->min, &self->max, value);
    self->last = value;
    self->sum += swoop_value_number(type, value);
    ++*(reading->kind == SWOOP_READING_TRACED ? &self->traced : &self->polled);
}

double swoop_value_totals_mean(const SwoopValueTotals *self)
{
    guint64 count = swoop_value_totals_count(self);
    return count > 0 ? (double)(self->sum / (long double)count) : NAN;
}

const char *swoop_value_totals_method(const SwoopValueTotals *self)
{
    if (self->traced > 0)
        return self->polled > 0 ? "both" : "every write";
    return self->polled > 0 ? "polled" : NULL;
}

SwoopVariableInfo swoop_variable_copy(const SwoopVariableInfo *variable)
{
    SwoopVariableInfo copy = *variable;
    copy.name = g_strdup(variable->name);
    copy.type = swoop_value_type_ref(variable->type);
    return copy;
}

void swoop_variable_clear(SwoopVariableInfo *self)
{
    g_free(self->name);
    swoop_value_type_unref(self->type);
}

gboolean swoop_value_type_has_states(const SwoopValueType *type)
{
    return type->enumerators->len > 0 || type->encoding == SWOOP_ENCODING_BOOLEAN;
}

gboolean swoop_value_is_nan(const SwoopValueType *type, guint64 value)
{
    return type->encoding == SWOOP_ENCODING_FLOAT && isnan(swoop_value_number(type, value));
}

gboolean swoop_value_is_less(const SwoopValueType *type, guint64 a, guint64 b)
{
    if (type->encoding == SWOOP_ENCODING_FLOAT)
        return swoop_value_number(type, a) < swoop_value_number(type, b);
    if (type->encoding == SWOOP_ENCODING_SIGNED)
        return swoop_value_signed(type, a) < swoop_value_signed(type, b);
    return a < b;
}

void swoop_value_widen(const SwoopValueType *type, guint64 *min, guint64 *max, guint64 value)
{
    if (swoop_value_is_less(type, value, *min) || swoop_value_is_nan(type, *min))
        *min = value;
    if (swoop_value_is_less(type, *max, value) || swoop_value_is_nan(type, *max))
        *max = value;
}

static SwoopQuantity with_digits(double number, char conversion, int digits)
{
    SwoopQuantity out;
    char format[16];
    g_snprintf(format, sizeof format, "%%.%d%c", digits, conversion);
    g_ascii_formatd(out.text, sizeof out.text, format, number);
    return out;
}

static SwoopQuantity fewest_digits(double number, gboolean is_single)
{
    if (isnan(number))
        return (SwoopQuantity){"NaN"};
    if (isinf(number))
        return number > 0 ? (SwoopQuantity){"Infinity"} : (SwoopQuantity){"-Infinity"};
    int digits = 1;
    double back;
    for (;; digits++) {
        back = g_ascii_strtod(with_digits(number, 'g', digits).text, NULL);
        if (digits == DBL_DECIMAL_DIG || (is_single ? (float)back : back) == number)
            break;
    }
    SwoopQuantity shortest = with_digits(number, 'g', digits);
    gboolean is_plain = fabs(back) >= SMALLEST_PLAIN && fabs(back) < LARGEST_PLAIN;
    return is_plain && strchr(shortest.text, 'e') != NULL ? with_digits(back, 'f', 0) : shortest;
}

SwoopQuantity swoop_double_digits(double number)
{
    return fewest_digits(number, FALSE);
}

SwoopQuantity swoop_value_digits(const SwoopValueType *type, guint64 value)
{
    if (type->encoding == SWOOP_ENCODING_FLOAT)
        return fewest_digits(swoop_value_number(type, value), type->bits == 32);
    SwoopQuantity out;
    if (type->encoding == SWOOP_ENCODING_SIGNED)
        g_snprintf(out.text, sizeof out.text, "%" G_GINT64_FORMAT, swoop_value_signed(type, value));
    else
        g_snprintf(out.text, sizeof out.text, "%" G_GUINT64_FORMAT, value);
    return out;
}

char *swoop_value_label(const SwoopValueType *type, guint64 value)
{
    const char *enumerator = swoop_value_enumerator(type, value);
    if (enumerator != NULL)
        return g_strdup(enumerator);
    if (type->encoding == SWOOP_ENCODING_BOOLEAN && value <= 1)
        return g_strdup(value ? "true" : "false");
    if (type->encoding == SWOOP_ENCODING_POINTER)
        return g_strdup_printf("0x%08" G_GINT64_MODIFIER "x", value);
    return g_strdup(swoop_value_digits(type, value).text);
}

SwoopQuantity swoop_value_mean_label(const SwoopValueTotals *totals)
{
    double mean = swoop_value_totals_mean(totals);
    if (swoop_value_totals_count(totals) == 0)
        return (SwoopQuantity){"–"};
    if (!isfinite(mean))
        return swoop_double_digits(mean);
    return fabs(mean) >= 1e5 && fabs(mean) < LARGEST_PLAIN ? with_digits(mean, 'f', 0)
                                                           : with_digits(mean, 'g', 6);
}
