/* Spans and text from SWO bytes, however they are cut. At 1 GHz a tick is a nanosecond. */
#include <string.h>

#include "model/file/session-file.h"
#include "model/timeline/console.h"
#include "model/timeline/events.h"
#include "swo/decoder.h"
#include "swo/records/collector.h"
#include "swo/records/itm-text.h"
#include "swo/slice-decoder.h"
#include "wire.h"

#define WATCH_HEADER 0xBF /* a write of four bytes, seen by comparator 3 */
#define FIRST 0x20000100U
#define SECOND 0x20000200U

static void put_stamp(GByteArray *wire, guint ticks, gboolean late)
{
    wire_put(wire, late ? 0xD0 : 0xC0, 0x80 | (ticks & 0x7F), ticks >> 7);
}

/* `ticks` of 0 leaves the timestamp out. */
static void put_step(GByteArray *wire, guint number, SwoopExceptionStep step, guint ticks)
{
    wire_put(wire, 0x0E, number & 0xFF, number >> 8 | step << 4);
    if (ticks > 0)
        put_stamp(wire, ticks, FALSE);
}

#define enter(wire, number, ticks) put_step(wire, number, SWOOP_EXCEPTION_ENTERED, ticks)
#define leave(wire, number, ticks) put_step(wire, number, SWOOP_EXCEPTION_EXITED, ticks)
#define resume(wire, number, ticks) put_step(wire, number, SWOOP_EXCEPTION_RESUMED, ticks)

/* They take 10 ticks each, if `stamped`. */
static void put_samples(GByteArray *wire, guint count, gboolean stamped)
{
    for (guint i = 0; i < count; i++) {
        wire_put_word(wire, SWOOP_HEADER_PC, WIRE_FLASH + 0x100 + i % 8 * 2);
        if (stamped)
            put_stamp(wire, 10, FALSE);
    }
}

static void put_text(GByteArray *wire, guint port, const char *text)
{
    for (; *text != '\0'; text++)
        wire_put(wire, port << 3 | 1, *text);
}

static SwoopSession *new_session(guint64 clock_hz)
{
    g_autoptr(SwoopProgram) program = swoop_program_new();
    SwoopSession *session = swoop_session_new(program);
    g_assert_true(swoop_session_create_file(session, NULL, SWOOP_SAVE_NO_SOURCES, NULL));
    swoop_session_set_settings(session, &(SwoopSettings){"swo", .clock_hz = clock_hz});
    return session;
}

static void describe_span(const SwoopSpan *span, gpointer text)
{
    if (span->thread != 0)
        g_string_append_printf(text, "%x", span->thread);
    else
        g_string_append(text, span->name);
    if (span->begin_ns != SWOOP_NO_TIME)
        g_string_append_printf(text, "@%d", (int)span->begin_ns);
    if (span->end_ns != SWOOP_NO_TIME)
        g_string_append_printf(text, "+%d", (int)(span->end_ns - span->begin_ns));
    if (span->paused_ns != 0)
        g_string_append_printf(text, "-%d", (int)span->paused_ns);
    if (span->slack_ns != 0 && span->thread == 0)
        g_string_append_printf(text, "~%d", (int)span->slack_ns);
    else if (span->own_is_unknown && span->thread == 0)
        g_string_append(text, "-?");
    g_string_append(text, ";");
}

static void keep_span(const SwoopSpan *span, gpointer spans)
{
    swoop_span_list_add(spans, span);
}

static int compare_beginnings(gconstpointer left, gconstpointer right)
{
    const SwoopSpan *a = left, *b = right;
    return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

/* Spans as "NAME@BEGIN+ELAPSED-PAUSED;", then lines as "PORT:TEXT;". */
static char *describe(SwoopSession *session)
{
    GString *text = g_string_new(NULL);
    g_assert_true(swoop_session_flush(session, NULL));
    g_autoptr(GArray) spans = swoop_span_list_new();
    g_assert_true(swoop_session_foreach_span(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES),
                                             &(SwoopSpanVisitor){keep_span, spans}, NULL));
    g_array_sort(spans, compare_beginnings);
    for (guint i = 0; i < spans->len; i++)
        describe_span(&g_array_index(spans, SwoopSpan, i), text);
    g_autoptr(SwoopConsole) console = swoop_console_new(session, SWOOP_ALL_TIME, 0, 1000, NULL);
    for (guint i = 0; i < console->lines->len; i++) {
        const SwoopConsoleLine *line = &g_array_index(console->lines, SwoopConsoleLine, i);
        g_string_append_printf(text, "%u:%s;", (guint)line->port, line->text);
    }
    return g_string_free(text, FALSE);
}

static void assert_decodes(GByteArray *wire, guint64 clock_hz, const char *expected)
{
    const gsize pieces[] = {1, 7, 300, wire->len};
    for (gsize i = 0; i < G_N_ELEMENTS(pieces); i++) {
        g_autoptr(SwoopSession) session = new_session(clock_hz);
        g_autoptr(SwoopSwoDecoder) decoder = swoop_swo_decoder_new(session);
        for (gsize at = 0; at < wire->len; at += pieces[i])
            swoop_swo_decoder_push(decoder, wire->data + at, MIN(pieces[i], wire->len - at),
                                   SWOOP_NO_TIME);
        swoop_swo_decoder_finish(decoder);
        g_autofree char *found = describe(session);
        g_assert_cmpstr(found, ==, expected);
    }
}

/* As a board's SWO, in one slice, with comparator 3 on the thread pointer. */
static void assert_slice_decodes(GByteArray *wire, guint32 thread, const SwoopSighting *reads,
                                 guint count, const char *expected)
{
    g_autoptr(SwoopSession) session = new_session(1000000000);
    g_autoptr(GArray) sightings =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *reads), reads, count);
    SwoopCollector *collector = swoop_collector_new(session);
    SwoopSliceDecoder *decoder = swoop_slice_decoder_new(swoop_session_program(session));
    *swoop_collector_thread_tracker(collector) = (SwoopThreadTracker){3, 4, thread};
    const GArray *packets =
        swoop_slice_decoder_read(decoder, wire, sightings, &(GArray){0}, TRUE).packets;
    swoop_collector_add(0, (const SwoopPacket *)packets->data, packets->len, collector);
    swoop_collector_commit(collector, SWOOP_NO_TIME, TRUE);
    swoop_slice_decoder_free(decoder);
    swoop_collector_free(collector);
    g_autofree char *found = describe(session);
    g_assert_cmpstr(found, ==, expected);
}

/* It has run for 1000 ticks. */
static GByteArray *new_wire(gboolean stamped)
{
    GByteArray *wire = g_byte_array_new();
    put_samples(wire, 100, stamped);
    return wire;
}

static void test_nesting_and_tail_chaining(void)
{
    g_autoptr(GByteArray) wire = new_wire(TRUE);
    leave(wire, 20, 10); /* it began before the trace */
    enter(wire, 15, 90);
    enter(wire, 300, 100);
    leave(wire, 300, 50);
    resume(wire, 15, 10);
    leave(wire, 15, 40);
    enter(wire, 14, 6);
    leave(wire, 14, 0);
    resume(wire, 0, 30);
    put_samples(wire, 100, TRUE);
    assert_decodes(wire, 1000000000, "SysTick@1100+200-50;IRQ 284@1200+50;PendSV@1306+30;");
    assert_decodes(wire, 0, "IRQ 284;SysTick;PendSV;");
}

static void test_no_duration_is_invented(void)
{
    g_autoptr(GByteArray) wire = new_wire(TRUE);
    enter(wire, 16, 100); /* may have ended and begun again */
    wire_put(wire, 0x70);
    leave(wire, 16, 100);
    wire_put(wire, 0x70); /* its entry was lost */
    leave(wire, 17, 100);
    enter(wire, 18, 100); /* its exit was lost, unannounced */
    resume(wire, 0, 100);
    enter(wire, 19, 100); /* what it spent in another is not known */
    enter(wire, 20, 0);
    put_stamp(wire, 100, TRUE);
    leave(wire, 20, 100);
    leave(wire, 19, 100);
    enter(wire, 21, 0); /* the timestamp is the sample's */
    put_samples(wire, 1, TRUE);
    leave(wire, 21, 90);
    enter(wire, 22, 100);
    leave(wire, 22, 100);
    enter(wire, 23, 100); /* the trace ends first */
    put_samples(wire, 100, TRUE);
    assert_decodes(wire, 1000000000,
                   "IRQ 0@1100;IRQ 1@1300;IRQ 2@1400;IRQ 3@1600+300-?;IRQ 4@1700+100~100;"
                   "IRQ 5@1910+90~10;IRQ 6@2100+100;IRQ 7@2300+1000~1;");
}

static void test_noise_makes_no_handler_and_no_port(void)
{
    g_autoptr(GByteArray) wire = new_wire(FALSE);
    for (guint i = 0; i < 3; i++) {
        enter(wire, 15, 0);
        resume(wire, 0, 0);
        put_samples(wire, 100, FALSE);
    }
    wire_put(wire, 0xF4, 0xF4, 0xF4);
    put_samples(wire, 2, FALSE);
    enter(wire, 400, 0);
    wire_put(wire, 0x38); /* stimulus page 3 */
    put_samples(wire, 100, FALSE);
    put_text(wire, 0, "still here\n");
    assert_decodes(wire, 0, "SysTick;SysTick;SysTick;0:[…] still here;");
}

static void test_text(void)
{
    g_autoptr(GByteArray) wire = new_wire(FALSE);
    put_text(wire, 0, "\033[1;31mhot\033[0m: 90 °");
    put_text(wire, 5, "other\n");
    put_text(wire, 0, "C\r\n\nlatin \xB0 degrees\n");
    wire_put_word(wire, 0x03, 'w');
    wire_put_word(wire, 0x03, 'o' | 'r' << 8 | 'd' << 16 | '\n' << 24);
    put_text(wire, 0, "prompt> ");
    put_samples(wire, 100, FALSE);
    assert_decodes(wire, 0, "5:other;0:hot: 90 °C;0:;0:latin � degrees;0:word;0:prompt>  […];");
}

/* At 10 kHz a sample takes a millisecond. */
static void test_lines_near_a_loss_are_marked(void)
{
    g_autoptr(GByteArray) wire = new_wire(TRUE);
    put_text(wire, 0, "whole\nlost ");
    wire_put(wire, 0x70);
    put_text(wire, 0, "inside\nnext\n");
    wire_put(wire, 0x70);
    put_text(wire, 0, "ost the start\n");
    wire_put(wire, 0x70);
    put_samples(wire, 100, TRUE);
    put_text(wire, 0, "much later\ncut by");
    put_samples(wire, 20, TRUE);
    wire_put(wire, 0xF4, 0xF4, 0xF4);
    put_samples(wire, 100, TRUE);
    put_text(wire, 0, "damage\n");
    put_samples(wire, 100, TRUE);
    assert_decodes(wire, 10000,
                   "0:whole;0:lost inside […];0:next;0:[…] ost the start;0:much later;0:cut by […];"
                   "0:[…] damage;");
}

/* Samples are 128 ticks apart, but for a pause of the counter now and then. */
static void test_short_timestamps_are_corrected(void)
{
    for (guint lack = 0; lack < 2; lack++) {
        g_autoptr(GByteArray) wire = g_byte_array_new();
        for (guint i = 0; i < 200; i++) {
            gboolean interrupted = i == 5 || i == 150;
            if (interrupted) {
                enter(wire, 15, 20 - lack);
                leave(wire, 15, 50 - lack);
            }
            put_samples(wire, 1, FALSE);
            put_stamp(wire, (interrupted ? 58 : 128) + (i % 10 == 9 ? 63 : 0) - lack, FALSE);
        }
        /* The first two timestamps come before anything shows that they are short. */
        g_autofree char *expected =
            g_strdup_printf("SysTick@%u+50;SysTick@%u+50;", 660 - 2 * lack, 20165 - 2 * lack);
        assert_decodes(wire, 1000000000, expected);
    }
}

static void test_a_long_line_is_split_between_characters(void)
{
    g_autoptr(GByteArray) wire = new_wire(FALSE);
    g_autoptr(GString) expected = g_string_new("0:");
    for (guint i = 0; i < 400; i++) {
        put_text(wire, 0, "€");
        g_string_append(expected, i == SWOOP_ITM_LINE_BYTES / 3 ? ";0:€" : "€");
    }
    put_text(wire, 0, "\n");
    assert_decodes(wire, 0, g_string_append_c(expected, ';')->str);
}

static void test_binary_data_is_no_text(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(7);
    g_autoptr(GByteArray) wire = new_wire(FALSE);
    for (guint i = 0; i < 3000; i++) {
        wire_put_word(wire, 1 << 3 | 3, i);
        wire_put_word(wire, 2 << 3 | 3, g_rand_int(rand));
        wire_put(wire, 3 << 3 | 1, g_rand_int(rand) & 0xFF);
    }
    put_text(wire, 0, "done\n");
    assert_decodes(wire, 0, "0:done;");
}

static void put_switch(GByteArray *wire, guint32 pointer)
{
    wire_put_word(wire, WATCH_HEADER, pointer);
    put_stamp(wire, 100, FALSE);
}

static void test_time_slices(void)
{
    g_autoptr(GByteArray) wire = new_wire(TRUE);
    put_switch(wire, FIRST);
    put_switch(wire, FIRST);
    wire_put_word(wire, WATCH_HEADER - 0x10, 0x12345678); /* another comparator's */
    put_switch(wire, SECOND);
    put_samples(wire, 10, TRUE);
    wire_put(wire, 0x70);
    put_samples(wire, 10, TRUE);
    put_switch(wire, 0);
    put_samples(wire, 100, TRUE);
    assert_slice_decodes(wire, 0, NULL, 0,
                         "20000100@1100+200;20000200@1300+100;ffffffff@1600+1000;");
}

/* The pointer is read as SECOND in two places; only the later has no loss around it. */
static void test_a_thread_is_learnt_again_only_between_losses(void)
{
    g_autoptr(GByteArray) wire = new_wire(TRUE);
    gsize places[4];
    for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
        if (i < 2)
            wire_put(wire, 0x70);
        put_samples(wire, 10, TRUE);
        places[i] = wire->len;
    }
    put_samples(wire, 100, TRUE);

    const SwoopSighting reads[] = {{SECOND, places[0], places[1], 3},
                                   {SECOND, places[2], places[3], 3}};
    assert_slice_decodes(wire, FIRST, reads, 1, "20000100@10+990;");
    assert_slice_decodes(wire, FIRST, reads, 2, "20000100@10+990;20000200@1110+1290;");
}

/* The loss falls within a sample, and what follows it would complete that as another address. */
static void test_a_slice_is_cut_where_an_overrun_was_real(void)
{
    g_autoptr(SwoopProgram) program = swoop_program_new();
    g_autoptr(GByteArray) wire = new_wire(FALSE);
    wire_put(wire, SWOOP_HEADER_PC, 0x44);
    GArray overruns = {(char *)&(guint){wire->len}, 1};
    wire_put(wire, 0x22, 0, WIRE_FLASH >> 24);
    put_samples(wire, 100, FALSE);
    wire_put(wire, SWOOP_HEADER_PC, 0);

    SwoopSliceDecoder *decoder = swoop_slice_decoder_new(program);
    g_autoptr(GArray) sightings = g_array_new(FALSE, FALSE, sizeof(SwoopSighting));
    SwoopDecodedSlice slice = swoop_slice_decoder_read(decoder, wire, sightings, &overruns, FALSE);
    g_assert_cmpuint(slice.packets->len, ==, 201);
    g_assert_cmpuint(slice.held_bytes, ==, 2);
    slice = swoop_slice_decoder_cut(decoder, wire, &overruns, FALSE);
    const SwoopPacket *packets = (const SwoopPacket *)slice.packets->data;
    g_assert_cmpuint(slice.packets->len, ==, 201);
    for (guint i = 0; i < slice.packets->len; i++)
        g_assert_true(i == 100 ? packets[i].kind == SWOOP_PACKET_BREAK
                               : packets[i].value - WIRE_FLASH - 0x100 < 16);
    swoop_slice_decoder_free(decoder);
}

static void test_a_note_cuts_no_packet_of_the_last_slice(void)
{
    g_autoptr(SwoopProgram) program = swoop_program_new();
    g_autoptr(GByteArray) wire = new_wire(FALSE);
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(SwoopSighting));
    for (guint back = 0; back <= 10; back++) {
        SwoopSliceDecoder *decoder = swoop_slice_decoder_new(program);
        swoop_slice_decoder_note(decoder, wire->len - back,
                                 (SwoopPacket){.kind = SWOOP_PACKET_LAST_RUN});
        SwoopDecodedSlice slice = swoop_slice_decoder_read(decoder, wire, none, none, TRUE);
        g_assert_cmpuint(slice.damaged_bytes, ==, 0);
        g_assert_cmpuint(slice.packets->len, ==, 101);
        g_assert_cmpint(g_array_index(slice.packets, SwoopPacket, 100 - back / 5).kind, ==,
                        SWOOP_PACKET_LAST_RUN);
        swoop_slice_decoder_free(decoder);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/events/nesting-and-tail-chaining", test_nesting_and_tail_chaining);
    g_test_add_func("/events/no-duration-is-invented", test_no_duration_is_invented);
    g_test_add_func("/events/noise", test_noise_makes_no_handler_and_no_port);
    g_test_add_func("/events/text", test_text);
    g_test_add_func("/events/lines-near-a-loss", test_lines_near_a_loss_are_marked);
    g_test_add_func("/events/short-timestamps", test_short_timestamps_are_corrected);
    g_test_add_func("/events/long-line", test_a_long_line_is_split_between_characters);
    g_test_add_func("/events/binary-data-is-no-text", test_binary_data_is_no_text);
    g_test_add_func("/events/time-slices", test_time_slices);
    g_test_add_func("/events/learnt-again", test_a_thread_is_learnt_again_only_between_losses);
    g_test_add_func("/events/cut-slice", test_a_slice_is_cut_where_an_overrun_was_real);
    g_test_add_func("/events/note-in-a-packet", test_a_note_cuts_no_packet_of_the_last_slice);
    return g_test_run();
}
