#include "target/coresight/comparators.h"

#include "target/coresight/trace-changes.h"

#define FUNCTION_MODE 0xFU /* Armv7-M's FUNCTION and Armv8-M's MATCH; 0 is off */
#define MODE_VALUE_ON_WRITE 0xDU
#define V8_INSTRUCTION 0x2U
#define V7_VALUE_ON_ACCESS 0x2U
#define V7_INSTRUCTION_TRIGGER 0x8U
#define V7_EMITRANGE (1U << 5)
#define V7_CYCMATCH (1U << 7)
#define V7_DATAVMATCH (1U << 8)
#define V7_MASK_BITS 0x1FU
#define V8_ACTION(n) ((n) << 4)
#define V8_ACTION_TRACE 2U
#define V8_DATAVSIZE(n) ((n) << 10)
#define V8_FIELDS (FUNCTION_MODE | V8_ACTION(3U) | V8_DATAVSIZE(3U))
#define V8_CAN_MATCH_CODE (1U << 28)
#define V8_CAN_MATCH_DATA (1U << 30)

SwoopMatch swoop_match_writes(const SwoopCore *core, SwoopVariable variable)
{
    /* Before r2, as in the STM32F1, a Cortex-M3 cannot trace writes without reads. */
    gboolean reads_too = core->part == PART_M3 && core->revision < 2;
    if (!PART_IS_V8(core->part))
        return (SwoopMatch){variable, FALSE,
                            FUNCTION_MODE | V7_EMITRANGE | V7_CYCMATCH | V7_DATAVMATCH,
                            reads_too ? V7_VALUE_ON_ACCESS : MODE_VALUE_ON_WRITE};
    return (SwoopMatch){variable, FALSE, V8_FIELDS,
                        MODE_VALUE_ON_WRITE | V8_ACTION(V8_ACTION_TRACE) |
                            V8_DATAVSIZE(variable.size / 2)};
}

SwoopMatch swoop_match_instruction(guint32 address)
{
    return (SwoopMatch){{address & ~1U},
                        TRUE,
                        V8_FIELDS,
                        V8_INSTRUCTION | V8_ACTION(V8_ACTION_TRACE) | V8_DATAVSIZE(1U)};
}

SwoopMatch swoop_match_quietly(const SwoopCore *core, guint32 address)
{
    SwoopMatch match = swoop_match_instruction(address);
    match.function &= ~V8_ACTION(3U);
    if (!PART_IS_V8(core->part)) {
        match.mask = FUNCTION_MODE | V7_EMITRANGE | V7_CYCMATCH | V7_DATAVMATCH;
        match.function = V7_INSTRUCTION_TRIGGER;
    }
    return match;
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

static gboolean read_functions(SwoopCore *core, guint32 *functions, guint *count, GError **error)
{
    guint32 ctrl;
    if (!swoop_core_read(core, DWT_CTRL, &ctrl, error))
        return FALSE;
    *count = MIN(DWT_CTRL_NUMCOMP(ctrl), SWOOP_TRACING_COMPARATORS);
    for (guint n = 0; n < *count; n++)
        if (!swoop_core_read(core, DWT_FUNCTION(n), &functions[n], error))
            return FALSE;
    return TRUE;
}

static gboolean is_off(const SwoopCore *core, const guint32 *functions, guint count, guint n)
{
    return (functions[n] & FUNCTION_MODE) == 0 && !is_linked(core, functions, count, n);
}

/* A recording that was killed leaves its own. They only send packets, which nothing else reads. */
static gboolean is_left_over(const SwoopCore *core, guint32 function)
{
    SwoopMatch writes = swoop_match_writes(core, (SwoopVariable){0});
    SwoopMatch code = swoop_match_instruction(0);
    return (function & writes.mask & ~V8_DATAVSIZE(3U)) == writes.function ||
           (PART_IS_V8(core->part) && (function & code.mask) == code.function);
}

gboolean swoop_comparators_find_free(SwoopCore *core, SwoopFreeComparators *free, GError **error)
{
    guint32 functions[SWOOP_TRACING_COMPARATORS];
    guint count = 0;
    *free = (SwoopFreeComparators){0};
    if (core->has_itm && !read_functions(core, functions, &count, error))
        return FALSE;
    gboolean is_v8 = PART_IS_V8(core->part);
    for (guint n = 0; n < count; n++) {
        if (!is_off(core, functions, count, n) && !is_left_over(core, functions[n]))
            continue;
        free->for_data |= (!is_v8 || functions[n] & V8_CAN_MATCH_DATA) << n;
        free->for_code |= (is_v8 && functions[n] & V8_CAN_MATCH_CODE) << n;
    }
    return TRUE;
}

gboolean swoop_comparator_switch(SwoopCore *core, guint n, SwoopMatch match, gboolean on,
                                 GError **error)
{
    return set_field(core, DWT_FUNCTION(n), match.mask, on ? match.function : 0, error);
}

/* Its address may change only while it is off. */
gboolean swoop_comparator_set(SwoopCore *core, guint n, SwoopMatch match, gboolean *works,
                              GError **error)
{
    guint32 now;
    if (!set_field(core, DWT_FUNCTION(n), FUNCTION_MODE, 0, error) ||
        !set_field(core, DWT_COMP(n), G_MAXUINT32, match.of.address, error) ||
        (!PART_IS_V8(core->part) &&
         !set_field(core, DWT_MASK(n), V7_MASK_BITS, match.of.size / 2, error)) ||
        !swoop_comparator_switch(core, n, match, TRUE, error) ||
        !swoop_core_read(core, DWT_FUNCTION(n), &now, error))
        return FALSE;
    *works = (now & match.mask) == match.function;
    return TRUE;
}

gboolean swoop_comparator_take(SwoopCore *core, SwoopMatch match, int *comparator, GError **error)
{
    guint32 functions[SWOOP_TRACING_COMPARATORS];
    guint count;
    if (!read_functions(core, functions, &count, error))
        return FALSE;
    for (guint n = 0; n < count; n++) {
        guint32 address;
        if (!swoop_core_read(core, DWT_COMP(n), &address, error))
            return FALSE;
        if ((functions[n] & match.mask) == match.function && address == match.of.address) {
            *comparator = (int)n; /* it is shared, or a recording that was killed left it so */
            return TRUE;
        }
    }

    /* Debuggers hand out watchpoints from the first, and do not ask whether it is free. */
    for (*comparator = (int)count - 1; *comparator >= 0; (*comparator)--) {
        guint n = *comparator;
        gboolean works = FALSE;
        gboolean is_free =
            is_off(core, functions, count, n) ||
            (is_left_over(core, functions[n]) &&
             !swoop_core_has_changed(core, (SwoopBits){DWT_FUNCTION(n), FUNCTION_MODE}));
        if (is_free && !swoop_comparator_set(core, n, match, &works, error))
            return FALSE;
        if (works)
            break;
    }
    return TRUE;
}
