/* The stack-use command. */
#include <stdio.h>

#include "cli/cli.h"
#include "cli/grid.h"
#include "export/report/stack-use-report.h"

/* Each note comes once, after the threads that it is about. */
static void append_notes(GString *out, const GArray *uses, guint count)
{
    const SwoopStackUse *rows = (const SwoopStackUse *)uses->data;
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++) {
        if (rows[i].note == NULL || !g_hash_table_add(told, rows[i].note))
            continue;
        g_string_append(out, g_hash_table_size(told) == 1 ? "\n" : "");
        for (guint other = i; other < count; other++)
            if (g_strcmp0(rows[other].note, rows[i].note) == 0)
                g_string_append_printf(out, "%s%s", other > i ? ", " : "", rows[other].thread);
        g_string_append_printf(out, ": %s\n", rows[i].note);
    }
}

static char *table_text(const GArray *uses, guint limit)
{
    GString *out = g_string_new(NULL);
    guint count = MIN(uses->len, limit);
    if (count == 0)
        return g_string_free(out, FALSE);
    SwoopGrid *grid = swoop_grid_new();
    swoop_grid_add(grid, "Size");
    swoop_grid_add(grid, "Used");
    swoop_grid_add(grid, "Free");
    swoop_grid_add(grid, "Share");
    swoop_grid_end_row(grid, "Stack");
    for (guint i = 0; i < count; i++) {
        const SwoopStackUse *use = &g_array_index(uses, SwoopStackUse, i);
        SwoopStackUseLabels labels = swoop_stack_use_labels(use);
        swoop_grid_add(grid, labels.size);
        swoop_grid_add(grid, labels.used);
        swoop_grid_add(grid, labels.free);
        swoop_grid_add(grid, use->overflowed ? "overflowed" : labels.share);
        swoop_grid_end_row(grid, use->thread);
    }
    swoop_grid_finish(grid, uses->len - count, out);
    append_notes(out, uses, count);
    return g_string_free(out, FALSE);
}

gboolean swoop_cli_print_stack_use(const SwoopRequest *request, SwoopSession *session,
                                   GError **error)
{
    const GArray *all = swoop_session_stack_use(session);
    if (request->output != SWOOP_OUTPUT_TABLE || all->len == 0)
        return TRUE;
    g_autoptr(GArray) uses = swoop_stack_uses_choose(all, request->query.threads, NULL);
    if (uses == NULL) /* the profile may know a thread by another name */
        uses = swoop_stack_uses_choose(all, NULL, NULL);
    g_autofree char *text = table_text(uses, G_MAXUINT);
    return swoop_cli_print("\n", error) && swoop_cli_print(text, error);
}

/* Stacks need no PC samples. */
static GPtrArray *warnings_of(const SwoopProfile *profile)
{
    GPtrArray *warnings = swoop_warnings_new();
    SWOOP_FOR_POINTERS (const SwoopWarning, warning, profile->warnings)
        if (!g_str_equal(warning->code, SWOOP_WARNING_NO_SAMPLES))
            swoop_warnings_add(warnings, warning->code, "%s", warning->message);
    return warnings;
}

SwoopExit swoop_cli_stack_use(SwoopRequest *request, GError **error)
{
    g_autoptr(SwoopSession) session = swoop_cli_load(request, error);
    if (session == NULL)
        return SWOOP_EXIT_FAILED;
    g_autoptr(GArray) uses =
        swoop_stack_uses_choose(swoop_session_stack_use(session), request->query.threads, error);
    g_autoptr(SwoopProfile) profile =
        uses != NULL ? swoop_profile_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES), error)
                     : NULL;
    if (profile == NULL)
        return SWOOP_EXIT_FAILED;

    g_autoptr(GPtrArray) warnings = warnings_of(profile);
    guint limit = request->limit > 0 ? request->limit : G_MAXUINT;
    g_autofree char *text = request->output == SWOOP_OUTPUT_JSON
                                ? swoop_stack_use_json(uses, warnings, limit)
                            : request->output == SWOOP_OUTPUT_CSV ? swoop_stack_use_csv(uses, limit)
                                                                  : table_text(uses, limit);
    if (uses->len == 0)
        fputs("note: There is no stack use here. Record it with --stack-use.\n", stderr);
    else if (swoop_query_has_range(&request->query) || swoop_query_has_stretches(&request->query))
        fputs("note: A high-water mark covers all the time since its stack was filled, whatever "
              "the filters.\n",
              stderr);
    gboolean printed = swoop_cli_print(text, error);
    swoop_cli_print_warnings(profile->program, warnings);
    return printed ? SWOOP_EXIT_DONE : SWOOP_EXIT_FAILED;
}
