#include "model/records/fault.h"

#define CFSR_MEMMANAGE 0x000000FFU
#define CFSR_BUSFAULT 0x0000FF00U
#define HFSR_FORCED (1U << 30)
#define HFSR_OWN_CAUSES 0x80000002U
#define XPSR_THUMB (1U << 24)

/* What the instruction at the stacked PC must be, if this is the cause. */
typedef enum {
    OF_ANY,
    OF_FETCH,
    OF_STATE,
    OF_ACCESS,
    OF_DIVISION,
    OF_COPROCESSOR,
    OF_UNDEFINED,
    OF_EARLIER_STORE,
    OF_STACKING,
    OF_RETURN,
} Origin;

typedef struct {
    const char *name;
    guint status;
    guint bit;
    Origin origin;
    const char *words; /* for an access, what follows "read of address 0x…" */
    const char *valid_name;
    guint valid_bit;
    gsize address; /* the offset of its register in a SwoopFault */
} Cause;

#define AT(member) offsetof(SwoopFault, member)

static const Cause causes[] = {
    {"IACCVIOL", SWOOP_CFSR, 0, OF_FETCH, "jump to memory from which code may not run"},
    {"DACCVIOL", SWOOP_CFSR, 1, OF_ACCESS, ", which the MPU forbids", "MMARVALID", 7, AT(mmfar)},
    {"MUNSTKERR", SWOOP_CFSR, 3, OF_RETURN,
     "broken stack: the MPU forbade unstacking on return from an exception"},
    {"MSTKERR", SWOOP_CFSR, 4, OF_STACKING,
     "broken stack: the MPU forbade stacking for an exception, as after a stack overflow"},
    {"MLSPERR", SWOOP_CFSR, 5, OF_ANY, "the MPU forbade saving floating-point state on the stack"},
    {"IBUSERR", SWOOP_CFSR, 8, OF_FETCH, "jump to an address where no memory answers"},
    {"PRECISERR", SWOOP_CFSR, 9, OF_ACCESS, ", which gave a bus error", "BFARVALID", 15, AT(bfar)},
    {"IMPRECISERR", SWOOP_CFSR, 10, OF_EARLIER_STORE,
     "imprecise bus error: an earlier write failed, and its address is lost"},
    {"UNSTKERR", SWOOP_CFSR, 11, OF_RETURN,
     "broken stack: a bus error in unstacking on return from an exception"},
    {"STKERR", SWOOP_CFSR, 12, OF_STACKING,
     "broken stack: a bus error in stacking for an exception, as after a stack overflow"},
    {"LSPERR", SWOOP_CFSR, 13, OF_ANY, "bus error in saving floating-point state on the stack"},
    {"UNDEFINSTR", SWOOP_CFSR, 16, OF_UNDEFINED, "undefined instruction"},
    {"INVSTATE", SWOOP_CFSR, 17, OF_STATE,
     "jump to an address without the Thumb bit, as through a null or damaged pointer"},
    {"INVPC", SWOOP_CFSR, 18, OF_RETURN,
     "return from an exception with a bad EXC_RETURN or a damaged frame"},
    {"NOCP", SWOOP_CFSR, 19, OF_COPROCESSOR,
     "instruction for an FPU or coprocessor that is off or absent"},
    {"STKOF", SWOOP_CFSR, 20, OF_STACKING, "stack overflow: the stack pointer passed its limit"},
    {"UNALIGNED", SWOOP_CFSR, 24, OF_ACCESS, " that is unaligned"},
    {"DIVBYZERO", SWOOP_CFSR, 25, OF_DIVISION, "division by zero"},
    {"VECTTBL", SWOOP_HFSR, 1, OF_ANY, "bus error in reading the vector table"},
    {"DEBUGEVT", SWOOP_HFSR, 31, OF_ANY, "breakpoint with no debugger to take it"},
    {"INVEP", SWOOP_SFSR, 0, OF_ANY, "call into Secure code that missed its entry point"},
    {"INVIS", SWOOP_SFSR, 1, OF_RETURN, "broken stack: an exception frame lacks its signature"},
    {"INVER", SWOOP_SFSR, 2, OF_RETURN, "return from an exception to the wrong security state"},
    {"AUVIOL", SWOOP_SFSR, 3, OF_ACCESS, ", which is Secure", "SFARVALID", 6, AT(sfar)},
    {"INVTRAN", SWOOP_SFSR, 4, OF_ANY, "plain branch from Secure to Non-secure code"},
    {"LSPERR", SWOOP_SFSR, 5, OF_ANY, "security violation in saving floating-point state"},
    {"LSERR", SWOOP_SFSR, 7, OF_ANY, "error in the lazy saving of floating-point state"},
};

typedef guint32 CauseSet; /* a bit for each row */

#define SWOOP_FOR_CAUSES(cause, set)                                                               \
    for (const Cause *(cause) = causes; (cause) < causes + G_N_ELEMENTS(causes); (cause)++)        \
        if ((set) >> ((cause)-causes) & 1)

typedef enum {
    NO_ACCESS,
    READS,
    WRITES,
} Access;

static Access access_of(guint32 instruction)
{
    guint first = instruction > G_MAXUINT16 ? instruction >> 16 : instruction;
    if (instruction > G_MAXUINT16) {
        gboolean transfers =
            (first & 0xFE00) == 0xE800 || (first & 0xFE00) == 0xF800 || (first & 0xEE00) == 0xEC00;
        return !transfers ? NO_ACCESS : first & 0x10 ? READS : WRITES;
    }
    if ((first & 0xF000) == 0x5000)
        return (first >> 9 & 7) >= 3 ? READS : WRITES;
    gboolean transfers = (first & 0xF800) == 0x4800 || (first >= 0x6000 && first < 0xA000) ||
                         (first & 0xF600) == 0xB400 || (first & 0xF000) == 0xC000;
    return !transfers ? NO_ACCESS : first & 0x800 ? READS : WRITES;
}

static gboolean has(const SwoopFaultStatus *status, guint which, guint bit)
{
    return status->bits[which] >> bit & 1;
}

static gboolean knows(const SwoopFault *self, guint number)
{
    return self->known >> number & 1;
}

static gboolean left_thumb(const SwoopFault *self)
{
    return knows(self, SWOOP_FAULT_XPSR) && !(self->registers[SWOOP_FAULT_XPSR] & XPSR_THUMB);
}

/* Whether an inspection bears a cause out (1), rules it out (-1), or does neither. */
static int weigh(const SwoopFault *self, const Cause *cause)
{
    guint32 code = self->instruction;
    gboolean divides = (code & 0xFFD0F0F0) == 0xFB90F0F0;
    if (self->flags & SWOOP_FAULT_LOCKED_UP || !knows(self, SWOOP_FAULT_PC) ||
        cause->origin == OF_ANY || cause->origin >= OF_EARLIER_STORE)
        return 0;
    if (left_thumb(self))
        return cause->origin == OF_STATE ? 1 : cause->origin == OF_FETCH ? 0 : -1;
    if (cause->origin == OF_STATE)
        return -1;
    if (code == 0 || cause->origin == OF_FETCH)
        return 0;
    if (cause->origin == OF_UNDEFINED)
        return (code & 0xFFFFFF00) == 0xDE00 || (code & 0xFFF0F000) == 0xF7F0A000;
    gboolean fits = cause->origin == OF_ACCESS     ? access_of(code) != NO_ACCESS
                    : cause->origin == OF_DIVISION ? divides
                                                   : (code & 0xEC000000) == 0xEC000000;
    return fits ? 1 : -1;
}

/* Whether the handler that ran is one that this cause leads to. */
static gboolean leads_here(const SwoopFault *self, const Cause *cause)
{
    guint32 mask = 1U << cause->bit, hfsr = self->status.bits[SWOOP_HFSR];
    if (self->flags & SWOOP_FAULT_LOCKED_UP || cause->origin == OF_STACKING)
        return TRUE;
    if (self->exception == SWOOP_HARDFAULT)
        return cause->status == SWOOP_HFSR || hfsr & HFSR_FORCED || !(hfsr & HFSR_OWN_CAUSES);
    if (cause->status != SWOOP_CFSR)
        return cause->status == SWOOP_SFSR && self->exception == SWOOP_SECUREFAULT;
    return self->exception == (mask & CFSR_MEMMANAGE  ? SWOOP_MEMMANAGE
                               : mask & CFSR_BUSFAULT ? SWOOP_BUSFAULT
                                                      : SWOOP_USAGEFAULT);
}

/* The bits stay set until firmware clears them. One that was set before counts only if there is no
 * new one, and the faulting instruction fits it. */
static CauseSet blame(const SwoopFault *self)
{
    CauseSet fresh = 0, repeated = 0;
    SWOOP_FOR_CAUSES (cause, G_MAXUINT32) {
        CauseSet own = 1U << (cause - causes);
        if (!has(&self->status, cause->status, cause->bit) || !leads_here(self, cause))
            continue;
        if (!has(&self->earlier, cause->status, cause->bit))
            fresh |= weigh(self, cause) >= 0 ? own : 0;
        else
            repeated |= weigh(self, cause) > 0 ? own : 0;
    }
    return fresh != 0 ? fresh : repeated;
}

static gboolean is_of(const SwoopFault *self, Origin origin)
{
    CauseSet set = blame(self);
    SWOOP_FOR_CAUSES (cause, set)
        if (cause->origin == origin)
            return TRUE;
    return FALSE;
}

/* A valid bit that was set before may still vouch for the earlier fault's address. */
static gboolean address_of(const SwoopFault *self, const Cause *cause, guint32 *address)
{
    if (cause->valid_name == NULL || !has(&self->status, cause->status, cause->valid_bit) ||
        has(&self->earlier, cause->status, cause->valid_bit))
        return FALSE;
    *address = G_STRUCT_MEMBER(guint32, self, cause->address);
    return TRUE;
}

const char *swoop_fault_kind(const SwoopFault *self)
{
    static const char *const names[] = {"HardFault", "MemManage", "BusFault", "UsageFault",
                                        "SecureFault"};
    return self->flags & SWOOP_FAULT_LOCKED_UP || !swoop_exception_is_fault(self->exception)
               ? "lock-up"
               : names[self->exception - SWOOP_HARDFAULT];
}

const char *swoop_fault_register_name(guint number)
{
    static const char *const names[SWOOP_N_FAULT_REGISTERS] = {
        "r0",  "r1",  "r2",  "r3", "r4", "r5", "r6",   "r7",  "r8", "r9",
        "r10", "r11", "r12", "sp", "lr", "pc", "xpsr", "msp", "psp"};
    return names[number];
}

static gboolean is_forced(const SwoopFault *self)
{
    CauseSet set = blame(self);
    gboolean escalated = !(self->earlier.bits[SWOOP_HFSR] & HFSR_FORCED);
    SWOOP_FOR_CAUSES (cause, set)
        escalated |= cause->status != SWOOP_HFSR;
    return self->exception == SWOOP_HARDFAULT && self->status.bits[SWOOP_HFSR] & HFSR_FORCED &&
           escalated;
}

GPtrArray *swoop_fault_causes(const SwoopFault *self)
{
    GPtrArray *names = g_ptr_array_new();
    CauseSet set = blame(self);
    SWOOP_FOR_CAUSES (cause, set) {
        g_ptr_array_add(names, (char *)cause->name);
        if (address_of(self, cause, &(guint32){0}))
            g_ptr_array_add(names, (char *)cause->valid_name);
    }
    if (is_forced(self))
        g_ptr_array_add(names, "FORCED");
    return names;
}

gboolean swoop_fault_lacks_frame(const SwoopFault *self)
{
    return is_of(self, OF_STACKING) || is_of(self, OF_RETURN);
}

gboolean swoop_fault_is_of_fetch(const SwoopFault *self)
{
    return left_thumb(self) || (self->instruction == 0 && is_of(self, OF_FETCH));
}

gboolean swoop_fault_address(const SwoopFault *self, guint32 *address)
{
    if (self->depth == 0 || self->frames[0].is_return || is_of(self, OF_EARLIER_STORE))
        return FALSE;
    *address = self->frames[0].address;
    return TRUE;
}

gboolean swoop_fault_data_address(const SwoopFault *self, guint32 *address)
{
    CauseSet set = blame(self);
    SWOOP_FOR_CAUSES (cause, set)
        if (address_of(self, cause, address))
            return TRUE;
    return FALSE;
}

static void describe_access(const SwoopFault *self, const Cause *cause, gboolean alone,
                            GString *out)
{
    static const char *const verbs[] = {"access to", "read of", "write to"};
    gboolean is_this = alone || !(self->flags & SWOOP_FAULT_LOCKED_UP);
    guint32 address;
    g_string_append(out, verbs[is_this ? access_of(self->instruction) : NO_ACCESS]);
    if (address_of(self, cause, &address))
        g_string_append_printf(out, " address 0x%08x%s", address, cause->words);
    else
        g_string_append_printf(out, " an address%s", cause->words);
}

static void describe_jump(const SwoopFault *self, const Cause *cause, GString *out)
{
    guint32 pc = self->registers[SWOOP_FAULT_PC];
    const char *how = self->flags & SWOOP_FAULT_BAD_CALL ? "call" : "jump or return";
    if (pc == 0)
        g_string_append_printf(out, "%s through a null pointer", how);
    else
        g_string_append_printf(out, "%s to address 0x%08x, %s", how, pc,
                               left_thumb(self)  ? "without the Thumb bit"
                               : cause == NULL   ? "where the ELF has no code"
                               : cause->bit == 0 ? "from which code may not run"
                                                 : "where no memory answers");
}

static void describe_without_status(const SwoopFault *self, GString *out)
{
    static const char *const nouns[] = {NULL, "read", "write"};
    guint32 code = self->instruction;
    if (self->flags & (SWOOP_FAULT_BAD_CALL | SWOOP_FAULT_BAD_JUMP))
        describe_jump(self, NULL, out);
    else if ((code & 0xFFFFFF00) == 0xDE00)
        g_string_append(out, "undefined instruction");
    else if ((code & 0xFFFFFF00) == 0xBE00)
        g_string_append(out, "breakpoint with no debugger to take it");
    else if (access_of(code) != NO_ACCESS)
        g_string_append_printf(out, "probably a %s at a bad or unaligned address",
                               nouns[access_of(code)]);
}

char *swoop_fault_describe(const SwoopFault *self)
{
    GString *out = g_string_new(NULL);
    CauseSet set = blame(self);
    gboolean jumped = (self->flags & (SWOOP_FAULT_BAD_CALL | SWOOP_FAULT_BAD_JUMP)) != 0;
    SWOOP_FOR_CAUSES (cause, set) {
        g_string_append(out, out->len > 0 ? "; " : "");
        if (cause->origin == OF_ACCESS)
            describe_access(self, cause, (set & (set - 1)) == 0, out);
        else if (jumped && (cause->origin == OF_FETCH || cause->origin == OF_STATE))
            describe_jump(self, cause, out);
        else
            g_string_append(out, cause->words);
    }
    if (!(self->flags & SWOOP_FAULT_HAS_STATUS))
        describe_without_status(self, out);
    else if (set == 0 && (self->instruction & 0xFFFFFF00) == 0xDE00)
        g_string_append(out, "undefined instruction");
    return g_string_free(out, out->len == 0);
}

static const char *caveat_of_status(const SwoopFault *self)
{
    CauseSet set = blame(self);
    if (!(self->flags & SWOOP_FAULT_HAS_STATUS))
        return "There are no fault status registers to give the cause: this core has none, or it "
               "was reset before they were read.";
    if (set == 0 && (self->status.bits[SWOOP_CFSR] & self->earlier.bits[SWOOP_CFSR]) != 0)
        return "The only status bits that are set were left by an earlier fault, so they are not "
               "blamed.";
    if (set == 0)
        return "No status bit gives a cause. The handler may have cleared them, or an SVC was "
               "called where it could not be taken.";
    if ((set & (set - 1)) != 0 && !(self->flags & SWOOP_FAULT_LOCKED_UP))
        return "Status bits stay set until firmware clears them, so not all of these causes need "
               "be this fault's.";
    return NULL;
}

static const char *caveat_of_place(const SwoopFault *self)
{
    if (!(self->flags & SWOOP_FAULT_INSPECTED))
        return NULL;
    if (self->depth == 0 && !knows(self, SWOOP_FAULT_PC))
        return swoop_fault_lacks_frame(self)
                   ? "The fault left no exception frame to trust, so its instruction, registers "
                     "and backtrace are lost. MSP and PSP are as the handler has them."
                   : "No exception frame was found, so the instruction, registers and backtrace "
                     "are not known. The stack may be broken. MSP and PSP are as they are now.";
    if (self->flags & SWOOP_FAULT_BAD_JUMP)
        return "No call leads straight to that address: it was a tail call, or a return with a "
               "damaged stack. The backtrace starts at LR, which is only the last call made.";
    if (is_of(self, OF_EARLIER_STORE))
        return "The fault is imprecise: the registers and backtrace are of a moment after the "
               "write. Look at the stores just before the first frame.";
    return NULL;
}

GPtrArray *swoop_fault_caveats(const SwoopFault *self)
{
    const char *const all[] = {
        self->flags & SWOOP_FAULT_LOCKED_UP && self->flags & SWOOP_FAULT_INSPECTED
            ? "A lock-up keeps no PC. Any registers and backtrace are of the fault whose handler "
              "was running, and the causes are of both."
            : NULL,
        self->flags & SWOOP_FAULT_AT_FIRST_LOOK
            ? "The first look found it, so it may have come before the recording began."
            : NULL,
        caveat_of_status(self),
        caveat_of_place(self),
        self->flags & SWOOP_FAULT_SEARCHED
            ? "The handler could not be unwound, so the exception frame was found by searching the "
              "stack."
            : NULL,
        self->flags & SWOOP_FAULT_CUT && self->depth > 0
            ? "The backtrace could not be finished: the stack is damaged, or a caller is not in "
              "the ELF."
            : NULL,
    };
    GPtrArray *caveats = g_ptr_array_new();
    for (gsize i = 0; i < G_N_ELEMENTS(all); i++)
        if (all[i] != NULL)
            g_ptr_array_add(caveats, (char *)all[i]);
    return caveats;
}
