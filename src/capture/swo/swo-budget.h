/* SwoopSwoBudget: shares SWO between samples and events.
 *
 * A recording starts with all that was asked for, and its traffic is measured. If the link is too
 * full, the samples are thinned; if that is not enough, the heaviest kind of event is turned off.
 * Bursts of events overflow the chip's FIFO however empty the link is, and cost just the samples
 * that fall in or after them, which biases the shares. The samples are then polled over SWD,
 * unless threads switch too fast for that: then the interrupts have to go. One lost packet costs a
 * timed run or a variable's write, so for those, two things give way at the first few overflows:
 * interrupts that nobody asked for, and the variables that cause them, which are then polled.
 *
 * Ownership: borrows the config and the queue. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/config.h"
#include "capture/instruments/comparator-plan.h"
#include "capture/source-queue.h"
#include "swo/itm/packet.h"
#include "target/coresight/trace.h"
#include "target/poller.h"

typedef enum {
    SWOOP_TRAFFIC_SAMPLES,
    SWOOP_TRAFFIC_EXCEPTIONS,
    SWOOP_TRAFFIC_SWITCHES,
    SWOOP_TRAFFIC_SLEEP_COUNTER,
    SWOOP_TRAFFIC_COUNTERS,
    SWOOP_TRAFFIC_TEXT,
    SWOOP_TRAFFIC_VARIABLES,
    SWOOP_TRAFFIC_CALLS,
    SWOOP_TRAFFIC_MARKERS,
    SWOOP_N_TRAFFICS,
} SwoopTrafficKind;

typedef struct {
    guint64 bytes[SWOOP_N_TRAFFICS]; /* with their timestamps */
    guint64 samples;
    guint64 missing; /* samples that are known to be lost */
    guint64 entries; /* into handlers */
    guint64 overflows;
    guint64 writes;   /* to the thread pointer */
    guint64 switches; /* those of them that changed it */
    guint64 polled;   /* samples, beside SWO */
    guint64 unsteady; /* those of them with a thread switch between the two reads of the pointer */
    guint64 packets_of[SWOOP_COMPARATORS];
    guint64 overflows_of_exceptions;         /* those that came just after an exception's packet, */
    guint64 overflows_of[SWOOP_COMPARATORS]; /* or else just after a variable's write */
    guint exception_lasts, write_lasts;      /* for how many more packets that would be so */
    guint last_comparator;
    SwoopTrafficKind last;
    guint32 last_written;
    gint64 time_us;
} SwoopTraffic;

void swoop_traffic_count(SwoopTraffic *self, const SwoopTraceSetup *setup,
                         const SwoopPacket *packet);
void swoop_traffic_count_polled(SwoopTraffic *self, const SwoopBurst *burst);

typedef struct {
    const SwoopConfig *config;
    SwoopSourceQueue *queue;
    SwoopTraceEvents events; /* those that are still on */
    guint32 least_interval;
    gboolean usual_baud;    /* a faster one has failed */
    gboolean has_bursts;    /* of thread switches, which get the room that exceptions would */
    gboolean untimed;       /* and after that, lose their timestamps */
    gboolean has_text;      /* the firmware prints, whether or not the console was asked for */
    gboolean may_poll;      /* the options and the core allow it */
    const char *why_polled; /* NULL while the samples come over SWO; static */
    SwoopTraffic window;
    double excess_overflows; /* beyond the rate that is borne, in this segment */

    /* The sets have a bit for each place in the instruments' lists. */
    const SwoopInstruments *instruments;
    SwoopComparatorPlan plan;
    guint32 polled_watches; /* since tracing them did not work */
    guint32 shed_functions;
    guint refused_comparators;
    gboolean has_offered_exceptions; /* for runs' own times, */
    gboolean exceptions_are_implied; /* and nothing else wants them */
} SwoopSwoBudget;

SwoopSwoBudget swoop_swo_budget_start(const SwoopConfig *config, SwoopSourceQueue *queue,
                                      SwoopVariable thread_pointer, guint32 marker_ports);

/* Before each segment: what it is to carry for these instruments, which it borrows. */
void swoop_swo_budget_carry(SwoopSwoBudget *self, const SwoopInstruments *instruments,
                            const SwoopComparatorPlan *plan, SwoopTimingChoice timing);

/* For when there are others. */
void swoop_swo_budget_forget_instruments(SwoopSwoBudget *self);

/* Has the variables of these comparators polled from the next segment on. */
void swoop_swo_budget_poll_variables(SwoopSwoBudget *self, guint comparators);

/* Whether SWO has anything to carry but samples. */
gboolean swoop_swo_budget_has_events(const SwoopSwoBudget *self);

/* Gives up the thread pointer's watch. Polling then follows the threads, if it may. */
void swoop_swo_budget_drop_watch(SwoopSwoBudget *self, const char *why);

/* Puts it into the set-up of a new segment. */
void swoop_swo_budget_apply(SwoopSwoBudget *self, SwoopTraceSetup *setup);

/* Takes a slice's traffic. Returns whether SWO must be set up again, because the budget changed.
 * Once the segment is `running`, that leaves a gap, so an average gets a second to settle. */
gboolean swoop_swo_budget_review(SwoopSwoBudget *self, const SwoopTraceSetup *setup,
                                 const SwoopTraffic *traffic, gboolean running);
