/* SwoopTarget: a running Cortex-M behind a probe, and a log of every change made to it.
 *
 * Ownership: borrows the probe. Threading: belongs to the probe's thread.
 */
#pragma once

#include "probe/probe.h"

typedef struct SwoopChip SwoopChip;

typedef struct {
    SwoopProbe *probe;
    const char *core_name;
    gboolean has_itm;
    const SwoopChip *chip; /* NULL if it is not known */
    GArray *changes;
} SwoopTarget;

/* Connects and identifies, writing nothing to the target. */
SwoopTarget *swoop_target_attach(SwoopProbe *probe, GError **error);

/* Does not undo: call swoop_target_undo() first. */
void swoop_target_free(SwoopTarget *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopTarget, swoop_target_free)

/* "STM32F4, Cortex-M4" */
char *swoop_target_describe(const SwoopTarget *self);

gboolean swoop_target_read(SwoopTarget *self, guint32 address, guint32 *word, GError **error);

/* For a register that may not exist: a fault gives 0 and is no error. */
gboolean swoop_target_peek(SwoopTarget *self, guint32 address, guint32 *word, GError **error);

typedef enum {
    SWOOP_CHANGE_FLAGS, /* independent bits */
    SWOOP_CHANGE_FIELD, /* one value: left alone on undo if the firmware has rewritten any of it */
    SWOOP_CHANGE_LOCK,  /* a CoreSight block's lock, which `address` is the base of */
} SwoopChangeKind;

typedef struct {
    guint32 address; /* 0 ends a list */
    guint32 mask;
    guint32 value;
    SwoopChangeKind kind;
} SwoopChange;

/* Sets the bits under the mask, and logs it. Writes nothing if they are already so. */
gboolean swoop_target_change(SwoopTarget *self, SwoopChange change, GError **error);
gboolean swoop_target_change_all(SwoopTarget *self, const SwoopChange *list, GError **error);

/* Undoes the changes since the log was `mark` long, newest first. It carries on past an error. */
guint swoop_target_mark(const SwoopTarget *self);
gboolean swoop_target_undo(SwoopTarget *self, guint mark, GError **error);
