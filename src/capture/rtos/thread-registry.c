#include "capture/rtos/thread-registry.h"

#include <string.h>

#include "base/arrays.h"
#include "capture/poll/thread-guess.h"
#include "capture/rtos/kernels.h"
#include "model/records/warning.h"
#include "swo/records/thread-tracker.h"

#define LOOK_AGAIN_US 200000
#define SAMPLES_TO_JUDGE_BLUR 1000
#define MOST_THREADS 4096
#define FIRST_SPARE_ID 0xF0000000U /* no control block lies there */
#define REGION_BYTES 1024          /* memories end at multiples of this */

typedef struct {
    SwoopThreadUpdate told;
    gint64 looked_us;
    gboolean waiting;
} Block;

typedef enum {
    READ_ENTRY,
    READ_NAME_POINTER,
    READ_NAME,
    READ_IDLE_POINTER,
    CONCLUDE,
} Stage;

struct SwoopThreadRegistry {
    SwoopProgram *program;
    SwoopSourceQueue *queue;
    SwoopKernel kernel;
    GHashTable *blocks; /* by pointer */
    GHashTable *ids;    /* by pointer, entry and name */
    SwoopThreadGuess *guess;
    guint64 polled;   /* samples */
    guint64 unsteady; /* those of them whose two reads of the pointer differ */
    gboolean blur_told;
    gboolean overflowed;

    GQueue waiting; /* the first is being looked at */
    Stage stage;
    SwoopThreadUpdate found;
    guint32 name_address;
    gboolean garbled;
};

SwoopThreadRegistry *swoop_thread_registry_new(SwoopProgram *program, SwoopSourceQueue *queue,
                                               const SwoopKernel *kernel)
{
    return SWOOP_NEW(SwoopThreadRegistry, program, queue, *kernel,
                     g_hash_table_new_full(NULL, NULL, NULL, g_free),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     swoop_thread_guess_new(program));
}

gboolean swoop_thread_registry_open(const SwoopConfig *config, SwoopProgram *program,
                                    SwoopSourceQueue *queue, SwoopThreadRegistry **threads,
                                    GError **error)
{
    SwoopKernel kernel;
    *threads = NULL;
    if (!config->threads && config->thread_pointer == NULL)
        return TRUE;
    if (!swoop_kernel_find(program, config->thread_pointer, config->core, &kernel, error))
        return FALSE;
    *threads = swoop_thread_registry_new(program, queue, &kernel);
    return TRUE;
}

void swoop_thread_registry_free(SwoopThreadRegistry *self)
{
    if (self == NULL)
        return;
    g_queue_clear(&self->waiting);
    g_hash_table_unref(self->blocks);
    g_hash_table_unref(self->ids);
    swoop_thread_guess_free(self->guess);
    g_free(self);
}

SwoopVariable swoop_thread_registry_pointer(const SwoopThreadRegistry *self)
{
    return self != NULL && !self->overflowed ? self->kernel.current : (SwoopVariable){0};
}

/* A pointer may be stale or damaged, and reading a peripheral can change it. */
static gboolean is_memory(guint32 address)
{
    return address != 0 &&
           (address < 0x40000000 - REGION_BYTES || (address >= 0x60000000 && address < 0x9FFF0000));
}

static Block *add_block(SwoopThreadRegistry *self, guint32 pointer)
{
    Block *block =
        SWOOP_NEW(Block, {SWOOP_THREAD_DESCRIBED, pointer, swoop_first_thread_id(pointer)});
    g_hash_table_insert(self->blocks, GUINT_TO_POINTER(pointer), block);
    if (pointer == 0 && self->kernel.name != NULL) {
        block->told.idle = self->kernel.idles_on_null;
        g_strlcpy(block->told.name, block->told.idle ? "(idle)" : "(no thread)",
                  sizeof block->told.name);
        swoop_source_queue_thread(self->queue, &block->told);
    }
    return block;
}

static void give_up(SwoopThreadRegistry *self)
{
    self->overflowed = TRUE;
    swoop_source_queue_warning(
        self->queue, SWOOP_WARNING_NO_THREADS,
        "The current-thread pointer has had over " G_STRINGIFY(
            MOST_THREADS) " values, so threads are no longer told apart. If you gave "
                          "--thread-pointer, check that it names the right variable.");
}

guint32 swoop_thread_registry_note(SwoopThreadRegistry *self, guint32 pointer)
{
    if (self == NULL || self->overflowed)
        return 0;
    Block *block = g_hash_table_lookup(self->blocks, GUINT_TO_POINTER(pointer));
    if (block == NULL && g_hash_table_size(self->blocks) == MOST_THREADS) {
        give_up(self);
        return 0;
    }
    if (block == NULL)
        block = add_block(self, pointer);
    if (!block->waiting && is_memory(pointer) && pointer % 4 == 0 &&
        (block->looked_us == 0 || g_get_monotonic_time() - block->looked_us >= LOOK_AGAIN_US)) {
        block->waiting = TRUE;
        g_queue_push_tail(&self->waiting, block);
    }
    return block->told.id;
}

static void warn_if_blurred(SwoopThreadRegistry *self)
{
    if (self->blur_told || self->polled < SAMPLES_TO_JUDGE_BLUR ||
        self->unsteady <= SWOOP_MOST_UNSTEADY_SHARE * self->polled)
        return;
    self->blur_told = TRUE;
    swoop_source_queue_warning(
        self->queue, SWOOP_WARNING_THREADS_BLURRED,
        "Threads switch about as fast as this probe can poll. Each thread's share is "
        "right, but its functions include some that ran just before or after it. A "
        "J-Link or CMSIS-DAP v2 probe polls faster, and call stacks are exact.");
}

guint32 swoop_thread_registry_of_sample(SwoopThreadRegistry *self, guint32 pc, guint32 before,
                                        guint32 after)
{
    SwoopVariable pointer = swoop_thread_registry_pointer(self);
    if (pointer.size == 0)
        return 0;
    guint32 first = swoop_thread_registry_note(self, swoop_variable_in(pointer, before));
    guint32 second = swoop_thread_registry_note(self, swoop_variable_in(pointer, after));
    self->polled++;
    self->unsteady += first != second;
    warn_if_blurred(self);
    return first != 0 && second != 0 ? swoop_thread_guess(self->guess, pc, first, second) : 0;
}

gboolean swoop_thread_registry_read(SwoopThreadRegistry *self, SwoopCore *core, guint32 *id,
                                    guint32 *pointer, GError **error)
{
    SwoopVariable current = swoop_thread_registry_pointer(self);
    gboolean readable = FALSE;
    guint32 word = 0;
    *id = 0;
    if (current.size != 0 &&
        !swoop_core_try_read(core, current.address & ~3U, &word, 1, &readable, error))
        return FALSE;
    word = readable ? swoop_variable_in(current, word) : 0;
    if (readable)
        *id = swoop_thread_registry_note(self, word);
    if (pointer != NULL)
        *pointer = word;
    return TRUE;
}

gboolean swoop_thread_registry_check(SwoopThreadRegistry *self, SwoopCore *core, GError **error)
{
    SwoopVariable current = swoop_thread_registry_pointer(self);
    gboolean readable = TRUE;
    guint32 word;
    if (current.size != 0 && !core->device->unclocked_in_sleep &&
        !swoop_core_try_read(core, current.address & ~3U, &word, 1, &readable, error))
        return FALSE;
    return readable ||
           swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                            "The current-thread pointer cannot be read at 0x%08x. The ELF may be "
                            "for another chip, or that memory closed to debuggers.",
                            current.address);
}

gboolean swoop_thread_registry_has_work(const SwoopThreadRegistry *self)
{
    return self != NULL && self->waiting.length > 0;
}

static void take_name(SwoopThreadRegistry *self, const char *bytes, gsize size)
{
    const char *end;
    gsize length = strnlen(bytes, size);
    gboolean was_cut = length == size;
    if (!g_utf8_validate_len(bytes, length, &end) && !(was_cut && bytes + length - end < 4))
        self->garbled = TRUE;
    for (const char *at = bytes; at < end; at = g_utf8_next_char(at))
        self->garbled |= g_unichar_iscntrl(g_utf8_get_char(at));
    if (!self->garbled)
        memcpy(self->found.name, bytes, end - bytes);
}

/* From the ELF, in place of flash that must be spared. */
static gboolean read_constant(const SwoopThreadRegistry *self, guint32 address, guint32 *words,
                              guint count)
{
    memset(words, 0, count * sizeof *words);
    guint known = 0;
    while (known < count &&
           swoop_program_read_word(self->program, address + 4 * known, &words[known]))
        known++;
    return known > 0;
}

static gboolean read_name(SwoopThreadRegistry *self, SwoopCore *core, GError **error)
{
    guint32 words[SWOOP_THREAD_NAME_BYTES / 4 + 2], lead = self->name_address % 4;
    guint32 start = self->name_address - lead, room = REGION_BYTES - start % REGION_BYTES - lead;
    guint32 size = self->kernel.name_is_array
                       ? MIN(self->kernel.thread_name.size, SWOOP_THREAD_NAME_BYTES)
                       : SWOOP_THREAD_NAME_BYTES;
    gboolean readable = !self->kernel.name_is_array && swoop_core_spares(core, start) &&
                        read_constant(self, start, words, G_N_ELEMENTS(words));
    if (!readable &&
        !swoop_core_try_read(core, start, words, (lead + size + 3) / 4, &readable, error))
        return FALSE;
    if (!readable && room < size) { /* a short name at the very end of a memory */
        size = room;
        if (!swoop_core_try_read(core, start, words, (lead + size) / 4, &readable, error))
            return FALSE;
    }
    self->garbled = !readable;
    if (!readable)
        return TRUE;
    for (guint32 i = 0; i < (lead + size + 3) / 4; i++)
        words[i] = GUINT32_TO_LE(words[i]);
    take_name(self, (const char *)words + lead, size);
    return TRUE;
}

/* Kernels for several cores number their idle threads. */
static gboolean is_idle_name(const SwoopThreadRegistry *self, const char *name)
{
    const char *idle = self->kernel.idle_name;
    gsize length = idle != NULL ? strlen(idle) : 0;
    return idle != NULL && g_ascii_strncasecmp(name, idle, length) == 0 &&
           name[length + strspn(name + length, " 0123456789")] == '\0';
}

static gboolean is_news(const SwoopThreadUpdate *found, const SwoopThreadUpdate *told)
{
    return found->entry != told->entry || !g_str_equal(found->name, told->name);
}

/* A control block that was freed and used again holds another thread, with an id of its own. One
 * that only gains a name, as many do just after they start, holds the same. */
static guint32 choose_id(SwoopThreadRegistry *self, const SwoopThreadUpdate *told)
{
    const SwoopThreadUpdate *found = &self->found;
    g_autofree char *key = g_strdup_printf("%x %x %s", found->pointer, found->entry, found->name);
    guint32 id = GPOINTER_TO_UINT(g_hash_table_lookup(self->ids, key));
    guint count = g_hash_table_size(self->ids);
    if (id != 0 || count == MOST_THREADS)
        return id;
    gboolean is_same = told->name[0] == '\0' && (told->entry == 0 || told->entry == found->entry);
    id = is_same ? told->id : FIRST_SPARE_ID + count;
    g_hash_table_insert(self->ids, g_steal_pointer(&key), GUINT_TO_POINTER(id));
    return id;
}

static void conclude(SwoopThreadRegistry *self)
{
    Block *block = g_queue_pop_head(&self->waiting);
    SwoopThreadUpdate *found = &self->found;
    const SwoopFunction *entry = swoop_program_function_at(self->program, found->entry);
    gboolean first = block->looked_us == 0;
    block->looked_us = g_get_monotonic_time();
    block->waiting = FALSE;

    found->idle |= found->pointer == self->kernel.idle_block;

    /* What a thread has left behind says nothing about it. */
    gboolean blank = found->name[0] == '\0' && found->entry == 0 && !found->idle;
    if (blank || (!first && (self->garbled || !is_news(found, &block->told))))
        return;
    found->idle |= is_idle_name(self, found->name) ||
                   (found->entry != 0 && is_idle_name(self, entry->short_name));
    if ((found->id = choose_id(self, &block->told)) == 0)
        return;
    block->told = *found;
    swoop_source_queue_thread(self->queue, found);
}

static gboolean is_needed(const SwoopThreadRegistry *self, const Block *block)
{
    const SwoopKernel *kernel = &self->kernel;
    switch (self->stage) {
    case READ_ENTRY:
        return kernel->entry.size != 0;
    case READ_NAME_POINTER:
        return kernel->thread_name.size != 0 && !kernel->name_is_array;
    case READ_NAME:
        return kernel->thread_name.size != 0 && is_memory(self->name_address);
    case READ_IDLE_POINTER:
        return kernel->idle_pointer != 0 &&
               (block->looked_us == 0 || is_news(&self->found, &block->told));
    default:
        return TRUE;
    }
}

static gboolean read_for_stage(SwoopThreadRegistry *self, SwoopCore *core, GError **error)
{
    const SwoopKernel *kernel = &self->kernel;
    SwoopThreadUpdate *found = &self->found;
    guint32 word;
    if (self->stage == READ_NAME)
        return read_name(self, core, error);
    if (self->stage == READ_NAME_POINTER)
        return swoop_core_peek(core, found->pointer + kernel->thread_name.offset,
                               &self->name_address, error);
    if (!swoop_core_peek(core,
                         self->stage == READ_ENTRY ? found->pointer + kernel->entry.offset
                                                   : kernel->idle_pointer,
                         &word, error))
        return FALSE;
    if (self->stage == READ_IDLE_POINTER)
        found->idle = word == found->pointer;
    else if (word % 2 == 1 && swoop_program_function_at(self->program, word - 1) != NULL)
        found->entry = word - 1;
    return TRUE;
}

gboolean swoop_thread_registry_step(SwoopThreadRegistry *self, SwoopCore *core, GError **error)
{
    if (!swoop_thread_registry_has_work(self) || swoop_core_bus_stops(core))
        return TRUE;
    const Block *block = g_queue_peek_head(&self->waiting);
    if (self->stage == READ_ENTRY) {
        self->found = (SwoopThreadUpdate){SWOOP_THREAD_DESCRIBED, block->told.pointer};
        self->name_address = block->told.pointer + self->kernel.thread_name.offset;
        self->garbled = FALSE;
    }
    for (gboolean has_read = FALSE; self->stage != CONCLUDE; self->stage++) {
        if (!is_needed(self, block))
            continue;
        if (has_read)
            return TRUE;
        if (!read_for_stage(self, core, error))
            return FALSE;
        has_read = TRUE;
    }
    conclude(self);
    self->stage = READ_ENTRY;
    return TRUE;
}

gboolean swoop_thread_registry_finish(SwoopThreadRegistry *self, SwoopCore *core, GError **error)
{
    while (swoop_thread_registry_has_work(self) && !swoop_core_bus_stops(core))
        if (!swoop_thread_registry_step(self, core, error))
            return FALSE;
    return TRUE;
}
