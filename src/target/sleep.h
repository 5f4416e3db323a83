/* SwoopSleep: tells which values of DWT_PCSR mean that the core was asleep.
 *
 * A sleeping core's PCSR reads as 0xFFFFFFFF or as the address where it stopped, depending on the
 * core. DHCSR does say whether it sleeps, but is read at other moments. So suspects are picked by
 * their value, and DHCSR's share of sleep confirms or corrects them.
 *
 * Ownership: borrows the core. Threading: belongs to the probe's thread.
 */
#pragma once

#include "target/core.h"

/* Samples without an address get odd ones, which no instruction has. */
#define SWOOP_PC_UNAVAILABLE 0xFFFFFFFFU
#define SWOOP_PC_SLEEP 0xFFFFFFFDU

typedef struct SwoopSleep SwoopSleep;

/* Stands in for the target's memory where sleep makes that unreadable. */
typedef struct {
    guint16 (*read)(gpointer data, guint32 address); /* a halfword of code, or 0 if it is unknown */
    gpointer data;
} SwoopCodeCopy;

/* Whether the instruction before `pc` is a WFI or a WFE. */
gboolean swoop_sleep_follows_wait(SwoopCodeCopy code, guint32 pc);

SwoopSleep *swoop_sleep_new(SwoopCore *core, SwoopCodeCopy code);
void swoop_sleep_free(SwoopSleep *self);

/* For code that runs only once, and leaves no time to learn: takes instructions from the copy
 * wherever it has them, so that a WFI is known from its first sample on. */
void swoop_sleep_trust_copy(SwoopSleep *self);

/* Turns what a running core's PCSR read into samples, in place. The core's status must have been
 * read just before or after. It may read an instruction from the target. */
gboolean swoop_sleep_classify(SwoopSleep *self, guint32 *pcs, gsize count, GError **error);

/* Whether the sleep that DHCSR has shown so far is accounted for. */
gboolean swoop_sleep_is_explained(const SwoopSleep *self);

/* The reverse: whether DHCSR bears out most of the samples that look like sleep. */
gboolean swoop_sleep_is_confirmed(const SwoopSleep *self);
