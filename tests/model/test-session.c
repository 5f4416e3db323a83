#include "model/file/session-file.h"
#include "model/profile/profile.h"
#include "model/store/chunk.h"
#include "model/store/schema.h"
#include "scratch.h"

#define KEYS 300
#define STEP_NS 1000

static char *session_path(const char *name)
{
    return g_build_filename(scratch_folder(), name, NULL);
}

static SwoopSession *session_new(const char *path)
{
    g_autoptr(SwoopProgram) program = swoop_program_new();
    SwoopSession *session = swoop_session_new(program);
    for (guint64 i = 0; i < KEYS; i++)
        swoop_keys_intern(swoop_session_keys(session), &(SwoopKey){.address = 0x1000 + 2 * i});
    g_assert_true(path == NULL || swoop_session_create_file(session, path, 0, NULL));
    return session;
}

/* Sample n has key n % KEYS, and comes at n * STEP_NS. */
static void add_samples(SwoopSession *session, gsize first, gsize count)
{
    g_autofree guint32 *keys = g_new(guint32, count);
    g_autofree gint64 *times = g_new(gint64, count);
    for (gsize i = 0; i < count; i++) {
        keys[i] = (first + i) % KEYS;
        times[i] = (gint64)(first + i) * STEP_NS;
    }
    swoop_session_add_samples(session, &(SwoopSamples){count, keys, times});
    swoop_session_extend(session, (gint64)(first + count) * STEP_NS);
}

static void assert_ranges(SwoopSession *session, gint32 total)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(total);
    for (guint round = 0; round < 6; round++) {
        gint64 from = g_rand_int_range(rand, 0, total),
               until = g_rand_int_range(rand, (gint32)from, total);
        g_autoptr(SwoopTally) tally =
            swoop_session_tally_range(session, from * STEP_NS, until * STEP_NS, NULL);
        for (gint64 key = 0; key < KEYS; key++)
            g_assert_cmpuint(swoop_tally_get(tally, key), ==,
                             (until - key + KEYS - 1) / KEYS - (from - key + KEYS - 1) / KEYS);
    }
}

static void test_ranges_across_chunks(void)
{
    g_autofree char *path = session_path("a.swoop");
    g_autoptr(SwoopSession) session = session_new(path);
    gint32 total = 0;
    for (guint flush = 0; flush < 260; flush++) { /* enough for small chunks to be merged */
        gint32 count = flush == 250 ? SWOOP_CHUNK_MAX_SAMPLES + 5 : 1001;
        add_samples(session, total, count);
        total += count;
        g_assert_true(swoop_session_flush(session, NULL));
    }
    assert_ranges(session, total);
    g_assert_true(swoop_session_finish(session, NULL));

    g_autoptr(SwoopSession) reopened = swoop_session_open(path, NULL, NULL, NULL);
    assert_ranges(reopened, total);
    g_autoptr(SwoopDb) db = swoop_schema_open(path, NULL);
    g_assert_cmpint(swoop_db_number(db, "SELECT count(*) FROM chunks"), ==, 3);
    g_assert_cmpint(swoop_db_number(db, "SELECT sum(samples) FROM chunks"), ==, total);
}

static void test_every_record_survives_saving(void)
{
    g_autofree char *first = session_path("a.swoop");
    g_autofree char *second = session_path("b.swoop");
    g_autoptr(SwoopSession) session = session_new(first);
    SwoopKeys *keys = swoop_session_keys(session);
    guint32 callers =
        swoop_keys_intern_frame(keys, swoop_keys_intern_frame(keys, 0, 0x10), G_MAXUINT64);
    SwoopKey key = {G_GUINT64_CONSTANT(0xFFFFFFFF80001234),
                    callers,
                    0x20000100,
                    16,
                    3,
                    SWOOP_ACTIVITY_CODE,
                    2,
                    5};
    guint32 id = swoop_keys_intern(keys, &key);
    guint64 weight = G_GUINT64_CONSTANT(5) << 32;
    swoop_session_add_samples(session, &(SwoopSamples){1, &id, &(gint64){7}, &weight});
    swoop_session_add_samples(session, &(SwoopSamples){1, &id});
    swoop_session_add_span(session, &(SwoopSpan){"irq", "SysTick", 1, SWOOP_NO_TIME, "{}"});
    swoop_session_add_counter(session, &(SwoopCounter){"cpi", 2, 1.5});
    swoop_session_add_mark(session, &(SwoopMark){SWOOP_MARK_OVERFLOW, 3, 5, 9, "why"});
    swoop_session_add_warning(session, "probe-lost", "It went.");
    g_assert_true(swoop_session_finish(session, NULL));
    g_autoptr(SwoopSession) copied = swoop_session_open(first, NULL, NULL, NULL);
    g_assert_true(swoop_session_save_as(copied, second, 0, NULL, NULL));

    g_autoptr(SwoopSession) reopened = swoop_session_open(second, NULL, NULL, NULL);
    g_assert_cmpuint(swoop_keys_intern(swoop_session_keys(reopened), &key), ==, id);
    g_assert_cmphex(swoop_keys_get_frame(swoop_session_keys(reopened), callers).address, ==,
                    G_MAXUINT64);
    g_autoptr(SwoopProfile) profile =
        swoop_profile_new(reopened, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES), NULL);
    g_assert_cmpuint(profile->counts.samples, ==, weight + 1);
    g_assert_cmpuint(profile->overflows, ==, 9);
    g_assert_cmpstr(((SwoopWarning *)profile->warnings->pdata[0])->message, ==, "It went.");

    g_autoptr(SwoopDb) db = swoop_schema_open(second, NULL);
    g_assert_cmpint(
        swoop_db_number(
            db, "SELECT sum(count) FROM track_summaries WHERE (lane = 'irq' AND max ISNULL) "
                "OR (name = 'cpi' AND max = 1.5)"),
        ==, 2);
}

static void test_a_cancelled_save_keeps_the_old_file(void)
{
    g_autofree char *path = session_path("a.swoop");
    g_autofree char *old = session_path("old.swoop");
    g_assert_true(g_file_set_contents(old, "precious", -1, NULL));
    g_autoptr(SwoopSession) session = session_new(path);
    add_samples(session, 0, 10);
    g_assert_true(swoop_session_finish(session, NULL));

    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    g_cancellable_cancel(cancellable);
    g_assert_false(swoop_session_save_as(session, old, SWOOP_SAVE_REPLACE, cancellable, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_autofree char *content = NULL;
    g_assert_true(g_file_get_contents(old, &content, NULL, NULL));
    g_assert_cmpstr(content, ==, "precious");
    g_assert_cmpstr(swoop_session_path(session), ==, path);
}

static void test_recent_is_the_last_two_seconds(void)
{
    g_autoptr(SwoopSession) session = session_new(NULL);
    for (gsize tick = 0; tick < 40; tick++) {
        add_samples(session, tick * 100, 100);
        swoop_session_tick(session, (gint64)tick * SWOOP_NS_PER_S / 4);
    }
    g_autoptr(SwoopProfile) live =
        swoop_profile_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES), NULL);
    g_assert_cmpuint(live->counts.samples, ==, 4000);
    g_assert_cmpuint(live->recent.samples, ==, 800);

    swoop_session_end_live(session);
    g_autoptr(SwoopProfile) ended =
        swoop_profile_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES), NULL);
    g_assert_false(ended->live);
}

static void test_chunks_keep_any_times(void)
{
    const gint64 times[] = {5, 4, G_MAXINT64, 0, 86400 * SWOOP_NS_PER_S};
    const guint32 keys[] = {0, 70000, 3, 3, 0};
    g_auto(SwoopChunkBlobs) blobs = swoop_chunk_encode(&(SwoopSamples){5, keys, times}, 70001);
    g_auto(SwoopChunk) chunk;
    swoop_chunk_init(&chunk);
    g_assert_true(swoop_chunk_decode(&chunk, &blobs, 70001));
    g_assert_cmpmem(chunk.keys->data, chunk.keys->len * sizeof keys[0], keys, sizeof keys);
    g_assert_cmpmem(chunk.times_ns->data, chunk.times_ns->len * sizeof times[0], times,
                    sizeof times);
    g_assert_false(swoop_chunk_decode(&chunk, &blobs, 70000));
}

int main(int argc, char **argv)
{
    scratch_init();
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/session/ranges-across-chunks", test_ranges_across_chunks);
    g_test_add_func("/session/every-record-survives-saving", test_every_record_survives_saving);
    g_test_add_func("/session/cancelled-save", test_a_cancelled_save_keeps_the_old_file);
    g_test_add_func("/session/recent", test_recent_is_the_last_two_seconds);
    g_test_add_func("/session/chunks-keep-any-times", test_chunks_keep_any_times);
    return g_test_run();
}
