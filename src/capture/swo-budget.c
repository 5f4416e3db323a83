#include "capture/swo-budget.h"

#include "model/units.h"
#include "model/warning.h"
#include "probe/interval.h"

#define BITS_PER_BYTE 10
#define CROWDED 0.85
#define WINDOW_US G_USEC_PER_SEC
#define ENTRIES_PER_OVERFLOW 100
#define SAMPLES_PER_OVERFLOW 4
#define SLEEP_WRAPPED (1U << 2)

static SwoopTrafficKind kind_of(const SwoopPacket *packet)
{
    switch (packet->kind) {
    case SWOOP_PACKET_PC:
    case SWOOP_PACKET_SLEEP:
    case SWOOP_PACKET_PROHIBITED:
        return SWOOP_TRAFFIC_SAMPLES;
    case SWOOP_PACKET_EXCEPTION:
        return SWOOP_TRAFFIC_EXCEPTIONS;
    case SWOOP_PACKET_DATA_READ: /* from a core that cannot leave them out */
    case SWOOP_PACKET_DATA_WRITE:
        return SWOOP_TRAFFIC_SWITCHES;
    case SWOOP_PACKET_COUNTER:
        return packet->value == SLEEP_WRAPPED ? SWOOP_TRAFFIC_SLEEP_COUNTER
                                              : SWOOP_TRAFFIC_COUNTERS;
    case SWOOP_PACKET_STIMULUS:
        return SWOOP_TRAFFIC_TEXT;
    default:
        return SWOOP_N_TRAFFICS;
    }
}

void swoop_traffic_count(SwoopTraffic *self, const SwoopPacket *packet)
{
    SwoopTrafficKind kind = kind_of(packet);
    self->last = kind != SWOOP_N_TRAFFICS ? kind : self->last;
    self->bytes[self->last] += packet->size + 1;
    self->samples += kind == SWOOP_TRAFFIC_SAMPLES;
    self->overflows += packet->kind == SWOOP_PACKET_OVERFLOW;
    self->entries += kind == SWOOP_TRAFFIC_EXCEPTIONS && packet->value == SWOOP_EXCEPTION_ENTERED;
}

SwoopSwoBudget swoop_swo_budget_start(const SwoopConfig *config, SwoopFeed *feed,
                                      SwoopVariable thread_pointer)
{
    gboolean exceptions = config->exceptions || swoop_config_is_demo(config);
    return (SwoopSwoBudget){config,
                            feed,
                            {.exceptions = exceptions,
                             .counters = config->counters,
                             .sleep_counter = config->counters,
                             .console = (exceptions || config->console) && !config->no_console,
                             .watch = thread_pointer}};
}

void swoop_swo_budget_apply(SwoopSwoBudget *self, SwoopTraceSetup *setup)
{
    setup->events = self->events;
    setup->least_interval = self->least_interval;
    setup->fast = (self->events.exceptions || self->events.counters) && !self->usual_baud;
    self->window = (SwoopTraffic){0};
}

static gboolean is_on(const SwoopTraceEvents *events, SwoopTrafficKind kind)
{
    const gboolean on[SWOOP_N_TRAFFICS] = {
        [SWOOP_TRAFFIC_EXCEPTIONS] = events->exceptions,
        [SWOOP_TRAFFIC_SWITCHES] = events->watch.size != 0,
        [SWOOP_TRAFFIC_SLEEP_COUNTER] = events->sleep_counter,
        [SWOOP_TRAFFIC_COUNTERS] = events->counters,
        [SWOOP_TRAFFIC_TEXT] = events->console,
    };
    return on[kind];
}

/* Returns the samples if no event is on. */
static SwoopTrafficKind heaviest(const SwoopSwoBudget *self, const SwoopTraffic *traffic)
{
    SwoopTrafficKind found = SWOOP_TRAFFIC_SAMPLES;
    for (SwoopTrafficKind kind = 0; kind < SWOOP_N_TRAFFICS; kind++)
        if (is_on(&self->events, kind) &&
            (found == SWOOP_TRAFFIC_SAMPLES || traffic->bytes[kind] > traffic->bytes[found]))
            found = kind;
    return found;
}

static void warn(SwoopSwoBudget *self, const SwoopTraceSetup *setup, const char *what)
{
    g_autofree char *message = g_strdup_printf("SWO at %s cannot carry %s",
                                               swoop_format_rate(setup->baud, "baud").text, what);
    swoop_feed_warning(self->feed, SWOOP_WARNING_LINK_FULL, message);
}

static void shed(SwoopSwoBudget *self, const SwoopTraceSetup *setup, SwoopTrafficKind kind,
                 const SwoopTraffic *traffic)
{
    SwoopTraceEvents *events = &self->events;
    self->least_interval = 0;
    if (kind == SWOOP_TRAFFIC_EXCEPTIONS) {
        g_autofree char *what = g_strdup_printf(
            "the samples and %s interrupts a second or more, so interrupts are not traced. Use a "
            "faster probe or --baud, or make the busiest interrupt rarer.",
            swoop_format_count(traffic->entries * G_USEC_PER_SEC / traffic->time_us).text);
        warn(self, setup, what);
        events->exceptions = FALSE;
    } else if (kind == SWOOP_TRAFFIC_SWITCHES) {
        warn(self, setup,
             "the samples and every write to the current-thread pointer. An idle loop may keep "
             "writing it, as ThreadX's does without TX_ENABLE_WFI.");
        events->watch.size = 0;
    } else if (kind == SWOOP_TRAFFIC_SLEEP_COUNTER) {
        warn(self, setup, "the sleep counter, so that is off. The samples show sleep anyway.");
        events->sleep_counter = FALSE;
    } else if (kind == SWOOP_TRAFFIC_COUNTERS) {
        warn(self, setup, "the counters, so they are off. Use a faster probe or a slower core.");
        events->counters = events->sleep_counter = FALSE;
    } else {
        warn(self, setup,
             "the samples and all that the firmware prints, so the console is off. Print less, or "
             "use a faster probe.");
        events->console = FALSE;
    }
}

static gboolean relieve(SwoopSwoBudget *self, const SwoopTraceSetup *setup,
                        const SwoopTraffic *traffic, gboolean running)
{
    double per_byte = 1e6 * BITS_PER_BYTE / setup->baud / traffic->time_us, events = 0;
    double samples = traffic->bytes[SWOOP_TRAFFIC_SAMPLES] * per_byte;
    for (SwoopTrafficKind kind = SWOOP_TRAFFIC_SAMPLES + 1; kind < SWOOP_N_TRAFFICS; kind++)
        events += traffic->bytes[kind] * per_byte;

    /* A flood drowns the samples while it lasts, however low the average is. Bursts of exceptions
     * overflow too, but are over in a moment. */
    SwoopTrafficKind worst = heaviest(self, traffic);
    if (worst != SWOOP_TRAFFIC_EXCEPTIONS &&
        traffic->bytes[worst] > traffic->bytes[SWOOP_TRAFFIC_SAMPLES] &&
        traffic->overflows * SAMPLES_PER_OVERFLOW > traffic->samples) {
        shed(self, setup, worst, traffic);
        return TRUE;
    }

    /* Where there is no sparser interval to turn to, plan for a core that never sleeps. */
    gboolean sparsest = setup->interval_cycles == SWOOP_LONGEST_INTERVAL;
    if (sparsest)
        samples = swoop_trace_sample_load(setup);
    if (samples + events <= (sparsest ? 1 : CROWDED))
        return FALSE;

    gboolean events_fit = events < SWOOP_LINK_HEADROOM;
    if (events_fit && self->config->interval_cycles != 0) {
        warn(self, setup, "the events and samples at this --interval. Leave that option out.");
        return FALSE;
    }
    if (sparsest && samples > events && (self->events.exceptions || self->events.watch.size != 0)) {
        warn(self, setup,
             "this core's samples with the timestamps that interrupts and thread switches need, so "
             "those are not traced. Use a faster probe or --baud.");
        self->events.exceptions = FALSE;
        self->events.watch.size = 0;
        return TRUE;
    }
    if (!events_fit || sparsest) {
        shed(self, setup, worst, traffic);
        return TRUE;
    }
    /* The samples get half of what is left, since what overflowed was not measured. */
    double thinning = MAX(2 * samples / (SWOOP_LINK_HEADROOM - events), 2);
    self->least_interval = swoop_interval_at_least(setup->interval_cycles * thinning);
    if (running)
        warn(self, setup,
             "the samples now that there are more events. After a gap it takes fewer, so the time "
             "before the gap weighs more in the profile.");
    return TRUE;
}

gboolean swoop_swo_budget_review(SwoopSwoBudget *self, const SwoopTraceSetup *setup,
                                 const SwoopTraffic *traffic, gboolean running)
{
    SwoopTraffic *window = &self->window;
    if (heaviest(self, traffic) == SWOOP_TRAFFIC_SAMPLES || traffic->time_us <= 0)
        return FALSE;
    if (!running)
        return relieve(self, setup, traffic, FALSE);

    for (SwoopTrafficKind kind = 0; kind < SWOOP_N_TRAFFICS; kind++)
        window->bytes[kind] += traffic->bytes[kind];
    window->samples += traffic->samples;
    window->entries += traffic->entries;
    window->overflows += traffic->overflows;
    window->time_us += traffic->time_us;
    if (window->time_us < WINDOW_US)
        return FALSE;

    gboolean changed = relieve(self, setup, window, TRUE);
    if (!changed && window->entries > 0 &&
        window->overflows * ENTRIES_PER_OVERFLOW > window->entries)
        warn(self, setup,
             self->events.watch.size != 0
                 ? "the bursts in which the interrupts come, so some runs are missing or have no "
                   "duration, and some samples no thread. A faster probe helps; or record the "
                   "threads without --exceptions."
                 : "the bursts in which the interrupts come, so some runs are missing or have no "
                   "duration. A faster probe helps, and a lower --rate a little.");
    *window = (SwoopTraffic){0};
    return changed;
}
