#include "swo/collector.h"

#include <string.h>

#include "swo/timebase.h"

#define CACHE_SLOTS (1 << 19) /* a megabyte of Thumb code without a collision */
#define SAMPLES_TO_JUDGE_STAMPS 64
#define MOST_AWAITING_STAMP 4096
#define MARK_SPACING_NS (10 * SWOOP_NS_PER_MS)

/* Samples without an address get odd ones, which no instruction has. */
#define PC_UNAVAILABLE 0xFFFFFFFFU
#define PC_SLEEP 0xFFFFFFFDU

typedef struct {
    guint32 pc;
    guint32 key_plus_one;
} Slot;

typedef struct {
    SwoopMarkKind kind;
    guint32 count;
    gsize before; /* the index of the next sample */
} Loss;

typedef struct {
    guint id;
    Slot *cache;
    guint32 *keys;
    gint64 *times; /* until they are committed: the ticks before each sample */
    gsize count;
    gsize room;
    GArray *losses;

    gsize stamped; /* how many of the samples have had their timestamp */
    guint64 ticks; /* in timestamps that came since the last stamped sample */
    guint64 committed;
    guint early_stamps;
    SwoopTimebase timebase;
    gint64 end_ns;
} Core;

struct SwoopCollector {
    SwoopSession *session;
    Core *cores[SWOOP_MAX_CORES];
};

SwoopCollector *swoop_collector_new(SwoopSession *session)
{
    SwoopCollector *self = g_new0(SwoopCollector, 1);
    self->session = session;
    return self;
}

void swoop_collector_free(SwoopCollector *self)
{
    for (guint id = 0; id < SWOOP_MAX_CORES; id++) {
        Core *core = self->cores[id];
        if (core == NULL)
            continue;
        g_free(core->cache);
        g_free(core->keys);
        g_free(core->times);
        g_array_unref(core->losses);
        g_free(core);
    }
    g_free(self);
}

static Core *core_with_room(SwoopCollector *self, guint id, gsize more)
{
    Core *core = self->cores[id];
    if (core == NULL) {
        core = self->cores[id] = g_new0(Core, 1);
        core->id = id;
        core->cache = g_new0(Slot, CACHE_SLOTS);
        core->losses = g_array_new(FALSE, FALSE, sizeof(Loss));
    }
    if (core->times == NULL || core->count + more > core->room) {
        core->room = 2 * (core->count + more) + 1;
        core->keys = g_renew(guint32, core->keys, core->room);
        core->times = g_renew(gint64, core->times, core->room);
    }
    memset(core->times + core->count, 0, more * sizeof core->times[0]);
    return core;
}

static Slot intern(SwoopCollector *self, const Core *core, guint32 pc)
{
    SwoopKey key = {.core = core->id};
    if (pc == PC_SLEEP)
        key.activity = SWOOP_ACTIVITY_SLEEP;
    else if (pc == PC_UNAVAILABLE)
        key.activity = SWOOP_ACTIVITY_UNAVAILABLE;
    else
        key.address = pc & ~1U;
    return (Slot){pc, swoop_keys_intern(swoop_session_keys(self->session), &key) + 1};
}

/* A timestamp follows the packets that it times. */
static void add_timestamp(Core *core, guint32 ticks)
{
    core->early_stamps += core->committed + core->count < SAMPLES_TO_JUDGE_STAMPS;
    core->ticks += ticks;
    if (core->stamped < core->count) {
        core->times[core->stamped] = (gint64)core->ticks;
        core->stamped = core->count;
        core->ticks = 0;
    }
}

static void add_other(Core *core, const SwoopPacket *packet)
{
    Loss loss = {SWOOP_MARK_OVERFLOW, 1, core->count};
    if (packet->kind == SWOOP_PACKET_LOCAL_TIME)
        add_timestamp(core, packet->value);
    if (packet->kind == SWOOP_PACKET_DAMAGE)
        loss = (Loss){SWOOP_MARK_DAMAGE, packet->value, core->count};
    if (packet->kind == SWOOP_PACKET_DAMAGE || packet->kind == SWOOP_PACKET_OVERFLOW)
        g_array_append_val(core->losses, loss);
}

void swoop_collector_add(guint trace_id, const SwoopPacket *packets, gsize count,
                         gpointer collector)
{
    static const guint32 stand_ins[] = {[SWOOP_PACKET_PC] = 0,
                                        [SWOOP_PACKET_SLEEP] = PC_SLEEP,
                                        [SWOOP_PACKET_PROHIBITED] = PC_UNAVAILABLE};
    SwoopCollector *self = collector;
    Core *core = core_with_room(self, trace_id, count);
    for (gsize i = 0; i < count; i++) {
        if (packets[i].kind > SWOOP_PACKET_PROHIBITED) {
            add_other(core, &packets[i]);
            continue;
        }
        guint32 pc = packets[i].value | stand_ins[packets[i].kind];
        Slot *slot = &core->cache[pc / 2 % CACHE_SLOTS];
        if (G_UNLIKELY(slot->pc != pc || slot->key_plus_one == 0))
            *slot = intern(self, core, pc);
        core->keys[core->count++] = slot->key_plus_one - 1;
    }
}

/* A saturated link overflows at every other sample, so losses close in time share a mark. */
static void commit_losses(SwoopCollector *self, Core *core, SwoopMarkKind kind, gsize count)
{
    SwoopMark mark = {.kind = kind, .core = core->id};
    for (guint i = 0; i < core->losses->len; i++) {
        const Loss *loss = &g_array_index(core->losses, Loss, i);
        if (loss->kind != kind || loss->before > count)
            continue;
        gint64 time_ns = core->end_ns == SWOOP_NO_TIME ? SWOOP_NO_TIME
                         : loss->before < count        ? core->times[loss->before]
                                                       : MAX(core->end_ns - 1, 0);
        if (mark.count > 0 && time_ns != SWOOP_NO_TIME &&
            time_ns - mark.time_ns > MARK_SPACING_NS) {
            swoop_session_add_mark(self->session, &mark);
            mark.count = 0;
        }
        if (mark.count == 0)
            mark.time_ns = time_ns;
        mark.count += loss->count;
    }
    if (mark.count > 0)
        swoop_session_add_mark(self->session, &mark);
}

static void forget_committed(Core *core, gsize count)
{
    guint done = 0;
    for (guint i = 0; i < core->losses->len; i++) {
        Loss *loss = &g_array_index(core->losses, Loss, i);
        done += loss->before <= count;
        loss->before -= MIN(loss->before, count);
    }
    g_array_remove_range(core->losses, 0, done);

    core->committed += count;
    core->count -= count;
    core->stamped -= MIN(core->stamped, count);
    memmove(core->keys, core->keys + count, core->count * sizeof core->keys[0]);
    memmove(core->times, core->times + count, core->count * sizeof core->times[0]);
}

static void commit_core(SwoopCollector *self, Core *core, gint64 host_ns, gboolean at_end)
{
    /* Damage can look like a timestamp, so a few of them do not make a stream a stamped one. */
    guint64 early_samples = MIN(core->committed + core->count, SAMPLES_TO_JUDGE_STAMPS);
    gboolean stamped = core->early_stamps > 0 && core->early_stamps >= early_samples / 4;
    gsize count = core->count;
    if (!at_end && early_samples < SAMPLES_TO_JUDGE_STAMPS)
        count = 0;
    else if (!at_end && stamped && count - core->stamped <= MOST_AWAITING_STAMP)
        count = core->stamped;

    const SwoopSettings *settings = swoop_session_settings(self->session);
    swoop_timebase_set_pace(&core->timebase, settings->clock_hz, settings->interval_cycles);
    core->end_ns = swoop_timebase_assign(&core->timebase, core->times, count, stamped,
                                         core->losses->len > 0, host_ns);
    if (count > 0) {
        SwoopSamples samples = {count, core->keys,
                                core->end_ns != SWOOP_NO_TIME ? core->times : NULL};
        swoop_session_add_samples(self->session, &samples);
        swoop_session_extend(self->session, core->end_ns);
    }
    commit_losses(self, core, SWOOP_MARK_OVERFLOW, count);
    commit_losses(self, core, SWOOP_MARK_DAMAGE, count);
    forget_committed(core, count);
}

void swoop_collector_commit(SwoopCollector *self, gint64 host_ns, gboolean at_end)
{
    for (guint id = 0; id < SWOOP_MAX_CORES; id++)
        if (self->cores[id] != NULL)
            commit_core(self, self->cores[id], host_ns, at_end);
}
