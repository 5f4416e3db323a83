/* Each input format. A file's profile is the same wherever its bytes are cut. */
#include "export/report/report.h"
#include "formats/inputs.h"
#include "fuzz/fuzz.h"
#include "import/detect.h"
#include "import/format.h"
#include "import/swo/oflow.h"
#include "model/file/session-file.h"
#include "model/timeline/timeline.h"

/* The first byte of an input. The second is the size of its pieces. */
enum {
    WITH_ELF = 1 << 0,
    WITH_OPTIONS = 1 << 1,
    WITH_GAP = 1 << 2,
    LIVE = 1 << 3,
    QUERIED = 0xF0, /* which is slow, so it takes all four bits */
};

static SwoopSession *new_session(guint flags)
{
    g_autoptr(SwoopProgram) none = swoop_program_new();
    SwoopSession *session = swoop_session_new(flags & WITH_ELF ? fuzz_program() : none);
    if (flags & WITH_OPTIONS)
        swoop_session_set_settings(session,
                                   &(SwoopSettings){.interval_cycles = 64, .clock_hz = 1000000});
    if ((flags & QUERIED) != QUERIED)
        return session;
    g_assert_true(swoop_session_create_file(session, NULL, SWOOP_SAVE_NO_SOURCES, NULL));
    if (flags & LIVE) { /* an open timeline takes the records as they come */
        swoop_session_extend(session, 1);
        swoop_timeline_free(swoop_timeline_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES),
                                               (SwoopTimeWindow){0, SWOOP_NO_TIME}, 1, NULL));
    }
    return session;
}

/* Returns the report, or NULL if the input is refused. */
static char *import(const SwoopFormat *format, guint flags, FuzzInput input, gsize step)
{
    g_autoptr(SwoopSession) session = new_session(flags);
    gpointer reader = format->open(session);
    if (flags & WITH_OPTIONS && format->configure != NULL)
        format->configure(reader, &(SwoopFormatOptions){NULL, 2, "64", "7"});

    gboolean sound = TRUE;
    for (gint64 piece = 1; input.size > 0 && sound; piece++) {
        FuzzInput part = fuzz_part(&input, step);
        g_autofree guint8 *copy = g_memdup2(part.bytes, part.size);
        format->push(reader, copy, part.size,
                     flags & LIVE ? piece * piece * SWOOP_NS_PER_MS : SWOOP_NO_TIME);
        if (flags & WITH_GAP && piece == 2)
            format->gap(reader);
        sound = format->check == NULL || format->check(reader, NULL);
    }
    g_autoptr(GError) error = NULL;
    sound = format->finish(reader, &error);
    g_assert_true(sound == (error == NULL));
    format->close(reader);

    if ((flags & QUERIED) == QUERIED) {
        g_assert_true(swoop_session_finish(session, NULL));
        fuzz_query(session);
    }
    g_autoptr(SwoopProfile) profile =
        swoop_profile_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES), NULL);
    g_autoptr(GArray) rows = swoop_profile_rows(profile, SWOOP_BY_ADDRESS);
    if (!sound)
        return NULL;
    g_autofree char *table = swoop_report_csv(profile, rows, SWOOP_BY_ADDRESS, 20);
    GString *report = g_string_new(table);
    for (guint i = 0; i < profile->warnings->len; i++)
        g_string_append(report, ((SwoopWarning *)profile->warnings->pdata[i])->message);
    return g_string_free(report, FALSE);
}

static void run_import(const FuzzTarget *self, FuzzInput input)
{
    guint flags = fuzz_number(&input, 1), step = 1 + fuzz_number(&input, 1);
    g_autofree char *cut = import(self->data, flags, input, step);
    if (flags & (LIVE | WITH_GAP))
        return;
    g_autofree char *whole = import(self->data, flags & ~QUERIED, input, input.size);
    g_assert_cmpstr(cut, ==, whole);
}

/* COBS frames, each with tag 1, 100 bytes and a checksum. */
static GByteArray *put_in_oflow(const GByteArray *trace)
{
    GByteArray *out = g_byte_array_append(g_byte_array_new(), (guint8 *)"%%ORBFLOW1.0.0%%", 17);
    for (guint at = 0; at + 100 <= trace->len; at += 100) {
        guint8 frame[104] = {0, 1};
        memcpy(frame + 2, trace->data + at, 100);
        for (guint i = 1; i < 102; i++)
            frame[102] -= frame[i];
        for (guint i = 103, next = 103; i-- > 0;) {
            if (frame[i] == 0) {
                frame[i] = next - i;
                next = i;
            }
        }
        g_byte_array_append(out, frame, sizeof frame);
    }
    return out;
}

static void add_seeds(GPtrArray *seeds, const void *bytes, gsize size)
{
    static const guint8 heads[][2] = {
        {0, 6}, {WITH_ELF | WITH_OPTIONS, 40}, {LIVE | WITH_GAP, 20}, {QUERIED | LIVE, 90}};
    for (gsize i = 0; i < G_N_ELEMENTS(heads); i++)
        fuzz_add_seed(seeds, heads[i], 2, bytes, size);
}

/* Without a format, those of them all. */
static void seed_import(const FuzzTarget *self, GPtrArray *seeds)
{
    const SwoopFormat *format = self->data;
    for (const Input *input = inputs; input->id != NULL; input++)
        if (format == NULL || g_str_equal(input->id, format->id))
            add_seeds(seeds, input->bytes, input->size);
    for (gboolean framed = FALSE; framed <= TRUE; framed++) {
        g_autoptr(GByteArray) trace = fuzz_make_trace(framed), oflow = put_in_oflow(trace);
        if (format == NULL || format == &swoop_format_swo)
            add_seeds(seeds, trace->data, trace->len);
        if (format == NULL || format == &swoop_format_oflow)
            add_seeds(seeds, oflow->data, oflow->len);
    }
}

const FuzzTarget fuzz_import = {NULL, run_import, seed_import, 60};

static void run_detect(const FuzzTarget *self, FuzzInput input)
{
    fuzz_part(&input, 2); /* it shares the readers' seeds */
    g_autoptr(GError) error = NULL;
    const SwoopFormat *format =
        swoop_format_detect(input.bytes, input.size, TRUE, &(gsize){0}, &error);
    g_assert_true((format == NULL) == (error != NULL));
    g_assert_nonnull(swoop_format_of_stream(input.bytes, input.size));
}

const FuzzTarget fuzz_detect = {"detect", run_detect, seed_import, 200};
