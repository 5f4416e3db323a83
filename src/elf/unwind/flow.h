/* Works out a function's frame at one instruction, by following every path from its entry and
 * noting what is pushed and popped.
 *
 * The tables need this. .ARM.exidx is true only between the prologue and an epilogue. Clang, and
 * GCC for Armv6-M, leave epilogues out of .debug_frame. Assembly often has neither.
 */
#pragma once

#include "elf/image/image-private.h"
#include "elf/unwind/unwind-rule.h"

typedef enum {
    SWOOP_FLOW_UNKNOWN,
    SWOOP_FLOW_KNOWN,     /* only this fills in the rule */
    SWOOP_FLOW_IN_BODY,   /* LR is saved, in a frame whose size the code does not tell */
    SWOOP_FLOW_UNCERTAIN, /* it is in the middle of a change that no table allows for */
    SWOOP_FLOW_NO_LINK,   /* it has made a call without pushing LR, as if never to return */
} SwoopFlowResult;

/* `function` is from the image's function map. The instruction at `address` has not run yet. */
SwoopFlowResult swoop_flow_find_rule(const SwoopImage *image, const SwoopFunction *function,
                                     guint64 address, SwoopUnwindRule *rule);
