#include "target/coresight/comparators.h"

#include "target/coresight/trace-changes.h"

#define TRACING_COMPARATORS 4 /* a packet has two bits to name one */

#define FUNCTION_MODE 0xFU /* Armv7-M's FUNCTION and Armv8-M's MATCH; 0 is off */
#define MODE_VALUE_ON_WRITE 0xDU
#define V7_VALUE_ON_ACCESS 0x2U
#define V7_EMITRANGE (1U << 5)
#define V7_CYCMATCH (1U << 7)
#define V7_DATAVMATCH (1U << 8)
#define V7_MASK_BITS 0x1FU
#define V8_ACTION(n) ((n) << 4)
#define V8_ACTION_TRACE 2U
#define V8_DATAVSIZE(n) ((n) << 10)

SwoopMatch swoop_match_writes(const SwoopCore *core, SwoopVariable variable)
{
    /* Before r2, as in the STM32F1, a Cortex-M3 cannot trace writes without reads. */
    gboolean reads_too = core->part == PART_M3 && core->revision < 2;
    if (!PART_IS_V8(core->part))
        return (SwoopMatch){variable.address,
                            FUNCTION_MODE | V7_EMITRANGE | V7_CYCMATCH | V7_DATAVMATCH,
                            reads_too ? V7_VALUE_ON_ACCESS : MODE_VALUE_ON_WRITE};
    return (SwoopMatch){variable.address, FUNCTION_MODE | V8_ACTION(3U) | V8_DATAVSIZE(3U),
                        MODE_VALUE_ON_WRITE | V8_ACTION(V8_ACTION_TRACE) |
                            V8_DATAVSIZE(variable.size / 2)};
}

/* On Armv7-M, a comparator that matches a value takes its address from linked comparators, which
 * look as if they were off. */
static gboolean is_linked(const SwoopCore *core, const guint32 *functions, guint count, guint n)
{
    for (guint i = 0; i < count && !PART_IS_V8(core->part); i++)
        if (functions[i] & FUNCTION_MODE && functions[i] & V7_DATAVMATCH &&
            ((functions[i] >> 12 & 15) == n || (functions[i] >> 16 & 15) == n))
            return TRUE;
    return FALSE;
}

static gboolean take(SwoopCore *core, guint n, SwoopMatch match, gboolean *works, GError **error)
{
    guint32 now;
    if (!set_field(core, DWT_COMP(n), G_MAXUINT32, match.address, error) ||
        (!PART_IS_V8(core->part) && !set_field(core, DWT_MASK(n), V7_MASK_BITS, 0, error)) ||
        !set_field(core, DWT_FUNCTION(n), match.mask, match.function, error) ||
        !swoop_core_read(core, DWT_FUNCTION(n), &now, error))
        return FALSE;
    *works = (now & match.mask) == match.function;
    return TRUE;
}

gboolean swoop_comparator_take(SwoopCore *core, SwoopMatch match, int *comparator, GError **error)
{
    guint32 ctrl, functions[TRACING_COMPARATORS];
    if (!swoop_core_read(core, DWT_CTRL, &ctrl, error))
        return FALSE;
    guint count = MIN(DWT_CTRL_NUMCOMP(ctrl), TRACING_COMPARATORS);
    for (guint n = 0; n < count; n++) {
        guint32 address;
        if (!swoop_core_read(core, DWT_FUNCTION(n), &functions[n], error) ||
            !swoop_core_read(core, DWT_COMP(n), &address, error))
            return FALSE;
        if ((functions[n] & match.mask) == match.function && address == match.address) {
            *comparator = (int)n; /* it is shared, or a recording that was killed left it so */
            return TRUE;
        }
    }

    /* Debuggers hand out watchpoints from the first, and do not ask whether it is free. */
    for (*comparator = (int)count - 1; *comparator >= 0; (*comparator)--) {
        guint n = *comparator;
        gboolean works = FALSE;
        if ((functions[n] & FUNCTION_MODE) == 0 && !is_linked(core, functions, count, n) &&
            !take(core, n, match, &works, error))
            return FALSE;
        if (works)
            break;
    }
    return TRUE;
}
