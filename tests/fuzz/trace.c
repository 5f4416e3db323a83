/* ITM and TPIU: each core's packets are the same wherever the stream is cut. */
#include "fuzz/fuzz.h"
#include "swo/records/collector.h"
#include "swo/slice-decoder.h"
#include "swo/tpiu/stream.h"
#include "swo/tpiu/tpiu.h"

#define ROUNDS 12

static void note_packets(guint trace_id, const SwoopPacket *packets, gsize count, gpointer data)
{
    g_assert_cmpuint(trace_id, <, SWOOP_TPIU_IDS);
    guint64 *sum = (guint64 *)data + trace_id;
    for (const SwoopPacket *packet = packets; packet < packets + count; packet++)
        *sum =
            *sum * 1000003 + 1 + packet->value +
            ((guint64)packet->id << 32 | (guint64)packet->size << 48 | (guint64)packet->kind << 56);
}

static void decode(FuzzInput input, gboolean knows_code, gsize step, guint64 sums[SWOOP_TPIU_IDS])
{
    g_autoptr(SwoopStream) stream = swoop_stream_new(note_packets, sums);
    if (knows_code)
        swoop_stream_expect_code(stream, 0x08000000, 0x10000);
    gsize size = input.size;
    while (input.size > 0) {
        FuzzInput part = fuzz_part(&input, step);
        g_autofree guint8 *copy = g_memdup2(part.bytes, part.size);
        swoop_stream_push(stream, copy, part.size);
    }
    swoop_stream_finish(stream);
    g_assert_cmpuint(swoop_stream_health(stream).bytes, ==, size);
}

/* Every comparator is at once part of a variable and of a function, whose kind the slices' length
 * chooses. */
static void set_routes(SwoopSession *session, SwoopCollector *collector, gsize choice)
{
    const SwoopRoutes routes = {choice & 1,
                                {{0x20000000, 4}, {0x20000004, 4}, {0x2000000A, 2}},
                                {{"wide", 0, 0, 64, 1}, {"field", 2, 3, 7}},
                                2,
                                {{"f", 1 << 3, 7, choice & 2, choice & 4, choice >> 3 & 1,
                                  choice >> 4 & 1, choice >> 5 & 1, choice >> 6 & 1}},
                                1};
    for (guint i = 0; i < routes.variable_count; i++) {
        g_autoptr(SwoopValueType) type =
            swoop_value_type_new("int", SWOOP_ENCODING_SIGNED, routes.variables[i].bits);
        swoop_session_declare_variable(session, routes.variables[i].name, type);
    }
    swoop_collector_set_routes(collector, &routes);
}

/* As a board's, with a read of the thread pointer and a halt in each slice. */
static guint64 decode_in_slices(FuzzInput input, gsize step, gboolean overruns)
{
    guint64 hash = 0;
    g_autoptr(SwoopSession) session = swoop_session_new(fuzz_program());
    swoop_session_set_settings(session,
                               &(SwoopSettings){"swo", .clock_hz = 1000000, .follows_host = TRUE});
    SwoopCollector *collector = swoop_collector_new(session);
    swoop_collector_thread_tracker(collector)->size = 4;
    set_routes(session, collector, step);
    SwoopSliceDecoder *decoder = swoop_slice_decoder_new(fuzz_program());
    for (gint64 time_ns = 0; input.size > 0; time_ns += SWOOP_NS_PER_MS) {
        FuzzInput part = fuzz_part(&input, step);
        GByteArray bytes = {(guint8 *)part.bytes, part.size};
        g_autoptr(GArray) sightings = g_array_new(FALSE, FALSE, sizeof(SwoopSighting));
        g_array_append_val(sightings, ((SwoopSighting){0x20000000, part.size / 4, part.size / 2}));
        if (overruns)
            swoop_slice_decoder_note(decoder, part.size / 2,
                                     (SwoopPacket){part.size, 0, part.bytes[0] >> 4,
                                                   SWOOP_PACKET_CALLED + part.bytes[0] % 2});
        GArray cuts = {(char *)&(guint){part.size / 3}, overruns};
        SwoopDecodedSlice slice =
            swoop_slice_decoder_read(decoder, &bytes, sightings, &cuts, input.size == 0);
        if (overruns)
            slice = swoop_slice_decoder_cut(decoder, &bytes, &cuts, input.size == 0);
        const SwoopPacket *packets = (const SwoopPacket *)slice.packets->data;
        for (guint i = 0; i < slice.packets->len; i++)
            if (!swoop_packet_is_note(&packets[i]))
                note_packets(0, &packets[i], 1, &hash);
        if (slice.packets->len > 0)
            swoop_collector_add(0, packets, slice.packets->len, collector);
        swoop_collector_commit(collector, time_ns, input.size == 0);
    }
    swoop_slice_decoder_free(decoder);
    swoop_collector_free(collector);
    return hash;
}

static void run_stream(const FuzzTarget *self, FuzzInput input)
{
    guint choice = fuzz_number(&input, 1);
    guint64 whole[SWOOP_TPIU_IDS] = {0}, cut[SWOOP_TPIU_IDS] = {0};
    decode(input, choice & 1, input.size, whole);
    decode(input, choice & 1, 1 + (choice >> 1) * (choice >> 1) / 16, cut);
    for (guint id = 0; id < SWOOP_TPIU_IDS; id++)
        g_assert_cmphex(cut[id], ==, whole[id]);
    g_assert_cmphex(decode_in_slices(input, 1 + choice, FALSE), ==,
                    decode_in_slices(input, input.size, FALSE));
    decode_in_slices(input, 1 + choice, TRUE);
}

/* Every frame names source 1, and holds 14 bytes. */
static GByteArray *put_in_frames(const GByteArray *bare)
{
    GByteArray *framed = g_byte_array_append(g_byte_array_new(), (guint8 *)"\xFF\xFF\xFF\x7F", 4);
    for (guint at = 0; at + 14 <= bare->len; at += 14) {
        guint8 frame[SWOOP_TPIU_FRAME_BYTES] = {1 << 1 | 1};
        memcpy(frame + 1, bare->data + at, 14);
        for (guint i = 2; i < 15; i += 2) {
            frame[15] |= (frame[i] & 1) << i / 2;
            frame[i] &= 0xFE;
        }
        g_byte_array_append(framed, frame, sizeof frame);
    }
    return framed;
}

GByteArray *fuzz_make_trace(gboolean framed)
{
    static const guint8 rare[] = "\0\0\0\0\0\x80"          /* sync */
                                 "\x70"                    /* overflow */
                                 "\x94\x81\x01\xB4\x01"    /* global timestamp */
                                 "\x05\x21\x08";           /* counters, and a stimulus page */
    static const guint8 usual[] = "\x15\0\x20"             /* sleep */
                                  "\x0E\x0F\x10\xC0\x81\1" /* an interrupt begins, */
                                  "\x17\x20\1\0\x08\x30"   /* is sampled, */
                                  "\x0E\x0F\x20\x10\x0E\0\x30\x10" /* and ends */
                                  "\x8F\0\1\0\x20\x10"             /* a watched word is written */
                                  "\1a\1\n";
    g_autoptr(GByteArray) bare = g_byte_array_append(g_byte_array_new(), rare, sizeof rare - 1);
    for (guint8 round = 0; round < ROUNDS; round++) {
        for (guint8 i = 0; i < 4; i++)
            g_byte_array_append(bare, (guint8[]){0x17, round * 16, 2 + i, 0, 8}, 5);
        g_byte_array_append(bare, usual, sizeof usual - 1);
    }
    return framed ? put_in_frames(bare) : g_steal_pointer(&bare);
}

static void seed_stream(const FuzzTarget *self, GPtrArray *seeds)
{
    for (guint8 choice = 0; choice < 4; choice++) {
        g_autoptr(GByteArray) trace = fuzz_make_trace(choice >= 2);
        fuzz_add_seed(seeds, &(guint8){choice * 21}, 1, trace->data, trace->len);
    }
}

const FuzzTarget fuzz_stream = {"stream", run_stream, seed_stream, 300};
