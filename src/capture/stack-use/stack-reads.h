/* SwoopStackReads: lets a task that needs many reads be written as one function, and still be done
 * a short read at a time.
 *
 * The task asks for what it needs. The first thing that has not been read yet makes it fail, as
 * waiting. Once that has been read, the task is run again from its start, and is given the same
 * answers in the same order. So it must have no effects until it has got through.
 *
 * An address that is not memory is refused without a read.
 * Ownership: borrows the program. Threading: belongs to the probe's thread.
 */
#pragma once

#include "elf/image/program.h"
#include "target/core.h"

#define SWOOP_CLOSE_READS 3

typedef struct SwoopStackReads SwoopStackReads;

typedef struct {
    guint32 word;
    gboolean is_address; /* each word holds its own instead */
} SwoopFill;

static inline guint32 swoop_fill_at(SwoopFill fill, guint32 address)
{
    return fill.is_address ? address : fill.word;
}

SwoopStackReads *swoop_stack_reads_new(const SwoopProgram *program);
void swoop_stack_reads_free(SwoopStackReads *self);

/* Before a new task, and before each run of one. */
void swoop_stack_reads_clear(SwoopStackReads *self);
void swoop_stack_reads_rewind(SwoopStackReads *self);

gboolean swoop_stack_reads_wait(const SwoopStackReads *self);

/* Reads at most `most_words` of what is waited for. */
gboolean swoop_stack_reads_step(SwoopStackReads *self, SwoopCore *core, guint most_words,
                                GError **error);

gboolean swoop_stack_reads_allow(const SwoopStackReads *self, guint32 address, guint64 bytes);

/* Whether the address is in a section that can be written. */
gboolean swoop_stack_reads_is_variable(const SwoopStackReads *self, guint32 address);

/* These give NULL or FALSE while waiting, and for what cannot be read. The words last until the
 * next clearing. */
const guint32 *swoop_stack_read_block(SwoopStackReads *self, guint32 address, guint count);
gboolean swoop_stack_read_number(SwoopStackReads *self, guint32 address, guint size,
                                 guint32 *number);

/* As close together in time as the probe allows. */
const guint32 *swoop_stack_read_closely(SwoopStackReads *self,
                                        const guint32 addresses[SWOOP_CLOSE_READS]);

/* Sets `*mark` to the first word from `from` on that is not the fill, or to `until`. */
gboolean swoop_stack_read_fill(SwoopStackReads *self, guint32 from, guint32 until, SwoopFill fill,
                               guint32 *mark);
