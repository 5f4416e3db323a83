#include "swo/records/key-cache.h"

#include "base/arrays.h"
#include "swo/itm/evidence.h"

#define SAMPLES_AHEAD 48
#define REGION_SLOTS (1 << 16)
#define MOST_REGIONS 256 /* 16 MiB of code; noise has more, and is only slower for it */
#define CONTEXT_SLOTS (1 << 16)

/* Samples without an address get odd ones, which no instruction has. */
#define PC_UNAVAILABLE 0xFFFFFFFFU
#define PC_SLEEP 0xFFFFFFFDU

typedef struct {
    guint64 context;
    guint32 pc;
    guint32 key_plus_one;
} ContextSlot;

struct SwoopKeyCache {
    SwoopKeys *keys;

    /* For samples with no thread or exception: by core, region and slot, their keys plus one. */
    guint32 **regions[SWOOP_MAX_CORES];
    GPtrArray *tables;
    guint32 *no_slots;   /* all zeros, for the regions that have none of their own */
    guint32 listed_keys; /* so many of the session's first keys are all in the tables */

    ContextSlot *contexts; /* for the others */
};

SwoopKeyCache *swoop_key_cache_new(SwoopKeys *keys)
{
    return SWOOP_NEW(SwoopKeyCache, keys, .tables = g_ptr_array_new_with_free_func(g_free),
                     .no_slots = g_new0(guint32, REGION_SLOTS),
                     .contexts = g_new0(ContextSlot, CONTEXT_SLOTS));
}

void swoop_key_cache_free(SwoopKeyCache *self)
{
    for (guint core = 0; core < SWOOP_MAX_CORES; core++)
        g_free(self->regions[core]);
    g_ptr_array_unref(self->tables);
    g_free(self->no_slots);
    g_free(self->contexts);
    g_free(self);
}

static inline guint32 pc_of(const SwoopPacket *sample)
{
    static const guint32 stand_ins[] = {[SWOOP_PACKET_PC] = 0,
                                        [SWOOP_PACKET_SLEEP] = PC_SLEEP,
                                        [SWOOP_PACKET_PROHIBITED] = PC_UNAVAILABLE};
    return sample->value | stand_ins[sample->kind];
}

static SwoopKey key_of(SwoopKey key, guint32 pc)
{
    if (pc == PC_SLEEP)
        key.activity = SWOOP_ACTIVITY_SLEEP;
    else if (pc == PC_UNAVAILABLE)
        key.activity = SWOOP_ACTIVITY_UNAVAILABLE;
    else
        key.address = pc & ~1U;
    return key;
}

static guint32 key_in_context(SwoopKeyCache *self, const SwoopKey *context, guint32 pc)
{
    guint64 number =
        (guint64)context->core << 48 | (guint64)context->exception << 32 | context->thread;
    guint32 shift = (number * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15)) >> 32;
    ContextSlot *slot = &self->contexts[(pc / 2 + shift) % CONTEXT_SLOTS];
    if (slot->context != number || slot->pc != pc || slot->key_plus_one == 0) {
        SwoopKey key = key_of(*context, pc);
        *slot = (ContextSlot){number, pc, swoop_keys_intern(self->keys, &key) + 1};
    }
    return slot->key_plus_one - 1;
}

/* Instructions lie side by side in the first half, and the second is seldom touched. */
static inline guint16 slot_in_region(guint32 pc)
{
    return (guint16)((guint16)pc >> 1 | pc << 15);
}

static G_GNUC_NO_INLINE guint32 learn_plain_key(SwoopKeyCache *self, guint8 core, guint32 pc)
{
    guint32 **region = &self->regions[core][SWOOP_REGION(pc)];
    if (*region == self->no_slots && self->tables->len < MOST_REGIONS)
        g_ptr_array_add(self->tables, *region = g_new0(guint32, REGION_SLOTS));
    SwoopKey key = key_of((SwoopKey){.core = core}, pc);
    if (*region == self->no_slots)
        return swoop_keys_intern(self->keys, &key);

    /* While the regions list every key of the session, one that they lack is new. */
    gboolean is_new = self->listed_keys == swoop_keys_count(self->keys) && pc % 2 == 0;
    guint32 id = is_new ? swoop_keys_append(self->keys, &key) : swoop_keys_intern(self->keys, &key);
    self->listed_keys += id == self->listed_keys && (is_new || key.activity != SWOOP_ACTIVITY_CODE);
    (*region)[slot_in_region(pc)] = id + 1;
    return id;
}

static guint32 *const *regions_of(SwoopKeyCache *self, guint8 core)
{
    if (self->regions[core] == NULL) {
        self->regions[core] = g_new(guint32 *, SWOOP_N_REGIONS);
        for (guint region = 0; region < SWOOP_N_REGIONS; region++)
            self->regions[core][region] = self->no_slots;
    }
    return self->regions[core];
}

gsize swoop_key_cache_look_up(SwoopKeyCache *self, SwoopKey context, const SwoopPacket *packets,
                              gsize count, gsize step, guint32 *keys)
{
    gsize done = 0;
    if (context.thread != 0 || context.exception != 0) {
        for (; done < count && swoop_packet_is_sample(packets); done++, packets += step)
            keys[done] = key_in_context(self, &context, pc_of(packets));
        return done;
    }

    guint32 *const *regions = regions_of(self, context.core);
    for (; done < count && swoop_packet_is_sample(packets); done++, packets += step) {
        /* A large program's slots do not fit into the processor's nearer caches. */
        guint32 ahead = packets[done + SAMPLES_AHEAD < count ? SAMPLES_AHEAD * step : 0].value;
        __builtin_prefetch(regions[SWOOP_REGION(ahead)] + slot_in_region(ahead));

        guint32 pc = pc_of(packets), key_plus_one = regions[SWOOP_REGION(pc)][slot_in_region(pc)];
        keys[done] = G_LIKELY(key_plus_one != 0) ? key_plus_one - 1
                                                 : learn_plain_key(self, context.core, pc);
    }
    return done;
}
