/* Status bits that the simulator never sets, by their places in Arm's reference manuals. */
#include "model/records/fault.h"

typedef struct {
    guint exception;
    SwoopFaultStatus status;
    const char *causes, *words;
    gboolean lacks_frame;
} Case;

static const Case cases[] = {
    {SWOOP_MEMMANAGE, {{0x00000008}}, "MUNSTKERR", "unstacking", TRUE},
    {SWOOP_MEMMANAGE, {{0x00000010}}, "MSTKERR", "stack overflow", TRUE},
    {SWOOP_MEMMANAGE, {{0x00000020}}, "MLSPERR", "floating-point"},
    {SWOOP_BUSFAULT, {{0x00002000}}, "LSPERR", "floating-point"},
    {SWOOP_USAGEFAULT, {{0x00100000}}, "STKOF", "passed its limit", TRUE},
    {SWOOP_HARDFAULT, {{0x00100000, 0x40000000}}, "STKOF FORCED", "passed its limit", TRUE},
    {SWOOP_HARDFAULT, {{0, 0x00000002}}, "VECTTBL", "vector table"},
    {SWOOP_SECUREFAULT, {{0, 0, 0x01}}, "INVEP", "entry point"},
    {SWOOP_SECUREFAULT, {{0, 0, 0x02}}, "INVIS", "signature", TRUE},
    {SWOOP_SECUREFAULT, {{0, 0, 0x04}}, "INVER", "security state", TRUE},
    {SWOOP_SECUREFAULT, {{0, 0, 0x48}}, "AUVIOL SFARVALID", "0x30000010, which is Secure"},
    {SWOOP_SECUREFAULT, {{0, 0, 0x10}}, "INVTRAN", "Non-secure"},
    {SWOOP_SECUREFAULT, {{0, 0, 0x80}}, "LSERR", "lazy"},
};

static void test_rare_causes(void)
{
    for (const Case *known = cases; known < cases + G_N_ELEMENTS(cases); known++) {
        SwoopFault fault = {.exception = known->exception,
                            .flags = SWOOP_FAULT_HAS_STATUS,
                            .status = known->status,
                            .sfar = 0x30000010};
        g_autoptr(GPtrArray) names = swoop_fault_causes(&fault);
        g_ptr_array_add(names, NULL);
        g_autofree char *causes = g_strjoinv(" ", (char **)names->pdata);
        g_autofree char *words = swoop_fault_describe(&fault);
        g_assert_cmpstr(causes, ==, known->causes);
        g_assert_nonnull(strstr(words, known->words));
        g_assert_cmpint(swoop_fault_lacks_frame(&fault), ==, known->lacks_frame);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/faults/rare-causes", test_rare_causes);
    return g_test_run();
}
