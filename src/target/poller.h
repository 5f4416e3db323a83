/* SwoopPoller: samples a running core by reading DWT_PCSR over SWD. It changes nothing.
 *
 * Ownership: borrows the core. Threading: belongs to the probe's thread.
 */
#pragma once

#include "target/sleep.h"

#define SWOOP_LONGEST_BURST 1024

typedef struct SwoopPoller SwoopPoller;

typedef struct {
    guint32 pcs[SWOOP_LONGEST_BURST];    /* addresses, SWOOP_PC_SLEEP and SWOOP_PC_UNAVAILABLE */
    guint32 before[SWOOP_LONGEST_BURST]; /* the watched word just before each sample */
    guint32 after[SWOOP_LONGEST_BURST];  /* and just after */
    guint count;
    gboolean watched;     /* those two are filled in, except where a sample is unavailable */
    gboolean independent; /* each had an exchange of its own, at a moment of its own */
    gboolean unpowered;   /* something has turned the DWT off */
    gint64 began_us;      /* on the monotonic clock */
    gint64 ended_us;
} SwoopBurst;

/* Needs swoop_core_prepare(). Takes some tens of milliseconds to learn how the core sleeps, and
 * fails with SWOOP_PROBE_ERROR_UNSUPPORTED if it has no PCSR. */
SwoopPoller *swoop_poller_new(SwoopCore *core, SwoopCodeCopy code, GError **error);

/* For a core that stands at its first instruction, and is known to have a PCSR: makes no trial, and
 * goes by `code` for where it sleeps. */
SwoopPoller *swoop_poller_new_untried(SwoopCore *core, SwoopCodeCopy code);
void swoop_poller_free(SwoopPoller *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopPoller, swoop_poller_free)

/* Reads this word around each sample from now on, which makes them fewer. 0 stops that. */
void swoop_poller_watch(SwoopPoller *self, guint32 address);

/* Takes at least one sample and at most `most`, and then reads the core's status. That takes
 * about 15 ms at most; on a HID probe about 10, and 1 more for every 14 samples. */
gboolean swoop_poller_read(SwoopPoller *self, guint most, SwoopBurst *burst, GError **error);
