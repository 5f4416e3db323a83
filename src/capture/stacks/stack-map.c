#include "capture/stacks/stack-map.h"

#include "elf/image/data.h"

#define PAGE_BYTES 1024       /* a RAM's size is a multiple of this */
#define BANK_BYTES (1U << 20) /* within one of these, a program's RAM has no holes */
#define FIRST_DEPTH_BYTES 2048
#define MOST_TOPS 1024
#define MOST_RANGES 1024

typedef struct {
    guint64 start, end;
} Range;

typedef struct {
    guint32 address;
    gboolean refuted; /* a stack has gone on past it */
} Top;

struct SwoopStackMap {
    GMutex lock;
    GArray *ram; /* whole pages; they may overlap */
    GArray *tops;
    guint32 initial_sp;
    guint depth_bytes;
    gboolean misled;
};

SwoopStackMap *swoop_stack_map_new(void)
{
    SwoopStackMap *self = g_new0(SwoopStackMap, 1);
    g_mutex_init(&self->lock);
    self->ram = g_array_new(FALSE, FALSE, sizeof(Range));
    self->tops = g_array_new(FALSE, FALSE, sizeof(Top));
    return self;
}

void swoop_stack_map_free(SwoopStackMap *self)
{
    g_array_unref(self->ram);
    g_array_unref(self->tops);
    g_mutex_clear(&self->lock);
    g_free(self);
}

/* The architecture keeps all else for devices, which even a read can disturb. */
static gboolean is_memory(guint64 start, guint64 end)
{
    return start < end && (end <= 0x40000000 || (start >= 0x60000000 && end <= 0xA0000000));
}

static guint64 page_end(guint64 address)
{
    return (address + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
}

static guint64 end_of_ram(const SwoopStackMap *self, guint64 from, guint64 limit)
{
    for (guint64 before = G_MAXUINT64; from != before && from < limit;) {
        before = from;
        SWOOP_FOR_ARRAY (const Range, range, self->ram)
            if (range->start <= from && from < range->end)
                from = range->end;
    }
    return MIN(from, limit);
}

static void add_ram(SwoopStackMap *self, guint64 start, guint64 end)
{
    Range range = {start - start % PAGE_BYTES, page_end(end)};
    if (self->ram->len < MOST_RANGES && is_memory(start, end) && end_of_ram(self, start, end) < end)
        g_array_append_val(self->ram, range);
}

static void add_top(SwoopStackMap *self, guint32 address)
{
    SWOOP_FOR_ARRAY (const Top, top, self->tops)
        if (top->address == address)
            return;
    if (self->tops->len < MOST_TOPS)
        g_array_append_val(self->tops, ((Top){address}));
}

void swoop_stack_map_reset(SwoopStackMap *self, const SwoopProgram *program)
{
    g_autoptr(GArray) sections = swoop_program_ram(program);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_array_set_size(self->ram, 0);
    g_array_set_size(self->tops, 0);
    self->initial_sp = swoop_program_vector(program, 0);
    self->depth_bytes = swoop_program_image_count(program) > 0 ? FIRST_DEPTH_BYTES : 0;
    self->misled = FALSE;
    add_top(self, self->initial_sp);

    /* The heap and the main stack lie between the variables and the initial stack pointer. */
    guint64 below = self->initial_sp - 1, heap = 0;
    SWOOP_FOR_ARRAY (const SwoopExtent, section, sections) {
        add_ram(self, section->address, section->address + section->size);
        if (section->address <= below && section->address / BANK_BYTES == below / BANK_BYTES)
            heap = MAX(heap, section->address);
    }
    add_ram(self, heap != 0 ? heap : below, self->initial_sp);
}

guint swoop_stack_map_reach(SwoopStackMap *self, guint32 sp, gboolean in_use)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    guint64 limit = (guint64)sp + self->depth_bytes;

    /* Stacks do not overlap, so even the top of another one is far enough. */
    SWOOP_FOR_ARRAY (const Top, top, self->tops)
        if (!top->refuted && top->address >= sp)
            limit = MIN(limit, top->address);
    guint64 end = end_of_ram(self, in_use ? page_end(sp) : sp, limit);
    return sp % 4 == 0 && is_memory(sp, end) ? (end - sp) / 4 : 0;
}

void swoop_stack_map_distrust(SwoopStackMap *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_array_set_size(self->ram, 0);
    self->misled = TRUE;
}

static void learn_shortfall(SwoopStackMap *self, guint32 start, guint64 end)
{
    if (end - start > SWOOP_STACK_MAX_BYTES)
        return;
    SWOOP_FOR_ARRAY (Top, top, self->tops)
        top->refuted |= top->address >= start && top->address < end;
    self->depth_bytes = CLAMP(4 * (end - start), self->depth_bytes, SWOOP_STACK_MAX_BYTES);

    /* A frame shows that there is RAM, unless it is the one that has gone wrong. The initial stack
     * pointer is most often the very end. */
    if (!self->misled && !(start <= self->initial_sp && self->initial_sp < end))
        add_ram(self, start, end);
}

void swoop_stack_map_learn(SwoopStackMap *self, const SwoopUnwound *unwound)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (unwound->walked[0].end != 0)
        add_top(self, unwound->walked[0].end);
    if (unwound->end == SWOOP_UNWIND_FINISHED)
        add_top(self, unwound->walked[1].end);
    else if (unwound->end == SWOOP_UNWIND_SHORT)
        learn_shortfall(self, unwound->walked[1].start, (guint64)unwound->wanted + 4);
}
