/* What is read from a target: its debug registers, RTT's control block and rings, the nRF
 * Profiler's dialogue, and a kernel's structures. An input gives the RAM, and spoils reads.
 */
#include "capture/rtos/thread-registry.h"
#include "capture/rtt/rtt-link.h"
#include "capture/rtt/rtt-records.h"
#include "capture/stack-use/stack-layout.h"
#include "capture/stack-use/stack-monitor.h"
#include "capture/stack-use/static-stacks.h"
#include "fuzz/faults.h"
#include "model/file/session-file.h"
#include "probe/error.h"
#include "target/chips/chips.h"
#include "target/coresight/trace.h"
#include "target/halt.h"
#include "target/poller.h"
#include "target/registers.h"

#define RAM 0x20000000
#define RAM_BYTES 512 /* it repeats itself */
#define TURNS 12
#define READS_STACKS 0x80 /* in the number of the chip */
#define STACK_STEPS 100

#define NRF_TYPES                                                                                  \
    "a,0,u32,s,_em_mem_address_,b\nevent_processing_start,1,u32,m\nevent_processing_end,2,u32,"    \
    "m\n\n"
#define NRF_EVENTS "\0\1\0\0\0\4\0\0\x20x\0\1\2\0\0\0\4\0\0\x20\2\3\0\0\0\4\0\0\x20"

static struct {
    guint32 ram[RAM_BYTES / 4];
    GHashTable *registers;
    gboolean only_memory_is_read;
} board;

static guint32 peek(guint32 address)
{
    if (address >> 20 == RAM >> 20)
        return board.ram[address % RAM_BYTES / 4];
    guint32 word =
        GPOINTER_TO_UINT(g_hash_table_lookup(board.registers, GUINT_TO_POINTER(address)));
    if (address == 0xE0001004) /* CYCCNT */
        return g_get_monotonic_time() * 16;
    return address == DHCSR ? (word & 0xF) | 1 << 16 | (word & 2) << 16 : word;
}

static gboolean board_write(SwoopProbe *probe, guint32 address, guint32 word, GError **error)
{
    if (address >> 20 == RAM >> 20)
        board.ram[address % RAM_BYTES / 4] = word;
    else
        g_hash_table_insert(board.registers, GUINT_TO_POINTER(address), GUINT_TO_POINTER(word));
    return TRUE;
}

static gboolean board_write_byte(SwoopProbe *probe, guint32 address, guint8 byte, GError **error)
{
    guint shift = address % 4 * 8;
    return board_write(probe, address, (peek(address) & ~(0xFFU << shift)) | (guint32)byte << shift,
                       error);
}

static gboolean board_read(SwoopProbe *probe, guint32 address, guint32 *words, gsize count,
                           GError **error)
{
    g_assert_cmphex(address % 4, ==, 0);
    g_assert_false(board.only_memory_is_read && address != VTOR &&
                   (swoop_address_is_peripheral(address) ||
                    swoop_address_is_peripheral(address + 4 * count - 1)));
    for (gsize i = 0; i < count; i++)
        words[i] = peek(address + 4 * i);
    guint failure = faults_apply((guint8 *)words, &(gsize){4 * count}, 4 * count);
    return failure == 0 ||
           swoop_probe_fail(error,
                            failure % 4 > 0 ? SWOOP_PROBE_ERROR_FAULT : SWOOP_PROBE_ERROR_LINK,
                            "Failed.");
}

static gboolean board_agree(SwoopProbe *probe, guint number, GError **error)
{
    return TRUE;
}

static gboolean board_stop_trace(SwoopProbe *probe, GError **error)
{
    return TRUE;
}

static guint32 board_baud(SwoopProbe *probe, guint32 baud)
{
    return MIN(baud, probe->max_baud);
}

static const SwoopProbeOps board_ops = {
    "fake",
    .connect = board_agree,
    .select_port = board_agree,
    .read = board_read,
    .write = board_write,
    .write_byte = board_write_byte,
    .read_repeatedly = board_read,
    .access = swoop_probe_access_singly,
    .nearest_baud = board_baud,
    .trace_start = board_agree,
    .trace_stop = board_stop_trace,
};

static void power_on(FuzzInput ram)
{
    static const guint32 registers[][2] = {
        {0xE000ED00, 0x410FC241}, /* CPUID: a Cortex-M4 */
        {0xE00FFFD0, 0},          {0xE00FFFE0, 0x11},       {0xE00FFFE4, 0x04},
        {0xE00FFFE8, 0x0A},       {0xE0042000, 0x10016413}, /* an STM32F4 */
        {0xE0001000, 0x40000000}, {0xE000101C, 0x08000200}, {0xE0040FC8, 0xCA1},
    };
    memset(board.ram, 0, sizeof board.ram);
    memcpy(board.ram, ram.bytes, ram.size);
    board.registers = g_hash_table_new(NULL, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(registers); i++)
        board_write(NULL, registers[i][0], registers[i][1], NULL);
}

/* The firmware of the seed takes its command, and then fills the ring that this asks for. */
static void run_firmware(void)
{
    guint32 *text = board.ram + 6, *data = text + 6, *info = data + 6, *down = info + 6;
    text[3] = (text[3] + 5) % MAX(text[2], 1);
    if (down[3] == down[4])
        return;
    guint32 at = down[1] + down[4];
    guint8 command = peek(at) >> at % 4 * 8;
    guint32 *ring = command == 3 ? info : data;
    down[4] = down[3];
    ring[3] = ring[2] - 1;
}

static void sample(SwoopCore *core, guint choice)
{
    if (choice % 4 == 1) {
        SwoopTraceSetup setup = {.events = {TRUE, TRUE, TRUE, TRUE, {RAM, 4}}};
        if (swoop_trace_start(core, &setup, NULL) &&
            swoop_trace_read_counter(core, setup.clock_hz, &(SwoopCounterReading){0}, NULL) &&
            swoop_trace_pause(core, &setup, NULL))
            swoop_trace_close_console(core, &setup, NULL);
    } else if (choice % 4 == 2) {
        g_autoptr(SwoopPoller) poller = swoop_poller_new(core, (SwoopCodeCopy){0}, NULL);
        SwoopBurst burst;
        if (poller != NULL)
            swoop_poller_read(poller, 32, &burst, NULL);
    } else if (choice % 4 == 3) {
        SwoopHalt halt;
        if (swoop_halt_begin(&halt, core, NULL))
            swoop_halt_end(&halt, core, NULL, 0, NULL);
    }
}

static void record(SwoopCore *core, SwoopSourceQueue *queue, guint choice)
{
    SwoopConfig config = {.rtt = TRUE, .rtt_address = choice & 4 ? 0 : RAM, .threads = choice & 8};
    SwoopThreadRegistry *threads;
    g_assert_true(swoop_thread_registry_open(&config, fuzz_program(), queue, &threads, NULL));
    SwoopRttLink *rtt = swoop_rtt_link_new(&config, fuzz_program(), core, queue);
    swoop_source_queue_start(queue, g_get_monotonic_time());
    gboolean sound = TRUE;
    for (guint turn = 0; turn < TURNS && sound; turn++) {
        g_usleep(30000);
        run_firmware();
        swoop_thread_registry_note(threads, board.ram[G_N_ELEMENTS(board.ram) - 1 - turn % 4]);
        sound = swoop_rtt_link_serve(rtt, NULL, NULL) &&
                swoop_thread_registry_read(threads, core, &(guint32){0}, NULL, NULL) &&
                swoop_thread_registry_finish(threads, core, NULL);
    }
    if (sound && choice >> 4 == 15) /* this waits for the firmware, which is slow */
        swoop_rtt_link_finish(rtt, NULL);
    swoop_rtt_link_close(rtt);
    swoop_thread_registry_free(threads);
}

static void read_stacks(SwoopCore *core, SwoopSourceQueue *queue)
{
    SwoopStackMonitor *stacks;
    g_assert_true(swoop_stack_monitor_open(&(SwoopConfig){.stack_use = TRUE}, fuzz_program(), queue,
                                           &stacks, NULL));
    board.only_memory_is_read = TRUE;
    gboolean sound = TRUE;
    for (guint step = 0; step < STACK_STEPS && sound; step++) {
        swoop_stack_monitor_note_pointers(stacks, board.ram[step], board.ram[step + 1]);
        sound = swoop_stack_monitor_step(stacks, core, 16, 0, &(gint64){0}, NULL);
    }
    if (sound)
        swoop_stack_monitor_finish(stacks, core, NULL);
    board.only_memory_is_read = FALSE;
    swoop_stack_monitor_free(stacks);
}

static void drain(SwoopSourceQueue *queue)
{
    g_autoptr(SwoopSession) session = swoop_session_new(fuzz_program());
    SwoopRttRecords *records = swoop_rtt_records_new(session, 0);
    SwoopThreadTracker tracker = {0};
    swoop_source_queue_end(queue, NULL);
    for (gboolean ended = FALSE; !ended;) {
        g_autoptr(SwoopSourceItem) item = swoop_source_queue_take(queue, 0);
        if (item->kind == SWOOP_ITEM_RTT)
            swoop_rtt_records_add(records, item);
        else if (item->kind == SWOOP_ITEM_THREAD)
            swoop_thread_update_apply(item->update, session, &tracker);
        else if (item->kind == SWOOP_ITEM_STACK_USE)
            swoop_size_static_stacks(fuzz_program(), item->stack_use);
        ended = item->kind == SWOOP_ITEM_END;
    }
    swoop_rtt_records_close(records);
    swoop_thread_tracker_clear(&tracker);
}

static void run_board(const FuzzTarget *self, FuzzInput input)
{
    guint choice = fuzz_number(&input, 1), chip = fuzz_number(&input, 1);
    power_on(fuzz_part(&input, RAM_BYTES));
    faults_start(input);
    SwoopProbe probe = {&board_ops, "Fake", .max_baud = 2000000, .max_burst = 16,
                        .speed_khz = 4000};
    g_autoptr(SwoopSourceQueue) queue = swoop_source_queue_new(TRUE, 0);
    g_auto(SwoopDevice) device = {&probe};
    SwoopCore *core = swoop_device_attach(&device, 0, NULL);
    g_assert_true(core != NULL || input.size > 0);
    for (guint i = 0; core != NULL && swoop_chips[i].name != NULL; i++)
        device.chip = i + 1 == chip % READS_STACKS ? &swoop_chips[i] : device.chip;
    if (core != NULL && swoop_core_prepare(core, NULL)) {
        sample(core, choice);
        if (chip & READS_STACKS)
            read_stacks(core, queue);
        else
            record(core, queue, choice);
    }
    if (core != NULL)
        swoop_device_restore(&device, NULL);
    drain(queue);
    g_hash_table_unref(board.registers);
}

static guint32 put(GByteArray *ram, const void *bytes, gsize size)
{
    return RAM + g_byte_array_append(ram, bytes, size)->len - size;
}

#define PUT_TEXT(ram, text) put(ram, text, sizeof(text))
#define RING(ram, name, content)                                                                   \
    PUT_TEXT(ram, name), PUT_TEXT(ram, content), sizeof(content), 0, 0, 0

/* A ring with one thread, whose block and stack follow the ring's head. */
static void seed_stacks(GPtrArray *seeds)
{
    SwoopStackLayout layout = swoop_stack_layout_find(fuzz_program(), 0);
    g_assert_true(layout.lists_all);
    const SwoopThreadList *list = &layout.lists[0];
    guint32 ram[RAM_BYTES / 4] = {0}, block = list->head + 16, low = block + 128;
    const guint32 words[][2] = {
        {list->head + list->next - list->link, block + list->link},
        {block + list->next, list->head},
        {block + layout.owner.offset, block},
        {block + layout.low.offset, low},
        {block + layout.high.offset, low + 120},
        {block + layout.saved_sp.offset, low + 64},
        {block + layout.kernel.thread_name.offset, 'a'},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
        ram[words[i][0] % RAM_BYTES / 4] = words[i][1];
    for (guint32 at = low; at < low + 48; at += 4)
        ram[at % RAM_BYTES / 4] = layout.row->fill;
    for (guint8 chip = 0; chip < 3; chip++)
        fuzz_add_seed(seeds, (guint8[]){chip, READS_STACKS | chip}, 2, ram, sizeof ram);
}

static void seed_board(const FuzzTarget *self, GPtrArray *seeds)
{
    seed_stacks(seeds);
    g_autoptr(GByteArray) ram = g_byte_array_new();
    put(ram, (guint32[30]){0}, 30 * sizeof(guint32));
    guint32 block[] = {0x47474553,
                       0x52205245,
                       0x5454,
                       0,
                       3,
                       1,
                       RING(ram, "Terminal",
                            "one\n\xFF"
                            "1two\r\n"),
                       RING(ram, "Nordic profiler data", NRF_EVENTS),
                       RING(ram, "Nordic profiler info", NRF_TYPES),
                       RING(ram, "Nordic profiler command", "room")};
    memcpy(ram->data, block, sizeof block);
    while (ram->len < RAM_BYTES - 16)
        put(ram, "x", 1);
    put(ram, (guint32[]){RAM + 120, RAM + 200, RAM + 400, 0}, 16);
    g_autoptr(GPtrArray) edits = fuzz_seeds(&fuzz_stlink);
    for (guint i = 0; i < edits->len; i++) {
        gsize size;
        const guint8 *bytes = g_bytes_get_data(edits->pdata[i], &size);
        g_autoptr(GByteArray) head =
            g_byte_array_append(g_byte_array_new(), (guint8[]){bytes[0], 2 * i}, 2);
        g_byte_array_append(head, ram->data, ram->len);
        fuzz_add_seed(seeds, head->data, head->len, bytes + 1, size - 1);
    }
}

const FuzzTarget fuzz_board = {"board", run_board, seed_board, 100};

/* The same bytes as they reach the session: each item is a kind, a length and so many bytes. */
static void run_rtt_records(const FuzzTarget *self, FuzzInput input)
{
    g_autoptr(SwoopSession) session = swoop_session_new(fuzz_program());
    gboolean queried = fuzz_number(&input, 1) == 0xFF;
    if (queried)
        g_assert_true(swoop_session_create_file(session, NULL, SWOOP_SAVE_NO_SOURCES, NULL));
    SwoopRttRecords *records = swoop_rtt_records_new(session, 0);
    for (gint64 time_ns = 0; input.size > 0;) {
        guint kind = fuzz_number(&input, 1);
        FuzzInput part = fuzz_part(&input, fuzz_number(&input, 1));
        SwoopSourceItem item = {SWOOP_ITEM_RTT, time_ns + (SWOOP_NS_PER_MS << (kind >> 4)),
                                .began_ns = time_ns, .rtt = kind % 16 % (SWOOP_RTT_END + 1)};
        g_autofree char *text = fuzz_text(part);
        g_autoptr(GBytes) bytes = item.bytes = item.rtt == SWOOP_RTT_TYPES
                                                   ? g_bytes_new(text, strlen(text) + 1)
                                                   : g_bytes_new(part.bytes, part.size);
        swoop_session_extend(session, time_ns = item.time_ns);
        if (g_bytes_get_size(bytes) > 0 || item.rtt >= SWOOP_RTT_BREAK)
            swoop_rtt_records_add(records, &item);
        swoop_rtt_records_pass_time(records, time_ns);
    }
    swoop_rtt_records_close(records);
    if (queried)
        fuzz_query(session);
}

static void seed_rtt_records(const FuzzTarget *self, GPtrArray *seeds)
{
    g_autoptr(GByteArray) items = g_byte_array_new();
    static const char types[] =
        "<ev_info_start>\n" NRF_TYPES "<ev_info_stop>\nsys_clock_hw_cycles_per_sec,1000\n";
    put(items, (guint8[]){SWOOP_RTT_TYPES, sizeof types}, 2);
    PUT_TEXT(items, types);
    for (guint8 pause = 0; pause < 0xC0; pause += 0x50) {
        put(items, (guint8[]){pause | SWOOP_RTT_EVENTS, sizeof NRF_EVENTS - 1}, 2);
        put(items, NRF_EVENTS, sizeof NRF_EVENTS - 1);
    }
    PUT_TEXT(items, "\0\5text\n\3");
    for (guint i = 0; i < 8; i++)
        fuzz_add_seed(seeds, &(guint8){i > 0 ? 0 : 0xFF}, 1, items->data, items->len);
}

const FuzzTarget fuzz_rtt_records = {"rtt-records", run_rtt_records, seed_rtt_records, 100};
