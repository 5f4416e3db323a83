/* SwoopSwoLink: a board's SWO while it is set up, read in slices that are each judged by decoding.
 *
 * The target's status is read after each slice, so the caller learns of a reset before it passes
 * on any byte that came after. The flash check and the reading of threads' names advance
 * between polls, when there is time.
 *
 * Ownership: borrows the board, which must be prepared. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/board.h"
#include "capture/swo-budget.h"

typedef struct SwoopSwoLink SwoopSwoLink;

typedef enum {
    SWOOP_SWO_GOOD,
    SWOOP_SWO_SILENT,
    SWOOP_SWO_GARBLED,
    SWOOP_SWO_OFF_PACE,     /* it decodes, but the core's clock is not the one it was set up for */
    SWOOP_SWO_MISSES_SLEEP, /* it decodes, but stops while the core sleeps */
} SwoopSwoVerdict;

typedef struct {
    GByteArray *bytes; /* valid until the next read */
    gint64 began_us;   /* on the monotonic clock */
    gint64 polled_us;  /* when the last of the bytes had reached the probe */
    gboolean overrun;  /* bytes after these may have been lost */
    guint samples;
    SwoopTraffic traffic;
    GArray *sightings; /* SwoopThreadNews: reads of the current-thread pointer; valid as long */
    double expected;   /* how many the core should have sent meanwhile */
    SwoopSwoVerdict verdict; /* on these bytes: good, silent or garbled */
    SwoopSwoVerdict trouble; /* good, unless something has been wrong for too long to be chance */
} SwoopSlice;

/* Fills in `setup`. SWOOP_PROBE_ERROR_NO_SWO says why SWO cannot work. */
SwoopSwoLink *swoop_swo_link_open(SwoopBoard *board, SwoopTraceSetup *setup, GError **error);

/* Once the board is not wanted, this stops the samples and reads the last of them. */
gboolean swoop_swo_link_read(SwoopSwoLink *self, SwoopSlice *slice, GError **error);
gboolean swoop_swo_link_has_ended(const SwoopSwoLink *self);

/* Stops the samples and the probe's capture. The set-up stays until it is undone. */
gboolean swoop_swo_link_stop(SwoopSwoLink *self, GError **error);
void swoop_swo_link_free(SwoopSwoLink *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopSwoLink, swoop_swo_link_free)

/* After trouble, and a stop: measures the clock. `*clock_hz` is 0 unless it differs from the
 * set-up's. */
gboolean swoop_swo_find_new_clock(SwoopBoard *board, const SwoopTraceSetup *setup,
                                  guint32 *clock_hz, GError **error);

/* Sets a SWOOP_PROBE_ERROR_NO_SWO with the trouble's likely cause and its remedy. */
void swoop_swo_explain(const SwoopBoard *board, const SwoopTraceSetup *setup,
                       SwoopSwoVerdict trouble, guint32 new_clock_hz, GError **error);

/* What to say if the interval locks to SysTick, else NULL. */
char *swoop_swo_explain_aliasing(const SwoopBoard *board, const SwoopTraceSetup *setup);
