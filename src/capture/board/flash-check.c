#include "capture/board/flash-check.h"

#include <string.h>

#include "target/registers.h"

#define BLOCK SWOOP_FLASH_BLOCK_BYTES
#define BLOCK_WORDS (BLOCK / 4)
#define WATCHED_BYTES 4096
#define HOT_BLOCKS 2
#define SAMPLED_IN_TURN 3
#define SPOT_BLOCKS 6
#define MOST_TRIES 64

typedef struct {
    SwoopFlashBlock content; /* the target's once it is `seen`; until then, the ELF's */
    guint32 watched;         /* a bit for each halfword that only a reflash changes */
    guint32 of_functions;
    gboolean seen;
    gboolean sampled;
    guint recent; /* samples since the last round */
    gint64 seen_us;
} Block;

/* Neighbouring blocks, while they are being read. */
typedef struct {
    guint32 address;
    guint count; /* of words; 0 between two pieces */
    guint next;
    guint tries;
    gboolean of_round;
    guint32 words[SWOOP_FLASH_PIECE_WORDS];
    guint8 readings[SWOOP_FLASH_PIECE_WORDS]; /* a Reading for each */
} Piece;

typedef enum {
    READING_NONE,
    READING_ONCE,
    READING_SURE,
} Reading;

struct SwoopFlashCheck {
    SwoopProgram *program;
    guint32 vector_table;
    GHashTable *blocks; /* by address */
    GPtrArray *sampled;
    GPtrArray *of_functions; /* those with the ELF's code that have been read */
    guint sampled_turn, functions_turn;

    /* Addresses of blocks that are to be read, in this order. */
    GQueue round;
    GQueue unread;
    GQueue image;

    Piece piece;
    GByteArray *news;
    gboolean differs; /* the rest of a short round is still read, to tell better since when */
    gboolean doubted; /* there has been a whole round */
    SwoopFlashResult result;
};

static gboolean has_elf(const SwoopFlashCheck *self)
{
    return self->result.total_bytes > 0;
}

static Block *block_at(SwoopFlashCheck *self, guint32 address)
{
    address -= address % BLOCK;
    Block *block = g_hash_table_lookup(self->blocks, GUINT_TO_POINTER(address));
    if (block != NULL)
        return block;
    block = SWOOP_NEW(Block, .content.address = address);
    block->watched = block->of_functions = swoop_flash_block_expect(&block->content, self->program);
    if (!has_elf(self) && address < SRAM && address - self->vector_table < WATCHED_BYTES)
        block->watched = G_MAXUINT32;
    g_hash_table_insert(self->blocks, GUINT_TO_POINTER(address), block);
    return block;
}

static void list_range(GQueue *queue, guint64 start, guint64 size)
{
    for (guint64 at = start - start % BLOCK; at < start + size; at += BLOCK)
        g_queue_push_tail(queue, GUINT_TO_POINTER(at));
}

/* Returns how many bytes of the ELF's code that is. */
static guint64 list_image(const SwoopFlashCheck *self, GQueue *queue)
{
    guint64 total = 0;
    SWOOP_FOR_ARRAY (const SwoopCode, code, swoop_program_code(self->program)) {
        if (code->bytes == NULL || code->size == 0 || code->load_address > G_MAXUINT32 ||
            code->size > G_MAXUINT32 - code->load_address)
            continue;
        list_range(queue, code->load_address, code->size);
        total += code->size;
    }
    if (total == 0 && self->vector_table < SRAM)
        list_range(queue, self->vector_table, WATCHED_BYTES);
    return total;
}

static void update_result(SwoopFlashCheck *self)
{
    SwoopFlashResult *result = &self->result;
    gboolean reading = self->piece.count > 0;
    result->in_round = self->round.length > 0 || (reading && self->piece.of_round);
    result->changed = self->differs && (!result->in_round || self->round.length > SPOT_BLOCKS);
    result->in_round &= !result->changed;
    result->done = result->changed || !(result->in_round || reading || self->unread.length > 0 ||
                                        self->image.length > 0);
}

void swoop_flash_check_forget(SwoopFlashCheck *self)
{
    g_hash_table_remove_all(self->blocks);
    g_ptr_array_set_size(self->sampled, 0);
    g_ptr_array_set_size(self->of_functions, 0);
    g_queue_clear(&self->round);
    g_queue_clear(&self->unread);
    g_queue_clear(&self->image);
    g_byte_array_set_size(self->news, 0);
    self->piece.count = 0;
    self->doubted = self->differs = FALSE;
    self->result = (SwoopFlashResult){.total_bytes = list_image(self, &self->image)};
    update_result(self);
}

SwoopFlashCheck *swoop_flash_check_new(SwoopProgram *program, guint32 vector_table)
{
    SwoopFlashCheck *self = g_new0(SwoopFlashCheck, 1);
    self->program = program;
    self->vector_table = vector_table;
    self->blocks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->sampled = g_ptr_array_new();
    self->of_functions = g_ptr_array_new();
    self->news = g_byte_array_new();
    swoop_flash_check_forget(self);
    return self;
}

void swoop_flash_check_free(SwoopFlashCheck *self)
{
    g_hash_table_unref(self->blocks);
    g_ptr_array_unref(self->sampled);
    g_ptr_array_unref(self->of_functions);
    g_queue_clear(&self->round);
    g_queue_clear(&self->unread);
    g_queue_clear(&self->image);
    g_byte_array_unref(self->news);
    g_free(self);
}

static Block *note_block(SwoopFlashCheck *self, guint32 address)
{
    Block *block = block_at(self, address);
    block->recent++;
    if (block->sampled)
        return block;
    block->sampled = TRUE;
    g_ptr_array_add(self->sampled, block);
    if (!block->seen)
        g_queue_push_tail(&self->unread, GUINT_TO_POINTER(block->content.address));
    update_result(self);
    return block;
}

/* A damaged sample may name any address, and reading a peripheral can change it. So outside the
 * ELF, only the parts of the memory map that are meant for code are read. */
static gboolean is_memory(guint32 address)
{
    return address < PERIPHERALS || (address >= EXTERNAL_MEMORY && address < EXTERNAL_DEVICES);
}

void swoop_flash_check_note_pc(SwoopFlashCheck *self, guint32 pc)
{
    guint64 stored = swoop_flash_load_address(self->program, pc);
    if (stored != pc && stored <= G_MAXUINT32)
        note_block(self, stored);
    if (!is_memory(pc) && swoop_program_function_at(self->program, pc) == NULL)
        return;
    Block *block = note_block(self, pc);
    if (!has_elf(self) && pc < SRAM)
        block->watched |= 1U << pc % BLOCK / 2;
}

static int compare_addresses(gconstpointer left, gconstpointer right, gpointer data)
{
    return SWOOP_COMPARE(left, right);
}

static void add_to_round(SwoopFlashCheck *self, Block *block)
{
    if (block->watched != 0 || !block->seen)
        g_queue_push_tail(&self->round, GUINT_TO_POINTER(block->content.address));
    block->recent = 0;
}

static void pick_spots(SwoopFlashCheck *self, guint hot, guint in_turn)
{
    Block **sampled = (Block **)self->sampled->pdata;
    guint count = self->sampled->len;
    for (guint i = 0; i < MIN(in_turn, count); i++)
        add_to_round(self, sampled[self->sampled_turn++ % count]);
    for (; hot > 0; hot--) {
        Block *hottest = NULL;
        for (guint i = 0; i < count; i++)
            if (sampled[i]->watched != 0 &&
                sampled[i]->recent > (hottest != NULL ? hottest->recent : 0))
                hottest = sampled[i];
        if (hottest != NULL)
            add_to_round(self, hottest);
    }
    for (guint i = 0; i < count; i++)
        sampled[i]->recent = 0;
}

/* Where sleep spoils most reads, only the sampled code is worth its many tries. */
void swoop_flash_check_begin_round(SwoopFlashCheck *self, const SwoopCore *core,
                                   SwoopFlashRound round)
{
    gboolean costly = swoop_core_bus_stops(core);
    g_queue_clear(&self->round);
    if (round != SWOOP_ROUND_SPOT || self->piece.of_round) {
        if (self->piece.count > 0 && !self->piece.of_round)
            list_range(&self->image, self->piece.address, self->piece.count * (guint64)4);
        self->piece.count = 0; /* its words may be from before a reflash */
    }
    if (round != SWOOP_ROUND_SPOT)
        pick_spots(self, 0, G_MAXUINT);
    else
        pick_spots(self, costly ? 1 : HOT_BLOCKS, costly ? 0 : SAMPLED_IN_TURN);
    for (guint i = 0; !costly && i < self->of_functions->len && self->round.length < SPOT_BLOCKS;
         i++) {
        Block *block = self->of_functions->pdata[self->functions_turn++ % self->of_functions->len];
        if (g_queue_find(&self->round, GUINT_TO_POINTER(block->content.address)) == NULL)
            add_to_round(self, block);
    }
    g_queue_sort(&self->round, compare_addresses, NULL);
    if (round == SWOOP_ROUND_WHOLE && !costly)
        list_image(self, &self->round);
    self->doubted |= round == SWOOP_ROUND_WHOLE;
    update_result(self);
}

static guint32 peek_address(GQueue *queue)
{
    return GPOINTER_TO_UINT(g_queue_peek_head(queue));
}

static void begin_piece(SwoopFlashCheck *self, guint words)
{
    GQueue *queue = &self->round;
    while (queue->length == 0 ||
           (queue != &self->round && block_at(self, peek_address(queue))->seen)) {
        if (queue->length > 0)
            g_queue_pop_head(queue);
        else if (queue == &self->image)
            return;
        else
            queue = queue == &self->round ? &self->unread : &self->image;
    }
    Piece *piece = &self->piece;
    *piece = (Piece){peek_address(queue), .of_round = queue == &self->round};
    do {
        g_queue_pop_head(queue);
        piece->count += BLOCK_WORDS;
    } while (queue->length > 0 && piece->count + BLOCK_WORDS <= words &&
             peek_address(queue) == piece->address + 4 * piece->count);
}

static guint64 elf_bytes_in(const SwoopFlashCheck *self, guint64 address)
{
    guint64 bytes = 0;
    SWOOP_FOR_ARRAY (const SwoopCode, code, swoop_program_code(self->program)) {
        guint64 from = MAX(address, code->load_address);
        guint64 until = MIN(address + BLOCK, code->load_address + code->size);
        bytes += code->bytes != NULL && from < until ? until - from : 0;
    }
    return bytes;
}

static void take_block(SwoopFlashCheck *self, Block *block, const guint32 *words)
{
    SwoopFlashResult *result = &self->result;
    SwoopFlashBlock read = {block->content.address};
    for (guint at = 0; at < BLOCK; at++)
        read.bytes[at] = words[at / 4] >> at % 4 * 8;
    guint32 differences = swoop_flash_block_differences(&block->content, &read);

    /* After a reset, the ELF stands for what was not read before, unless it is known not to. */
    if (block->seen ? (differences & block->watched) != 0
                    : differences & block->of_functions && self->doubted && !result->mismatch) {
        result->unchanged_us = MAX(result->unchanged_us, block->seen_us);
        self->differs = TRUE;
        return;
    }
    block->seen_us = g_get_monotonic_time();
    if (block->seen)
        return;
    block->seen = TRUE;
    block->content = read;
    if (block->of_functions != 0)
        g_ptr_array_add(self->of_functions, block);
    if (result->mismatch == NULL)
        result->mismatch = swoop_flash_block_compare(&read, self->program);
    result->compared_bytes += elf_bytes_in(self, read.address);
    g_byte_array_append(self->news, (const guint8 *)&read, sizeof read);
}

/* An unexpected word must be read twice. If `unclocked`, a zero is believed only between two words
 * that are not zero. */
static void take_words(SwoopFlashCheck *self, const guint32 *words, guint count, gboolean unclocked)
{
    Piece *piece = &self->piece;
    for (guint i = 0, at = piece->next; i < count; i++, at++) {
        const Block *block = block_at(self, piece->address + 4 * at);
        guint32 expected;
        memcpy(&expected, block->content.bytes + at % BLOCK_WORDS * (gsize)4, sizeof expected);
        gboolean watched = (block->watched >> at % BLOCK_WORDS * 2 & 3) != 0;
        gboolean as_expected = watched && words[i] == GUINT32_FROM_LE(expected);
        gboolean credible = !unclocked || words[i] != 0 ||
                            (i > 0 && i + 1 < count && words[i - 1] != 0 && words[i + 1] != 0);
        if (piece->readings[at] == READING_SURE || !(credible || as_expected))
            continue;
        gboolean repeated = piece->readings[at] == READING_ONCE && piece->words[at] == words[i];
        piece->readings[at] = as_expected || !watched || repeated ? READING_SURE : READING_ONCE;
        piece->words[at] = words[i];
    }
}

/* A word that always read as zero is believed if it is not watched, or if the bus is not known to
 * stop in sleep. */
static void end_piece(SwoopFlashCheck *self, gboolean bus_stops)
{
    Piece *piece = &self->piece;
    for (guint first = 0; first < piece->count; first += BLOCK_WORDS) {
        Block *block = block_at(self, piece->address + 4 * first);
        gboolean known = TRUE, any = FALSE;
        for (guint i = 0; i < BLOCK_WORDS; i++) {
            Reading reading = piece->readings[first + i];
            any |= piece->words[first + i] != 0;
            known &= reading == READING_SURE || !(block->watched >> 2 * i & 3) ||
                     (reading == READING_NONE && !bus_stops);
        }
        if (known && (any || piece->readings[first] == READING_SURE))
            take_block(self, block, piece->words + first);
    }
    piece->count = 0;
}

/* Each refusal takes an exchange, so what follows straight on is given up too. */
static void give_up_piece(SwoopFlashCheck *self, gboolean *reason)
{
    Piece *piece = &self->piece;
    const Block *block = block_at(self, piece->address);
    *reason |= !block->seen && elf_bytes_in(self, piece->address) > 0;
    GQueue *queue = piece->of_round ? &self->round : &self->image;
    for (guint32 next = piece->address + 4 * piece->count;
         queue->length > 0 && peek_address(queue) == next && !block_at(self, next)->sampled;
         next += BLOCK)
        g_queue_pop_head(queue);
    piece->count = 0;
}

static gboolean read_piece(SwoopFlashCheck *self, SwoopCore *core, guint most, GError **error)
{
    Piece *piece = &self->piece;
    guint32 words[SWOOP_FLASH_PIECE_WORDS];
    guint count = MIN(piece->count - piece->next, most);
    gboolean spared = swoop_core_spares(core, piece->address), readable = FALSE;
    if (!spared && !swoop_core_try_read(core, piece->address + 4 * piece->next, words, count,
                                        &readable, error))
        return FALSE;
    if (!readable) {
        give_up_piece(self, spared ? &self->result.spared : &self->result.refused);
        return TRUE;
    }
    take_words(self, words, count, swoop_core_bus_may_stop(core));
    piece->next += count;
    if (piece->next < piece->count)
        return TRUE;
    for (piece->next = 0;
         piece->next < piece->count && piece->readings[piece->next] == READING_SURE;)
        piece->next++;
    if (piece->next == piece->count || ++piece->tries == MOST_TRIES)
        end_piece(self, swoop_core_bus_stops(core));
    else if (piece->next > 0)
        piece->next--; /* the neighbour of a zero */
    return TRUE;
}

gboolean swoop_flash_check_step(SwoopFlashCheck *self, SwoopCore *core, guint words, GError **error)
{
    if (self->result.done)
        return TRUE;
    words = CLAMP(words, 1, SWOOP_FLASH_PIECE_WORDS);
    if (swoop_core_bus_stops(core))
        g_queue_clear(&self->image);
    if (self->piece.count == 0)
        begin_piece(self, words);
    gboolean done = self->piece.count == 0 || read_piece(self, core, words, error);
    update_result(self);
    return done;
}

GBytes *swoop_flash_check_take_news(SwoopFlashCheck *self)
{
    if (self->news->len == 0)
        return NULL;
    GBytes *news = g_byte_array_free_to_bytes(self->news);
    self->news = g_byte_array_new();
    return news;
}

const SwoopFlashResult *swoop_flash_check_result(const SwoopFlashCheck *self)
{
    return &self->result;
}
