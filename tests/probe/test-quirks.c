/* What real chips and probes do and the simulator does not. */
#include <string.h>

#include "probe/stlink/stlink-link.h"
#include "target/coresight/dwt-comparator.h"
#include "target/registers.h"

#define RCC 0x40023830U
#define OTHER_CLOCKS 0x00100005U
#define GATE 0x2U
#define READS_ASLEEP 5

/* Its one register reads as 0, except once in a while when the core is awake. */
typedef struct {
    SwoopProbe probe;
    guint32 rcc;
    guint reads;
} Dozer;

static gboolean dozer_read(SwoopProbe *probe, guint32 address, guint32 *words, gsize count,
                           GError **error)
{
    Dozer *self = (Dozer *)probe;
    *words = ++self->reads % (READS_ASLEEP + 1) == 0 ? self->rcc : 0;
    return TRUE;
}

static gboolean dozer_write(SwoopProbe *probe, guint32 address, guint32 word, GError **error)
{
    ((Dozer *)probe)->rcc = word;
    return TRUE;
}

static void test_clocks_that_read_as_zero_in_sleep(void)
{
    static const SwoopProbeOps ops = {.read = dozer_read, .write = dozer_write};
    Dozer dozer = {{&ops}, OTHER_CLOCKS};
    SwoopTarget target = {.probe = &dozer.probe};
    SwoopBits opened;
    g_assert_true(swoop_target_open_gate(&target, (SwoopBits){RCC, GATE}, &opened, NULL));
    g_assert_cmphex(dozer.rcc, ==, OTHER_CLOCKS | GATE);
    g_assert_true(swoop_target_close_gate(&target, opened, NULL));
    g_assert_cmphex(dozer.rcc, ==, OTHER_CLOCKS);
}

/* A DWT with one comparator, which keeps whatever is written. */
typedef struct {
    SwoopProbe probe;
    guint32 words[12];
} Dwt;

static gboolean dwt_read(SwoopProbe *probe, guint32 address, guint32 *words, gsize count,
                         GError **error)
{
    *words = address == DEMCR ? DEMCR_TRCENA : ((Dwt *)probe)->words[(address - DWT_BASE) / 4];
    return TRUE;
}

static gboolean dwt_write(SwoopProbe *probe, guint32 address, guint32 word, GError **error)
{
    ((Dwt *)probe)->words[(address - DWT_BASE) / 4] = word;
    return TRUE;
}

static guint32 watch_function(guint part, guint revision, guint size)
{
    static const SwoopProbeOps ops = {.read = dwt_read, .write = dwt_write};
    Dwt dwt = {{&ops}, {1U << 28}};
    g_autoptr(SwoopTarget) target = g_new(SwoopTarget, 1);
    *target = (SwoopTarget){.probe = &dwt.probe, .core_part = part, .core_revision = revision};
    int comparator = -1;
    g_assert_true(
        swoop_dwt_comparator_start(target, (SwoopVariable){0x20000000, size}, &comparator, NULL));
    g_assert_cmpint(comparator, ==, 0);
    return dwt.words[(DWT_FUNCTION(0) - DWT_BASE) / 4];
}

static void test_each_core_has_its_own_data_watch(void)
{
    g_assert_cmphex(watch_function(PART_M3, 1, 4), ==, 0x2);
    g_assert_cmphex(watch_function(PART_M3, 2, 4), ==, 0xD);
    g_assert_cmphex(watch_function(PART_M4, 0, 4), ==, 0xD);
    g_assert_cmphex(watch_function(PART_M33, 0, 4), ==, 0x82D);
    g_assert_cmphex(watch_function(PART_M33, 0, 1), ==, 0x2D);
}

/* Fills every reply with one status. */
typedef struct {
    SwoopUsb usb;
    guint8 status;
} Parrot;

static gssize parrot_transfer(SwoopUsb *usb, guint8 endpoint, guint8 *bytes, gsize size,
                              guint timeout_ms, GError **error)
{
    if (endpoint >= 0x80)
        memset(bytes, ((Parrot *)usb)->status, size);
    return (gssize)size;
}

/* How many of a word, a block and a batch can be written. */
static guint count_writes(guint8 status)
{
    Parrot parrot = {{parrot_transfer}, status};
    SwoopStlinkLink link = {&parrot.usb, .command_endpoint = 1, .major = 2, .firmware = 40};
    SwoopAccess access = {SWOOP_ACCESS_WRITE};
    guint8 bytes[4] = {0};
    gsize taken;
    return swoop_stlink_command(&link, STLINK_COMMAND(STLINK_DEBUG, STLINK_WRITE_WORD), bytes, 2,
                                NULL) +
           swoop_stlink_block(&link, STLINK_COMMAND(STLINK_DEBUG, STLINK_WRITE_BLOCK), bytes,
                              sizeof bytes, TRUE, NULL) +
           swoop_stlink_batch(&link, 0, &access, 1, &taken, NULL);
}

static void test_a_write_that_does_not_read_back(void)
{
    g_assert_cmpuint(count_writes(0x0D), ==, 3);
    g_assert_cmpuint(count_writes(0x0C), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/chip/clocks-that-read-as-zero-in-sleep",
                    test_clocks_that_read_as_zero_in_sleep);
    g_test_add_func("/chip/each-core-has-its-own-data-watch",
                    test_each_core_has_its_own_data_watch);
    g_test_add_func("/stlink/a-write-that-does-not-read-back",
                    test_a_write_that_does_not_read_back);
    return g_test_run();
}
