/* What real chips and probes do and the simulator does not. */
#include <string.h>

#include "probe/stlink/stlink-link.h"
#include "target/core.h"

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
    SwoopDevice device = {&dozer.probe};
    SwoopCore core = {&device};
    device.selected = &core;
    SwoopBits opened;
    g_assert_true(swoop_core_open_gate(&core, (SwoopBits){RCC, GATE}, &opened, NULL));
    g_assert_cmphex(dozer.rcc, ==, OTHER_CLOCKS | GATE);
    g_assert_true(swoop_core_close_gate(&core, opened, NULL));
    g_assert_cmphex(dozer.rcc, ==, OTHER_CLOCKS);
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
    g_test_add_func("/stlink/a-write-that-does-not-read-back",
                    test_a_write_that_does_not_read_back);
    return g_test_run();
}
