#include "swo/records/collector.h"

#include <string.h>

#include "swo/records/event-sink.h"
#include "swo/records/key-cache.h"
#include "swo/records/stamp-bias.h"
#include "swo/records/timebase.h"

#define PACKETS_TO_JUDGE_STAMPS 64
#define MOST_AWAITING_STAMP 4096
#define PACKET_LATE 2   /* in a timestamp's id */
#define FIFO_BITS 320.0 /* the most that can have held such a packet up */
#define LOWEST_USUAL_BAUD 115200
#define POSTCNT_WRAP 0x20 /* in a counter packet */

typedef struct {
    guint id;
    guint32 thread;
    guint16 exception; /* as in SwoopKey */

    /* What has not been committed. */
    guint32 *keys;
    gint64 *times; /* so far the ticks, of those that have had their timestamp */
    gsize count;
    gsize room;
    GArray *events;
    gsize stamped_samples;
    guint stamped_events;
    gboolean ends_in_event; /* samples and notes apart, the last packet made an event */

    gboolean judged; /* whether the stream has timestamps */
    gboolean has_stamps;
    guint early_stamps;
    SwoopStampBias bias;
    guint64 ticks;
    guint64 committed_ticks;
    gboolean lost_ticks;
    SwoopTimebase timebase;
    gint64 now_ns; /* of the last sample or timestamp that was committed */
    SwoopEventSink *sink;
} Core;

struct SwoopCollector {
    SwoopSession *session;
    SwoopThreadTracker tracker;
    SwoopRoutes routes;
    SwoopKeyCache *cache;
    Core *cores[SWOOP_MAX_CORES];
    gboolean has_broken; /* so a stream that begins now does not begin at time 0 */
};

SwoopCollector *swoop_collector_new(SwoopSession *session)
{
    return SWOOP_NEW(SwoopCollector, session,
                     .cache = swoop_key_cache_new(swoop_session_keys(session)));
}

void swoop_collector_free(SwoopCollector *self)
{
    for (guint id = 0; id < SWOOP_MAX_CORES; id++) {
        Core *core = self->cores[id];
        if (core == NULL)
            continue;
        g_free(core->keys);
        g_free(core->times);
        g_array_unref(core->events);
        swoop_event_sink_free(core->sink);
        g_free(core);
    }
    swoop_key_cache_free(self->cache);
    swoop_thread_tracker_clear(&self->tracker);
    g_free(self);
}

SwoopThreadTracker *swoop_collector_thread_tracker(SwoopCollector *self)
{
    return &self->tracker;
}

static Core *core_with_room(SwoopCollector *self, guint id, gsize more)
{
    Core *core = self->cores[id];
    if (core == NULL) {
        core = self->cores[id] = g_new0(Core, 1);
        core->id = id;
        core->events = g_array_new(FALSE, FALSE, sizeof(SwoopEvent));
        core->now_ns = SWOOP_NO_TIME;
        core->lost_ticks = self->has_broken;
        core->bias.ticks =
            strstr(swoop_session_settings(self->session)->target, "Cortex-M7") != NULL;
        core->sink = swoop_event_sink_new(self->session, id);
    }
    if (core->times == NULL || core->count + more > core->room) {
        core->room = 2 * (core->count + more) + 1;
        core->keys = g_renew(guint32, core->keys, core->room);
        core->times = g_renew(gint64, core->times, core->room);
    }
    return core;
}

void swoop_collector_set_routes(SwoopCollector *self, const SwoopRoutes *routes)
{
    self->routes = *routes;
    swoop_event_sink_set_routes(core_with_room(self, 0, 0)->sink, routes);
}

/* Takes up to `count` samples that lie `step` packets apart, and returns how many. */
static gsize add_samples(SwoopCollector *self, Core *core, const SwoopPacket *packets, gsize count,
                         gsize step)
{
    SwoopKey context = {.thread = core->thread, .exception = core->exception, .core = core->id};
    gsize added = swoop_key_cache_look_up(self->cache, context, packets, count, step,
                                          core->keys + core->count);
    core->count += added;
    return added;
}

static SwoopEvent *event_at(const Core *core, guint index)
{
    return &g_array_index(core->events, SwoopEvent, index);
}

static void add_event(Core *core, SwoopPacket packet)
{
    g_array_append_val(core->events,
                       ((SwoopEvent){packet, .ticks = core->ticks, .earliest = core->ticks,
                                     .before = core->count}));
}

/* A loss, and with it the end of a thread's slice, keeps the last time that was sure. So does a
 * halt. */
static gboolean awaits_stamp(const SwoopPacket *packet)
{
    return packet->kind == SWOOP_PACKET_SWITCH
               ? packet->value != 0
               : packet->kind < SWOOP_PACKET_LAST_RUN && !swoop_packet_is_loss(packet);
}

static void stamp_all(Core *core)
{
    for (; core->stamped_samples < core->count; core->stamped_samples++)
        core->times[core->stamped_samples] = (gint64)core->ticks;
    for (; core->stamped_events < core->events->len; core->stamped_events++) {
        SwoopEvent *event = event_at(core, core->stamped_events);
        if (awaits_stamp(&event->packet))
            event->ticks = core->ticks;
    }
}

/* Without the timestamp that they await, so none of them is exact. */
static void stamp_by_force(Core *core)
{
    for (guint i = core->stamped_events; i < core->events->len; i++)
        event_at(core, i)->earliest -= event_at(core, i)->earliest > 0;
    stamp_all(core);
}

/* The newest event from the wire that awaits its timestamp and has no sample after it, or NULL. */
static SwoopEvent *last_from_wire(const Core *core)
{
    for (guint i = core->events->len; i-- > core->stamped_events;) {
        SwoopEvent *event = event_at(core, i);
        if (!swoop_packet_is_note(&event->packet) ||
            (event->packet.kind == SWOOP_PACKET_SWITCH && event->packet.size != 0))
            return event->before == core->count ? event : NULL;
    }
    return NULL;
}

/* Whether the last packet that awaits its timestamp came at a tap of the cycle counter. */
static gboolean ends_at_tap(const Core *core, const SwoopEvent *last)
{
    if (last == NULL)
        return core->count > core->stamped_samples;
    return last->packet.kind == SWOOP_PACKET_COUNTER && last->packet.value & POSTCNT_WRAP;
}

/* Such packets may be older than the timestamp before them. */
static void allow_for_late_packets(const SwoopCollector *self, Core *core)
{
    const SwoopSettings *settings = swoop_session_settings(self->session);
    guint64 ticks = (guint64)(FIFO_BITS * (double)settings->clock_hz /
                              (double)(settings->baud != 0 ? settings->baud : LOWEST_USUAL_BAUD));
    for (guint i = core->stamped_events; i < core->events->len; i++)
        event_at(core, i)->earliest -= MIN(event_at(core, i)->earliest, ticks);
}

/* A timestamp follows the packets that it times. It is exact only for the last of them, and only if
 * it says so. An exit is followed at once by the return or the next entry, and may share theirs. */
static void add_timestamp(const SwoopCollector *self, Core *core, const SwoopPacket *packet)
{
    SwoopEvent *last = last_from_wire(core);
    gboolean shares = last != NULL && last > event_at(core, core->stamped_events);
    core->early_stamps += core->count + core->events->len < PACKETS_TO_JUDGE_STAMPS;
    swoop_stamp_bias_add(&core->bias, packet->value, packet->id == 0 && ends_at_tap(core, last));
    core->ticks += packet->value + core->bias.ticks;
    if (packet->id & PACKET_LATE)
        allow_for_late_packets(self, core);
    stamp_all(core);
    if (packet->id != 0 || last == NULL || !core->ends_in_event)
        return;
    last->earliest = last->ticks;
    if (shares && last->packet.kind == SWOOP_PACKET_EXCEPTION &&
        last->packet.value != SWOOP_EXCEPTION_EXITED &&
        last[-1].packet.kind == SWOOP_PACKET_EXCEPTION &&
        last[-1].packet.value == SWOOP_EXCEPTION_EXITED && last[-1].before == core->count)
        last[-1].earliest = last[-1].ticks;
}

static void follow_watch(SwoopCollector *self, Core *core, gboolean by_write)
{
    guint32 thread = self->tracker.thread;
    if (core->thread != thread)
        add_event(core, (SwoopPacket){thread, .size = by_write && core->thread != 0 && thread != 0,
                                      .kind = SWOOP_PACKET_SWITCH});
    core->thread = thread;
}

/* If the running thread was unknown, it has been the one at `pointer` since the last loss.
 * Samples that have been committed stay as they are. */
static void learn_thread(SwoopCollector *self, Core *core, const SwoopPacket *seen)
{
    if (self->tracker.size == 0 || self->tracker.thread != 0 ||
        seen->id != self->tracker.comparator)
        return;
    swoop_thread_tracker_set_pointer(&self->tracker, seen->value);
    core->thread = self->tracker.thread;

    guint index = core->events->len;
    while (index > 0 && !swoop_packet_is_loss(&event_at(core, index - 1)->packet) &&
           event_at(core, index - 1)->packet.kind != SWOOP_PACKET_SWITCH)
        index--;
    gsize first = index > 0 ? event_at(core, index - 1)->before : 0;
    SwoopKeys *keys = swoop_session_keys(self->session);
    for (gsize i = first; i < core->count; i++) {
        SwoopKey key = *swoop_keys_get(keys, core->keys[i]);
        key.thread = core->thread;
        core->keys[i] = swoop_keys_intern(keys, &key);
    }

    gboolean stamped = first < core->stamped_samples;
    SwoopEvent event = {{.value = core->thread, .kind = SWOOP_PACKET_SWITCH},
                        .ticks = stamped ? (guint64)core->times[first] : core->ticks,
                        .before = first};
    event.earliest = event.ticks;
    g_array_insert_val(core->events, index, event);
    core->stamped_events += stamped || index < core->stamped_events;
}

static gboolean is_event(const SwoopCollector *self, const SwoopPacket *packet)
{
    switch (packet->kind) {
    case SWOOP_PACKET_EXCEPTION:
    case SWOOP_PACKET_STIMULUS:
    case SWOOP_PACKET_COUNTER:
    case SWOOP_PACKET_LAST_RUN:
    case SWOOP_PACKET_CALLED:
    case SWOOP_PACKET_RETURNED:
        return TRUE;
    case SWOOP_PACKET_DATA_PC:
        return self->routes.function_count > 0 && swoop_packet_is_match(packet);
    case SWOOP_PACKET_DATA_WRITE:
    case SWOOP_PACKET_SEEN:
        return self->routes.units[packet->id].size != 0;
    default:
        return swoop_packet_is_loss(packet);
    }
}

static void add_other(SwoopCollector *self, Core *core, const SwoopPacket *packet)
{
    guint events = core->events->len;
    if (packet->kind == SWOOP_PACKET_LOCAL_TIME) {
        add_timestamp(self, core, packet);
    } else if (packet->kind == SWOOP_PACKET_EXCEPTION) {
        /* What follows an exit is either handler's business, or the thread's. */
        core->exception = packet->value == SWOOP_EXCEPTION_EXITED ? 0 : packet->id + 1;
    } else if (packet->kind == SWOOP_PACKET_DATA_WRITE) {
        swoop_thread_tracker_add(&self->tracker, packet);
    } else if (packet->kind == SWOOP_PACKET_SEEN) {
        learn_thread(self, core, packet);
    } else if (swoop_packet_is_loss(packet)) {
        core->exception = 0;
        core->lost_ticks |= packet->kind != SWOOP_PACKET_OVERFLOW;
        self->tracker.thread = 0;
    }
    if (is_event(self, packet))
        add_event(core, *packet);
    follow_watch(self, core, packet->kind == SWOOP_PACKET_DATA_WRITE);
    if (packet->kind != SWOOP_PACKET_SYNC && !swoop_packet_is_note(packet))
        core->ends_in_event = core->events->len > events && !swoop_packet_is_loss(packet);
}

/* Most of a stream with timestamps is pairs of a sample and its timestamp. Takes a run of such
 * pairs, and returns the first packet after it. */
static const SwoopPacket *add_stamped_samples(SwoopCollector *self, Core *core,
                                              const SwoopPacket *packet, const SwoopPacket *end)
{
    if (!core->judged || !core->bias.settled || core->ends_in_event ||
        core->stamped_samples < core->count || core->stamped_events < core->events->len)
        return packet;
    gint64 *times = core->times + core->count;
    guint64 ticks = core->ticks, bias = core->bias.ticks;
    gsize pairs = 0;
    for (const SwoopPacket *pair = packet;
         end - pair >= 2 && swoop_packet_is_sample(pair) && pair[1].kind == SWOOP_PACKET_LOCAL_TIME;
         pair += 2)
        times[pairs++] = (gint64)(ticks += pair[1].value + bias);
    core->ticks = ticks;
    core->stamped_samples += add_samples(self, core, packet, pairs, 2);
    return packet + 2 * pairs;
}

void swoop_collector_add(guint trace_id, const SwoopPacket *packets, gsize count,
                         gpointer collector)
{
    SwoopCollector *self = collector;
    Core *core = core_with_room(self, trace_id, count);
    follow_watch(self, core, FALSE);
    const SwoopPacket *end = packets + count;
    while ((packets += add_samples(self, core, packets, end - packets, 1)) < end) {
        add_other(self, core, packets);
        packets = add_stamped_samples(self, core, packets + 1, end);
    }
}

/* These two time what has been stamped, and return when the stream has got to. */
static gint64 time_by_stamps(Core *core, gint64 host_ns)
{
    SwoopTimebase *timebase = &core->timebase;
    swoop_timebase_advance(timebase, core->ticks - core->committed_ticks, core->lost_ticks,
                           host_ns);
    core->lost_ticks &= core->ticks == core->committed_ticks;
    swoop_timebase_convert(timebase, core->times, core->stamped_samples, core->ticks);
    for (guint i = 0; i < core->stamped_events; i++) {
        SwoopEvent *event = event_at(core, i);
        event->time_ns = swoop_timebase_ago(timebase, core->ticks - event->ticks);
        event->stamped = TRUE;
    }
    core->now_ns = swoop_timebase_ago(timebase, 0);
    return core->now_ns + 1;
}

static gint64 time_by_samples(Core *core, gint64 host_ns, gboolean has_pauses)
{
    /* The interval does not tell how long the pauses were that shift the sampling grid. */
    gboolean after_loss = has_pauses;
    core->timebase.follows_host &= !has_pauses;
    for (guint i = 0; i < core->events->len; i++)
        after_loss |= swoop_packet_is_loss(&event_at(core, i)->packet);
    gint64 end_ns =
        swoop_timebase_assign(&core->timebase, core->times, core->count, after_loss, host_ns);

    if (host_ns != SWOOP_NO_TIME)
        core->now_ns = core->count > 0 ? core->times[0] : host_ns;
    for (guint i = 0; i < core->events->len; i++) {
        SwoopEvent *event = event_at(core, i);
        gboolean follows_sample = end_ns != SWOOP_NO_TIME && event->before > 0;
        event->time_ns = follows_sample ? core->times[event->before - 1] : core->now_ns;
        if (end_ns != SWOOP_NO_TIME && swoop_packet_is_loss(&event->packet))
            event->time_ns =
                event->before < core->count ? core->times[event->before] : MAX(end_ns - 1, 0);
    }
    if (core->count == 0)
        return host_ns != SWOOP_NO_TIME && core->events->len > 0 ? host_ns + 1 : SWOOP_NO_TIME;
    if (end_ns != SWOOP_NO_TIME)
        core->now_ns = core->times[core->count - 1];
    return end_ns;
}

static void forget_committed(Core *core)
{
    gsize count = core->stamped_samples;
    g_array_remove_range(core->events, 0, core->stamped_events);
    for (guint i = 0; i < core->events->len; i++)
        event_at(core, i)->before -= count;
    core->count -= count;
    memmove(core->keys, core->keys + count, core->count * sizeof core->keys[0]);
    core->stamped_samples = core->stamped_events = 0;
    core->committed_ticks = core->ticks;
}

/* Damage can look like a timestamp, so a few of them do not make a stream a stamped one. */
static gboolean judge_stamps(Core *core, gboolean at_end)
{
    gsize packets = MIN(core->count + core->events->len, PACKETS_TO_JUDGE_STAMPS);
    if (!core->judged && (at_end || packets == PACKETS_TO_JUDGE_STAMPS)) {
        core->has_stamps = core->early_stamps > 0 && core->early_stamps >= packets / 4;
        core->judged = TRUE;
    }
    return core->judged;
}

static void commit_core(SwoopCollector *self, Core *core, gint64 host_ns, gboolean at_end)
{
    if (!judge_stamps(core, at_end))
        return;
    const SwoopSettings *settings = swoop_session_settings(self->session);
    swoop_timebase_set_pace(&core->timebase, settings->clock_hz, settings->interval_cycles);
    core->timebase.follows_host = settings->follows_host;

    gint64 end_ns;
    if (core->has_stamps && settings->clock_hz != 0) {
        if (at_end || core->count - core->stamped_samples > MOST_AWAITING_STAMP ||
            core->events->len - core->stamped_events > MOST_AWAITING_STAMP)
            stamp_by_force(core);
        end_ns = time_by_stamps(core, host_ns);
    } else {
        core->stamped_samples = core->count;
        core->stamped_events = core->events->len;
        end_ns = time_by_samples(core, host_ns, settings->grid_shifted != 0);
    }

    if (core->stamped_samples > 0 && !settings->swo_events_only)
        swoop_session_add_samples(self->session,
                                  &(SwoopSamples){core->stamped_samples, core->keys,
                                                  end_ns != SWOOP_NO_TIME ? core->times : NULL});
    if (end_ns != SWOOP_NO_TIME)
        swoop_session_extend(self->session, end_ns);
    swoop_event_sink_add(core->sink, (const SwoopEvent *)core->events->data, core->stamped_events,
                         core->now_ns);
    forget_committed(core);
}

/* The trace may be set up otherwise by the time that it goes on. */
static void end_stretch(const SwoopCollector *self, Core *core)
{
    gboolean stamped = core->has_stamps && swoop_session_settings(self->session)->clock_hz != 0;
    swoop_event_sink_finish(core->sink,
                            &(SwoopEvent){{0}, core->now_ns, core->ticks, core->ticks, stamped});
    core->thread = core->exception = 0;
    core->judged = core->ends_in_event = FALSE;
    core->early_stamps = 0;
    core->lost_ticks = TRUE;
}

void swoop_collector_commit(SwoopCollector *self, gint64 host_ns, gboolean at_end)
{
    for (guint id = 0; id < SWOOP_MAX_CORES; id++) {
        if (self->cores[id] == NULL)
            continue;
        commit_core(self, self->cores[id], host_ns, at_end);
        if (at_end)
            end_stretch(self, self->cores[id]);
    }
    if (at_end)
        self->tracker.thread = 0;
    self->has_broken |= at_end && host_ns != SWOOP_NO_TIME;
}
