/* SwoopResolver: remembers what each address resolves to, so that it is looked up once.
 *
 * Ownership: reference counted; the frames that it hands out live as long as it does.
 * Threading: resolve on one thread at a time. Any thread may hold a reference.
 */
#pragma once

#include "elf/code/idle-code.h"
#include "model/records/keys.h"

typedef struct SwoopResolver SwoopResolver;

typedef enum {
    SWOOP_DETAIL_NAMES,       /* symbols only: needs no DWARF */
    SWOOP_DETAIL_DEFINITIONS, /* and where each function is defined */
    SWOOP_DETAIL_LINES,       /* and each address's line and inline chain */
} SwoopDetail;

typedef struct {
    const SwoopFunction *function; /* NULL outside the program */
    SwoopLocation defined;
    const SwoopFrame *frames; /* innermost first */
    guint depth;
    SwoopDetail detail;
    guint64 address; /* as the program knows it, if it ran through an alias */
} SwoopResolved;

/* One frame of a call stack. */
typedef struct SwoopCaller SwoopCaller;
struct SwoopCaller {
    const SwoopCaller *caller; /* the next outwards, or NULL */
    guint64 address;           /* the return address, or SWOOP_FRAME_CUT */
    SwoopResolved resolved;    /* of the call, which lies just before it */
};

SwoopResolver *swoop_resolver_new(SwoopProgram *program);
SwoopResolver *swoop_resolver_ref(SwoopResolver *self);
void swoop_resolver_unref(SwoopResolver *self);

/* Spares the DWARF that would say where a function is defined. */
void swoop_resolver_define(SwoopResolver *self, const SwoopFunction *function,
                           SwoopLocation location);

SwoopResolved swoop_resolver_get(SwoopResolver *self, guint32 key, guint64 address,
                                 SwoopDetail detail);

SwoopIdleCode *swoop_resolver_idle_code(SwoopResolver *self);

/* The innermost of a key's callers, or NULL. A handler is a root: what it interrupted is left out.
 */
const SwoopCaller *swoop_resolver_callers(SwoopResolver *self, const SwoopKeys *keys,
                                          const SwoopKey *key, SwoopDetail detail);
