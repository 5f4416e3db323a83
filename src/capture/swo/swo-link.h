/* SwoopSwoLink: a board's SWO while it is set up, read in slices that are each decoded and judged.
 *
 * The core's status is read after each slice, so the caller learns of a reset before it passes
 * on any byte that came after. Between two polls of the trace there is time for one short
 * job: shifting the sampling grid, reading about threads, or a piece of the flash check.
 *
 * Ownership: borrows the board, which must be prepared. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/board/board.h"
#include "capture/instruments/halt-timer.h"
#include "capture/swo/swo-tally.h"

typedef struct SwoopSwoLink SwoopSwoLink;

typedef enum {
    SWOOP_SWO_GOOD,
    SWOOP_SWO_SILENT,
    SWOOP_SWO_GARBLED,
    SWOOP_SWO_OFF_PACE,     /* it decodes, but the core's clock is not the one it was set up for */
    SWOOP_SWO_MISSES_SLEEP, /* it decodes, but stops while the core sleeps */
} SwoopSwoVerdict;

/* Its arrays are valid until the next read. */
typedef struct {
    GByteArray *bytes;
    GArray *overruns;          /* guint: the offsets in `bytes` at which the probe lost some */
    GArray *bursts;            /* SwoopBurst: the samples that were polled meanwhile */
    gint64 began_us;           /* on the monotonic clock */
    gint64 polled_us;          /* when the last of the bytes had reached the probe */
    SwoopDecodedSlice decoded; /* with a SWOOP_PACKET_BREAK for each overrun */
    SwoopTraffic traffic;
    double expected;          /* how many samples the core should have sent meanwhile */
    gboolean watch_missed;    /* the thread pointer changed, and its comparator did not say so */
    guint failed_comparators; /* as in SwoopSwoCounts, but for the threads' */
    gboolean counter_taken;   /* the firmware has written the cycle counter or its control */
    SwoopSwoVerdict verdict;  /* on these bytes: good, silent or garbled */
    SwoopSwoVerdict trouble;  /* good, unless something has been wrong for too long to be chance */
} SwoopSlice;

/* Starts the cycle counter, and finds whether the firmware has no use for it, so that stopping it
 * to shift the sampling grid does no harm and has an effect. See target/coresight/grid.h. */
gboolean swoop_swo_may_shift_grid(const SwoopBoard *board, gboolean *may, GError **error);

/* Fills in `setup`. With a `poller`, which it borrows, it also polls samples between its reads of
 * the trace. SWOOP_PROBE_ERROR_NO_SWO says why SWO cannot work. */
SwoopSwoLink *swoop_swo_link_open(SwoopBoard *board, SwoopTraceSetup *setup, SwoopPoller *poller,
                                  GError **error);

/* From now on it gives the timer, which it borrows, its turns, and puts the timer's notes among the
 * packets. */
void swoop_swo_link_time_calls(SwoopSwoLink *self, SwoopHaltTimer *timer);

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

/* What to say if the grid is fixed and the interval locks to SysTick, else NULL. */
char *swoop_swo_explain_aliasing(const SwoopBoard *board, const SwoopTraceSetup *setup);
