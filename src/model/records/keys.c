#include "model/records/keys.h"

#define LEAST_SLOTS 64

/* Large programs have keys by the hundred thousand, so they lie in one array, and the index holds
 * only their numbers. It is brought up to date by the first look-up that needs it. */
typedef struct {
    GArray *keys;
    guint32 *slots; /* a key's number plus one, or 0; at most half are taken */
    gsize slot_count;
    guint32 indexed;
} Table;

struct SwoopKeys {
    Table keys;
    Table frames; /* a frame is a key with only an address and callers */
    GArray *depths;
};

static gsize key_hash(const SwoopKey *key)
{
    guint64 hash = key->address;
    hash = hash * 1000003 + key->callers;
    hash = hash * 1000003 + key->thread;
    hash = hash * 1000003 + ((guint64)key->exception << 16 | key->event);
    hash = hash * 1000003 + (key->activity << 16 | key->thread_state << 8 | key->core);
    return (hash * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15)) >> 32;
}

static gboolean key_equal(const SwoopKey *a, const SwoopKey *b)
{
    return a->address == b->address && a->callers == b->callers && a->thread == b->thread &&
           a->exception == b->exception && a->event == b->event && a->activity == b->activity &&
           a->thread_state == b->thread_state && a->core == b->core;
}

static const SwoopKey *key_at(const Table *table, guint32 id)
{
    return &g_array_index(table->keys, SwoopKey, id);
}

static gsize next_slot(const Table *table, gsize slot)
{
    return (slot + 1) & (table->slot_count - 1);
}

static void catch_up(Table *table)
{
    if (table->keys->len >= table->slot_count / 2) {
        table->slot_count = MAX((gsize)2 << g_bit_storage(table->keys->len), LEAST_SLOTS);
        g_free(table->slots);
        table->slots = g_new0(guint32, table->slot_count);
        table->indexed = 0;
    }
    while (table->indexed < table->keys->len) {
        gsize slot = next_slot(table, key_hash(key_at(table, table->indexed)));
        while (table->slots[slot] != 0)
            slot = next_slot(table, slot);
        table->slots[slot] = ++table->indexed;
    }
}

static guint32 table_intern(Table *table, const SwoopKey *key)
{
    catch_up(table);
    gsize slot = next_slot(table, key_hash(key));
    for (; table->slots[slot] != 0; slot = next_slot(table, slot))
        if (key_equal(key_at(table, table->slots[slot] - 1), key))
            return table->slots[slot] - 1;
    g_array_append_vals(table->keys, key, 1);
    table->slots[slot] = ++table->indexed;
    return table->keys->len - 1;
}

SwoopKeys *swoop_keys_new(void)
{
    SwoopKeys *self = g_new0(SwoopKeys, 1);
    self->keys.keys = g_array_new(FALSE, FALSE, sizeof(SwoopKey));
    self->frames.keys = g_array_new(FALSE, FALSE, sizeof(SwoopKey));
    self->depths = g_array_new(FALSE, FALSE, sizeof(guint));
    return self;
}

void swoop_keys_free(SwoopKeys *self)
{
    g_array_unref(self->keys.keys);
    g_array_unref(self->frames.keys);
    g_array_unref(self->depths);
    g_free(self->keys.slots);
    g_free(self->frames.slots);
    g_free(self);
}

guint32 swoop_keys_intern(SwoopKeys *self, const SwoopKey *key)
{
    return table_intern(&self->keys, key);
}

guint32 swoop_keys_append(SwoopKeys *self, const SwoopKey *key)
{
    return g_array_append_vals(self->keys.keys, key, 1)->len - 1;
}

guint32 swoop_keys_count(const SwoopKeys *self)
{
    return self->keys.keys->len;
}

const SwoopKey *swoop_keys_get(const SwoopKeys *self, guint32 id)
{
    return key_at(&self->keys, id);
}

guint32 swoop_keys_intern_frame(SwoopKeys *self, guint32 caller, guint64 address)
{
    guint32 index = table_intern(&self->frames, &(SwoopKey){.address = address, .callers = caller});
    guint depth = swoop_keys_frame_depth(self, caller) + 1;
    if (index == self->depths->len)
        g_array_append_val(self->depths, depth);
    return index + 1;
}

guint swoop_keys_frame_depth(const SwoopKeys *self, guint32 id)
{
    return id > 0 ? g_array_index(self->depths, guint, id - 1) : 0;
}

guint32 swoop_keys_frame_count(const SwoopKeys *self)
{
    return self->frames.keys->len;
}

SwoopStackFrame swoop_keys_get_frame(const SwoopKeys *self, guint32 id)
{
    const SwoopKey *key = key_at(&self->frames, id - 1);
    return (SwoopStackFrame){key->address, key->callers};
}
