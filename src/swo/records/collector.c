#include "swo/records/collector.h"

#include <string.h>

#include "swo/records/event-sink.h"
#include "swo/records/key-cache.h"
#include "swo/records/stamp-bias.h"
#include "swo/records/timebase.h"

#define PACKETS_TO_JUDGE_STAMPS 64
#define MOST_AWAITING_STAMP 4096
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
    gboolean ends_in_exception; /* samples apart, the last packet was an exception's */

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
    SwoopKeyCache *cache;
    Core *cores[SWOOP_MAX_CORES];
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
                       ((SwoopEvent){packet, .ticks = core->ticks, .before = core->count}));
}

/* A loss, and with it the end of a thread's slice, keeps the last time that was sure. */
static void stamp_all(Core *core)
{
    for (; core->stamped_samples < core->count; core->stamped_samples++)
        core->times[core->stamped_samples] = (gint64)core->ticks;
    for (; core->stamped_events < core->events->len; core->stamped_events++) {
        SwoopEvent *event = event_at(core, core->stamped_events);
        if (!swoop_packet_is_loss(&event->packet) &&
            (event->packet.kind != SWOOP_PACKET_SWITCH || event->packet.value != 0))
            event->ticks = core->ticks;
    }
}

/* Whether the last packet that awaits its timestamp came at a tap of the cycle counter. */
static gboolean ends_at_tap(const Core *core)
{
    const SwoopEvent *last =
        core->events->len > core->stamped_events ? event_at(core, core->events->len - 1) : NULL;
    if (last == NULL || last->before < core->count)
        return core->count > core->stamped_samples;
    return last->packet.kind == SWOOP_PACKET_COUNTER && last->packet.value & POSTCNT_WRAP;
}

/* A timestamp follows the packets that it times. It is exact only for the last of them, and only if
 * it says so. An exit is followed at once by the return or the next entry, and may share theirs. */
static void add_timestamp(Core *core, const SwoopPacket *packet)
{
    core->early_stamps += core->count + core->events->len < PACKETS_TO_JUDGE_STAMPS;
    swoop_stamp_bias_add(&core->bias, packet->value, packet->id == 0 && ends_at_tap(core));
    core->ticks += packet->value + core->bias.ticks;
    guint waiting = core->events->len - core->stamped_events;
    stamp_all(core);
    if (packet->id != 0 || waiting == 0 || !core->ends_in_exception)
        return;
    SwoopEvent *last = event_at(core, core->events->len - 1);
    last->exact = last->before == core->count;
    if (waiting > 1 && last[-1].packet.kind == SWOOP_PACKET_EXCEPTION &&
        last[-1].packet.value == SWOOP_EXCEPTION_EXITED && last[-1].before == core->count)
        last[-1].exact = last->packet.value != SWOOP_EXCEPTION_EXITED;
}

static void follow_watch(SwoopCollector *self, Core *core)
{
    if (core->thread != self->tracker.thread)
        add_event(core, (SwoopPacket){.value = self->tracker.thread, .kind = SWOOP_PACKET_SWITCH});
    core->thread = self->tracker.thread;
}

/* If the running thread was unknown, it has been the one at `pointer` since the last loss.
 * Samples that have been committed stay as they are. */
static void learn_thread(SwoopCollector *self, Core *core, guint32 pointer)
{
    if (self->tracker.size == 0 || self->tracker.thread != 0)
        return;
    swoop_thread_tracker_set_pointer(&self->tracker, pointer);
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
    g_array_insert_val(core->events, index, event);
    core->stamped_events += stamped || index < core->stamped_events;
}

static void add_other(SwoopCollector *self, Core *core, const SwoopPacket *packet)
{
    if (packet->kind == SWOOP_PACKET_LOCAL_TIME) {
        add_timestamp(core, packet);
    } else if (packet->kind == SWOOP_PACKET_EXCEPTION) {
        /* What follows an exit is either handler's business, or the thread's. */
        core->exception = packet->value == SWOOP_EXCEPTION_EXITED ? 0 : packet->id + 1;
        add_event(core, *packet);
    } else if (packet->kind == SWOOP_PACKET_STIMULUS || packet->kind == SWOOP_PACKET_COUNTER) {
        add_event(core, *packet);
    } else if (packet->kind == SWOOP_PACKET_DATA_WRITE) {
        swoop_thread_tracker_add(&self->tracker, packet);
    } else if (packet->kind == SWOOP_PACKET_SEEN) {
        learn_thread(self, core, packet->value);
    } else if (swoop_packet_is_loss(packet)) {
        core->exception = 0;
        core->lost_ticks |= packet->kind != SWOOP_PACKET_OVERFLOW;
        self->tracker.thread = 0;
        add_event(core, *packet);
    }
    if (packet->kind != SWOOP_PACKET_SYNC && packet->kind != SWOOP_PACKET_SEEN)
        core->ends_in_exception = packet->kind == SWOOP_PACKET_EXCEPTION;
    follow_watch(self, core);
}

/* Most of a stream with timestamps is pairs of a sample and its timestamp. Takes a run of such
 * pairs, and returns the first packet after it. */
static const SwoopPacket *add_stamped_samples(SwoopCollector *self, Core *core,
                                              const SwoopPacket *packet, const SwoopPacket *end)
{
    if (!core->judged || !core->bias.settled || core->ends_in_exception ||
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
    core->ends_in_exception &= core->thread == self->tracker.thread;
    follow_watch(self, core);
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
    for (guint i = 0; i < core->stamped_events; i++)
        event_at(core, i)->time_ns =
            swoop_timebase_ago(timebase, core->ticks - event_at(core, i)->ticks);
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
        event->exact = FALSE;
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
            stamp_all(core);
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
static void end_stretch(Core *core)
{
    swoop_event_sink_finish(core->sink, core->now_ns);
    core->thread = core->exception = 0;
    core->judged = core->ends_in_exception = FALSE;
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
            end_stretch(self->cores[id]);
    }
    if (at_end)
        self->tracker.thread = 0;
}
