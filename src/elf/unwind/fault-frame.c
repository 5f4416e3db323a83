#include "elf/unwind/fault-frame.h"

#include <string.h>

#include "elf/code/disasm.h"
#include "elf/unwind/unwind-site.h"

#define MOST_NESTED 16
#define MOST_WORDS_SEARCHED 512
#define PRESERVED 0x0FF0U /* R4 to R11, which an exception does not stack */
#define FRAME_POINTER 7
#define XPSR_THUMB (1U << 24)
#define XPSR_RESERVED 0x00F00000U

static guint registers_named_in(const char *operands)
{
    static const char *const names[] = {"r4",  "r5",  "r6", "r7", "r8", "r9",
                                        "r10", "r11", "sb", "sl", "fp"};
    static const guint8 numbers[] = {4, 5, 6, 7, 8, 9, 10, 11, 9, 10, 11};
    guint named = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        named |= strstr(operands, names[i]) != NULL ? 1U << numbers[i] : 0;
    return named;
}

static guint registers_used_by(const SwoopProgram *program, const SwoopFunction *function)
{
    g_autoptr(SwoopListing) listing =
        function != NULL ? swoop_disassemble(program, function, NULL) : NULL;
    guint used = listing != NULL ? 0 : PRESERVED;
    for (guint i = 0; listing != NULL && i < listing->count; i++)
        used |= listing->instructions[i].kind == SWOOP_INSTRUCTION_UNDECODED
                    ? PRESERVED
                    : registers_named_in(listing->instructions[i].operands);
    return used;
}

/* Compilers save no registers for a function that never returns, as a fault's handler seldom does,
 * and its unwind table then claims that they are untouched. */
static guint add_doubts(SwoopProgram *program, const SwoopUnwound *handler, guint doubted)
{
    for (guint i = 0; i < handler->count; i++) {
        SwoopUnwoundFrame frame = handler->frames[i];
        SwoopUnwindSite site = swoop_unwind_site(
            program, swoop_program_unalias(program, frame.address), frame.interrupted);
        doubted |= registers_used_by(program, site.function);
        for (guint number = 0; site.has_rule && number < SWOOP_SP; number++)
            if (site.rule.kept[number].how == SWOOP_KEPT_ON_STACK)
                doubted &= ~(1U << number);
    }
    return doubted;
}

/* An interrupt may have preempted the fault's handler. */
static gboolean leave_handlers(SwoopUnwinder *unwinder, SwoopProgram *program,
                               SwoopFaultedCore *faulted)
{
    g_autofree SwoopUnwound *handler = g_new(SwoopUnwound, 1);
    for (guint i = 0; i < MOST_NESTED && faulted->core.exception != 0; i++) {
        gboolean is_fault = swoop_unwind_is_fault(faulted->core.exception);
        if (!swoop_unwind_handler(unwinder, &faulted->core, handler, &faulted->xpsr))
            return FALSE;
        faulted->main_sp = handler->walked[0].end != 0 ? handler->walked[0].end
                                                       : faulted->core.registers[SWOOP_SP];
        if (!faulted->searched)
            faulted->doubted = add_doubts(program, handler, faulted->doubted);
        if (is_fault)
            return TRUE;
    }
    return FALSE;
}

/* A PC that is no code is credible only beside an LR that is. */
static gboolean is_credible(SwoopProgram *program, const SwoopFaultedCore *faulted)
{
    guint32 pc = faulted->core.registers[SWOOP_PC], lr = faulted->core.registers[SWOOP_LR];
    if (faulted->xpsr & XPSR_RESERVED)
        return FALSE;
    if (swoop_program_image_count(program) == 0)
        return (faulted->xpsr & XPSR_THUMB) != 0;
    return (faulted->xpsr & XPSR_THUMB &&
            swoop_program_function_at(program, swoop_program_unalias(program, pc)) != NULL) ||
           (lr % 2 == 1 &&
            swoop_program_function_at(program, swoop_program_unalias(program, lr - 2)) != NULL);
}

/* Supposes that the handler has pushed `depth` words. EXC_RETURN is then the first of them, or else
 * still in LR, and the frame pointer is pushed right after it. */
static gboolean try_depth(SwoopUnwinder *unwinder, SwoopProgram *program,
                          const SwoopHaltedCore *halted, guint depth, SwoopFaultedCore *faulted)
{
    const guint32 *words = halted->stack.words;
    gboolean is_pushed = depth > 0 && swoop_unwind_is_exc_return(words[depth - 1]);
    guint32 exc_return = is_pushed ? words[depth - 1] : halted->registers[SWOOP_LR];
    if (!swoop_unwind_is_exc_return(exc_return))
        return FALSE;
    *faulted = (SwoopFaultedCore){*halted, .doubted = PRESERVED, .searched = TRUE};
    faulted->core.registers[SWOOP_PC] = exc_return;
    faulted->core.registers[SWOOP_SP] += 4 * depth;
    if (depth > (guint)is_pushed)
        faulted->core.registers[FRAME_POINTER] = words[depth - 1 - is_pushed];
    return leave_handlers(unwinder, program, faulted) && is_credible(program, faulted);
}

/* Of the frames that are credible, the first whose backtrace can be finished; else the first. */
static gboolean search(SwoopUnwinder *unwinder, SwoopProgram *program,
                       const SwoopHaltedCore *halted, SwoopFaultedCore *faulted)
{
    g_autofree SwoopUnwound *rest = g_new(SwoopUnwound, 1);
    gboolean found = FALSE;
    for (guint depth = 0; depth <= MIN(halted->stack.count, MOST_WORDS_SEARCHED); depth++) {
        SwoopFaultedCore candidate;
        if (!try_depth(unwinder, program, halted, depth, &candidate))
            continue;
        swoop_unwind(unwinder, &candidate.core, rest);
        if (!found || rest->end == SWOOP_UNWIND_FINISHED)
            *faulted = candidate;
        found = TRUE;
        if (rest->end == SWOOP_UNWIND_FINISHED)
            break;
    }
    return found;
}

gboolean swoop_find_faulted_core(SwoopUnwinder *unwinder, SwoopProgram *program,
                                 const SwoopHaltedCore *halted, gboolean has_pc,
                                 SwoopFaultedCore *faulted)
{
    *faulted = (SwoopFaultedCore){*halted};
    return (has_pc && leave_handlers(unwinder, program, faulted)) ||
           search(unwinder, program, halted, faulted);
}
