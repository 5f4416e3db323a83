#include "model/timeline/record-reader.h"

#include "model/session/session-private.h"
#include "model/timeline/session-bins.h"

#define RECORDS_PER_STRETCH 100000.0
#define MAX_STRETCHES 1e6

typedef struct {
    const SwoopRecordReader *replay;
    const SwoopQueryFilter *filter;
    SwoopRange stretch;
} Run;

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
            samples->times_ns[i] < run->stretch.until_ns)
            give_sample(run, samples->keys[i], samples->times_ns[i],
                        samples->weights != NULL ? samples->weights[i] : 1);
}

static void give_span(const SwoopSpan *span, gpointer data)
{
    const Run *run = data;
    if (span->begin_ns != SWOOP_NO_TIME &&
        swoop_query_filter_passes_span(run->filter, span->thread, span->core))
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

static gboolean read_stretch(Run *run, GError **error)
{
    SwoopSession *session = run->filter->session;
    swoop_session_begin_reading(session);
    swoop_store_read_tracks(session->store, run->stretch,
                            &(SwoopTrackReader){give_span, give_counter, run});
    swoop_store_read_marks(session->store, run->stretch, give_mark, run);
    swoop_store_read_samples(session->store, swoop_keys_count(session->keys), run->stretch,
                             &(SwoopSampleReader){give_samples, .data = run});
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
    for (guint i = 0; i < spans->totals->len; i++)
        records += (double)((SwoopSpanTotal *)spans->totals->pdata[i])->count;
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

    Run run = {replay, filter, {.until_ns = range.from_ns}};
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
