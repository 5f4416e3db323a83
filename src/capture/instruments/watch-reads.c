#include "capture/instruments/watch-reads.h"

#include <stdlib.h>

#include "elf/variables/globals.h"
#include "target/registers.h"

#define MOST_VALUE_WORDS 3
#define NULL_PAGE_BYTES 0x100
#define MOST_GAP_BYTES 64 /* between two words of one block */

/* A round reads each group in turn: its guards, the lowest word of each value, and the guards twice
 * more. A guard is a pointer, or an upper word of a value. Small groups keep the guards close. */
enum {
    PASS_BEFORE,
    PASS_VALUES,
    PASS_AFTER,
    PASS_AGAIN,
    N_PASSES
};

typedef struct {
    guint32 address;
    guint32 group; /* the address of the variables that need the guards, or 0 */
    guint pass;
    guint slot; /* in a round's words */
} Word;

struct SwoopWatchReads {
    SwoopCore *core;
    gboolean *saw_dead_bus;
    gboolean has_canaries; /* each word lies between two reads of one that is known to be odd */
    GArray *wanted;        /* Word, in the order of reading */
    GArray *round;         /* SwoopAccess; `value` is the slot of its first word */
    guint slots;
    guint32 *words; /* of all the rounds */
};

/* A pointer may hold anything. Beyond the internal memories lie peripherals, where a read has
 * effects, and external devices that may be busy. */
static gboolean may_follow(const SwoopWatchPlace *self, guint32 pointer, guint32 address)
{
    if (pointer < NULL_PAGE_BYTES || address < pointer || swoop_address_is_peripheral(address))
        return FALSE;
    SWOOP_FOR_ARRAY (const SwoopExtent, extent, self->memory)
        if (address - extent->address < extent->size)
            return TRUE;
    return address < PERIPHERALS - 4 * MOST_VALUE_WORDS;
}

/* The address of a hop's pointer, or of the value after the last hop. FALSE if that is not known,
 * or is not to be read. */
static gboolean find_address(const SwoopWatchPlace *self, guint hop, guint32 *address)
{
    const SwoopWatch *watch = self->watch;
    if (hop > self->followed)
        return FALSE;
    guint32 base = hop == 0 ? watch->address : self->pointers[hop - 1];
    *address = base + (hop < watch->hops ? watch->hop_offsets[hop] : watch->offset);
    return (hop == 0 || may_follow(self, base, *address)) &&
           (hop == watch->hops || *address % 4 == 0);
}

static guint value_words(const SwoopWatch *watch, guint32 address)
{
    return (address % 4 * 8 + watch->first_bit + watch->type->bits + 31) / 32;
}

gboolean swoop_watch_place_is_wide(const SwoopWatchPlace *self)
{
    guint32 address;
    return find_address(self, self->watch->hops, &address) && value_words(self->watch, address) > 1;
}

SwoopWatchReads *swoop_watch_reads_new(SwoopCore *core, gboolean *saw_dead_bus)
{
    return SWOOP_NEW(SwoopWatchReads, core, saw_dead_bus, swoop_core_bus_may_stop(core),
                     g_array_new(FALSE, FALSE, sizeof(Word)),
                     g_array_new(FALSE, FALSE, sizeof(SwoopAccess)));
}

void swoop_watch_reads_free(SwoopWatchReads *self)
{
    g_array_unref(self->wanted);
    g_array_unref(self->round);
    g_free(self->words);
    g_free(self);
}

static guint32 group_of(const SwoopWatchPlace *place)
{
    const SwoopWatch *watch = place->watch;
    if (watch->hops > 0)
        return watch->address + watch->hop_offsets[0];
    return swoop_watch_place_is_wide(place) ? watch->address + watch->offset : 0;
}

static int compare_words(gconstpointer left, gconstpointer right)
{
    const Word *a = left, *b = right;
    return a->group != b->group ? SWOOP_COMPARE(a->group, b->group)
           : a->pass != b->pass ? SWOOP_COMPARE(a->pass, b->pass)
                                : SWOOP_COMPARE(a->address, b->address);
}

static const Word *find_word(const SwoopWatchReads *self, Word word)
{
    const GArray *words = self->wanted;
    return words->len > 0 ? bsearch(&word, words->data, words->len, sizeof word, compare_words)
                          : NULL;
}

static void add_word(SwoopWatchReads *self, const SwoopWatchPlace *place, guint32 address,
                     gboolean is_guard)
{
    for (Word word = {address, group_of(place)}; word.pass < N_PASSES; word.pass++)
        if (is_guard == (word.pass != PASS_VALUES) && find_word(self, word) == NULL)
            g_array_sort(g_array_append_val(self->wanted, word), compare_words);
}

void swoop_watch_reads_add(SwoopWatchReads *self, const SwoopWatchPlace *place)
{
    guint32 address;
    for (guint hop = 0; hop < place->watch->hops; hop++) {
        if (!find_address(place, hop, &address))
            return;
        add_word(self, place, address, TRUE);
    }
    if (!find_address(place, place->watch->hops, &address))
        return;
    for (guint i = 0; i < value_words(place->watch, address); i++)
        add_word(self, place, (address & ~3U) + 4 * i, i > 0);
}

static guint add_read(SwoopWatchReads *self, guint32 address)
{
    g_array_append_val(self->round, ((SwoopAccess){SWOOP_ACCESS_READ, address, self->slots, 1}));
    return self->slots++;
}

/* Where each read takes an exchange of its own, neighbours share one. */
static void lay_out(SwoopWatchReads *self, guint32 canary)
{
    gboolean merges = !swoop_core_batches_memory(self->core) && !self->has_canaries;
    SWOOP_FOR_ARRAY (Word, word, self->wanted) {
        if (merges && word_index > 0 && word->group == word[-1].group &&
            word->pass == word[-1].pass && word->address - word[-1].address <= MOST_GAP_BYTES &&
            !swoop_address_is_peripheral(word->address)) {
            SwoopAccess *block = &g_array_index(self->round, SwoopAccess, self->round->len - 1);
            block->kind = SWOOP_ACCESS_READ_BLOCK;
            block->count = (word->address - block->address) / 4 + 1;
            self->slots = block->value + block->count;
            word->slot = self->slots - 1;
            continue;
        }
        word->slot = add_read(self, word->address);
        if (self->has_canaries)
            add_read(self, canary);
    }
}

gboolean swoop_watch_reads_run(SwoopWatchReads *self, guint *rounds, guint most_words,
                               GError **error)
{
    guint32 vtor = 0;
    if (self->has_canaries && !swoop_core_peek(self->core, VTOR, &vtor, error))
        return FALSE;
    guint32 reset_vector = (vtor & ~0x7FU) + 4;
    if (self->has_canaries)
        add_read(self, reset_vector);
    lay_out(self, reset_vector);

    guint items = self->round->len, fitting = most_words / MAX(self->slots, 1);
    *rounds = swoop_core_batches_memory(self->core) ? CLAMP(fitting, 1, *rounds) : 1;
    self->words = g_new(guint32, *rounds * self->slots + 1);
    g_autofree SwoopAccess *list = g_new(SwoopAccess, *rounds * items + 1);
    for (guint i = 0; i < *rounds * items; i++) {
        list[i] = g_array_index(self->round, SwoopAccess, i % items);
        list[i].words = self->words + (gsize)(i / items) * self->slots + list[i].value;
    }
    if (items > 0 && !swoop_core_access(self->core, list, (gsize)*rounds * items, error))
        return FALSE;
    for (guint i = 0; i < *rounds * items; i++)
        if (list[i].kind == SWOOP_ACCESS_READ)
            *list[i].words = list[i].value;
    return TRUE;
}

/* A sleeping chip's memory may read as zeros. A short sleep fits between reads that each take an
 * exchange, so there a zero is not believed. */
static gboolean take_word(const SwoopWatchReads *self, guint round, Word wanted, guint32 *value)
{
    const Word *word = find_word(self, wanted);
    if (word == NULL)
        return FALSE;
    const guint32 *at = self->words + (gsize)round * self->slots + word->slot;
    *value = *at;
    if (!self->has_canaries)
        return TRUE;
    gboolean awake = at[-1] == at[1] && at[1] & 1;
    *self->saw_dead_bus |= !awake || swoop_core_bus_stops(self->core);
    return awake && (*value != 0 || !*self->saw_dead_bus || swoop_core_batches_memory(self->core));
}

static SwoopWatchVerdict take_guard(const SwoopWatchReads *self, guint round, guint32 group,
                                    guint32 address, guint32 *value)
{
    guint32 before, after;
    if (!take_word(self, round, (Word){address, group, PASS_BEFORE}, &before) ||
        !take_word(self, round, (Word){address, group, PASS_AFTER}, &after) ||
        !take_word(self, round, (Word){address, group, PASS_AGAIN}, value))
        return SWOOP_WATCH_UNSURE;
    if (before == *value)
        return before == after ? SWOOP_WATCH_READ : SWOOP_WATCH_FLICKERS;
    return SWOOP_WATCH_UNSURE;
}

/* Sets `*address` to the value's. */
static SwoopWatchVerdict follow(const SwoopWatchReads *self, guint round, SwoopWatchPlace *place,
                                guint32 *address)
{
    for (guint hop = 0; find_address(place, hop, address); hop++) {
        if (hop == place->watch->hops)
            return SWOOP_WATCH_READ;
        guint32 pointer;
        SwoopWatchVerdict verdict = take_guard(self, round, group_of(place), *address, &pointer);
        if (verdict != SWOOP_WATCH_READ)
            return verdict;
        if (hop == place->followed || place->pointers[hop] != pointer) {
            place->pointers[hop] = pointer;
            place->followed = hop + 1;
        }
    }
    return SWOOP_WATCH_NOWHERE;
}

SwoopWatchVerdict swoop_watch_reads_judge(const SwoopWatchReads *self, guint round,
                                          SwoopWatchPlace *place, guint64 *value)
{
    guint32 address, words[MOST_VALUE_WORDS] = {0};
    SwoopWatchVerdict verdict = follow(self, round, place, &address);
    if (verdict != SWOOP_WATCH_READ)
        return verdict;
    if (!take_word(self, round, (Word){address & ~3U, group_of(place), PASS_VALUES}, &words[0]))
        return SWOOP_WATCH_UNSURE;
    for (guint i = 1; i < value_words(place->watch, address) && verdict == SWOOP_WATCH_READ; i++)
        verdict = take_guard(self, round, group_of(place), (address & ~3U) + 4 * i, &words[i]);

    guint shift = address % 4 * 8 + place->watch->first_bit;
    guint64 low = ((guint64)words[1] << 32 | words[0]) >> shift;
    *value = swoop_value_cut(place->watch->type,
                             shift > 0 ? low | (guint64)words[2] << (64 - shift) : low);
    return verdict;
}
