/* The events command. */

#include "base/units.h"
#include "cli/cli.h"
#include "export/report/events-report.h"

#define WIDTH 11

static void add_cell(GString *out, const char *text)
{
    g_string_append_printf(out, "%*s%s", (int)MAX(WIDTH - g_utf8_strlen(text, -1), 1), "", text);
}

static void add_row(GString *out, const SwoopEvents *events, const SwoopSpanTotal *row,
                    gboolean with_waits)
{
    SwoopDurationFigures own = swoop_durations_figures(&row->own);
    SwoopDurationFigures waited = swoop_durations_figures(&row->waited);
    const double times[] = {own.min, own.mean, own.max, waited.mean, waited.max};
    SwoopEventTexts texts = swoop_events_texts(events, row);
    add_cell(out, texts.count.text);
    add_cell(out, texts.rate.text);
    add_cell(out, texts.total.text);
    for (gsize i = 0; i < (with_waits ? 5 : 3); i++)
        add_cell(out, swoop_format_duration(times[i]).text);
    g_string_append_printf(out, "  %s", row->name);
    if (row->own.count > 0 && row->own.count < row->count)
        g_string_append_printf(out, " (times of %s)", swoop_format_count(row->own.count).text);
    g_string_append_c(out, '\n');
}

static char *table_text(const SwoopEvents *events, guint limit)
{
    static const char *const titles[] = {"Count", "Rate", "Total",     "Min",
                                         "Mean",  "Max",  "Mean wait", "Max wait"};
    const GArray *rows = events->rows;
    GString *out = g_string_new(NULL);
    if (rows->len == 0)
        return g_string_free(out, FALSE);
    gboolean with_waits = FALSE;
    for (guint i = 0; i < rows->len; i++)
        with_waits = with_waits || g_array_index(rows, SwoopSpanTotal, i).waited.count > 0;

    for (gsize i = 0; i < (with_waits ? 8 : 6); i++)
        add_cell(out, titles[i]);
    g_string_append(out, "  Name\n");
    for (guint i = 0; i < MIN(rows->len, limit); i++)
        add_row(out, events, &g_array_index(rows, SwoopSpanTotal, i), with_waits);
    if (limit < rows->len)
        g_string_append_printf(out, "%*s  and %s more (see --limit)\n", WIDTH, "",
                               swoop_format_count(rows->len - limit).text);
    return g_string_free(out, FALSE);
}

/* Events need no PC samples, nor always an ELF. */
static GPtrArray *warnings_of(const SwoopProfile *profile, const SwoopEvents *events)
{
    GPtrArray *warnings = swoop_warnings_new();
    SWOOP_FOR_POINTERS (const SwoopWarning, warning, profile->warnings)
        if (!g_str_equal(warning->code, SWOOP_WARNING_NO_SAMPLES) &&
            !g_str_equal(warning->code, SWOOP_WARNING_OUTSIDE_ELF))
            swoop_warnings_add(warnings, warning->code, "%s", warning->message);
    if (events->rows->len == 0 && swoop_warnings_find(warnings, SWOOP_WARNING_NO_EVENTS) == NULL)
        swoop_warnings_add(warnings, SWOOP_WARNING_NO_EVENTS, "%s",
                           swoop_query_has_range(&profile->query)
                               ? "No interrupt or event begins in this time range."
                               : "There are no interrupts or events here. Record with --exceptions "
                                 "to trace the interrupts.");
    return warnings;
}

SwoopExit swoop_cli_events(SwoopRequest *request, GError **error)
{
    request->query.detail = SWOOP_DETAIL_NAMES;
    g_autoptr(SwoopSession) session = swoop_cli_load(request, error);
    g_autoptr(SwoopProfile) profile =
        session != NULL ? swoop_cli_profile(request, session, error) : NULL;
    g_autoptr(SwoopEvents) events =
        profile != NULL ? swoop_events_new(session, &request->query, error) : NULL;
    if (events == NULL)
        return SWOOP_EXIT_FAILED;

    g_autoptr(GPtrArray) warnings = warnings_of(profile, events);
    guint limit = swoop_cli_limit(request);
    g_autofree char *text = request->output == SWOOP_OUTPUT_JSON
                                ? swoop_events_json(events, warnings, limit)
                            : request->output == SWOOP_OUTPUT_CSV ? swoop_events_csv(events, limit)
                                                                  : table_text(events, limit);
    gboolean printed = swoop_cli_print(text, error);
    swoop_cli_print_warnings(profile->program, warnings);
    return printed ? SWOOP_EXIT_DONE : SWOOP_EXIT_FAILED;
}
