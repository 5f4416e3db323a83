#include "target/coresight/dwt-comparator.h"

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

/* The bits of DWT_FUNCTION that matter, and what they are for this watch. */
static SwoopRegisterChange function_for(const SwoopTarget *target, SwoopVariable variable)
{
    /* Before r2, as in the STM32F1, a Cortex-M3 cannot trace writes without reads. */
    gboolean reads_too = target->core_part == PART_M3 && target->core_revision < 2;
    if (!PART_IS_V8(target->core_part))
        return (SwoopRegisterChange){.mask =
                                         FUNCTION_MODE | V7_EMITRANGE | V7_CYCMATCH | V7_DATAVMATCH,
                                     .value = reads_too ? V7_VALUE_ON_ACCESS : MODE_VALUE_ON_WRITE};
    return (SwoopRegisterChange){.mask = FUNCTION_MODE | V8_ACTION(3U) | V8_DATAVSIZE(3U),
                                 .value = MODE_VALUE_ON_WRITE | V8_ACTION(V8_ACTION_TRACE) |
                                          V8_DATAVSIZE(variable.size / 2)};
}

/* On Armv7-M, one that matches a value takes the address from others, which look as if off. */
static gboolean is_linked(const SwoopTarget *target, const guint32 *functions, guint count, guint n)
{
    for (guint i = 0; i < count && !PART_IS_V8(target->core_part); i++)
        if (functions[i] & FUNCTION_MODE && functions[i] & V7_DATAVMATCH &&
            ((functions[i] >> 12 & 15) == n || (functions[i] >> 16 & 15) == n))
            return TRUE;
    return FALSE;
}

static gboolean take(SwoopTarget *target, guint n, SwoopVariable variable, gboolean *works,
                     GError **error)
{
    SwoopRegisterChange function = function_for(target, variable);
    guint32 now;
    if (!set_field(target, DWT_COMP(n), G_MAXUINT32, variable.address, error) ||
        (!PART_IS_V8(target->core_part) &&
         !set_field(target, DWT_MASK(n), V7_MASK_BITS, 0, error)) ||
        !set_field(target, DWT_FUNCTION(n), function.mask, function.value, error) ||
        !swoop_target_read(target, DWT_FUNCTION(n), &now, error))
        return FALSE;
    *works = (now & function.mask) == function.value;
    return TRUE;
}

gboolean swoop_dwt_comparator_start(SwoopTarget *target, SwoopVariable variable, int *comparator,
                                    GError **error)
{
    guint32 ctrl, functions[TRACING_COMPARATORS];
    if (!swoop_target_read(target, DWT_CTRL, &ctrl, error))
        return FALSE;
    guint count = MIN(DWT_CTRL_NUMCOMP(ctrl), TRACING_COMPARATORS);
    SwoopRegisterChange function = function_for(target, variable);
    for (guint n = 0; n < count; n++) {
        guint32 address;
        if (!swoop_target_read(target, DWT_FUNCTION(n), &functions[n], error) ||
            !swoop_target_read(target, DWT_COMP(n), &address, error))
            return FALSE;
        if ((functions[n] & function.mask) == function.value && address == variable.address) {
            *comparator = (int)n; /* a recording that was killed left it so */
            return TRUE;
        }
    }

    /* Debuggers hand out watchpoints from the first, and do not ask whether it is free. */
    for (*comparator = (int)count - 1; *comparator >= 0; (*comparator)--) {
        guint n = *comparator;
        gboolean works = FALSE;
        if ((functions[n] & FUNCTION_MODE) == 0 && !is_linked(target, functions, count, n) &&
            !take(target, n, variable, &works, error))
            return FALSE;
        if (works)
            break;
    }
    return TRUE;
}
