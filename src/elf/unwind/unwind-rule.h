/* SwoopUnwindRule: how to get a caller's registers, at one address of a function. Plain data. */
#pragma once

#include <glib.h>

enum {
    SWOOP_SP = 13,
    SWOOP_LR = 14,
    SWOOP_PC = 15,
    SWOOP_CORE_REGISTERS = 16,
};

typedef enum {
    SWOOP_KEPT_IN_PLACE,
    SWOOP_KEPT_ON_STACK,    /* `where` bytes from the CFA */
    SWOOP_KEPT_IN_REGISTER, /* number `where` */
    SWOOP_KEPT_NOWHERE,     /* of LR, this says that the function has no caller */
    SWOOP_KEPT_UNKNOWN,
} SwoopKeeping;

typedef struct {
    guint32 how; /* SwoopKeeping */
    gint32 where;
} SwoopKept;

/* The CFA (canonical frame address) is what SP was when the function was entered. */
typedef struct {
    guint32 cfa_register;
    gint32 cfa_offset;
    SwoopKept kept[SWOOP_PC];
} SwoopUnwindRule;
