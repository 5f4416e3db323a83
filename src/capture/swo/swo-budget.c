#include "capture/swo/swo-budget.h"

#include <string.h>

#include "base/units.h"
#include "capture/poll/thread-guess.h"
#include "model/records/warning.h"
#include "target/coresight/interval.h"

#define BITS_PER_BYTE 10
#define CROWDED 0.85
#define WINDOW_US G_USEC_PER_SEC

/* Overflows are borne at a low rate, and in one burst. With a watch, each may leave a few
 * milliseconds without a thread. */
#define TOLERATED_OVERFLOWS_HZ 20
#define TOLERATED_OVERFLOWS_AT_ONCE 16
#define TOLERATED_OVERFLOWS_AT_FIRST 3 /* when starting again costs no gap */
#define TOLERATED_BESIDE_INSTRUMENTS 2 /* in a window; none at first */
#define BLAMED_PACKETS 4 /* a write and one more, with their timestamps, fill the FIFO */
#define TOLERATED_MISSING_SHARE 0.002
#define TOLERATED_MISSING 3
#define SAMPLES_PER_OVERFLOW 4
#define WRITES_PER_SWITCH                                                                          \
    4 /* at most, in a kernel that does not write the pointer while it idles */
#define SLEEP_WRAPPED (1U << 2)

static const char bursts_overflow[] = "Bursts of events overflow the chip's trace FIFO, which "
                                      "would cost the samples that fall in them.";

#define TOO_MANY_WRITES "The writes to the current-thread pointer do not fit on SWO."

static SwoopTrafficKind kind_of(const SwoopTraceSetup *setup, const SwoopPacket *packet)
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
        return setup->events.matches[packet->id].function != 0 &&
                       (setup->events.watch.size == 0 || packet->id != setup->comparator)
                   ? SWOOP_TRAFFIC_VARIABLES
                   : SWOOP_TRAFFIC_SWITCHES;
    case SWOOP_PACKET_DATA_PC:
        return SWOOP_TRAFFIC_CALLS;
    case SWOOP_PACKET_COUNTER:
        return packet->value == SLEEP_WRAPPED ? SWOOP_TRAFFIC_SLEEP_COUNTER
                                              : SWOOP_TRAFFIC_COUNTERS;
    case SWOOP_PACKET_STIMULUS:
        return packet->id < 32 && setup->events.marker_ports >> packet->id & 1
                   ? SWOOP_TRAFFIC_MARKERS
                   : SWOOP_TRAFFIC_TEXT;
    default:
        return SWOOP_N_TRAFFICS;
    }
}

/* An overflow follows the packets that filled the FIFO. */
static void blame(SwoopTraffic *self, SwoopTrafficKind kind, const SwoopPacket *packet)
{
    if (packet->kind == SWOOP_PACKET_OVERFLOW) {
        self->overflows_of_exceptions += self->exception_lasts > 0;
        self->overflows_of[self->last_comparator] +=
            self->write_lasts > 0 && self->exception_lasts == 0;
    }
    if (kind == SWOOP_TRAFFIC_VARIABLES)
        self->last_comparator = packet->id;
    self->write_lasts =
        kind == SWOOP_TRAFFIC_VARIABLES ? BLAMED_PACKETS : MAX(self->write_lasts, 1) - 1;
    self->exception_lasts =
        kind == SWOOP_TRAFFIC_EXCEPTIONS ? BLAMED_PACKETS : MAX(self->exception_lasts, 1) - 1;
}

void swoop_traffic_count(SwoopTraffic *self, const SwoopTraceSetup *setup,
                         const SwoopPacket *packet)
{
    SwoopTrafficKind kind = kind_of(setup, packet);
    self->last = kind != SWOOP_N_TRAFFICS ? kind : self->last;
    self->bytes[self->last] += packet->size + 1;
    self->samples += kind == SWOOP_TRAFFIC_SAMPLES;
    self->overflows += packet->kind == SWOOP_PACKET_OVERFLOW;
    self->entries += kind == SWOOP_TRAFFIC_EXCEPTIONS && packet->value == SWOOP_EXCEPTION_ENTERED;
    if (kind == SWOOP_TRAFFIC_SWITCHES) {
        self->writes++;
        self->switches += packet->value != self->last_written;
        self->last_written = packet->value;
    }
    if (kind == SWOOP_TRAFFIC_VARIABLES || kind == SWOOP_TRAFFIC_CALLS)
        self->packets_of[packet->id]++;
    blame(self, kind, packet);
}

void swoop_traffic_count_polled(SwoopTraffic *self, const SwoopBurst *burst)
{
    self->polled += burst->count;
    for (guint i = 0; i < burst->count && burst->watched; i++)
        self->unsteady +=
            burst->pcs[i] != SWOOP_PC_UNAVAILABLE && burst->before[i] != burst->after[i];
}

SwoopSwoBudget swoop_swo_budget_start(const SwoopConfig *config, SwoopSourceQueue *queue,
                                      SwoopVariable thread_pointer, guint32 marker_ports)
{
    return (SwoopSwoBudget){
        config,
        queue,
        {.exceptions = config->exceptions,
         .counters = config->counters,
         .sleep_counter = config->counters,
         .console = (config->exceptions || config->console) && !config->no_console,
         .watch = thread_pointer,
         .marker_ports = config->no_markers ? 0 : marker_ports},
        .may_poll = swoop_config_lets_swo_yield(config)};
}

/* Only SWO's samples are timed closely enough to be found inside a call. */
void swoop_swo_budget_carry(SwoopSwoBudget *self, const SwoopInstruments *instruments,
                            const SwoopComparatorPlan *plan, SwoopTimingChoice timing)
{
    SwoopTraceEvents *events = &self->events;
    self->instruments = instruments;
    self->plan = *plan;
    memcpy(events->matches, plan->matches, sizeof events->matches);
    events->has_halts = timing.by_halting != 0;
    gboolean times_calls = (plan->functions | timing.by_halting | timing.by_exceptions) != 0;
    if (times_calls) {
        self->may_poll = FALSE;
        self->why_polled = NULL;
    }
    if (self->has_offered_exceptions || !(times_calls || events->marker_ports != 0))
        return;
    self->has_offered_exceptions = TRUE;
    self->exceptions_are_implied = !self->config->exceptions && timing.by_exceptions == 0;
    events->exceptions = TRUE;
}

void swoop_swo_budget_forget_instruments(SwoopSwoBudget *self)
{
    self->polled_watches = self->shed_functions = 0;
    self->events.exceptions &= !self->exceptions_are_implied;
    self->has_offered_exceptions = FALSE;
}

void swoop_swo_budget_poll_variables(SwoopSwoBudget *self, guint comparators)
{
    for (guint n = 0; n < SWOOP_COMPARATORS; n++)
        self->polled_watches |= comparators >> n & 1 ? self->plan.watches_of[n] : 0;
}

gboolean swoop_swo_budget_has_events(const SwoopSwoBudget *self)
{
    const SwoopTraceEvents *events = &self->events;
    return events->exceptions || events->counters || events->console || events->watch.size != 0 ||
           swoop_trace_has_instruments(events) || self->has_text || self->config->save_raw != NULL;
}

void swoop_swo_budget_drop_watch(SwoopSwoBudget *self, const char *why)
{
    self->events.watch.size = 0;
    if (self->may_poll && self->why_polled == NULL)
        self->why_polled = why;
    g_autofree char *message =
        g_strconcat(self->may_poll ? "Thread switches are no longer traced for the timeline, but "
                                     "each sample has its thread. "
                                   : "Threads are not told apart; --mode poll would do so. ",
                    why, NULL);
    swoop_source_queue_warning(
        self->queue, self->may_poll ? SWOOP_WARNING_NO_EVENTS : SWOOP_WARNING_NO_THREADS, message);
}

void swoop_swo_budget_apply(SwoopSwoBudget *self, SwoopTraceSetup *setup)
{
    setup->events = self->events;
    setup->least_interval = self->least_interval;
    setup->sparse = self->has_bursts;
    setup->fast = (self->events.exceptions || self->events.counters || self->has_bursts ||
                   swoop_trace_has_instruments(&self->events)) &&
                  !self->usual_baud;
    setup->read_seldom =
        (guint)__builtin_popcount(self->plan.watches) < self->instruments->watches->len;
    setup->untimed = self->untimed;
    setup->events_only = self->why_polled != NULL;
    self->window = (SwoopTraffic){0};
    self->excess_overflows = 0;
}

static gboolean is_on(const SwoopSwoBudget *self, SwoopTrafficKind kind)
{
    const SwoopTraceEvents *events = &self->events;
    const gboolean on[SWOOP_N_TRAFFICS] = {
        [SWOOP_TRAFFIC_EXCEPTIONS] = events->exceptions,
        [SWOOP_TRAFFIC_SWITCHES] = events->watch.size != 0,
        [SWOOP_TRAFFIC_SLEEP_COUNTER] = events->sleep_counter,
        [SWOOP_TRAFFIC_COUNTERS] = events->counters,
        [SWOOP_TRAFFIC_TEXT] = events->console,
        [SWOOP_TRAFFIC_VARIABLES] = self->plan.watches != 0,
        [SWOOP_TRAFFIC_CALLS] = self->plan.functions != 0,
        [SWOOP_TRAFFIC_MARKERS] = events->marker_ports != 0,
    };
    return on[kind];
}

/* Returns the samples if no event is on. */
static SwoopTrafficKind heaviest(const SwoopSwoBudget *self, const SwoopTraffic *traffic)
{
    SwoopTrafficKind found = SWOOP_TRAFFIC_SAMPLES;
    for (SwoopTrafficKind kind = 0; kind < SWOOP_N_TRAFFICS; kind++)
        if (is_on(self, kind) &&
            (found == SWOOP_TRAFFIC_SAMPLES || traffic->bytes[kind] > traffic->bytes[found]))
            found = kind;
    return found;
}

static void warn(SwoopSwoBudget *self, const SwoopTraceSetup *setup, const char *what)
{
    g_autofree char *message = g_strdup_printf("SWO at %s cannot carry %s",
                                               swoop_format_rate(setup->baud, "baud").text, what);
    swoop_source_queue_warning(self->queue, SWOOP_WARNING_LINK_FULL, message);
}

/* Of the comparators that have `owners`, the one with the highest count. */
static guint busiest(const guint64 *counts, const guint32 *owners)
{
    guint found = 0;
    for (guint n = 1; n < SWOOP_COMPARATORS; n++)
        if (owners[n] != 0 && (owners[found] == 0 || counts[n] > counts[found]))
            found = n;
    return found;
}

static void shed_function(SwoopSwoBudget *self, const SwoopTraceSetup *setup,
                          const SwoopTraffic *traffic)
{
    const guint32 *owners = self->plan.functions_of;
    guint index = g_bit_nth_lsf(owners[busiest(traffic->packets_of, owners)], -1);
    const SwoopCallBounds *bounds = self->instruments->functions->pdata[index];
    g_autofree char *message =
        g_strdup_printf("%s is not timed: SWO at %s cannot carry its calls. Time its caller, or "
                        "use a faster probe.",
                        bounds->name, swoop_format_rate(setup->baud, "baud").text);
    swoop_source_queue_warning(self->queue, SWOOP_WARNING_NOT_TIMED, message);
    self->shed_functions |= 1U << index;
}

static gboolean has_implied_exceptions(const SwoopSwoBudget *self, const SwoopTraffic *traffic)
{
    return self->events.exceptions && self->exceptions_are_implied && traffic->entries > 0;
}

static void shed(SwoopSwoBudget *self, const SwoopTraceSetup *setup, SwoopTrafficKind kind,
                 const SwoopTraffic *traffic)
{
    SwoopTraceEvents *events = &self->events;
    self->least_interval = 0;
    if (kind == SWOOP_TRAFFIC_EXCEPTIONS && self->exceptions_are_implied) {
        events->exceptions = FALSE;
    } else if (kind == SWOOP_TRAFFIC_VARIABLES) {
        swoop_swo_budget_poll_variables(self,
                                        1U << busiest(traffic->packets_of, self->plan.watches_of));
    } else if (kind == SWOOP_TRAFFIC_CALLS) {
        shed_function(self, setup, traffic);
    } else if (kind == SWOOP_TRAFFIC_MARKERS) {
        warn(self, setup,
             "the samples and the markers, so those are off. Take the busiest marker out, or use a "
             "faster probe.");
        events->marker_ports = 0;
    } else if (kind == SWOOP_TRAFFIC_EXCEPTIONS) {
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
        swoop_swo_budget_drop_watch(self, TOO_MANY_WRITES);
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
     * and of real thread switches overflow too, but are over in a moment. */
    SwoopTrafficKind worst = heaviest(self, traffic);
    gboolean idles_writing = traffic->writes > WRITES_PER_SWITCH * traffic->switches;
    gboolean is_burst =
        worst == SWOOP_TRAFFIC_EXCEPTIONS || (worst == SWOOP_TRAFFIC_SWITCHES && !idles_writing);
    if (!is_burst && traffic->bytes[worst] > traffic->bytes[SWOOP_TRAFFIC_SAMPLES] &&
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
        if (self->events.watch.size != 0)
            swoop_swo_budget_drop_watch(self, TOO_MANY_WRITES);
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
             "the samples now that there are more events. After a gap it takes fewer.");
    return TRUE;
}

static gboolean overflows_often(const SwoopSwoBudget *self, const SwoopTraceSetup *setup,
                                gboolean running)
{
    const SwoopTraffic *window = &self->window;
    double per_window = (double)setup->clock_hz / setup->interval_cycles * WINDOW_US / 1e6;
    return self->excess_overflows >
               (running ? TOLERATED_OVERFLOWS_AT_ONCE : TOLERATED_OVERFLOWS_AT_FIRST) ||
           (window->overflows > 0 && !setup->events_only &&
            window->missing > MAX(TOLERATED_MISSING, TOLERATED_MISSING_SHARE * per_window));
}

static gboolean spare_instruments(SwoopSwoBudget *self, const SwoopTraceSetup *setup,
                                  gboolean running)
{
    const SwoopTraffic *window = &self->window;
    guint64 tolerated = running ? TOLERATED_BESIDE_INSTRUMENTS : 0;
    guint blamed = busiest(window->overflows_of, self->plan.watches_of);
    if (self->plan.watches != 0 && window->overflows_of[blamed] > tolerated)
        swoop_swo_budget_poll_variables(self, 1U << blamed);
    else if (has_implied_exceptions(self, window) && window->overflows_of_exceptions > tolerated &&
             !setup->events.has_halts)
        self->events.exceptions = FALSE;
    else
        return FALSE;
    return TRUE;
}

static gboolean polling_blurs_threads(const SwoopSwoBudget *self)
{
    return self->why_polled == bursts_overflow && self->events.watch.size != 0 &&
           self->events.exceptions &&
           self->window.unsteady > SWOOP_MOST_UNSTEADY_SHARE * self->window.polled;
}

static void give_up_interrupts(SwoopSwoBudget *self, const SwoopTraceSetup *setup)
{
    warn(self, setup,
         "both the thread switches and the bursts in which the interrupts come, so "
         "interrupts are not traced. Record them without --threads, or use a faster probe.");
    self->events.exceptions = FALSE;
    self->why_polled = NULL;
}

/* The load and the threads come first, then the interrupts, then the thread switches. */
static gboolean avoid_overflows(SwoopSwoBudget *self, const SwoopTraceSetup *setup)
{
    const SwoopTraceEvents *events = &self->events;
    gboolean watching = events->watch.size != 0;
    gboolean only_switches = watching && !events->exceptions && !events->counters;
    if (has_implied_exceptions(self, &self->window)) {
        self->events.exceptions = FALSE;
    } else if (only_switches && !self->has_bursts) {
        self->has_bursts = TRUE;
    } else if (only_switches && !self->untimed) {
        self->untimed = TRUE;
    } else if (self->may_poll && self->why_polled == NULL) {
        self->why_polled = bursts_overflow;
    } else if (watching && self->may_poll) {
        swoop_swo_budget_drop_watch(self, TOO_MANY_WRITES);
    } else if (watching && events->exceptions) {
        give_up_interrupts(self, setup);
    } else {
        if (self->window.entries > 0)
            warn(self, setup,
                 "the bursts in which the interrupts come, so some runs are missing or "
                 "have no duration. A faster probe helps.");
        return FALSE;
    }
    return TRUE;
}

gboolean swoop_swo_budget_review(SwoopSwoBudget *self, const SwoopTraceSetup *setup,
                                 const SwoopTraffic *traffic, gboolean running)
{
    SwoopTraffic *window = &self->window;
    for (SwoopTrafficKind kind = 0; kind < SWOOP_N_TRAFFICS; kind++)
        window->bytes[kind] += traffic->bytes[kind];
    for (guint n = 0; n < SWOOP_COMPARATORS; n++) {
        window->packets_of[n] += traffic->packets_of[n];
        window->overflows_of[n] += traffic->overflows_of[n];
    }
    window->overflows_of_exceptions += traffic->overflows_of_exceptions;
    window->samples += traffic->samples;
    window->entries += traffic->entries;
    window->overflows += traffic->overflows;
    window->missing += traffic->missing;
    window->writes += traffic->writes;
    window->switches += traffic->switches;
    window->polled += traffic->polled;
    window->unsteady += traffic->unsteady;
    window->time_us += traffic->time_us;
    self->excess_overflows = MAX(self->excess_overflows + (double)traffic->overflows -
                                     TOLERATED_OVERFLOWS_HZ * (double)traffic->time_us / 1e6,
                                 0);
    self->has_text |= traffic->bytes[SWOOP_TRAFFIC_TEXT] > 0;

    if (spare_instruments(self, setup, running))
        return TRUE;
    gboolean overflowing = overflows_often(self, setup, running);
    if (window->time_us <= 0 || (running && !overflowing && window->time_us < WINDOW_US))
        return FALSE;
    if (polling_blurs_threads(self)) {
        give_up_interrupts(self, setup);
        return TRUE;
    }
    gboolean changed = (heaviest(self, window) != SWOOP_TRAFFIC_SAMPLES &&
                        relieve(self, setup, window, running)) ||
                       (overflowing && avoid_overflows(self, setup));
    if (running)
        *window = (SwoopTraffic){0};
    return changed;
}
