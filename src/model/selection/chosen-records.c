#include "model/selection/chosen-records.h"

#include "model/selection/sharpness.h"
#include "model/session/session-private.h"

typedef struct {
    const SwoopSelection *selection;
    SwoopStretches *stretches;
    const SwoopTrackReader *reader;
    SwoopRange part;
} Sieve;

static void give_span(const SwoopSpan *span, gpointer data)
{
    const Sieve *self = data;
    if (swoop_stretches_hold(self->stretches, span->begin_ns, NULL))
        self->reader->span(span, self->reader->data);
}

/* Of several readings at one moment, the last decides the stretch, and each answers for itself. */
static void give_reading(const SwoopReading *reading, gpointer data)
{
    const Sieve *self = data;
    for (guint i = 0; i < self->selection->condition_count; i++) {
        const SwoopCondition *condition = &self->selection->conditions[i];
        if (g_str_equal(condition->variable->name, reading->name) &&
            !swoop_condition_holds(condition, reading->value))
            return;
    }
    if (swoop_stretches_hold(self->stretches, reading->time_ns, NULL))
        self->reader->reading(reading, self->reader->data);
}

static gboolean wants(const SwoopTrackSummary *summary, gpointer data)
{
    const Sieve *self = data;
    SwoopRange covered = {MAX(summary->first_ns, self->part.from_ns),
                          MIN(summary->last_ns + 1, self->part.until_ns)};
    return (self->reader->wants == NULL || self->reader->wants(summary, self->reader->data)) &&
           swoop_stretches_first(self->stretches, covered, &(SwoopRange){0});
}

static void pass_time(gint64 time_ns, gpointer data)
{
    const Sieve *self = data;
    self->reader->reached(MAX(time_ns, self->part.from_ns), self->reader->data);
}

void swoop_stretches_read_tracks(SwoopStretches *stretches, const SwoopSelection *selection,
                                 const SwoopTrackReader *reader)
{
    Sieve sieve = {selection, stretches, reader};
    SwoopTrackReader sifting = {.span = reader->span != NULL ? give_span : NULL,
                                .data = &sieve,
                                .wants = wants,
                                .reached = reader->reached != NULL ? pass_time : NULL,
                                .reading = reader->reading != NULL ? give_reading : NULL};
    for (guint index = 0; swoop_stretches_next_part(stretches, &index, &sieve.part);)
        swoop_store_read_tracks(selection->filter->session->store, sieve.part, &sifting);
}

static gboolean read_stretches(const SwoopSelection *selection, const SwoopTrackReader *reader,
                               const SwoopVariableInfo *subject, gint64 *length_ns, GError **error)
{
    g_autoptr(SwoopStretches) stretches = swoop_stretches_new(selection, selection->range);
    SwoopStretchTotals totals = swoop_stretches_totals(stretches);
    *length_ns = totals.length_ns;
    if (!swoop_selection_check_flips(selection, &totals, subject, error))
        return FALSE;
    swoop_stretches_read_tracks(stretches, selection, reader);
    return TRUE;
}

gboolean swoop_session_read_chosen(SwoopSession *session, const SwoopQuery *query,
                                   const SwoopTrackReader *reader, const SwoopVariableInfo *subject,
                                   gint64 *length_ns, GError **error)
{
    g_return_val_if_fail(session->store != NULL, FALSE);
    g_autoptr(SwoopSelection) selection = NULL;
    if (swoop_query_has_stretches(query) &&
        (selection = swoop_selection_new(session, query, error)) == NULL)
        return FALSE;
    SwoopRange range = swoop_session_range(session, query);
    gint64 chosen_ns = swoop_session_length_ns(session, range);
    gboolean read = TRUE;
    swoop_session_begin_reading(session);
    if (selection != NULL)
        read = read_stretches(selection, reader, subject, &chosen_ns, error);
    else
        swoop_store_read_tracks(session->store, range, reader);
    if (length_ns != NULL)
        *length_ns = chosen_ns;
    return swoop_session_end_reading(session, read ? error : NULL) && read;
}
