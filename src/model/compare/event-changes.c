#include "model/compare/event-changes.h"

#include <math.h>

static gboolean still_misses(const SwoopEventChange *change)
{
    return change->rows[SWOOP_AFTER] != NULL && change->rows[SWOOP_AFTER]->misses.over > 0;
}

static int compare_changes(gconstpointer a, gconstpointer b)
{
    return still_misses(b) - still_misses(a);
}

static guint hash_row(gconstpointer row)
{
    return g_str_hash(((const SwoopEventRow *)row)->name);
}

static gboolean is_same_row(gconstpointer left, gconstpointer right)
{
    const SwoopEventRow *a = left, *b = right;
    return g_str_equal(a->name, b->name) && g_str_equal(a->lane, b->lane);
}

static void pair_up(SwoopEventChanges *self)
{
    g_autoptr(GHashTable) unpaired = g_hash_table_new(hash_row, is_same_row);
    SWOOP_FOR_ARRAY (SwoopEventRow, row, self->events[SWOOP_BEFORE]->rows)
        g_hash_table_add(unpaired, row);
    SWOOP_FOR_ARRAY (const SwoopEventRow, row, self->events[SWOOP_AFTER]->rows) {
        SwoopEventChange change = {{g_hash_table_lookup(unpaired, row), row}, row};
        g_hash_table_remove(unpaired, row);
        g_array_append_val(self->rows, change);
    }
    SWOOP_FOR_ARRAY (const SwoopEventRow, row, self->events[SWOOP_BEFORE]->rows)
        if (g_hash_table_contains(unpaired, row))
            g_array_append_vals(self->rows, &(SwoopEventChange){{row, NULL}, row}, 1);
    g_array_sort(self->rows, compare_changes);
}

SwoopEventChanges *swoop_event_changes_new(SwoopSession *const sessions[2],
                                           const SwoopQuery *const queries[2], GError **error)
{
    g_autoptr(GHashTable) deadlines = swoop_deadlines_new();
    swoop_deadlines_set_all(deadlines, swoop_session_deadlines(sessions[SWOOP_BEFORE]));
    swoop_deadlines_set_all(deadlines, swoop_session_deadlines(sessions[SWOOP_AFTER]));
    g_autoptr(SwoopEvents) before =
        swoop_events_new_against(sessions[SWOOP_BEFORE], queries[SWOOP_BEFORE], deadlines, error);
    SwoopEvents *after = before != NULL
                             ? swoop_events_new_against(sessions[SWOOP_AFTER], queries[SWOOP_AFTER],
                                                        deadlines, error)
                             : NULL;
    if (after == NULL)
        return NULL;
    SwoopEventChanges *self = SWOOP_NEW(SwoopEventChanges, {g_steal_pointer(&before), after},
                                        g_array_new(FALSE, FALSE, sizeof(SwoopEventChange)));
    pair_up(self);
    return self;
}

void swoop_event_changes_free(SwoopEventChanges *self)
{
    swoop_events_free(self->events[SWOOP_BEFORE]);
    swoop_events_free(self->events[SWOOP_AFTER]);
    g_array_unref(self->rows);
    g_free(self);
}

const char *swoop_compared_title(SwoopCompared which)
{
    static const char *const titles[SWOOP_N_COMPARED] = {"Count", "Mean",   "p99",
                                                         "Max",   "Period", "Misses"};
    return titles[which];
}

static SwoopFigure duration(double ns)
{
    return (SwoopFigure){ns, swoop_format_duration(ns)};
}

void swoop_event_change_figures(const SwoopEventChanges *self, const SwoopEventChange *change,
                                SwoopSide side, SwoopFigure figures[SWOOP_N_COMPARED])
{
    const SwoopEventRow *row = change->rows[side];
    for (guint i = 0; i < SWOOP_N_COMPARED; i++)
        figures[i] = duration(NAN);
    if (row == NULL)
        return;
    SwoopFigure all[SWOOP_N_FIGURES];
    swoop_events_figures(self->events[side], row, all);
    SwoopDurationFigures elapsed = swoop_event_row_elapsed(row);
    figures[SWOOP_COMPARED_COUNT] = all[SWOOP_FIGURE_COUNT];
    figures[SWOOP_COMPARED_MEAN] = duration(elapsed.mean);
    figures[SWOOP_COMPARED_P99] = duration(elapsed.p99);
    figures[SWOOP_COMPARED_MAX] = all[SWOOP_FIGURE_MAX_ELAPSED];
    figures[SWOOP_COMPARED_PERIOD] = all[SWOOP_FIGURE_PERIOD];
    figures[SWOOP_COMPARED_MISSES] = all[SWOOP_FIGURE_MISSES];
}

char *swoop_event_change_describe_misses(const SwoopEventChange *change)
{
    if (!still_misses(change))
        return NULL;
    const SwoopEventRow *before = change->rows[SWOOP_BEFORE], *row = change->rows[SWOOP_AFTER];
    return g_strdup_printf("%s %s its deadline of %s in %s%s of %s runs, and took %s%s.", row->name,
                           before == NULL            ? "misses"
                           : before->misses.over > 0 ? "still misses"
                                                     : "now misses",
                           swoop_format_time(row->misses.deadline_ns).text,
                           row->misses_are_lower_bound ? "at least " : "",
                           swoop_format_count(row->misses.over).text,
                           swoop_format_count(row->count).text,
                           row->max_elapsed_is_lower_bound ? "at least " : "up to ",
                           swoop_format_time(swoop_runs_longest_ns(&row->runs)).text);
}
