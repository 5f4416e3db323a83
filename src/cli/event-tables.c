#include "cli/event-tables.h"

#include <math.h>

#include "cli/grid.h"

#define INTERRUPTS_NOTE                                                                            \
    "(with interrupts): those that ran meanwhile were not traced, so the times include them.\n"

static char *name_of(const SwoopEventRow *row)
{
    gboolean elapsed = swoop_event_row_shows_elapsed(row);
    guint64 timed = elapsed ? row->runs.elapsed.count : row->runs.own.count;
    g_autofree char *title = swoop_event_row_title(row);
    GString *name = g_string_new(title);
    if (swoop_event_row_includes_interrupts(row))
        g_string_append(name, " (with interrupts)");
    if (timed > 0 && timed < row->count)
        g_string_append_printf(name, " (times of %s)", swoop_format_count(timed).text);
    return g_string_free(name, FALSE);
}

void swoop_events_table(const SwoopEvents *events, guint count, guint limit, GString *out)
{
    const SwoopEventRow *rows = (const void *)events->rows->data;
    guint shown = MIN(count, limit);
    if (shown == 0)
        return;
    gboolean needed[SWOOP_N_FIGURES] = {0}, needs_note = FALSE;
    SwoopGrid *grid = swoop_grid_new();
    for (SwoopFigureKind kind = 0; kind < SWOOP_N_FIGURES; kind++) {
        for (guint i = 0; i < shown; i++)
            needed[kind] |= swoop_event_row_needs(&rows[i], kind);
        if (needed[kind])
            swoop_grid_add(grid, swoop_figure_title(kind));
    }
    swoop_grid_end_row(grid, "Name");

    for (guint i = 0; i < shown; i++) {
        SwoopFigure figures[SWOOP_N_FIGURES];
        swoop_events_figures(events, &rows[i], figures);
        for (SwoopFigureKind kind = 0; kind < SWOOP_N_FIGURES; kind++)
            if (needed[kind])
                swoop_grid_add(grid, figures[kind].shown.text);
        g_autofree char *name = name_of(&rows[i]);
        swoop_grid_end_row(grid, name);
        needs_note |= swoop_event_row_includes_interrupts(&rows[i]);
    }
    swoop_grid_finish(grid, count - shown, out);
    if (needs_note)
        g_string_append(out, INTERRUPTS_NOTE);
}

enum {
    OWN,
    OWN_CYCLES,
    ELAPSED,
    ELAPSED_CYCLES,
    PERIOD,
    WAITED,
    N_RUN_COLUMNS
};

static double run_figure(const SwoopRunFigures *run, guint column)
{
    return (const double[N_RUN_COLUMNS]){
        run->own_ns,         run->own_cycles, run->elapsed_ns,
        run->elapsed_cycles, run->period_ns,  run->waited_ns}[column];
}

static void add_run(SwoopGrid *grid, const SwoopRunList *list, const SwoopSpan *span,
                    const gboolean *needed, gboolean with_lane)
{
    SwoopRunFigures run = swoop_run_list_figures(list, span);
    swoop_grid_add(grid, span->begin_ns != SWOOP_NO_TIME
                             ? swoop_format_instant(span->begin_ns, 1000).text
                             : "–");
    for (guint column = 0; column < N_RUN_COLUMNS; column++) {
        double value = run_figure(&run, column);
        gboolean in_cycles = column == OWN_CYCLES || column == ELAPSED_CYCLES;
        gboolean is_bound = run.is_lower_bound && (column == ELAPSED || column == ELAPSED_CYCLES);
        SwoopQuantity text = in_cycles ? swoop_format_cycles(value) : swoop_format_duration(value);
        if (needed[column])
            swoop_grid_add(grid, swoop_format_at_least(text, is_bound).text);
    }
    g_autofree char *arguments = swoop_span_arguments_text(span);
    g_autofree char *notes = g_strconcat(with_lane ? span->lane : "", with_lane ? "  " : "",
                                         run.is_miss ? "over the deadline  " : "", arguments, NULL);
    swoop_grid_end_row(grid, g_strchomp(notes));
}

void swoop_runs_table(const SwoopRunList *list, GString *out)
{
    static const char *const titles[N_RUN_COLUMNS] = {"Own",    "Cycles",     "Elapsed",
                                                      "Cycles", "Since last", "Waited"};
    if (list->spans->len == 0)
        return;
    gboolean needed[N_RUN_COLUMNS] = {0};
    SWOOP_FOR_ARRAY (const SwoopSpan, span, list->spans) {
        SwoopRunFigures run = swoop_run_list_figures(list, span);
        for (guint column = 0; column < N_RUN_COLUMNS; column++)
            needed[column] |= !isnan(run_figure(&run, column));
    }
    guint64 count = 0, lanes = 0;
    SWOOP_FOR_ARRAY (const SwoopEventRow, row, list->events->rows)
        if (g_str_equal(row->name, list->name)) {
            count += row->count;
            lanes++;
        }

    SwoopGrid *grid = swoop_grid_new();
    swoop_grid_add(grid, "At");
    for (guint column = 0; column < N_RUN_COLUMNS; column++)
        if (needed[column])
            swoop_grid_add(grid, titles[column]);
    swoop_grid_end_row(grid, "");
    SWOOP_FOR_ARRAY (const SwoopSpan, span, list->spans)
        add_run(grid, list, span, needed, lanes > 1);
    swoop_grid_finish(grid, count - MIN(count, list->spans->len), out);
}

static void add_side(SwoopGrid *grid, const SwoopEventChanges *changes,
                     const SwoopEventChange *change, SwoopSide side, guint columns)
{
    SwoopFigure figures[SWOOP_N_COMPARED];
    swoop_event_change_figures(changes, change, side, figures);
    swoop_grid_add(grid, side == SWOOP_BEFORE ? "Old" : "New");
    for (guint i = 0; i < columns; i++)
        swoop_grid_add(grid, figures[i].shown.text);
    g_autofree char *name = swoop_event_row_title(change->either);
    swoop_grid_end_row(grid, side == SWOOP_BEFORE ? name : "");
}

void swoop_event_changes_table(const SwoopEventChanges *changes, guint limit, GString *out)
{
    guint shown = changes != NULL ? MIN(changes->rows->len, limit) : 0;
    if (shown == 0)
        return;
    const SwoopEventChange *rows = (const void *)changes->rows->data;
    guint columns = SWOOP_COMPARED_MISSES;
    for (guint i = 0; i < shown; i++)
        if (rows[i].either->misses.deadline_ns > 0)
            columns = SWOOP_N_COMPARED;

    SwoopGrid *grid = swoop_grid_new();
    swoop_grid_add(grid, "");
    for (guint i = 0; i < columns; i++)
        swoop_grid_add(grid, swoop_compared_title(i));
    swoop_grid_end_row(grid, "Elapsed time of");
    for (guint i = 0; i < shown; i++) {
        add_side(grid, changes, &rows[i], SWOOP_BEFORE, columns);
        add_side(grid, changes, &rows[i], SWOOP_AFTER, columns);
    }
    g_string_append_c(out, '\n');
    swoop_grid_finish(grid, changes->rows->len - shown, out);
    for (guint i = 0; i < shown; i++) {
        g_autofree char *misses = swoop_event_change_describe_misses(&rows[i]);
        if (misses != NULL)
            g_string_append_printf(out, "%s%s\n", i == 0 ? "\n" : "", misses);
    }
}
