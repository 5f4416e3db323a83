/* ROM tables and comparators, on cores that the simulator does not have. */
#include "target/coresight/comparators.h"
#include "target/coresight/rom-table.h"
#include "target/coresight/trace.h"
#include "target/registers.h"

#define VENDOR_TABLE 0xE00FD000U
#define PARALLEL_TPIU 0xE0046000U
#define SWO_BLOCK 0xE0048000U
#define FAR_ETM 0xE0084000U
#define UNREADABLE 0xE0090000U
#define VARIABLE 0x20000000U

/* A core whose every word keeps what is written, and is 0 at first. */
static struct {
    SwoopProbe probe;
    SwoopDevice device;
    SwoopCore *core;
    GHashTable *words;
    guint reads;
} fake;

static guint32 get(guint32 address)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(fake.words, GUINT_TO_POINTER(address)));
}

static void put(guint32 address, guint32 word)
{
    g_hash_table_insert(fake.words, GUINT_TO_POINTER(address), GUINT_TO_POINTER(word));
}

static gboolean fake_read(SwoopProbe *probe, guint32 address, guint32 *words, gsize count,
                          GError **error)
{
    fake.reads++;
    *words = get(address);
    return (address & -CORESIGHT_BYTES) != UNREADABLE ||
           swoop_probe_fail(error, SWOOP_PROBE_ERROR_FAULT, "No such word.");
}

static gboolean fake_write(SwoopProbe *probe, guint32 address, guint32 word, GError **error)
{
    put(address, word);
    return TRUE;
}

static gboolean succeed(SwoopProbe *probe, guint number, GError **error)
{
    return TRUE;
}

static guint32 same_baud(SwoopProbe *probe, guint32 baud)
{
    return baud;
}

static void attach(guint part, guint revision, guint comparators)
{
    static const SwoopProbeOps ops = {.connect = succeed,
                                      .select_port = succeed,
                                      .read = fake_read,
                                      .read_repeatedly = fake_read,
                                      .write = fake_write,
                                      .nearest_baud = same_baud,
                                      .trace_start = succeed};
    swoop_device_clear(&fake.device);
    g_clear_pointer(&fake.words, g_hash_table_unref);
    fake.words = g_hash_table_new(NULL, NULL);
    put(CPUID, 0x410F0000 | revision << 20 | part << 4);
    put(DHCSR, DHCSR_S_RETIRE_ST);
    put(DWT_CTRL, comparators << 28);
    fake.probe =
        (SwoopProbe){&ops, .rom_table = VENDOR_TABLE | 3, .max_baud = 2000000, .max_burst = 1};
    fake.device = (SwoopDevice){&fake.probe};
    fake.core = swoop_device_attach(&fake.device, 0, NULL);
    g_assert_true(swoop_core_prepare(fake.core, NULL));
}

/* The list ends with 0. */
static void put_table(guint32 table, const guint32 *bases)
{
    put(table + CORESIGHT_CIDR1, 0x10);
    for (guint i = 0; bases[i] != 0; i++)
        put(table + 4 * i, (bases[i] - table) | 3);
}

static void put_component(guint32 base, guint32 type, guint32 id)
{
    put(base + CORESIGHT_CIDR1, 0x90);
    put(base + CORESIGHT_DEVTYPE, type);
    put(base + CORESIGHT_DEVID, id);
}

static void put_nested_tables(void)
{
    put_table(VENDOR_TABLE,
              (guint32[]){UNREADABLE, ROM_TABLE, PARALLEL_TPIU, SWO_BLOCK, FAR_ETM, 0});
    put_table(ROM_TABLE, (guint32[]){0xE000E000, DWT_BASE, ITM_BASE, TPIU_BASE, 0});
    put(ROM_TABLE + 12, get(ROM_TABLE + 12) & ~1U); /* the TPIU is marked as absent */
    put_component(PARALLEL_TPIU, 0x11, 0x0A0);
    put_component(SWO_BLOCK, 0x11, 0xEA0);
    put_component(FAR_ETM, 0x13, 0);
}

static void test_nested_tables_are_walked(void)
{
    attach(PART_M7, 1, 4);
    put_nested_tables();
    SwoopComponents found;
    g_assert_true(swoop_rom_table_walk(fake.core, &found, NULL));
    g_assert_cmphex(found.dwt, ==, DWT_BASE);
    g_assert_cmphex(found.itm, ==, ITM_BASE);
    g_assert_cmphex(found.swo, ==, SWO_BLOCK);
    g_assert_cmphex(found.etm, ==, FAR_ETM);
}

static void test_a_loop_of_tables_ends(void)
{
    attach(PART_M4, 0, 4);
    put_table(VENDOR_TABLE, (guint32[]){ROM_TABLE, VENDOR_TABLE, 0});
    put_table(ROM_TABLE, (guint32[]){VENDOR_TABLE, DWT_BASE, 0});
    SwoopComponents found;
    fake.reads = 0;
    g_assert_true(swoop_rom_table_walk(fake.core, &found, NULL));
    g_assert_cmphex(found.dwt, ==, DWT_BASE);
    g_assert_cmpuint(fake.reads, <, 300);
    g_assert_false(found.is_complete);
}

static void test_what_may_be_off_is_not_read(void)
{
    attach(PART_M55, 0, 4);
    put_nested_tables();
    put_component(ROM_TABLE, 0, 0); /* a table of CoreSight 3 */
    put(ROM_TABLE + CORESIGHT_DEVARCH, 0x47700AF7);
    put(VENDOR_TABLE + 12, get(VENDOR_TABLE + 12) | 4); /* the SWO block has a power domain */
    SwoopComponents found;
    g_assert_true(swoop_rom_table_walk(fake.core, &found, NULL));
    g_assert_cmphex(found.itm, ==, ITM_BASE);
    g_assert_cmphex(found.swo, ==, 0);
}

static void test_a_lost_core_keeps_its_port(void)
{
    attach(PART_M4, 0, 4);
    put(CPUID, 0x41000000);
    g_assert_false(swoop_device_reattach(&fake.device, NULL));
    g_assert_cmpuint(fake.core->port, ==, 0);
    g_assert_null(fake.device.selected);
}

static gboolean start_trace(GError **error)
{
    SwoopTraceSetup setup = {.clock_hz = 16000000, .tries_any_chip = TRUE};
    return swoop_trace_start(fake.core, &setup, error);
}

static void test_trace_leaves_by_the_listed_block(void)
{
    attach(PART_M7, 1, 4);
    put_nested_tables();
    g_assert_true(start_trace(NULL));
    g_assert_cmpuint(get(SWO_BLOCK + TPIU_ACPR), ==, 7);
    g_assert_cmpuint(get(TPIU_BASE + TPIU_ACPR), ==, 0);
    g_assert_true(swoop_device_restore(&fake.device, NULL));
    g_assert_cmpuint(get(SWO_BLOCK + TPIU_ACPR), ==, 0);
}

static void test_empty_tables_leave_the_usual_tpiu(void)
{
    attach(PART_M4, 0, 4);
    g_assert_true(start_trace(NULL));
    g_assert_cmpuint(get(TPIU_BASE + TPIU_ACPR), ==, 7);
}

static void test_a_core_without_an_itm_has_no_swo(void)
{
    attach(PART_M33, 0, 4);
    put_table(VENDOR_TABLE, (guint32[]){DWT_BASE, TPIU_BASE, 0});
    g_autoptr(GError) error = NULL;
    g_assert_false(start_trace(&error));
    g_assert_error(error, SWOOP_PROBE_ERROR, SWOOP_PROBE_ERROR_NO_SWO);
    g_assert_nonnull(strstr(error->message, "without an ITM"));
    g_assert_cmpuint(get(TPIU_BASE + TPIU_ACPR), ==, 0);
}

static int take(guint32 address, guint size)
{
    int comparator;
    SwoopMatch match = swoop_match_writes(fake.core, (SwoopVariable){address, size});
    g_assert_true(swoop_comparator_take(fake.core, match, &comparator, NULL));
    return comparator;
}

static guint32 watch_function(guint part, guint revision, guint size)
{
    attach(part, revision, 1);
    g_assert_cmpint(take(VARIABLE, size), ==, 0);
    return get(DWT_FUNCTION(0));
}

static void test_each_core_has_its_own_data_watch(void)
{
    g_assert_cmphex(watch_function(PART_M3, 1, 4), ==, 0x2);
    g_assert_cmphex(watch_function(PART_M3, 2, 4), ==, 0xD);
    g_assert_cmphex(watch_function(PART_M4, 0, 4), ==, 0xD);
    g_assert_cmphex(watch_function(PART_M33, 0, 4), ==, 0x82D);
    g_assert_cmphex(watch_function(PART_M33, 0, 1), ==, 0x2D);
}

static void test_comparators_are_handed_out_once(void)
{
    attach(PART_M4, 0, 4);
    put(DWT_FUNCTION(2), 6); /* a debugger's watchpoint */
    g_assert_cmpint(take(VARIABLE, 4), ==, 3);
    guint mark = swoop_core_mark(fake.core);
    g_assert_cmpint(take(VARIABLE + 4, 4), ==, 1);
    g_assert_cmpint(take(VARIABLE + 8, 4), ==, 0);
    g_assert_cmpint(take(VARIABLE + 12, 4), ==, -1);
    g_assert_cmpint(take(VARIABLE, 4), ==, 3);
    g_assert_true(swoop_core_undo(fake.core, mark, NULL));
    g_assert_cmpint(take(VARIABLE + 12, 4), ==, 1);
    g_assert_cmphex(get(DWT_FUNCTION(2)), ==, 6);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/rom-table/nested", test_nested_tables_are_walked);
    g_test_add_func("/rom-table/loop", test_a_loop_of_tables_ends);
    g_test_add_func("/rom-table/power-domain", test_what_may_be_off_is_not_read);
    g_test_add_func("/device/lost-core", test_a_lost_core_keeps_its_port);
    g_test_add_func("/rom-table/listed-block", test_trace_leaves_by_the_listed_block);
    g_test_add_func("/rom-table/empty", test_empty_tables_leave_the_usual_tpiu);
    g_test_add_func("/rom-table/no-itm", test_a_core_without_an_itm_has_no_swo);
    g_test_add_func("/comparators/each-core", test_each_core_has_its_own_data_watch);
    g_test_add_func("/comparators/handed-out-once", test_comparators_are_handed_out_once);
    return g_test_run();
}
