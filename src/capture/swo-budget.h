/* SwoopSwoBudget: shares SWO between samples and events.
 *
 * A recording starts with all that was asked for, and its traffic is measured. If the link is too
 * full, the samples are thinned; if that is not enough, the heaviest kind of event is turned off.
 *
 * Ownership: borrows the config and the feed. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/config.h"
#include "capture/feed.h"
#include "probe/trace.h"
#include "swo/packet.h"

typedef enum {
    SWOOP_TRAFFIC_SAMPLES,
    SWOOP_TRAFFIC_EXCEPTIONS,
    SWOOP_TRAFFIC_SWITCHES,
    SWOOP_TRAFFIC_SLEEP_COUNTER,
    SWOOP_TRAFFIC_COUNTERS,
    SWOOP_TRAFFIC_TEXT,
    SWOOP_N_TRAFFICS,
} SwoopTrafficKind;

typedef struct {
    guint64 bytes[SWOOP_N_TRAFFICS]; /* with their timestamps */
    guint64 samples;
    guint64 entries; /* into handlers */
    guint64 overflows;
    SwoopTrafficKind last;
    gint64 time_us;
} SwoopTraffic;

void swoop_traffic_count(SwoopTraffic *self, const SwoopPacket *packet);

typedef struct {
    const SwoopConfig *config;
    SwoopFeed *feed;
    SwoopTraceEvents events; /* those that are still on */
    guint32 least_interval;
    gboolean usual_baud; /* a faster one has failed */
    SwoopTraffic window;
} SwoopSwoBudget;

SwoopSwoBudget swoop_swo_budget_start(const SwoopConfig *config, SwoopFeed *feed,
                                      SwoopVariable thread_pointer);

/* Puts it into the set-up of a new stretch. */
void swoop_swo_budget_apply(SwoopSwoBudget *self, SwoopTraceSetup *setup);

/* Takes a slice's traffic. Returns whether SWO must be set up again, because the budget changed.
 * Once the stretch is `running`, that leaves a gap, so it waits for a second's evidence. */
gboolean swoop_swo_budget_review(SwoopSwoBudget *self, const SwoopTraceSetup *setup,
                                 const SwoopTraffic *traffic, gboolean running);
