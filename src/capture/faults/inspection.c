#include "capture/faults/inspection.h"

#include <string.h>

#include "base/error.h"
#include "capture/faults/fault-status.h"
#include "capture/stacks/signal-hold.h"
#include "capture/stacks/stack-map.h"
#include "target/halt.h"
#include "target/registers.h"

#define MOST_WORDS (SWOOP_STACK_MAX_BYTES / 4)
#define PAGE_WORDS 256
#define MOST_ATTEMPTS 3

/* Without an ELF, only the stack pointer's own page is known to be RAM. */
static guint reach_without_map(guint32 sp)
{
    return sp % 4 == 0 && sp >= SRAM && sp < PERIPHERALS ? PAGE_WORDS - sp / 4 % PAGE_WORDS : 0;
}

/* A garbled transfer need not cost another halt. */
static gboolean read_page(SwoopCore *core, guint32 address, guint32 *words, guint count,
                          gboolean *readable, GError **error)
{
    for (guint attempt = 1;; attempt++) {
        g_autoptr(GError) failure = NULL;
        if (swoop_core_try_read(core, address, words, count, readable, &failure) ||
            attempt == MOST_ATTEMPTS || failure->code != SWOOP_PROBE_ERROR_LINK)
            return swoop_pass_on(error, failure);
    }
}

/* A page at a time, so that a stack that runs out of RAM still gives what there is. */
static gboolean copy_stack(SwoopCore *core, SwoopStackMap *map, SwoopStackCopy *stack,
                           guint32 *words, GError **error)
{
    for (gboolean readable = TRUE; readable && stack->count < MOST_WORDS;) {
        guint32 from = stack->address + 4 * stack->count;
        guint count = map != NULL         ? swoop_stack_map_reach(map, from, stack->count == 0)
                      : stack->count == 0 ? reach_without_map(from)
                                          : 0;
        count = MIN(MIN(count, PAGE_WORDS - from / 4 % PAGE_WORDS), MOST_WORDS - stack->count);
        if (count == 0)
            break;
        if (!read_page(core, from, words + stack->count, count, &readable, error))
            return FALSE;
        stack->count += readable ? count : 0;
    }
    return TRUE;
}

static gboolean halt_and_copy(SwoopCore *core, SwoopStackMap *map, SwoopInspection *self,
                              gboolean *taken, GError **error)
{
    SwoopHalt halt;
    guint active = 0;
    guint32 fpccr = 0;
    *taken = FALSE;
    if (!swoop_halt_begin_whole(&halt, core, error) ||
        (halt.taken && !swoop_fault_status_find_active(core, &active, error)) ||
        (PART_IS_V8(core->part) && !swoop_core_peek(core, FPCCR, &fpccr, error)))
        return FALSE;
    *self = (SwoopInspection){
        {.known = halt.known & ((1U << SWOOP_CORE_REGISTERS) - 1),
         .exception = swoop_halt_exception(&halt),
         .secure_fp = (fpccr & FPCCR_TS) != 0,
         .stack = {halt.registers[SWOOP_REGISTER_SP]},
         .process_stack = {halt.registers[SWOOP_REGISTER_PSP]}},
        halt.registers[SWOOP_REGISTER_MSP],
        core->status.locked_up,
    };
    memcpy(self->core.registers, halt.registers, sizeof self->core.registers);
    *taken = halt.taken && (active != 0 || self->locked_up);
    return (!*taken || (copy_stack(core, map, &self->core.stack, self->words, error) &&
                        copy_stack(core, map, &self->core.process_stack,
                                   self->words + self->core.stack.count, error))) &&
           swoop_halt_release(core, error);
}

static gboolean attempt(SwoopCore *core, SwoopStackMap *map, SwoopInspection *self, gboolean *taken,
                        GError **error)
{
    guint active;
    *taken = FALSE;
    if (!swoop_core_read_status(core, 1, error) ||
        !swoop_fault_status_find_active(core, &active, error))
        return FALSE;
    if (active == 0 && !core->status.locked_up)
        return TRUE;
    swoop_signals_hold();
    gboolean done = halt_and_copy(core, map, self, taken, error);
    for (guint i = 0; i < MOST_ATTEMPTS && core->pause.owed; i++)
        swoop_halt_release(core, NULL);
    swoop_signals_release();
    return done;
}

gboolean swoop_inspect_core(SwoopCore *core, const SwoopProgram *program, GBytes **inspection,
                            GError **error)
{
    g_autofree SwoopInspection *self = g_malloc(sizeof *self + 2 * SWOOP_STACK_MAX_BYTES);
    SwoopStackMap *map = swoop_program_image_count(program) > 0 ? swoop_stack_map_new() : NULL;
    if (map != NULL)
        swoop_stack_map_reset(map, program);
    gboolean taken, done = attempt(core, map, self, &taken, error);
    g_clear_pointer(&map, swoop_stack_map_free);
    *inspection = NULL;
    if (done && taken)
        *inspection = g_bytes_new(
            self, sizeof *self + sizeof *self->words *
                                     (self->core.stack.count + self->core.process_stack.count));
    return done;
}
