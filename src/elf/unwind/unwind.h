/* SwoopUnwinder: turns a halted Cortex-M's registers and a copy of its stacks into a call stack.
 * Nothing in the registers, the stacks or the ELF is trusted.
 *
 * Ownership: keeps a reference to the program. Threading: belongs to one thread; reads DWARF.
 */
#pragma once

#include "elf/image/program.h"
#include "elf/unwind/unwind-rule.h"

#define SWOOP_UNWIND_MAX_FRAMES 1024

typedef struct SwoopUnwinder SwoopUnwinder;

/* A copy of memory from a stack pointer up. */
typedef struct {
    guint32 address;
    guint32 count;
    const guint32 *words;
} SwoopStackCopy;

typedef struct {
    guint32 registers[SWOOP_CORE_REGISTERS];
    guint known;        /* a bit for each of them; SP and PC must be */
    guint exception;    /* IPSR */
    gboolean secure_fp; /* Armv8-M's FPCCR.TS, which makes Secure floating-point frames larger */
    SwoopStackCopy stack;
    SwoopStackCopy process_stack; /* in a handler, from PSP, whose value is `address` */
    gboolean has_called;          /* the PC is a return address */
} SwoopHaltedCore;

typedef enum {
    SWOOP_UNWIND_FINISHED,  /* at a thread's entry, or at reset */
    SWOOP_UNWIND_SHORT,     /* the copy of the stack ends too early */
    SWOOP_UNWIND_NO_RULE,   /* nothing describes the last frame, or it lies outside the program */
    SWOOP_UNWIND_BAD_STACK, /* what should be a return address or an exception frame is none */
    SWOOP_UNWIND_SECURITY,  /* it goes on in the other security state */
    SWOOP_UNWIND_TOO_DEEP,
} SwoopUnwindEnd;

typedef struct {
    guint32 address;      /* without the Thumb bit */
    gboolean interrupted; /* it is the next instruction to run, and no return address */
} SwoopUnwoundFrame;

/* The part of one stack that was walked. */
typedef struct {
    guint32 start, end;
} SwoopStackSpan;

typedef struct {
    SwoopUnwindEnd end;
    SwoopStackSpan walked[2]; /* the handlers' stack, if it was left; then the last one */
    guint32 wanted;           /* if the copy was short: the word that it lacks */
    guint count;
    SwoopUnwoundFrame frames[SWOOP_UNWIND_MAX_FRAMES]; /* from the PC outwards */
} SwoopUnwound;

SwoopUnwinder *swoop_unwinder_new(SwoopProgram *program);
void swoop_unwinder_free(SwoopUnwinder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopUnwinder, swoop_unwinder_free)

/* Gives at least one frame. */
void swoop_unwind(SwoopUnwinder *self, const SwoopHaltedCore *core, SwoopUnwound *result);

/* Goes only as far as the first exception frame, and makes `core` what that interrupted. The result
 * has the handler's frames. A PC that is an EXC_RETURN stands for a handler that is returning. */
gboolean swoop_unwind_handler(SwoopUnwinder *self, SwoopHaltedCore *core, SwoopUnwound *result,
                              guint32 *xpsr);

gboolean swoop_unwind_is_exc_return(guint32 word);

static inline gboolean swoop_unwind_is_fault(guint exception)
{
    return exception >= 3 && exception <= 7;
}
