/* Spans and counters through the store's chunks, against plain sums over the same records. */
#include <math.h>

#include "model/file/session-file.h"
#include "model/store/store.h"
#include "model/timeline/occurrences.h"
#include "model/timeline/timeline.h"
#include "scratch.h"

#define SPANS (5 * SWOOP_TRACK_CHUNK_RECORDS)
#define STEP_NS 50000
#define END_NS ((gint64)SPANS * STEP_NS)

static const char *const names[] = {"adc", "uart"};

/* They begin out of order, as nested handlers do, and the last has been running all along. */
static SwoopSpan span_at(guint index)
{
    guint32 noise = index * 2654435761U;
    SwoopSpan span = {SWOOP_LANE_INTERRUPTS,
                      names[index % 2],
                      (gint64)(index ^ 2) * STEP_NS + noise % 999,
                      .paused_ns = noise % 7,
                      .was_submitted = index % 5 == 0,
                      .waited_ns = index % 5 == 0 ? noise % 50 : 0,
                      .core = 1 + index % 3 / 2};
    span.end_ns = index % 11 == 0 ? SWOOP_NO_TIME : span.begin_ns + 10000 + noise % 5000;
    return index + 1 < SPANS ? span
                             : (SwoopSpan){SWOOP_LANE_EVENTS, "long", 7, END_NS, "{\"a\":1}"};
}

static SwoopSession *record(const char *path)
{
    g_autoptr(SwoopProgram) program = swoop_program_new();
    SwoopSession *session = swoop_session_new(program);
    g_assert_true(swoop_session_create_file(session, path, SWOOP_SAVE_REPLACE, NULL));
    for (guint i = 0; i < SPANS; i++) {
        SwoopSpan span = span_at(i);
        swoop_session_add_span(session, &span);
        if (i % 100 == 0)
            swoop_session_add_counter(session,
                                      &(SwoopCounter){"level", (gint64)i * STEP_NS, -2.5, 1});
        if (i < 260 || i % 5000 == 0) /* enough for small chunks to be merged */
            g_assert_true(swoop_session_flush(session, NULL));
    }
    swoop_session_extend(session, END_NS);
    return session;
}

static void assert_same(const SwoopDurations *found, const SwoopDurations *expected)
{
    g_autoptr(GArray) a = swoop_durations_classes(found);
    g_autoptr(GArray) b = swoop_durations_classes(expected);
    g_assert_cmpmem(found, offsetof(SwoopDurations, slots), expected,
                    offsetof(SwoopDurations, slots));
    g_assert_cmpmem(a->data, a->len * sizeof(SwoopDurationClass), b->data,
                    b->len * sizeof(SwoopDurationClass));
}

static void assert_range(SwoopSession *session, gint64 from_ns, gint64 until_ns, int core)
{
    g_autoptr(SwoopSpanTally) plain = swoop_span_tally_new();
    for (guint i = 0; i + 1 < SPANS; i++) {
        SwoopSpan span = span_at(i);
        if (span.begin_ns >= from_ns && span.begin_ns < until_ns && (int)span.core == core &&
            i % 2 == 0)
            swoop_span_tally_add(plain, &span);
    }
    g_autoptr(SwoopEvents) events =
        swoop_events_new(session, &(SwoopQuery){from_ns, until_ns, core}, NULL);
    const SwoopSpanTotal *expected = plain->totals->pdata[0];
    const SwoopEventRow *row = (void *)events->rows->data;
    while (!g_str_equal(row->name, "adc"))
        row++;
    g_assert_cmpuint(row->count, ==, expected->count);
    assert_same(&row->runs.own, &expected->runs.own);
    assert_same(&row->runs.elapsed, &expected->runs.elapsed);
    assert_same(&row->runs.waited, &expected->runs.waited);
}

static void assert_ranges(SwoopSession *session)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    assert_range(session, 0, END_NS, 1);
    for (int round = 0; round < 6; round++) {
        gint64 from_ns = (gint64)g_rand_double_range(rand, 0, END_NS / 2.0);
        assert_range(session, from_ns,
                     (gint64)g_rand_double_range(rand, (double)from_ns + 1e6, END_NS),
                     1 + round % 2);
    }
}

static void test_ranges_live_stored_and_copied(void)
{
    g_autofree char *path = g_build_filename(scratch_folder(), "a.swoop", NULL);
    g_autofree char *copy = g_build_filename(scratch_folder(), "b.swoop", NULL);
    g_autoptr(SwoopSession) session = record(path);
    assert_ranges(session);
    g_assert_true(swoop_session_finish(session, NULL));
    g_autoptr(SwoopSession) opened = swoop_session_open(path, NULL, NULL, NULL);
    assert_ranges(opened);
    g_assert_true(swoop_session_save_as(opened, copy, 0, NULL, NULL));
    assert_ranges(opened);
}

static const SwoopTrack *track_named(const SwoopTimeline *timeline, const char *name)
{
    const SwoopTrack *track = (void *)timeline->tracks->data;
    while (!g_str_equal(track->name, name))
        track++;
    return track;
}

/* A window of a hundred times the recording takes it from the summaries alone. */
static void test_the_timeline_is_the_same_from_summaries(void)
{
    g_autoptr(SwoopSession) session = record(NULL);
    double expected_ns = 0;
    for (guint i = 0; i < SPANS; i += 2) {
        SwoopSpan span = span_at(i);
        expected_ns +=
            span.core == 1 && span.end_ns > 0 ? (double)(span.end_ns - span.begin_ns) : 0;
    }
    const SwoopQuery query = {SWOOP_NO_TIME, SWOOP_NO_TIME, 1};
    for (gint64 length_ns = END_NS; length_ns <= 1000 * END_NS; length_ns *= 10) {
        g_autoptr(SwoopTimeline) timeline =
            swoop_timeline_new(session, &query, (SwoopTimeWindow){length_ns, length_ns}, 0, NULL);
        const float *busy = track_named(timeline, "adc")->values;
        double taken_ns = 0;
        for (guint i = 0; i < timeline->slice_count; i++)
            taken_ns += isnan(busy[i]) ? 0 : busy[i] * (double)timeline->slice_ns;
        g_assert_cmpfloat_with_epsilon(taken_ns / expected_ns, 1, 1e-6);
        g_assert_cmpfloat(track_named(timeline, "level")->values[0], ==, -2.5);
    }
    g_autoptr(SwoopTimeline) close =
        swoop_timeline_new(session, &query, (SwoopTimeWindow){1000, END_NS / 2}, 0, NULL);
    const GArray *spans = track_named(close, "long")->spans;
    g_assert_cmpuint(spans->len, ==, 1);
    g_assert_cmpstr(g_array_index(spans, SwoopSpan, 0).arguments, ==, "{\"a\":1}");
}

static void test_starts_are_paired_across_chunks(void)
{
    g_autoptr(SwoopSession) session = record(NULL);
    swoop_session_set_settings(session, &(SwoopSettings){"poll"}); /* whose cores go together */
    g_autoptr(SwoopOccurrences) found = swoop_occurrences_new(
        session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES), (SwoopRunSearch){"adc", "uart", 3}, NULL);
    g_assert_cmpuint(found->until_other.count, ==, SPANS / 2 - 1);
    g_assert_cmpint(found->until_other.min_ns, >, STEP_NS - 1050);
    g_assert_cmpint(found->until_other.max_ns, <, STEP_NS + 1050);
}

static SwoopSpan doubtful_span_at(guint index)
{
    SwoopSpan span = span_at(index);
    span.slack_ns = index % 13 == 0 ? SWOOP_ENDLESS_SLACK_NS : index % 3;
    span.own_is_unknown = index % 5 == 1;
    span.follows_unseen = index % 7 == 1;
    span.period_ns = index % 4 * STEP_NS;
    return span;
}

static SwoopReading reading_at(guint index)
{
    return (SwoopReading){"big", (gint64)(index / 2) * STEP_NS, index % 3, G_MAXUINT64 - index % 9};
}

typedef struct {
    guint spans, readings;
    guint64 numbers;
} Seen;

static void check_span(const SwoopSpan *span, gpointer data)
{
    SwoopSpan expected = doubtful_span_at(((Seen *)data)->spans++);
    g_assert_cmpint(span->begin_ns, ==, expected.begin_ns);
    g_assert_cmpint(span->slack_ns, ==, expected.slack_ns);
    g_assert_cmpint(span->own_is_unknown, ==, expected.own_is_unknown);
    g_assert_cmpint(span->follows_unseen, ==, expected.follows_unseen);
    g_assert_cmpint(span->period_ns, ==, expected.period_ns);
}

static void check_reading(const SwoopReading *reading, gpointer data)
{
    SwoopReading expected = reading_at(((Seen *)data)->readings++);
    g_assert_cmpint(reading->time_ns, ==, expected.time_ns);
    g_assert_cmpint(reading->kind, ==, expected.kind);
    g_assert_cmpuint(reading->value, ==, expected.value);
}

static void check_summary(const SwoopTrackSummary *summary, gpointer data)
{
    Seen *seen = data;
    seen->readings += summary->count;
    seen->numbers += summary->numbers;
    g_assert_cmpuint(summary->min_bits, ==, G_MAXUINT64 - 7);
    g_assert_cmpuint(summary->max_bits, ==, G_MAXUINT64);
    g_assert_cmpuint(summary->last_bits, ==, reading_at(seen->readings - 1).value);
    g_assert_cmpint(summary->last_kind, ==, reading_at(seen->readings - 1).kind);
}

static void test_every_field_comes_back_in_order(void)
{
    g_autoptr(SwoopStore) store = swoop_store_create(NULL, FALSE, NULL);
    for (guint i = 0; i < SPANS; i++) {
        SwoopSpan span = doubtful_span_at(i);
        SwoopReading reading = reading_at(i);
        swoop_store_add_span(store, &span);
        swoop_store_add_reading(store, &reading, (double)reading.value);
    }
    swoop_store_write_tracks(store, TRUE);
    Seen exact = {0}, summed = {0};
    swoop_store_read_tracks(
        store, SWOOP_ALL_TIME,
        &(SwoopTrackReader){check_span, .data = &exact, .reading = check_reading});
    g_assert_cmpuint(exact.spans, ==, SPANS);
    g_assert_cmpuint(exact.readings, ==, SPANS);
    swoop_store_read_tracks(store, SWOOP_ALL_TIME,
                            &(SwoopTrackReader){.data = &summed,
                                                .summary = check_summary,
                                                .coarse_ns = G_MAXINT64,
                                                .reading = check_reading});
    g_assert_cmpuint(summed.readings, ==, SPANS);
    g_assert_cmpuint(summed.numbers, ==, SPANS - SPANS / 3);
}

int main(int argc, char **argv)
{
    scratch_init();
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tracks/ranges-live-stored-and-copied", test_ranges_live_stored_and_copied);
    g_test_add_func("/tracks/timeline-from-summaries",
                    test_the_timeline_is_the_same_from_summaries);
    g_test_add_func("/tracks/pairs-across-chunks", test_starts_are_paired_across_chunks);
    g_test_add_func("/tracks/every-field-in-order", test_every_field_comes_back_in_order);
    return g_test_run();
}
