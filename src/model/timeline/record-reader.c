#include "model/timeline/record-reader.h"

#include "model/selection/stretches.h"
#include "model/session/session-private.h"
#include "model/timeline/session-bins.h"

#define RECORDS_PER_STRETCH 100000.0
#define MAX_STRETCHES 1e6

typedef struct {
    const SwoopRecordReader *replay;
    const SwoopQueryFilter *filter;
    SwoopRange stretch;
    SwoopStretches *chosen; /* NULL if the query has none */
} Run;

static gboolean is_chosen(SwoopStretches *stretches, gint64 time_ns)
{
    return stretches == NULL || swoop_stretches_hold(stretches, time_ns, NULL);
}

static void give_sample(const Run *run, guint32 id, gint64 time_ns, guint64 weight)
{
    const SwoopQueryFilter *filter = run->filter;
    SwoopSession *session = filter->session;
    const SwoopKey *key = swoop_keys_get(session->keys, id);
    if (key->activity == SWOOP_ACTIVITY_UNAVAILABLE || !swoop_query_filter_passes(filter, key) ||
        !swoop_query_filter_passes_thread(filter, key->thread))
        return;

    gboolean asleep = key->activity == SWOOP_ACTIVITY_SLEEP;
    SwoopSite site = {key->address, .thread = key->thread};
    if (!asleep) {
        site.resolved = swoop_resolver_get(session->resolver, id, key->address, SWOOP_DETAIL_LINES);
        site.address = site.resolved.address;
        site.idle = swoop_query_filter_is_idle(filter, key, &site.resolved);
        if (!filter->query.flat)
            site.caller =
                swoop_resolver_callers(session->resolver, session->keys, key, SWOOP_DETAIL_LINES);
    }
    if (!(filter->query.of_busy && (asleep || site.idle)))
        run->replay->sample(key, asleep ? NULL : &site, time_ns, weight, run->replay->data);
}

static void give_samples(const SwoopSamples *samples, gpointer data)
{
    const Run *run = data;
    for (gsize i = 0; i < samples->count; i++)
        if (samples->times_ns[i] >= run->stretch.from_ns &&
            samples->times_ns[i] < run->stretch.until_ns &&
            is_chosen(run->chosen, samples->times_ns[i]))
            give_sample(run, samples->keys[i], samples->times_ns[i],
                        samples->weights != NULL ? samples->weights[i] : 1);
}

static void give_span(const SwoopSpan *span, gpointer data)
{
    const Run *run = data;
    if (span->begin_ns != SWOOP_NO_TIME &&
        swoop_query_filter_passes_span(run->filter, span->thread, span->core) &&
        is_chosen(run->chosen, span->begin_ns))
        run->replay->span(span, run->replay->data);
}

static void give_mark(const SwoopMark *mark, gpointer data)
{
    const Run *run = data;
    if (mark->time_ns != SWOOP_NO_TIME && swoop_query_filter_passes_mark(run->filter, mark))
        run->replay->mark(mark, run->replay->data);
}

static void give_counter(const SwoopCounter *counter, gpointer data)
{
    const Run *run = data;
    if (counter->time_ns != SWOOP_NO_TIME &&
        swoop_query_filter_passes_span(run->filter, 0, counter->core))
        run->replay->counter(counter, run->replay->data);
}

static void give_reading(const SwoopReading *reading, gpointer data)
{
    const Run *run = data;
    const SwoopVariableInfo *variable =
        g_hash_table_lookup(run->filter->session->variables_by_name, reading->name);
    if (variable == NULL || reading->time_ns == SWOOP_NO_TIME ||
        !swoop_query_filter_passes_span(run->filter, 0, reading->core))
        return;
    SwoopReading cut = *reading;
    cut.value = swoop_value_cut(variable->type, reading->value);
    run->replay->reading(variable, &cut, is_chosen(run->chosen, reading->time_ns),
                         run->replay->data);
}

/* A value that was written before the range still holds at its start. */
static void give_first_values(Run *run, gint64 from_ns)
{
    SwoopSession *session = run->filter->session;
    SWOOP_FOR_POINTERS (const SwoopVariableInfo, variable, session->variables) {
        SwoopReading reading = swoop_store_reading_before(session->store, variable->name, from_ns);
        reading.name = variable->name;
        reading.time_ns = from_ns;
        if (reading.kind == SWOOP_READING_TRACED)
            give_reading(&reading, run);
    }
}

static gboolean has_chosen(SwoopRange covered, gpointer data)
{
    const Run *run = data;
    SwoopRange range = {MAX(covered.from_ns, run->stretch.from_ns),
                        MIN(covered.until_ns, run->stretch.until_ns)};
    return run->chosen == NULL || swoop_stretches_first(run->chosen, range, &range);
}

/* It may end the stretch early. */
static gboolean read_stretch(Run *run, GError **error)
{
    SwoopSession *session = run->filter->session;
    swoop_session_begin_reading(session);
    if (run->chosen != NULL)
        run->stretch.until_ns =
            MIN(run->stretch.until_ns, swoop_stretches_prepare(run->chosen, run->stretch.from_ns));
    swoop_store_read_tracks(
        session->store, run->stretch,
        &(SwoopTrackReader){give_span, give_counter, run, .reading = give_reading});
    swoop_store_read_marks(session->store, run->stretch, give_mark, run);
    swoop_store_read_samples(session->store, swoop_keys_count(session->keys), run->stretch,
                             &(SwoopSampleReader){give_samples, NULL, G_MAXINT64, run, has_chosen});
    return swoop_session_end_reading(session, error);
}

static gint64 stretch_ns(const SwoopSession *session, const SwoopSpanTally *spans)
{
    double records = 0;
    for (guint32 id = 0; id < session->totals->samples->len; id++)
        records += (double)swoop_tally_get(session->totals, id);
    /* A record may count for many samples. The last chunk may not have been written yet. */
    gint64 chunks = 1 + swoop_db_number(session->store->db, "SELECT count(*) FROM chunks");
    records = MIN(records, (double)chunks * SWOOP_CHUNK_MAX_SAMPLES);
    gint64 track_chunks =
        1 + swoop_db_number(session->store->db, "SELECT count(*) FROM track_chunks");
    for (guint i = 0; i < spans->totals->len; i++)
        records += (double)((SwoopSpanTotal *)spans->totals->pdata[i])->count;
    SWOOP_FOR_POINTERS (const SwoopVariableInfo, variable, session->variables)
        records += MIN((double)swoop_value_totals_count(&variable->totals),
                       (double)track_chunks * SWOOP_TRACK_CHUNK_RECORDS);
    double stretches = CLAMP(records / RECORDS_PER_STRETCH, 1, MAX_STRETCHES);
    return (gint64)((double)MAX(session->end_ns, 0) / stretches) + 1;
}

gboolean swoop_session_read_records(SwoopSession *session, const SwoopProfile *profile,
                                    const SwoopRecordReader *replay, GError **error)
{
    g_return_val_if_fail(session->store != NULL && session->end_ns != SWOOP_NO_TIME, FALSE);
    const SwoopSpanTally *spans = swoop_session_span_totals(session, error);
    if (spans == NULL)
        return FALSE;
    SwoopRange range = profile->range;
    g_autoptr(SwoopQueryFilter) filter = swoop_query_filter_new(session, &profile->query);
    gint64 step_ns = stretch_ns(session, spans);
    gint64 until_ns = range.until_ns != SWOOP_NO_TIME ? range.until_ns : SWOOP_MAX_TIME_NS;
    if (session->interrupted) /* another program may have recorded more since it was opened */
        until_ns = MIN(until_ns, session->end_ns);

    g_autoptr(SwoopSelection) selection = NULL;
    if (swoop_query_has_stretches(&profile->query) &&
        (selection = swoop_selection_new(session, &profile->query, error)) == NULL)
        return FALSE;
    swoop_session_begin_reading(session);
    g_autoptr(SwoopStretches) chosen =
        selection != NULL ? swoop_stretches_new(selection, selection->range) : NULL;
    Run run = {replay, filter, {.until_ns = range.from_ns}, chosen};
    if (range.from_ns > 0 && range.from_ns < session->end_ns)
        give_first_values(&run, range.from_ns);
    if (!swoop_session_end_reading(session, error))
        return FALSE;

    while (run.stretch.until_ns < until_ns) {
        gint64 next_ns = MAX(run.stretch.until_ns, 0) + step_ns;
        run.stretch = (SwoopRange){run.stretch.until_ns,
                                   next_ns < session->end_ns ? MIN(next_ns, until_ns) : until_ns};
        if (!read_stretch(&run, error))
            return FALSE;
        if (!replay->reached(run.stretch.until_ns, spans->longest_wait_ns, replay->data))
            break;
    }
    return TRUE;
}
