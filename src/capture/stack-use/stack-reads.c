#include "capture/stack-use/stack-reads.h"

#include <string.h>

#include "elf/image/data.h"
#include "elf/variables/globals.h"
#include "target/registers.h"

#define NULL_PAGE_BYTES 0x100
#define REGION_BYTES 1024 /* memories end at multiples of this */
#define MOST_BLOCK_WORDS 65536

/* Few enough to be read between two sleeps, and for no sleep to fit within them. */
#define WAKEFUL_WORDS 12

typedef enum {
    READ_BLOCK,
    READ_CLOSELY,
    READ_FILL,
} Kind;

typedef struct {
    Kind kind;
    guint32 addresses[SWOOP_CLOSE_READS];
    guint32 count; /* of words */
    SwoopFill fill;
} Question;

typedef struct {
    Question question;
    guint32 done; /* words that were read; of a fill, those that were intact */
    gboolean is_complete, has_failed;
    guint32 words[];
} Answer;

struct SwoopStackReads {
    GArray *ram;
    GPtrArray *answers;
    guint position;
    Answer *awaited;
    guint32 canary; /* the address of a word that is known to be odd, or 0 */
};

SwoopStackReads *swoop_stack_reads_new(const SwoopProgram *program)
{
    return SWOOP_NEW(SwoopStackReads, swoop_program_ram(program),
                     g_ptr_array_new_with_free_func(g_free));
}

void swoop_stack_reads_free(SwoopStackReads *self)
{
    g_array_unref(self->ram);
    g_ptr_array_unref(self->answers);
    g_free(self);
}

void swoop_stack_reads_clear(SwoopStackReads *self)
{
    g_ptr_array_set_size(self->answers, 0);
    self->canary = 0;
    swoop_stack_reads_rewind(self);
}

void swoop_stack_reads_rewind(SwoopStackReads *self)
{
    self->position = 0;
    self->awaited = NULL;
}

gboolean swoop_stack_reads_wait(const SwoopStackReads *self)
{
    return self->awaited != NULL && !self->awaited->is_complete;
}

static gboolean is_in_section(const SwoopStackReads *self, guint32 address, guint64 bytes)
{
    SWOOP_FOR_ARRAY (const SwoopExtent, extent, self->ram)
        if (address >= extent->address && address + bytes <= extent->address + extent->size)
            return TRUE;
    return FALSE;
}

gboolean swoop_stack_reads_is_variable(const SwoopStackReads *self, guint32 address)
{
    return is_in_section(self, address, 1);
}

/* A pointer may hold anything. Beyond the internal memories lie peripherals, where a read has
 * effects, and external devices that may be busy. */
gboolean swoop_stack_reads_allow(const SwoopStackReads *self, guint32 address, guint64 bytes)
{
    if (address < NULL_PAGE_BYTES || swoop_address_is_peripheral(address))
        return FALSE;
    return address + bytes <= PERIPHERALS ||
           (address >= EXTERNAL_MEMORY && address + bytes <= PRIVATE_SPACE &&
            is_in_section(self, address, bytes));
}

static const Answer *ask(SwoopStackReads *self, Question question)
{
    if (self->awaited != NULL)
        return NULL;
    GPtrArray *answers = self->answers;
    if (self->position < answers->len &&
        memcmp(answers->pdata[self->position], &question, sizeof question) != 0)
        g_ptr_array_set_size(answers, (int)self->position);
    if (self->position == answers->len) {
        Answer *new = g_malloc0(sizeof *new + (question.kind == READ_FILL ? 0 : question.count) *
                                                  sizeof *new->words);
        new->question = question;
        new->is_complete = question.count == 0;
        g_ptr_array_add(answers, new);
    }
    Answer *answer = answers->pdata[self->position++];
    if (!answer->is_complete)
        self->awaited = answer;
    return answer->is_complete && !answer->has_failed ? answer : NULL;
}

static gboolean allows_words(const SwoopStackReads *self, guint32 address, guint count)
{
    return address % 4 == 0 && swoop_stack_reads_allow(self, address, 4 * (guint64)count);
}

const guint32 *swoop_stack_read_block(SwoopStackReads *self, guint32 address, guint count)
{
    const Answer *answer = count <= MOST_BLOCK_WORDS && allows_words(self, address, count)
                               ? ask(self, (Question){READ_BLOCK, {address}, count})
                               : NULL;
    return answer != NULL ? answer->words : NULL;
}

gboolean swoop_stack_read_number(SwoopStackReads *self, guint32 address, guint size,
                                 guint32 *number)
{
    const guint32 *word = swoop_stack_read_block(self, address & ~3U, 1);
    if (word != NULL)
        *number = *word >> address % 4 * 8 & G_MAXUINT32 >> (32 - 8 * size);
    return word != NULL;
}

const guint32 *swoop_stack_read_closely(SwoopStackReads *self,
                                        const guint32 addresses[SWOOP_CLOSE_READS])
{
    Question question = {READ_CLOSELY, .count = SWOOP_CLOSE_READS};
    for (guint i = 0; i < SWOOP_CLOSE_READS; i++)
        if (!allows_words(self, question.addresses[i] = addresses[i], 1))
            return NULL;
    const Answer *answer = ask(self, question);
    return answer != NULL ? answer->words : NULL;
}

gboolean swoop_stack_read_fill(SwoopStackReads *self, guint32 from, guint32 until, SwoopFill fill,
                               guint32 *mark)
{
    guint count = until > from ? (until - from) / 4 : 0;
    const Answer *answer = allows_words(self, from, count)
                               ? ask(self, (Question){READ_FILL, {from}, count, fill})
                               : NULL;
    if (answer != NULL)
        *mark = from + 4 * answer->done;
    return answer != NULL;
}

static void take_words(Answer *answer, const guint32 *words, guint count)
{
    const Question *question = &answer->question;
    for (guint i = 0; i < count; i++, answer->done++) {
        if (question->kind != READ_FILL) {
            answer->words[answer->done] = words[i];
        } else if (words[i] !=
                   swoop_fill_at(question->fill, question->addresses[0] + 4 * answer->done)) {
            answer->is_complete = TRUE;
            return;
        }
    }
    answer->is_complete = answer->done == question->count;
}

/* A sleeping chip's memory may read as zeros, so there the piece lies between two reads of the
 * reset vector. One that does not is read again. */
gboolean swoop_stack_reads_step(SwoopStackReads *self, SwoopCore *core, guint most_words,
                                GError **error)
{
    if (!swoop_stack_reads_wait(self))
        return TRUE;
    Answer *answer = self->awaited;
    const Question *question = &answer->question;
    gboolean has_canaries = swoop_core_bus_may_stop(core);
    if (has_canaries && self->canary == 0) {
        guint32 vtor;
        if (!swoop_core_peek(core, VTOR, &vtor, error))
            return FALSE;
        self->canary = (vtor & ~0x7FU) + 4;
        return TRUE;
    }

    if (has_canaries)
        most_words = MIN(most_words, WAKEFUL_WORDS);
    guint32 words[REGION_BYTES / 4], address = question->addresses[0] + 4 * answer->done;
    guint count = MIN(question->count - answer->done,
                      MIN(most_words, (REGION_BYTES - address % REGION_BYTES) / 4));
    SwoopAccess list[SWOOP_CLOSE_READS + 2] = {{SWOOP_ACCESS_READ, self->canary}};
    gsize length = has_canaries;
    if (question->kind == READ_CLOSELY)
        for (count = 0; count < SWOOP_CLOSE_READS; count++)
            list[length++] = (SwoopAccess){SWOOP_ACCESS_READ, question->addresses[count]};
    else
        list[length++] =
            (SwoopAccess){SWOOP_ACCESS_READ_BLOCK, address, .count = count, .words = words};
    for (gsize i = has_canaries; i < length; i++)
        answer->has_failed |= swoop_core_spares(core, list[i].address);
    if (has_canaries)
        list[length++] = list[0];

    g_autoptr(GError) failure = NULL;
    if (answer->has_failed || !swoop_core_access(core, list, length, &failure)) {
        answer->is_complete = answer->has_failed = TRUE;
        return swoop_probe_tolerate(failure, SWOOP_PROBE_ERROR_FAULT, error);
    }
    if (has_canaries && (list[0].value != list[length - 1].value || list[0].value % 2 == 0))
        return TRUE;
    for (guint i = 0; question->kind == READ_CLOSELY && i < count; i++)
        words[i] = list[has_canaries + i].value;
    take_words(answer, words, count);
    return TRUE;
}
