#include "cli/table.h"

#include <math.h>
#include <string.h>

#include "base/units.h"
#include "model/selection/selection.h"
#include "model/stacks/call-path.h"

#define WIDEST_NAME 48
#define MOST_MOMENTS 16

static void add_totals(GString *out, const SwoopProfile *profile)
{
    const SwoopCounts *counts = &profile->counts;
    const SwoopProfileParts *parts = &profile->parts;
    g_autofree char *line = swoop_profile_describe(profile);
    g_autofree char *stretches = swoop_query_describe_stretches(&profile->query);
    g_autofree char *runs = swoop_profile_describe_runs(profile);
    g_string_append_printf(out, "%s\n", line);
    if (stretches != NULL)
        g_string_append_printf(out, "Only %s%s%s\n", stretches, runs != NULL ? ": " : "",
                               runs != NULL ? runs : "");
    g_string_append(out, swoop_format_samples(counts->samples).text);
    if (profile->span_ns != SWOOP_NO_TIME)
        g_string_append_printf(out, " in %s", swoop_format_time(profile->span_ns).text);
    if (counts->samples > 0)
        g_string_append_printf(
            out, ": load %s, sleep %s, outside the ELF %s",
            swoop_format_share(swoop_profile_load(profile).value, 1).text,
            swoop_format_share(swoop_profile_fraction_of_all(profile, &parts->sleep), 1).text,
            swoop_format_share(swoop_profile_fraction_of_all(profile, &parts->outside), 1).text);
    if (counts->idle > 0)
        g_string_append_printf(
            out, ", idle code %s",
            swoop_format_share(swoop_profile_fraction_of_all(profile, &parts->idle), 1).text);
    if (counts->unavailable > 0)
        g_string_append_printf(out, "; %s unavailable",
                               swoop_format_count(counts->unavailable).text);
    g_string_append_c(out, '\n');
}

static void add_moments(GString *out, const GArray *moments)
{
    if (moments->len > 0)
        g_string_append_printf(out, "\n%13s %10s  Boot\n", "Time (ms)", "Within");
    for (guint i = 0; i < MIN(moments->len, MOST_MOMENTS); i++) {
        const SwoopMoment *moment = &g_array_index(moments, SwoopMoment, i);
        g_autofree char *text = swoop_moment_describe(moment);
        char time[G_ASCII_DTOSTR_BUF_SIZE], bound[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(
            out, "%13s %10s  %s\n",
            g_ascii_formatd(time, sizeof time, "%.2f", (double)moment->time_ns / 1e6),
            g_ascii_formatd(bound, sizeof bound, "%.2f",
                            ceil((double)moment->bound_ns / 1e4) / 100),
            text);
    }
    if (moments->len > MOST_MOMENTS)
        g_string_append_printf(out, "%24s  and %s more (see --format json)\n", "",
                               swoop_format_count(moments->len - MOST_MOMENTS).text);
}

static char *name_of(const SwoopRow *row, SwoopGrouping by)
{
    GString *name = g_string_new(row->thread != NULL       ? row->thread->name
                                 : by == SWOOP_BY_THREAD   ? SWOOP_UNKNOWN_THREAD
                                 : row->short_name != NULL ? row->short_name
                                                           : SWOOP_OUTSIDE_NAME);
    if (row->idle)
        g_string_append(name, " [idle]");
    if (row->function != NULL && row->function->isr)
        g_string_append(name, " [ISR]");
    for (guint level = row->inlined_count; level > 0; level--)
        g_string_append_printf(name, " > %s", row->inlined[level - 1].short_name);
    return g_string_free(name, FALSE);
}

static void add_padded(GString *out, const char *text, guint width)
{
    g_string_append_printf(out, "  %s%*s", text,
                           (int)MAX((glong)width - g_utf8_strlen(text, -1), 0), "");
}

static void add_row(GString *out, const SwoopProfile *profile, const SwoopRow *row,
                    SwoopGrouping by, guint name_width)
{
    g_string_append_printf(out, "%13s %8s", swoop_format_count(row->samples).text,
                           swoop_format_share(row->share.value, 2).text);
    if (swoop_rows_have_ordinary(profile))
        g_string_append_printf(out, " %9s",
                               isnan(row->ordinary_share.value)
                                   ? "-"
                                   : swoop_format_share(row->ordinary_share.value, 2).text);
    if (swoop_rows_have_totals(profile, by))
        g_string_append_printf(out, " %8s", swoop_format_share(row->total_share.value, 2).text);
    if (profile->live)
        g_string_append_printf(
            out, " %7s",
            swoop_format_share((double)row->recent / MAX(profile->recent.samples, 1), 1).text);
    if (by == SWOOP_BY_ADDRESS && row->has_address)
        g_string_append_printf(out, "  0x%08" G_GINT64_MODIFIER "x", row->address);
    else if (by == SWOOP_BY_ADDRESS)
        add_padded(out, "-", strlen("0x00000000"));

    const char *file = row->location.file;
    if (by != SWOOP_BY_FILE) {
        g_autofree char *name = name_of(row, by);
        add_padded(out, name, file != NULL ? name_width : 0);
    }
    if (file != NULL || by == SWOOP_BY_FILE)
        g_string_append_printf(out, "  %s", file != NULL ? file : "(no line information)");
    if (file != NULL && row->location.line > 0)
        g_string_append_printf(out, ":%u", row->location.line);
    g_string_append_c(out, '\n');
}

char *swoop_table_text(const SwoopProfile *profile, GArray *rows, SwoopGrouping by, guint limit)
{
    GString *out = g_string_new(NULL);
    add_totals(out, profile);
    if (profile->target_counts->len > 0 && !profile->live) {
        g_autofree char *target_counts = swoop_target_counts_text(profile->target_counts);
        g_string_append_printf(out, "\n%s", target_counts);
    }
    if (!profile->live)
        add_moments(out, profile->moments);
    guint shown = MIN(rows->len, limit), name_width = strlen("Function");
    if (shown == 0)
        return g_string_free(out, FALSE);
    for (guint i = 0; i < shown; i++) {
        g_autofree char *name = name_of(&g_array_index(rows, SwoopRow, i), by);
        name_width = CLAMP(g_utf8_strlen(name, -1), name_width, WIDEST_NAME);
    }

    g_string_append_printf(out, "\n%13s %8s%s%s%s%s", "Samples", "Share",
                           swoop_rows_have_ordinary(profile) ? "  Ordinary" : "",
                           swoop_rows_have_totals(profile, by) ? "    Total" : "",
                           profile->live ? "  Recent" : "",
                           by == SWOOP_BY_ADDRESS ? "  Address   " : "");
    if (by != SWOOP_BY_FILE && by != SWOOP_BY_THREAD)
        add_padded(out, "Function", name_width);
    g_string_append(out, by == SWOOP_BY_THREAD                           ? "  Thread\n"
                         : by == SWOOP_BY_LINE || by == SWOOP_BY_ADDRESS ? "  Line\n"
                                                                         : "  File\n");
    for (guint i = 0; i < shown; i++)
        add_row(out, profile, &g_array_index(rows, SwoopRow, i), by, name_width);
    if (shown < rows->len)
        g_string_append_printf(out, "%13s  and %s more%s\n", "",
                               swoop_format_count(rows->len - shown).text,
                               profile->live ? "" : " (see --limit)");
    return g_string_free(out, FALSE);
}
