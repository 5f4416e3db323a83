/* SwoopBoard: a probe, its device, the core that is recorded and the firmware that should be on it.
 *
 * Ownership: borrows the config, the program and `stop`. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/board/cautions.h"
#include "capture/board/fault-monitor.h"
#include "capture/board/flash-check.h"
#include "capture/config.h"
#include "capture/instruments/match-check.h"
#include "capture/instruments/watch-poller.h"
#include "capture/rtos/thread-registry.h"
#include "capture/rtt/rtt-link.h"
#include "capture/stack-use/stack-monitor.h"
#include "target/coresight/trace.h"
#include "target/poller.h"

typedef struct {
    const SwoopConfig *config;
    SwoopProgram *program;
    GCancellable *stop; /* or NULL */
    gint64 deadline_us; /* on the monotonic clock; 0 for none */

    SwoopDevice device; /* whose probe the board owns */
    char *probe_spec;
    SwoopCore *core;
    SwoopThreadRegistry *threads;  /* or NULL */
    gboolean threads_are_implied;  /* they are followed only to give runs their own times */
    SwoopInstruments *instruments; /* these two are NULL outside a recording */
    SwoopWatchPoller *watch_poller;
    SwoopStackMonitor *stacks; /* or NULL */
    SwoopMatchVerdict matches;
    SwoopRttLink *rtt;         /* or NULL */
    SwoopFlashCheck *flash;    /* from swoop_board_prepare() on */
    SwoopFaultMonitor *faults; /* or NULL */
    SwoopCautions cautions;
} SwoopBoard;

gboolean swoop_board_open_probe(SwoopBoard *self, GError **error);
gboolean swoop_board_attach(SwoopBoard *self, GError **error);

/* Does not undo: call swoop_device_restore() first. */
void swoop_board_clear(SwoopBoard *self);

gboolean swoop_board_is_wanted(const SwoopBoard *self);

/* Makes the changes that every mode needs. */
gboolean swoop_board_prepare(SwoopBoard *self, GError **error);

/* Takes the ISR badges from the vector table that the core is using. */
gboolean swoop_board_read_vectors(SwoopBoard *self, GError **error);

/* Every mode passes each sample through here. One without an address is odd, and is ignored. */
void swoop_board_note_pc(SwoopBoard *self, guint32 pc);

/* The ELF's instructions. */
SwoopCodeCopy swoop_board_code(const SwoopBoard *self);

SwoopPoller *swoop_board_new_poller(SwoopBoard *self, GError **error);

/* `has_swo` is FALSE once SWO is known not to be in use. The text says which methods those are. */
SwoopTimingMethods swoop_board_timing_methods(const SwoopBoard *self, gboolean has_swo);
char *swoop_board_explain_timing(const SwoopBoard *self, SwoopTimingMethods methods);

/* What the config asks of SWO. */
SwoopTraceSetup swoop_board_trace_setup(const SwoopBoard *self);

/* A probe error is a failure of the probe itself. A link error is that, or a failure to reach the
 * target. */
gboolean swoop_is_probe_error(const GError *error);
gboolean swoop_is_link_error(const GError *error);

/* One attempt to reach the target again after `cause`. */
gboolean swoop_board_reconnect(SwoopBoard *self, const GError *cause, GError **error);
