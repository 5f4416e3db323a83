#include "model/keys.h"

typedef struct {
    SwoopKey key; /* first, so that an entry is its own hash key */
    guint32 id;
    guint32 depth; /* of a frame */
} Entry;

typedef struct {
    GHashTable *set;
    GPtrArray *entries;
} Table;

struct SwoopKeys {
    Table keys;
    Table frames; /* a frame is a key with only an address and callers */
};

static guint key_hash(gconstpointer data)
{
    const SwoopKey *key = data;
    guint64 hash = key->address;
    hash = hash * 1000003 + key->callers;
    hash = hash * 1000003 + key->thread;
    hash = hash * 1000003 + ((guint64)key->exception << 16 | key->event);
    hash = hash * 1000003 + (key->activity << 16 | key->thread_state << 8 | key->core);
    return (guint)((hash * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15)) >> 32);
}

static gboolean key_equal(gconstpointer left, gconstpointer right)
{
    const SwoopKey *a = left, *b = right;
    return a->address == b->address && a->callers == b->callers && a->thread == b->thread &&
           a->exception == b->exception && a->event == b->event && a->activity == b->activity &&
           a->thread_state == b->thread_state && a->core == b->core;
}

static Table table_new(void)
{
    return (Table){g_hash_table_new(key_hash, key_equal), g_ptr_array_new_with_free_func(g_free)};
}

static void table_clear(Table *table)
{
    g_hash_table_unref(table->set);
    g_ptr_array_unref(table->entries);
}

static guint32 table_intern(Table *table, const SwoopKey *key)
{
    Entry *entry = g_hash_table_lookup(table->set, key);
    if (entry == NULL) {
        entry = g_new(Entry, 1);
        *entry = (Entry){*key, table->entries->len};
        g_hash_table_add(table->set, entry);
        g_ptr_array_add(table->entries, entry);
    }
    return entry->id;
}

SwoopKeys *swoop_keys_new(void)
{
    SwoopKeys *self = g_new(SwoopKeys, 1);
    *self = (SwoopKeys){table_new(), table_new()};
    return self;
}

void swoop_keys_free(SwoopKeys *self)
{
    table_clear(&self->keys);
    table_clear(&self->frames);
    g_free(self);
}

guint32 swoop_keys_intern(SwoopKeys *self, const SwoopKey *key)
{
    return table_intern(&self->keys, key);
}

guint32 swoop_keys_count(const SwoopKeys *self)
{
    return self->keys.entries->len;
}

const SwoopKey *swoop_keys_get(const SwoopKeys *self, guint32 id)
{
    return g_ptr_array_index(self->keys.entries, id);
}

guint32 swoop_keys_intern_frame(SwoopKeys *self, guint32 caller, guint64 address)
{
    guint32 index = table_intern(&self->frames, &(SwoopKey){.address = address, .callers = caller});
    ((Entry *)self->frames.entries->pdata[index])->depth = swoop_keys_frame_depth(self, caller) + 1;
    return index + 1;
}

guint swoop_keys_frame_depth(const SwoopKeys *self, guint32 id)
{
    return id > 0 ? ((const Entry *)self->frames.entries->pdata[id - 1])->depth : 0;
}

guint32 swoop_keys_frame_count(const SwoopKeys *self)
{
    return self->frames.entries->len;
}

SwoopStackFrame swoop_keys_get_frame(const SwoopKeys *self, guint32 id)
{
    const SwoopKey *key = g_ptr_array_index(self->frames.entries, id - 1);
    return (SwoopStackFrame){key->address, key->callers};
}
