#include "elf/code/transfers.h"

#include "elf/code/instructions.h"
#include "elf/code/thumb-effect.h"
#include "elf/code/thumb.h"
#include "elf/image/vectors.h"
#include "elf/object/range-map.h"
#include "elf/unwind/unwind-rule.h"

#define REGISTERS 16
#define LLD_PADDING 0xD4D4
#define SG 0xE97F
#define MOST_TABLE_BYTES 8192

/* Smaller numbers are too common in data to be taken for addresses where no pointer is aligned. */
#define LEAST_UNALIGNED_POINTER 0x01000000

enum {
    HAS_COMPUTED_JUMP = 1,
    HAS_LABEL_POINTER = 2,
    IS_VENEER = 4,
};

typedef struct {
    SwoopTransfers *self;
    guint8 *marks;  /* by function */
    gint *pointers; /* by function: how many places hold its address, less the vectors */

    /* Of the run of one function's instructions that is being read. */
    const SwoopFunction *function;
    guint32 next;
    guint conditional_left;
    gboolean may_go_on; /* after its last instruction, padding aside */
    gboolean just_called;
    guint table_width; /* if that instruction was a TBB or TBH */
    guint32 constants[REGISTERS];
} Scan;

static SwoopFunctionFlow *flow_of(const Scan *scan, const SwoopFunction *function)
{
    return &scan->self->flows[function->index];
}

static const SwoopFunction *function_at(const Scan *scan, guint32 address)
{
    const SwoopFunction *function = swoop_program_function_at(scan->self->program, address);
    return function != NULL && !function->is_plain ? function : NULL;
}

static void add_target(Scan *scan, guint32 address)
{
    g_hash_table_add(scan->self->targets, GUINT_TO_POINTER(address));
}

static void add_transfer(Scan *scan, const SwoopFunction *from, guint32 target,
                         SwoopTransfer transfer)
{
    SwoopFunctionFlow *flow = flow_of(scan, from);
    const SwoopFunction *to = function_at(scan, target);
    add_target(scan, target);
    if (to == NULL || to->is_section) {
        *(transfer.is_call ? &flow->calls_unknown : &flow->jumps_unknown) = TRUE;
        return;
    }
    transfer.from = from->index;
    transfer.to = to->index;
    transfer.is_to_entry = target == to->address;
    if (to == from && !transfer.is_call)
        flow->loops_to_entry |= transfer.is_to_entry;
    else if (to == from && !transfer.is_to_entry)
        flow->calls_itself_within = TRUE;
    else
        g_array_append_val(flow->out, transfer);
    scan->just_called = transfer.is_call && (to != from || transfer.is_to_entry);

    /* Armv6-M's switches call a helper, which returns to the case. */
    flow->jumps_anywhere |= g_str_has_prefix(to->symbol, "__gnu_thumb1_case") ||
                            g_str_has_prefix(to->symbol, "__ARM_common_switch");
}

/* `holder` is the function whose code or literals have the value, or NULL. */
static void note_pointer(Scan *scan, const SwoopFunction *holder, guint32 value)
{
    const SwoopFunction *function = function_at(scan, value & ~1U);
    if (function == NULL || function->is_section)
        return;
    if ((value & ~1U) != function->address) {
        /* Jump tables hold these, and much else looks like them. */
        if (scan->marks[function->index] & HAS_COMPUTED_JUMP ||
            flow_of(scan, function)->jumps_unknown) {
            scan->marks[function->index] |= HAS_LABEL_POINTER;
            add_target(scan, value & ~1U);
        }
    } else if (value % 2 == 1 && holder != NULL && scan->marks[holder->index] & IS_VENEER) {
        add_transfer(scan, holder, value - 1, (SwoopTransfer){0});
    } else if (value % 2 == 1) {
        scan->pointers[function->index]++;
    }
}

/* A label's address may be built before the jump that uses it has been seen. */
static void note_built(Scan *scan, guint32 value)
{
    if (function_at(scan, value & ~1U) == scan->function)
        add_target(scan, value & ~1U);
    note_pointer(scan, scan->function, value);
}

/* Addresses that the code builds: from halves, or from the PC. */
static void follow_constants(Scan *scan, guint32 address, guint16 first, guint16 second)
{
    guint32 pool = (address + 4) & ~3U, *wide = &scan->constants[second >> 8 & 15];
    guint16 immediate = swoop_thumb_immediate(first, second);
    gboolean is_immediate = second < 0x8000;
    if ((first & 0xFBF0) == 0xF240 && is_immediate) { /* MOVW */
        *wide = immediate;
        note_built(scan, *wide);
    } else if ((first & 0xFBF0) == 0xF2C0 && is_immediate) { /* MOVT */
        if (immediate != 0)
            note_built(scan, (guint32)immediate << 16 | (*wide & 0xFFFF));
        *wide = (guint32)immediate << 16 | (*wide & 0xFFFF);
    } else if ((first & 0xF800) == 0x4800) { /* LDR (literal) */
        swoop_program_read_word(scan->self->program, pool + (first & 0xFF) * 4,
                                &scan->constants[first >> 8 & 7]);
    } else if (first == 0xF8DF) {
        swoop_program_read_word(scan->self->program, pool + (second & 0xFFF),
                                &scan->constants[second >> 12]);
    } else if ((first & 0xFF78) == 0x4478) { /* ADD Rd, PC */
        note_built(scan, scan->constants[(first >> 4 & 8) | (first & 7)] + address + 4);
    } else if ((first & 0xF800) == 0xA000) { /* ADR */
        note_built(scan, (pool + (first & 0xFF) * 4) | 1);
    } else if (((first & 0xFBFF) == 0xF20F || (first & 0xFBFF) == 0xF2AF) && is_immediate) {
        guint distance = immediate & 0xFFF;
        note_built(scan, (first & 0x80 ? pool - distance : pool + distance) | 1);
    }
}

/* The table reaches up to the next instruction. */
static void read_table(Scan *scan, guint32 end)
{
    guint32 size = end - scan->next;
    const guint8 *bytes = swoop_program_bytes(scan->self->program, scan->next, size);
    if (bytes == NULL || size == 0 || size > MOST_TABLE_BYTES) {
        flow_of(scan, scan->function)->jumps_anywhere = TRUE;
        return;
    }
    for (guint at = 0; at + scan->table_width <= size; at += scan->table_width)
        add_target(scan, scan->next + 2 * swoop_read_number(bytes + at, scan->table_width, FALSE));
}

/* Hand-written routines run on into one another. A last call is to one that never returns. */
static void end_run(Scan *scan)
{
    const SwoopFunction *following = function_at(scan, scan->next);
    if (scan->function != NULL && !scan->function->is_section && scan->may_go_on &&
        following != scan->function)
        add_transfer(scan, scan->function, scan->next, (SwoopTransfer){.is_conditional = TRUE});
    scan->may_go_on = scan->just_called = FALSE;
    scan->conditional_left = scan->table_width = 0;
}

static gboolean is_return(guint16 first, guint16 second, SwoopEffect effect)
{
    if (effect.kind == SWOOP_EFFECT_POP)
        return effect.registers >> SWOOP_PC & 1;
    return first == 0x4770 || first == 0x4774 || first == 0x46F7 || /* BX, BXNS, MOV PC with LR */
           (first == 0xFB5E && (second & 0x0FF0) == 0x0F10);        /* BXAUT */
}

static gboolean is_trap(guint16 first)
{
    return (first & 0xFF00) == 0xDE00 || (first & 0xFFF0) == 0xF7F0;
}

/* Returns whether the next instruction can follow, were this one not in an IT block. */
static gboolean take_instruction(Scan *scan, guint32 address, guint16 first, guint16 second,
                                 gboolean is_conditional)
{
    SwoopFunctionFlow *flow = flow_of(scan, scan->function);
    SwoopEffect effect = swoop_thumb_effect(first, second);
    SwoopTransfer transfer = {.next = scan->next,
                              .is_call = effect.kind == SWOOP_EFFECT_CALL,
                              .is_conditional =
                                  is_conditional || effect.kind == SWOOP_EFFECT_BRANCH_IF};
    if (is_return(first, second, effect)) {
        g_array_append_val(flow->returns, ((SwoopReturn){address, is_conditional}));
        return FALSE;
    }
    switch (effect.kind) {
    case SWOOP_EFFECT_PADDING:
        return scan->may_go_on;
    case SWOOP_EFFECT_IT:
        scan->conditional_left = effect.amount;
        return TRUE;
    case SWOOP_EFFECT_CALL:
        if (swoop_thumb_size(first) == 2)
            flow->calls_unknown = TRUE;
        else
            add_transfer(scan, scan->function, address + effect.amount, transfer);
        return FALSE;
    case SWOOP_EFFECT_BRANCH:
    case SWOOP_EFFECT_BRANCH_IF:
        add_transfer(scan, scan->function, address + effect.amount, transfer);
        return transfer.is_conditional;
    case SWOOP_EFFECT_TABLE:
        scan->table_width = effect.amount;
        return FALSE;
    case SWOOP_EFFECT_COMPUTED:
        /* Only MOV and LDR take whole addresses, which lie in a table that can be found. */
        if ((first & 0xFF00) == 0x4600 || first >= 0xF800)
            scan->marks[scan->function->index] |= HAS_COMPUTED_JUMP;
        else
            flow->jumps_anywhere = TRUE;
        return FALSE;
    case SWOOP_EFFECT_LEAVE:
        flow->jumps_unknown |= !is_trap(first);
        return FALSE;
    default:
        /* The other security state calls a gateway. */
        flow->is_address_taken |= first == SG && second == SG;
        return TRUE;
    }
}

/* What no function owns may be constants, so only a long branch to an entry counts there. */
static gboolean is_credible(const Scan *scan, guint32 address, guint16 first, guint16 second)
{
    if (!scan->function->is_section)
        return first != LLD_PADDING || scan->may_go_on || (second != 0 && second != LLD_PADDING);
    SwoopEffect effect = swoop_thumb_effect(first, second);
    const SwoopFunction *target = function_at(scan, address + effect.amount);
    return swoop_thumb_size(first) == 4 &&
           (effect.kind == SWOOP_EFFECT_CALL || effect.kind == SWOOP_EFFECT_BRANCH) &&
           target != NULL && target->address == address + effect.amount;
}

static void visit(gpointer data, const SwoopFunction *function, guint64 address, guint16 first,
                  guint16 second)
{
    Scan *scan = data;
    if (function == scan->function && scan->table_width > 0)
        read_table(scan, address);
    if (function != scan->function || address != scan->next)
        end_run(scan);
    GArray *out = flow_of(scan, function)->out;
    if (scan->just_called)
        g_array_index(out, SwoopTransfer, out->len - 1).has_sequel = TRUE;
    scan->just_called = FALSE;
    scan->table_width = 0;
    scan->function = function;
    scan->next = address + swoop_thumb_size(first);

    gboolean is_conditional = scan->conditional_left > 0;
    scan->conditional_left -= is_conditional;
    follow_constants(scan, address, first, second);
    if (is_credible(scan, address, first, second))
        scan->may_go_on =
            take_instruction(scan, address, first, second, is_conditional) || is_conditional;
}

static void scan_memory(Scan *scan, const SwoopImage *image, gint64 offset)
{
    SWOOP_FOR_ARRAY (const SwoopMappedRange, range, image->object->memory) {
        guint32 word;
        for (guint64 at = range->start;
             at < range->end && swoop_object_read_word(image->object, at, &word); at++)
            if (at % 4 == 0 || (word >= LEAST_UNALIGNED_POINTER && word % 2 == 1))
                note_pointer(scan, function_at(scan, at + offset), word + offset);
    }
}

/* `counted` says that the word lies in an image, and so has been taken for a pointer. */
static void note_vector(Scan *scan, guint32 word, gboolean counted)
{
    const SwoopFunction *function = word % 2 == 1 ? function_at(scan, word - 1) : NULL;
    if (function == NULL || function->address != word - 1)
        return;
    flow_of(scan, function)->is_vector = TRUE;
    scan->pointers[function->index] -= counted;
}

/* Whatever a veneer's instructions look like, it only jumps. */
static void finish_veneer(Scan *scan, const SwoopFunction *veneer)
{
    SwoopFunctionFlow *flow = flow_of(scan, veneer);
    g_array_set_size(flow->returns, 0);
    flow->jumps_unknown = flow->out->len == 0;
    if (!flow->jumps_unknown)
        return;
    g_autofree char *target = swoop_name_veneer_target(veneer->symbol);
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(scan->self->program))
        flow_of(scan, function)->is_address_taken |= g_str_equal(function->symbol, target);
}

static void finish(Scan *scan, const SwoopFunction *function)
{
    SwoopFunctionFlow *flow = flow_of(scan, function);
    guint marks = scan->marks[function->index];
    flow->is_address_taken |= scan->pointers[function->index] > 0;
    if (marks & HAS_COMPUTED_JUMP && !(marks & HAS_LABEL_POINTER))
        flow->jumps_unknown = flow->jumps_anywhere = TRUE;
    if (marks & IS_VENEER)
        finish_veneer(scan, function);
    SWOOP_FOR_ARRAY (const SwoopTransfer, transfer, flow->out)
        g_array_append_vals(scan->self->flows[transfer->to].in, transfer, 1);
}

SwoopTransfers *swoop_transfers_new(const SwoopProgram *program)
{
    guint count = swoop_program_function_count(program);
    SwoopTransfers *self = SWOOP_NEW(SwoopTransfers, program, g_new0(SwoopFunctionFlow, count + 1),
                                     count, g_hash_table_new(NULL, NULL));
    g_autofree guint8 *marks = g_new0(guint8, count + 1);
    g_autofree gint *pointers = g_new0(gint, count + 1);
    Scan scan = {self, marks, pointers};
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(program)) {
        g_autofree char *target = swoop_name_veneer_target(function->symbol);
        marks[function->index] = target != NULL ? IS_VENEER : 0;
        *flow_of(&scan, function) =
            (SwoopFunctionFlow){g_array_new(FALSE, FALSE, sizeof(SwoopReturn)),
                                g_array_new(FALSE, FALSE, sizeof(SwoopTransfer)),
                                g_array_new(FALSE, FALSE, sizeof(SwoopTransfer))};
    }
    swoop_program_walk(program, visit, &scan);
    end_run(&scan);

    for (guint i = 0; i < swoop_program_image_count(program); i++) {
        gint64 offset;
        const SwoopImage *image = swoop_program_image(program, i, &offset);
        scan_memory(&scan, image, offset);
        SWOOP_FOR_ARRAY (const guint32, word, image->vectors)
            note_vector(&scan, *word + offset, TRUE);
    }
    for (guint i = 1; i < SWOOP_MAX_VECTORS; i++)
        note_vector(&scan, swoop_program_vector(program, i), FALSE);
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(program))
        finish(&scan, function);
    return self;
}

void swoop_transfers_free(SwoopTransfers *self)
{
    for (guint i = 0; i < self->count; i++) {
        g_array_unref(self->flows[i].returns);
        g_array_unref(self->flows[i].out);
        g_array_unref(self->flows[i].in);
    }
    g_free(self->flows);
    g_hash_table_unref(self->targets);
    g_free(self);
}
