/* The variables command. */
#include "model/selection/variables.h"

#include <stdio.h>

#include "cli/cli.h"
#include "export/report/variables-report.h"
#include "model/selection/condition.h"

#define COLUMNS 10 /* the last only for a part of the session */
#define FIRST_NUMBER 2
#define LAST_NUMBER 7

static void add_cells(GPtrArray *cells, const SwoopVariables *variables,
                      const SwoopVariableInfo *row)
{
    const SwoopValueTotals *totals = &row->totals;
    guint64 count = swoop_value_totals_count(totals);
    g_autofree char *held = swoop_value_spread_label(&totals->held, row->type);
    char *const texts[COLUMNS] = {
        g_strdup(row->name),
        g_strdup(row->type->name),
        g_strdup(swoop_format_count(count).text),
        g_strdup(swoop_format_frequency(swoop_variables_rate(variables, row)).text),
        count > 0 ? swoop_value_label(row->type, totals->min) : g_strdup("–"),
        g_strdup(swoop_value_mean_label(totals).text),
        count > 0 ? swoop_value_label(row->type, totals->max) : g_strdup("–"),
        count > 0 ? swoop_value_label(row->type, totals->last) : g_strdup("–"),
        g_strdup(count > 0 ? swoop_value_totals_method(totals) : "–"),
        g_strdup(held != NULL ? held : "–")};
    for (guint i = 0; i < COLUMNS; i++)
        g_ptr_array_add(cells, texts[i]);
}

static char *table_text(const SwoopVariables *variables, guint limit)
{
    static const char *const titles[COLUMNS] = {"Variable", "Type", "Count", "Rate", "Min",
                                                "Mean",     "Max",  "Last",  "Read", "Held"};
    guint last = variables->is_part ? COLUMNS - 1 : COLUMNS - 2;
    guint shown = MIN(variables->rows->len, limit);
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < COLUMNS && shown > 0; i++)
        g_ptr_array_add(cells, g_strdup(titles[i]));
    for (guint i = 0; i < shown; i++)
        add_cells(cells, variables, &g_array_index(variables->rows, SwoopVariableInfo, i));

    glong widths[COLUMNS] = {0};
    for (guint i = 0; i < cells->len; i++)
        widths[i % COLUMNS] = MAX(widths[i % COLUMNS], g_utf8_strlen(cells->pdata[i], -1));
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < cells->len; i++) {
        const char *text = cells->pdata[i];
        guint column = i % COLUMNS;
        int spare = (int)(widths[column] - g_utf8_strlen(text, -1));
        if (column > last)
            continue;
        if (column == last)
            g_string_append_printf(out, "%s\n", text);
        else if (column >= FIRST_NUMBER && column <= LAST_NUMBER)
            g_string_append_printf(out, "%*s%s  ", spare, "", text);
        else
            g_string_append_printf(out, "%s%*s  ", text, spare, "");
    }
    if (shown < variables->rows->len)
        g_string_append_printf(out, "and %s more (see --limit)\n",
                               swoop_format_count(variables->rows->len - shown).text);
    return g_string_free(out, FALSE);
}

gboolean swoop_cli_print_variables(const SwoopRequest *request, SwoopSession *session,
                                   GError **error)
{
    if (request->output != SWOOP_OUTPUT_TABLE || swoop_session_variables(session)->len == 0)
        return TRUE;
    g_autoptr(SwoopVariables) variables = swoop_variables_new(session, &request->query, NULL);
    if (variables == NULL) /* the profile above has said why, and is unfiltered too */
        variables = swoop_variables_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES), error);
    g_autofree char *text = variables != NULL ? table_text(variables, G_MAXUINT) : NULL;
    return text != NULL && swoop_cli_print("\n", error) && swoop_cli_print(text, error);
}

/* Variables need no PC samples, nor an ELF. */
static GPtrArray *warnings_of(const SwoopProfile *profile)
{
    GPtrArray *warnings = swoop_warnings_new();
    SWOOP_FOR_POINTERS (const SwoopWarning, warning, profile->warnings)
        if (!g_str_equal(warning->code, SWOOP_WARNING_NO_SAMPLES) &&
            !g_str_equal(warning->code, SWOOP_WARNING_OUTSIDE_ELF))
            swoop_warnings_add(warnings, warning->code, "%s", warning->message);
    return warnings;
}

static gboolean print_values(const SwoopRequest *request, SwoopSession *session,
                             GPtrArray *warnings, GError **error)
{
    guint limit = swoop_cli_limit(request);
    SwoopValuesJob job = {session,
                          &request->query,
                          swoop_session_find_variable(session, request->values, error),
                          request->output == SWOOP_OUTPUT_JSON  ? SWOOP_VALUES_JSON
                          : request->output == SWOOP_OUTPUT_CSV ? SWOOP_VALUES_CSV
                                                                : SWOOP_VALUES_TABLE,
                          limit < G_MAXUINT ? limit : G_MAXUINT64,
                          warnings};
    g_autoptr(SwoopSink) out =
        job.variable != NULL ? swoop_sink_open("-", FALSE, request->stop, error) : NULL;
    return out != NULL && swoop_values_write(&job, out, error);
}

static gboolean print_totals(const SwoopRequest *request, SwoopSession *session,
                             GPtrArray *warnings, GError **error)
{
    g_autoptr(SwoopVariables) variables = swoop_variables_new(session, &request->query, error);
    if (variables == NULL)
        return FALSE;
    guint limit = swoop_cli_limit(request);
    g_autofree char *text =
        request->output == SWOOP_OUTPUT_JSON  ? swoop_variables_json(variables, warnings, limit)
        : request->output == SWOOP_OUTPUT_CSV ? swoop_variables_csv(variables, limit)
                                              : table_text(variables, limit);
    if (variables->rows->len == 0)
        fputs("note: There are no variables here. Record them with --watch.\n", stderr);
    return swoop_cli_print(text, error);
}

SwoopExit swoop_cli_variables(SwoopRequest *request, GError **error)
{
    request->config.keep_samples |= request->values != NULL;
    g_autoptr(SwoopSession) session = swoop_cli_load(request, error);
    g_autoptr(SwoopProfile) profile =
        session != NULL ? swoop_cli_range_profile(request, session, error) : NULL;
    if (profile == NULL)
        return SWOOP_EXIT_FAILED;
    g_autoptr(GPtrArray) warnings = warnings_of(profile);
    gboolean printed =
        (request->values != NULL ? print_values : print_totals)(request, session, warnings, error);
    swoop_cli_print_warnings(profile->program, warnings);
    return printed ? SWOOP_EXIT_DONE : SWOOP_EXIT_FAILED;
}
