#include "elf/unwind/unwind.h"

#include "elf/unwind/unwind-site.h"

#include <string.h>

#define MOST_SITES 200000
#define SCRATCH 0x100FU /* R0 to R3 and R12, which a call need not preserve */
#define FIRST_PRESERVED 4
#define LAST_PRESERVED 11
#define LR_AT_RESET 0xFFFFFFFFU
#define FNC_RETURN 0xFEFFFFFFU

#define EXC_RETURN_PREFIX 0xFFFFFF80U
#define EXC_RETURN_ES (1U << 0)
#define EXC_RETURN_SPSEL (1U << 2)
#define EXC_RETURN_MODE (1U << 3)
#define EXC_RETURN_FTYPE (1U << 4)
#define EXC_RETURN_DCRS (1U << 5)
#define EXC_RETURN_S (1U << 6)

#define XPSR_EXCEPTION 0x1FFU
#define XPSR_PADDED (1U << 9)
#define XPSR_THUMB (1U << 24)

#define SIGNATURE 0xFEFA125BU /* bit 0 repeats FType */
#define FP_STATE_BYTES 0x48
#define SECURE_FP_STATE_BYTES 0x40

struct SwoopUnwinder {
    SwoopProgram *program;
    GHashTable *sites; /* by address, with bit 0 set for a return address */
};

typedef struct {
    SwoopUnwinder *unwinder;
    const SwoopHaltedCore *core;
    SwoopUnwound *result;
    const SwoopStackCopy *stack;
    guint32 registers[SWOOP_CORE_REGISTERS];
    guint known;
    gboolean in_handler;
    gboolean interrupted;
    guint32 xpsr; /* from the last exception frame, or just IPSR */
} Walk;

SwoopUnwinder *swoop_unwinder_new(SwoopProgram *program)
{
    return SWOOP_NEW(SwoopUnwinder, swoop_program_ref(program),
                     g_hash_table_new_full(NULL, NULL, NULL, g_free));
}

void swoop_unwinder_free(SwoopUnwinder *self)
{
    g_hash_table_unref(self->sites);
    swoop_program_unref(self->program);
    g_free(self);
}

static const SwoopUnwindSite *site_at(SwoopUnwinder *self, guint32 address, gboolean interrupted)
{
    address = swoop_program_unalias(self->program, address);
    gpointer key = GUINT_TO_POINTER(address | !interrupted);
    SwoopUnwindSite *site = g_hash_table_lookup(self->sites, key);
    if (site == NULL) {
        site = g_new(SwoopUnwindSite, 1);
        *site = swoop_unwind_site(self->program, address, interrupted);
        g_hash_table_insert(self->sites, key, site);
    }
    return site;
}

static gboolean stop(Walk *walk, SwoopUnwindEnd end)
{
    walk->result->end = end;
    return FALSE;
}

static gboolean peek(const Walk *walk, guint32 address, guint32 *word)
{
    guint32 index = (address - walk->stack->address) / 4;
    if (address % 4 != 0 || address < walk->stack->address || index >= walk->stack->count)
        return FALSE;
    *word = walk->stack->words[index];
    return TRUE;
}

static gboolean read_word(Walk *walk, guint32 address, guint32 *word)
{
    if (peek(walk, address, word))
        return TRUE;
    if (address % 4 != 0 || address < walk->stack->address)
        return stop(walk, SWOOP_UNWIND_BAD_STACK);
    walk->result->wanted = address;
    return stop(walk, SWOOP_UNWIND_SHORT);
}

static gboolean pop(Walk *walk, guint32 *word)
{
    walk->registers[SWOOP_SP] += 4;
    return read_word(walk, walk->registers[SWOOP_SP] - 4, word);
}

static gboolean pop_register(Walk *walk, guint number)
{
    walk->known |= 1U << number;
    return pop(walk, &walk->registers[number]);
}

/* Armv8-M pushes these as well when a Non-secure handler interrupts Secure code. They are still
 * there if a Secure handler was chained to it. */
static gboolean pop_preserved(Walk *walk)
{
    guint32 signature, reserved;
    if (!pop(walk, &signature) || !pop(walk, &reserved))
        return FALSE;
    if ((signature | 1) != SIGNATURE)
        return stop(walk, SWOOP_UNWIND_BAD_STACK);
    for (guint i = FIRST_PRESERVED; i <= LAST_PRESERVED; i++)
        if (!pop_register(walk, i))
            return FALSE;
    return TRUE;
}

/* Before Armv8-M, ES, DCRS and S are always 1. */
static gboolean leave_handler(Walk *walk, guint32 exc_return)
{
    static const guint stacked[] = {0, 1, 2, 3, 12, SWOOP_LR, SWOOP_PC};
    gboolean to_thread = (exc_return & EXC_RETURN_MODE) != 0;
    gboolean secure = (exc_return & EXC_RETURN_S) != 0;
    if (secure != ((exc_return & EXC_RETURN_ES) != 0))
        return stop(walk, SWOOP_UNWIND_SECURITY);
    if (to_thread && exc_return & EXC_RETURN_SPSEL) {
        walk->result->walked[0] = (SwoopStackSpan){walk->stack->address, walk->registers[SWOOP_SP]};
        walk->stack = &walk->core->process_stack;
        walk->registers[SWOOP_SP] = walk->stack->address;
    }
    if (secure && !(exc_return & EXC_RETURN_DCRS) && !pop_preserved(walk))
        return FALSE;

    guint32 xpsr;
    for (gsize i = 0; i < G_N_ELEMENTS(stacked); i++)
        if (!pop_register(walk, stacked[i]))
            return FALSE;
    if (!pop(walk, &xpsr))
        return FALSE;
    /* Leaving Thumb state is itself a fault. */
    if ((!(xpsr & XPSR_THUMB) && !swoop_unwind_is_fault(walk->xpsr & XPSR_EXCEPTION)) ||
        ((xpsr & XPSR_EXCEPTION) == 0) != to_thread)
        return stop(walk, SWOOP_UNWIND_BAD_STACK);
    walk->xpsr = xpsr;

    if (!(exc_return & EXC_RETURN_FTYPE))
        walk->registers[SWOOP_SP] +=
            FP_STATE_BYTES + (secure && walk->core->secure_fp ? SECURE_FP_STATE_BYTES : 0);
    walk->registers[SWOOP_SP] += xpsr & XPSR_PADDED ? 4 : 0;
    walk->registers[SWOOP_PC] &= ~1U;
    walk->in_handler = !to_thread;
    walk->interrupted = TRUE;
    return TRUE;
}

static gboolean find_cfa(Walk *walk, const SwoopUnwindSite *site, guint32 *cfa)
{
    if (!site->has_rule || !(walk->known >> site->rule.cfa_register & 1))
        return stop(walk, SWOOP_UNWIND_NO_RULE);
    *cfa = walk->registers[site->rule.cfa_register] + site->rule.cfa_offset;
    return (*cfa >= walk->registers[SWOOP_SP] && *cfa % 4 == 0) ||
           stop(walk, SWOOP_UNWIND_BAD_STACK);
}

/* Leaves the caller's registers, with the return address in LR. */
static gboolean restore(Walk *walk, const SwoopUnwindRule *rule, guint32 cfa)
{
    guint32 caller[SWOOP_CORE_REGISTERS] = {0};
    guint known = 0;
    for (guint i = 0; i < SWOOP_PC; i++) {
        SwoopKept kept = rule->kept[i];
        guint from = kept.how == SWOOP_KEPT_IN_REGISTER ? (guint)kept.where : i;
        if (kept.how == SWOOP_KEPT_ON_STACK) {
            if (i == SWOOP_LR && !read_word(walk, cfa + kept.where, &caller[i]))
                return FALSE;
            known |= (guint)peek(walk, cfa + kept.where, &caller[i]) << i;
        } else if (kept.how == SWOOP_KEPT_IN_PLACE || kept.how == SWOOP_KEPT_IN_REGISTER) {
            caller[i] = walk->registers[from];
            known |= (walk->known >> from & 1) << i;
        }
    }
    caller[SWOOP_SP] = cfa;
    memcpy(walk->registers, caller, sizeof caller);
    walk->known = (known & ~SCRATCH & ~(1U << SWOOP_LR)) | 1U << SWOOP_SP;
    return known >> SWOOP_LR & 1 || stop(walk, SWOOP_UNWIND_NO_RULE);
}

/* A kernel starts a thread with LR at a function that ends it, or at nothing. A real call can
 * return to a function's start as well, if it is the last instruction of the one before. */
static gboolean is_planted(const Walk *walk, const SwoopUnwindSite *from, guint32 link)
{
    if (link == 0 || link == LR_AT_RESET)
        return TRUE;
    const SwoopUnwindSite *site = site_at(walk->unwinder, link & ~1U, FALSE);
    return site->starts_function && link % 2 == 1 &&
           (!site->follows_call || (site->callee != 0 && site->callee != from->function->address));
}

static gboolean is_empty_main_stack(const Walk *walk)
{
    return walk->registers[SWOOP_SP] == swoop_program_vector(walk->unwinder->program, 0);
}

gboolean swoop_unwind_is_exc_return(guint32 word)
{
    return (word & EXC_RETURN_PREFIX) == EXC_RETURN_PREFIX && !(word & 2);
}

static gboolean follow_link(Walk *walk, const SwoopUnwindSite *from, guint32 link)
{
    if (link == FNC_RETURN || link == FNC_RETURN - 1)
        return stop(walk, SWOOP_UNWIND_SECURITY);
    if (walk->in_handler && swoop_unwind_is_exc_return(link))
        return leave_handler(walk, link);
    if (!walk->in_handler && is_planted(walk, from, link))
        return stop(walk, SWOOP_UNWIND_FINISHED);

    /* A reset handler that jumps on leaves LR as its last call did, or as a bootloader did. */
    const SwoopUnwindSite *site = site_at(walk->unwinder, link & ~1U, FALSE);
    if (link % 2 == 0 || !site->follows_call)
        return stop(walk, !walk->in_handler && is_empty_main_stack(walk) ? SWOOP_UNWIND_FINISHED
                                                                         : SWOOP_UNWIND_BAD_STACK);
    walk->registers[SWOOP_PC] = link & ~1U;
    walk->interrupted = FALSE;
    return TRUE;
}

/* Returns whether there is another frame. */
static gboolean step(Walk *walk)
{
    const SwoopUnwindSite *site =
        site_at(walk->unwinder, walk->registers[SWOOP_PC], walk->interrupted);
    SwoopRootKind root = walk->in_handler ? SWOOP_ROOT_NO : site->root;
    guint32 cfa;
    if (root == SWOOP_ROOT_YES) {
        if (find_cfa(walk, site, &cfa))
            walk->registers[SWOOP_SP] = cfa;
        return stop(walk, SWOOP_UNWIND_FINISHED);
    }
    if (find_cfa(walk, site, &cfa) && restore(walk, &site->rule, cfa) &&
        follow_link(walk, site, walk->registers[SWOOP_LR]))
        return TRUE;
    if (root == SWOOP_ROOT_IF_STUCK && walk->result->end != SWOOP_UNWIND_SHORT)
        return stop(walk, SWOOP_UNWIND_FINISHED);
    return FALSE;
}

static Walk begin(SwoopUnwinder *self, const SwoopHaltedCore *core, SwoopUnwound *result)
{
    if (g_hash_table_size(self->sites) > MOST_SITES)
        g_hash_table_remove_all(self->sites);
    Walk walk = {self,
                 core,
                 result,
                 &core->stack,
                 .known = core->known,
                 .in_handler = core->exception != 0,
                 .interrupted = !core->has_called,
                 .xpsr = core->exception};
    memcpy(walk.registers, core->registers, sizeof walk.registers);
    walk.registers[SWOOP_PC] &= ~1U;
    result->walked[0] = (SwoopStackSpan){0};
    result->count = 0;
    return walk;
}

/* Notes this frame, and returns whether there is another. */
static gboolean advance(Walk *walk)
{
    SwoopUnwound *result = walk->result;
    if (result->count == SWOOP_UNWIND_MAX_FRAMES)
        return stop(walk, SWOOP_UNWIND_TOO_DEEP);
    result->frames[result->count++] =
        (SwoopUnwoundFrame){walk->registers[SWOOP_PC], walk->interrupted};
    return step(walk);
}

void swoop_unwind(SwoopUnwinder *self, const SwoopHaltedCore *core, SwoopUnwound *result)
{
    Walk walk = begin(self, core, result);
    while (advance(&walk))
        continue;
    result->walked[1] = (SwoopStackSpan){walk.stack->address, walk.registers[SWOOP_SP]};
}

gboolean swoop_unwind_handler(SwoopUnwinder *self, SwoopHaltedCore *core, SwoopUnwound *result,
                              guint32 *xpsr)
{
    Walk walk = begin(self, core, result);
    guint32 pc = core->registers[SWOOP_PC];
    gboolean goes_on = swoop_unwind_is_exc_return(pc) ? leave_handler(&walk, pc) : advance(&walk);
    while (goes_on && !walk.interrupted)
        goes_on = advance(&walk);
    if (!goes_on)
        return FALSE;
    memcpy(core->registers, walk.registers, sizeof core->registers);
    core->known = walk.known;
    core->exception = walk.xpsr & XPSR_EXCEPTION;
    if (walk.stack != &core->stack)
        core->stack = *walk.stack;
    *xpsr = walk.xpsr;
    return TRUE;
}
