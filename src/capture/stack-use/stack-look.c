#include "capture/stack-use/stack-look.h"

#include <string.h>

#define LEAST_STACK_BYTES 32
#define MOST_STACK_BYTES (16U << 20)
#define MOST_OVERFLOW_BYTES 0x10000
#define CONFIRMATIONS 4
#define REGION_BYTES 1024 /* memories end at multiples of this */
#define PAINT_WORDS 8
#define MOST_GUARD_WORDS 256

/* A block of FreeRTOS's heap has a header of two words. It is rounded up to 8 bytes, and keeps a
 * remainder of up to 16. */
#define HEAP_HEADER_BYTES 8
#define HEAP_ALLOCATED 0x80000000U
#define HEAP_SLACK_WORDS 5

typedef struct {
    SwoopStackReads *reads;
    const SwoopProgram *program;
    const SwoopStackLayout *layout;
    SwoopListedThread thread;
    const guint32 *words; /* of the block */
} Looker;

static guint32 cut(guint32 word, SwoopKernelField field)
{
    return field.size == 0 ? 0
                           : word >> field.offset % 4 * 8 & G_MAXUINT32 >> (32 - 8 * field.size);
}

static guint32 field_of(const Looker *self, SwoopKernelField field)
{
    return field.size == 0
               ? 0
               : cut(self->words[(field.offset - self->layout->first_offset) / 4], field);
}

static gboolean passes(const SwoopBlockTestRow *test, guint32 value)
{
    return ((value & test->mask) == test->value) != test->differs;
}

static gboolean holds_thread(const Looker *self)
{
    const SwoopStackLayout *layout = self->layout;
    for (guint i = 0; i < SWOOP_MOST_BLOCK_TESTS; i++)
        if (layout->tests[i].size != 0 &&
            !passes(&layout->row->tests[i], field_of(self, layout->tests[i])))
            return FALSE;
    return layout->owner.size == 0 || field_of(self, layout->owner) == self->thread.block;
}

/* What is no text is left out: an overflow may have reached it. */
static void take_name(const guint32 *words, guint lead, guint size, SwoopStackLook *look)
{
    char bytes[SWOOP_THREAD_NAME_BYTES] = {0};
    const char *end;
    size = MIN(size, sizeof bytes);
    for (guint i = 0; i < size; i++)
        bytes[i] = (char)(words[(lead + i) / 4] >> (lead + i) % 4 * 8);
    gsize length = strnlen(bytes, size);
    if (!g_utf8_validate_len(bytes, length, &end) &&
        !(length + 1 >= size && bytes + length - end < 4))
        return;
    for (const char *at = bytes; at < end; at = g_utf8_next_char(at))
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            return;
    memcpy(look->name, bytes, end - bytes);
}

static void read_name(const Looker *self, SwoopStackLook *look)
{
    SwoopKernelField field = self->layout->kernel.thread_name;
    if (field.size == 0)
        return;
    if (self->layout->kernel.name_is_array) {
        take_name(self->words, field.offset - self->layout->first_offset, field.size, look);
        return;
    }
    guint32 address = field_of(self, field), lead = address % 4, start = address - lead;
    guint32 constant[SWOOP_THREAD_NAME_BYTES / 4 + 1] = {0};
    guint count = 0;
    if (address != 0 && !swoop_stack_reads_is_variable(self->reads, address))
        while (count < G_N_ELEMENTS(constant) &&
               swoop_program_read_word(self->program, start + 4 * count, &constant[count]))
            count++;
    const guint32 *words = constant;
    if (count == 0)
        words = swoop_stack_read_block(self->reads, start, count = G_N_ELEMENTS(constant));
    if (words == NULL) /* a short name at the very end of a memory */
        words = swoop_stack_read_block(
            self->reads, start, count = MIN(count, (REGION_BYTES - start % REGION_BYTES) / 4));
    if (words != NULL)
        take_name(words, lead, 4 * count - lead, look);
}

static guint32 find_high(const Looker *self, guint32 low)
{
    const SwoopStackLayout *layout = self->layout;
    const SwoopStackRow *row = layout->row;
    if (layout->size.size != 0)
        return MIN(low + (guint64)field_of(self, layout->size) * (row->size_in_words ? 4 : 1),
                   G_MAXUINT32);
    guint32 block = self->thread.block;
    if (layout->high.size != 0) {
        guint32 high = MAX(field_of(self, layout->high) + (row->high_is_inner ? 8 : 0), 1);
        return row->ends_at_block && block > low && block < high ? block : high;
    }
    for (guint i = 0; i < SWOOP_MOST_APART_BLOCKS; i++)
        if (block == layout->apart[i].block)
            return layout->apart[i].high;
    return row->ends_at_block ? block : 0;
}

static gboolean makes_sense(const Looker *self, const SwoopStackLook *look)
{
    guint32 low = look->low, sp = look->saved_sp;
    guint32 size = look->high != 0 ? look->high - low : MOST_STACK_BYTES;
    if (low == 0)
        return self->layout->low.size == 0 &&
               (sp == 0 || swoop_stack_reads_allow(self->reads, sp, 0));
    return size >= LEAST_STACK_BYTES && size <= MOST_STACK_BYTES &&
           swoop_stack_reads_allow(self->reads, low, look->high != 0 ? size : LEAST_STACK_BYTES) &&
           (sp == 0 ||
            (sp % 4 == 0 && sp - (low - MOST_OVERFLOW_BYTES) <= size + MOST_OVERFLOW_BYTES));
}

static SwoopLookVerdict read_block(Looker *self, SwoopStackLook *look)
{
    const SwoopStackLayout *layout = self->layout;
    *look = (SwoopStackLook){self->thread.block};
    self->words = swoop_stack_read_block(self->reads, look->block + layout->first_offset,
                                         (layout->end_offset - layout->first_offset) / 4);
    if (self->words == NULL)
        return SWOOP_LOOK_UNSURE;
    if (!holds_thread(self))
        return SWOOP_LOOK_NO_THREAD;
    look->entry = field_of(self, layout->kernel.entry) & ~1U;
    look->low = field_of(self, layout->low);
    look->high = look->low != 0 ? find_high(self, look->low) : 0;
    look->saved_sp = field_of(self, layout->saved_sp);
    if (look->saved_sp - look->block < layout->end_offset) /* FreeRTOS's MPU ports save it there */
        look->saved_sp = 0;
    look->fill =
        (SwoopFill){layout->fill.size != 0 ? field_of(self, layout->fill) : layout->row->fill,
                    layout->row->fill_is_address};
    if (!makes_sense(self, look))
        return SWOOP_LOOK_UNSURE;
    read_name(self, look);
    return SWOOP_LOOK_DONE;
}

/* FreeRTOS fills just the words that were asked for, and never uses the last of them. */
static void trim_to_fill(const Looker *self, guint slack_words, SwoopStackLook *look)
{
    guint32 start = look->high - 4 * (slack_words + 1);
    for (guint i = slack_words + 1; i-- > 0;) {
        guint32 word;
        if (swoop_stack_read_number(self->reads, start + 4 * i, 4, &word) &&
            word == look->fill.word) {
            look->high = start + 4 * (i + 1);
            return;
        }
    }
}

static void refine_high(const Looker *self, SwoopStackLook *look)
{
    if (look->high != 0 && self->layout->row->high_is_inner)
        trim_to_fill(self, 1, look);
    if (look->high != 0 || !self->layout->has_heap_headers)
        return;
    guint32 header, start = look->low - HEAP_HEADER_BYTES;
    if (look->low % 8 != 0 || !swoop_stack_read_number(self->reads, start + 4, 4, &header) ||
        !(header & HEAP_ALLOCATED) || header % 8 != 0)
        return;
    SwoopStackLook sized = *look;
    sized.high = start + (header & ~HEAP_ALLOCATED);
    if (!makes_sense(self, &sized) || look->block - start < sized.high - start)
        return;
    look->high = sized.high;
    trim_to_fill(self, HEAP_SLACK_WORDS, look);
}

/* A guard of another length than the usual one shows by the fill that follows it. */
static gboolean measure_guard(const Looker *self, const SwoopStackLook *look, guint32 low,
                              guint32 *above)
{
    guint32 until = MIN(low + 4 * MOST_GUARD_WORDS, look->high & ~3U), end, next;
    if (!swoop_stack_read_fill(self->reads, low, until, (SwoopFill){self->layout->row->guard},
                               &end) ||
        !swoop_stack_read_number(self->reads, end, 4, &next))
        return FALSE;
    if (end > low && next == look->fill.word)
        *above = end;
    return TRUE;
}

/* Sets `*news` to the lowest word that has been overwritten. */
static gboolean read_fill(const Looker *self, SwoopStackLook *look, guint32 *news,
                          SwoopFill *expected)
{
    const SwoopStackRow *row = self->layout->row;
    SwoopVariable variable = self->layout->fill_variable;
    if (variable.size != 0 &&
        !swoop_stack_read_number(self->reads, variable.address, variable.size, &look->fill.word))
        return FALSE;
    look->fill.word *= variable.size == 1 || self->layout->fill.size == 1 ? 0x01010101 : 1;

    guint32 low = (look->low + 3) & ~3U, above = low + 4 * row->guard_words, intact;
    SwoopFill guard = {row->guard, row->fill_is_address};
    if ((row->guard_varies && !measure_guard(self, look, low, &above)) ||
        !swoop_stack_read_fill(self->reads, low, above, guard, &intact))
        return FALSE;
    look->has_guard = row->guard_words > 0 && (!row->guard_is_optional || intact > low);
    look->guard_is_broken = look->has_guard && intact < above;
    look->floor = look->has_guard ? above : low;
    if (look->guard_is_broken) {
        look->mark = look->floor;
        *news = intact;
        *expected = guard;
        return TRUE;
    }
    guint32 until = look->high != 0 ? look->high & ~3U : low + MOST_STACK_BYTES;
    while (look->high == 0 && !swoop_stack_reads_allow(self->reads, low, until - low) &&
           until - low > LEAST_STACK_BYTES)
        until = low + (until - low) / 2;
    *expected = look->fill;
    if (!swoop_stack_read_fill(self->reads, look->floor, until, look->fill, &look->mark))
        return FALSE;
    *news = look->mark;
    return look->mark < until; /* every thread starts with a frame */
}

/* A thread may end and its memory be used for something else, and then the same thread be made
 * again. So the word is read between two signs of life, more than once. */
static gboolean confirm(const Looker *self, guint32 address, SwoopFill expected)
{
    const SwoopStackLayout *layout = self->layout;
    gboolean has_test = layout != NULL && layout->tests[0].size != 0;
    gboolean has_anchor = layout != NULL && !has_test && !layout->moves && self->thread.anchor != 0;
    guint32 sign = has_test     ? self->thread.block + (layout->tests[0].offset & ~3U)
                   : has_anchor ? self->thread.anchor
                                : address;
    for (guint i = 0; i < CONFIRMATIONS; i++) {
        const guint32 *words =
            swoop_stack_read_closely(self->reads, (guint32[]){sign, address, sign});
        if (words == NULL || words[1] == swoop_fill_at(expected, address))
            return FALSE;
        for (guint side = 0; side <= 2; side += 2)
            if ((has_test && !passes(&layout->row->tests[0], cut(words[side], layout->tests[0]))) ||
                (has_anchor && words[side] != self->thread.pointer))
                return FALSE;
    }
    return TRUE;
}

gboolean swoop_looks_are_of_one_thread(const SwoopStackLook *a, const SwoopStackLook *b)
{
    return a->block == b->block && a->low == b->low && a->entry == b->entry &&
           (a->name[0] == '\0' || b->name[0] == '\0' || g_str_equal(a->name, b->name));
}

SwoopLookVerdict swoop_look_at_thread(SwoopStackReads *reads, const SwoopProgram *program,
                                      const SwoopStackLayout *layout, SwoopListedThread thread,
                                      const SwoopStackLook *known, SwoopStackLook *look)
{
    Looker self = {reads, program, layout, thread};
    SwoopLookVerdict verdict = read_block(&self, look);
    if (verdict != SWOOP_LOOK_DONE)
        return verdict;
    SwoopStackLook before = *look, after;
    gboolean is_known = known != NULL && swoop_looks_are_of_one_thread(known, look);
    if (look->low != 0) {
        guint32 news;
        SwoopFill expected;
        refine_high(&self, look);
        if (!read_fill(&self, look, &news, &expected))
            return SWOOP_LOOK_UNSURE;
        gboolean is_old = is_known && look->mark == known->mark &&
                          look->guard_is_broken == known->guard_is_broken;
        if (!is_old && !confirm(&self, news, expected))
            return SWOOP_LOOK_UNSURE;
    }
    if (read_block(&self, &after) != SWOOP_LOOK_DONE ||
        !swoop_looks_are_of_one_thread(&before, &after) || before.high != after.high ||
        !g_str_equal(before.name, after.name))
        return SWOOP_LOOK_UNSURE;
    /* Each was a real stack pointer, unless a read was torn; the shallower is safe either way. */
    look->saved_sp =
        before.saved_sp != 0 && after.saved_sp != 0 ? MAX(before.saved_sp, after.saved_sp) : 0;
    return SWOOP_LOOK_DONE;
}

/* Memory that was cleared or never written is no paint, nor is a buffer of just any byte. */
static gboolean is_paint(const guint32 *words)
{
    static const guint8 usual_bytes[] = {0x23, 0x55, 0x5A, 0xA5, 0xAA, 0xAB,
                                         0xC5, 0xCA, 0xCC, 0xCD, 0xEF};
    for (guint i = 1; i < PAINT_WORDS; i++)
        if (words[i] != words[0])
            return FALSE;
    guint8 byte = words[0];
    return words[0] != byte * 0x01010101U ? words[0] > G_MAXUINT16
                                          : memchr(usual_bytes, byte, sizeof usual_bytes) != NULL;
}

SwoopLookVerdict swoop_look_at_main(SwoopStackReads *reads, SwoopMainStack stack,
                                    const SwoopStackLook *known, SwoopStackLook *look)
{
    guint32 floor = (stack.low + 3) & ~3U;
    *look = (SwoopStackLook){.low = stack.low, .high = stack.high, .floor = floor, .mark = floor};
    if (stack.low == 0)
        return SWOOP_LOOK_DONE;
    const guint32 *words = swoop_stack_read_block(reads, floor, PAINT_WORDS);
    if (words == NULL)
        return SWOOP_LOOK_UNSURE;
    look->fill.word = known->fill.word != 0 ? known->fill.word : is_paint(words) ? words[0] : 0;
    if (look->fill.word == 0 && !stack.is_cleared)
        return SWOOP_LOOK_DONE;
    if (!swoop_stack_read_fill(reads, floor, stack.high, look->fill, &look->mark))
        return SWOOP_LOOK_UNSURE;
    return look->mark == known->mark || look->mark + 4 > stack.high ||
                   confirm(&(Looker){reads}, look->mark, look->fill)
               ? SWOOP_LOOK_DONE
               : SWOOP_LOOK_UNSURE;
}
