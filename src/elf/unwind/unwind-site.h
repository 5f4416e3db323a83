/* SwoopUnwindSite: all that the program says about unwinding from one address. Reads DWARF. */
#pragma once

#include "elf/image/program.h"
#include "elf/unwind/unwind-rule.h"

typedef enum {
    SWOOP_ROOT_NO,
    SWOOP_ROOT_IF_STUCK, /* main(), whose callers are only start-up code */
    SWOOP_ROOT_YES,
} SwoopRootKind;

typedef struct {
    const SwoopFunction *function; /* NULL outside the program */
    gboolean has_rule;
    SwoopUnwindRule rule;
    SwoopRootKind root;

    /* Of a return address. */
    gboolean follows_call;
    guint32 callee;           /* 0 for a call through a register */
    gboolean starts_function; /* as does what a kernel gives a new thread to return to */
} SwoopUnwindSite;

typedef enum {
    SWOOP_CALL_NONE,
    SWOOP_CALL_DIRECT,
    SWOOP_CALL_POSSIBLE, /* through a register, or in code that the program does not hold */
} SwoopCallKind;

/* The call that ends at `address`. This one reads no DWARF. */
SwoopCallKind swoop_call_before(SwoopProgram *program, guint32 address);

/* `address` is the next instruction to run if `interrupted`, and otherwise a return address. */
SwoopUnwindSite swoop_unwind_site(SwoopProgram *program, guint32 address, gboolean interrupted);
