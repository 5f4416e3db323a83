/* SwoopKeys: gives each distinct key, and each distinct chain of callers, a small number.
 *
 * Threading: belongs to its session's thread.
 */
#pragma once

#include "model/records/record.h"

typedef struct SwoopKeys SwoopKeys;

typedef struct {
    guint64 address; /* a return address */
    guint32 caller;  /* the next frame outwards, or 0 at the root */
} SwoopStackFrame;

SwoopKeys *swoop_keys_new(void);
void swoop_keys_free(SwoopKeys *self);

/* Keys are numbered from 0 in the order in which they first appear. */
guint32 swoop_keys_intern(SwoopKeys *self, const SwoopKey *key);
guint32 swoop_keys_count(const SwoopKeys *self);
const SwoopKey *swoop_keys_get(const SwoopKeys *self, guint32 id); /* valid until one is added */

/* Quicker, for a key that is known to be new. */
guint32 swoop_keys_append(SwoopKeys *self, const SwoopKey *key);

/* Frames are numbered from 1. Intern a stack from its root inwards. */
guint32 swoop_keys_intern_frame(SwoopKeys *self, guint32 caller, guint64 address);
guint32 swoop_keys_frame_count(const SwoopKeys *self);
SwoopStackFrame swoop_keys_get_frame(const SwoopKeys *self, guint32 id);
guint swoop_keys_frame_depth(const SwoopKeys *self, guint32 id); /* 1 at the root */
