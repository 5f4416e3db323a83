#include "base/units.h"

#include <math.h>
#include <string.h>

#include "base/error.h"

typedef struct {
    const char *suffix;
    double factor;
} Unit;

static gboolean parse_quantity(const char *text, const Unit *units, double limit, double *value)
{
    /* strtod alone would also take signs, hex, "inf" and "nan". */
    if (!g_ascii_isdigit(text[text[0] == '.']) || g_ascii_strncasecmp(text, "0x", 2) == 0)
        return FALSE;
    char *rest;
    double number = g_ascii_strtod(text, &rest);
    rest += *rest == ' ';
    for (; units->suffix != NULL; units++) {
        if (strcmp(rest, units->suffix) == 0) {
            *value = round(number * units->factor);
            return *value <= limit;
        }
    }
    return FALSE;
}

gboolean swoop_parse_time(const char *text, gint64 *ns, GError **error)
{
    static const Unit units[] = {{"ns", 1},   {"us", 1e3},   {"µs", 1e3},   {"ms", 1e6}, {"s", 1e9},
                                 {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}, {NULL, 0}};
    double value = 0;
    if (strcmp(text, "0") != 0 && !parse_quantity(text, units, 4e18, &value))
        return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                          "“%s” is not a time. Give a number and a unit: 500ms, 10s or 2m.", text);
    *ns = (gint64)value;
    return TRUE;
}

gboolean swoop_parse_rate(const char *text, guint64 *hz, GError **error)
{
    static const Unit units[] = {{"", 1},    {"Hz", 1},    {"k", 1e3}, {"K", 1e3},   {"kHz", 1e3},
                                 {"M", 1e6}, {"MHz", 1e6}, {"G", 1e9}, {"GHz", 1e9}, {NULL, 0}};
    double value = 0;
    if (!parse_quantity(text, units, G_MAXUINT32, &value) || value < 1)
        return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                          "“%s” is not a rate from 1 to 4G. Give one such as 72M or 921600.", text);
    *hz = (guint64)value;
    return TRUE;
}

gboolean swoop_parse_word_address(const char *text, guint64 *address, GError **error)
{
    if (g_ascii_strncasecmp(text, "0x", 2) == 0 &&
        g_ascii_string_to_unsigned(text + 2, 16, 1, G_MAXUINT32, address, NULL) &&
        *address % 4 == 0)
        return TRUE;
    return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                      "“%s” is not a word's address, such as 0x20000400.", text);
}

SwoopQuantity swoop_format_count(guint64 count)
{
    char digits[24];
    SwoopQuantity out = {0};
    int length = g_snprintf(digits, sizeof digits, "%" G_GUINT64_FORMAT, count);
    for (int i = 0, at = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            out.text[at++] = ',';
        out.text[at++] = digits[i];
    }
    return out;
}

SwoopQuantity swoop_format_samples(guint64 count)
{
    SwoopQuantity out = swoop_format_count(count);
    g_strlcat(out.text, count == 1 ? " sample" : " samples", sizeof out.text);
    return out;
}

static SwoopQuantity quantity(const char *prefix, const char *format, double value,
                              const char *suffix)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    SwoopQuantity out;
    g_snprintf(out.text, sizeof out.text, "%s%s%s", prefix,
               g_ascii_formatd(number, sizeof number, format, value), suffix);
    return out;
}

SwoopQuantity swoop_format_share(double share, int digits)
{
    char format[8];
    g_snprintf(format, sizeof format, "%%.%df", digits);
    double least = pow(10, -digits);
    if (share > 0 && share * 100 < least / 2)
        return quantity("<", format, least, "%");
    return quantity("", format, share * 100, "%");
}

SwoopQuantity swoop_format_time(gint64 ns)
{
    if (ns > 0 && ns < 1000)
        return quantity("", "%.0f", (double)ns, " ns");
    if (ns > 0 && ns < 999500)
        return quantity("", "%.3g", ns / 1e3, " µs");
    if (ns > 0 && ns < 999500000)
        return quantity("", "%.3g", ns / 1e6, " ms");
    if (ns < G_GINT64_CONSTANT(59950000000))
        return quantity("", "%.1f", ns / 1e9, " s");

    SwoopQuantity out;
    gint64 s = llround(ns / 1e9);
    if (s < 3600)
        g_snprintf(out.text, sizeof out.text, "%d min %02d s", (int)(s / 60), (int)(s % 60));
    else
        g_snprintf(out.text, sizeof out.text, "%d h %02d min", (int)(s / 3600), (int)(s / 60 % 60));
    return out;
}

SwoopQuantity swoop_format_duration(double ns)
{
    if (isnan(ns))
        return (SwoopQuantity){"–"};
    return ns < 0.5 ? (SwoopQuantity){"0"} : swoop_format_time(llround(MIN(ns, 1e18)));
}

SwoopQuantity swoop_format_frequency(double per_s)
{
    if (isnan(per_s))
        return (SwoopQuantity){"–"};
    if (per_s < 99.95)
        return quantity("", per_s < 0.001 ? "%.1g" : "%.3g", per_s, "/s");
    SwoopQuantity out = swoop_format_count(llround(MIN(per_s, 1e18)));
    g_strlcat(out.text, "/s", sizeof out.text);
    return out;
}

SwoopQuantity swoop_format_instant(gint64 ns, gint64 step_ns)
{
    int digits = 0;
    gint64 unit_ns = 1000000000;
    for (; unit_ns > MAX(step_ns, 1); unit_ns /= 10)
        digits++;
    gint64 units = (ABS(ns) + unit_ns / 2) / unit_ns, per_s = 1000000000 / unit_ns;
    gint64 s = units / per_s;
    char fraction[16] = "";
    if (digits > 0)
        g_snprintf(fraction, sizeof fraction, ".%0*d", digits, (int)(units % per_s));

    SwoopQuantity out;
    const char *sign = ns < 0 ? "-" : "";
    if (s < 60)
        g_snprintf(out.text, sizeof out.text, "%s%d%s s", sign, (int)s, fraction);
    else if (s < 3600)
        g_snprintf(out.text, sizeof out.text, "%s%d:%02d%s", sign, (int)(s / 60), (int)(s % 60),
                   fraction);
    else
        g_snprintf(out.text, sizeof out.text, "%s%d:%02d:%02d%s", sign, (int)(s / 3600),
                   (int)(s / 60 % 60), (int)(s % 60), fraction);
    return out;
}

SwoopQuantity swoop_format_rate(guint64 hz, const char *unit)
{
    double scale = hz >= 1000000 ? 1e6 : hz >= 1000 ? 1e3 : 1;
    SwoopQuantity out = quantity("", "%.4g", hz / scale,
                                 scale > 1e3 ? " M"
                                 : scale > 1 ? " k"
                                             : " ");
    g_strlcat(out.text, unit, sizeof out.text);
    return out;
}
