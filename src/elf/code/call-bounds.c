#include "elf/code/call-bounds.h"

#include "base/error.h"
#include "elf/code/timed-function.h"
#include "elf/image/image-private.h"

/* What each function is to the timed one. */
enum {
    TAIL = 1,     /* a call may end in it; the timed one is such too */
    CALLED = 2,   /* it may run through an ordinary call during a call */
    FOLLOWED = 4, /* a tail whose returns are listed */
    SHARED = 8,   /* a tail that can run outside any call */
    CALLER = 16,  /* it may end in the timed one, which is such too */
    MIXED = 32,   /* a caller that may end otherwise as well */
};

typedef struct {
    const SwoopTransfers *transfers;
    const SwoopFunctionFlow *flows;
    guint timed;
    guint8 *roles;
    GArray *queue; /* of the functions that got a role, and have not passed it on */
} Analysis;

static void give(Analysis *analysis, guint function, guint8 role)
{
    if ((analysis->roles[function] & role) == role)
        return;
    analysis->roles[function] |= role;
    g_array_append_val(analysis->queue, function);
}

static gboolean take(Analysis *analysis, guint *function)
{
    GArray *queue = analysis->queue;
    if (queue->len == 0)
        return FALSE;
    *function = g_array_index(queue, guint, queue->len - 1);
    g_array_set_size(queue, queue->len - 1);
    return TRUE;
}

/* Gives the role to all that the queued functions end in, but for those that have `barred`. */
static void spread_down(Analysis *analysis, guint8 role, guint8 barred)
{
    for (guint function; take(analysis, &function);)
        SWOOP_FOR_ARRAY (const SwoopTransfer, transfer, analysis->flows[function].out)
            if (!transfer->is_call && !(analysis->roles[transfer->to] & barred))
                give(analysis, transfer->to, role);
}

/* A pointer may lead to any function whose address is taken. The timed function's own tails are not
 * called just because it is: that is recursion, which the caller is told of. */
static void find_called(Analysis *analysis)
{
    guint count = analysis->transfers->count;
    gboolean follows_pointers = FALSE;
    for (guint i = 0; i < count; i++)
        if (analysis->roles[i] & TAIL)
            g_array_append_val(analysis->queue, i);
    for (guint function; take(analysis, &function);) {
        const SwoopFunctionFlow *flow = &analysis->flows[function];
        gboolean is_called = analysis->roles[function] & CALLED && function != analysis->timed;
        SWOOP_FOR_ARRAY (const SwoopTransfer, transfer, flow->out)
            if (transfer->is_call || is_called)
                give(analysis, transfer->to, CALLED);
        if (follows_pointers || !(flow->calls_unknown || flow->jumps_unknown))
            continue;
        follows_pointers = TRUE;
        for (guint i = 0; i < count; i++)
            if (analysis->flows[i].is_address_taken)
                give(analysis, i, CALLED);
    }
}

static void find_shared(Analysis *analysis)
{
    for (guint i = 0; i < analysis->transfers->count; i++) {
        const SwoopFunctionFlow *flow = &analysis->flows[i];
        if (!(analysis->roles[i] & TAIL))
            continue;
        gboolean is_timed = i == analysis->timed;
        if (!is_timed && (flow->is_address_taken || flow->is_vector))
            give(analysis, i, SHARED);
        SWOOP_FOR_ARRAY (const SwoopTransfer, transfer, flow->in)
            if (!(is_timed && transfer->is_to_entry) &&
                (transfer->is_call || !(analysis->roles[transfer->from] & TAIL)))
                give(analysis, i, SHARED);
    }
    spread_down(analysis, SHARED, 0);
}

static void list_returns(Analysis *analysis, guint function, SwoopCallEnds *ends)
{
    const SwoopFunctionFlow *flow = &analysis->flows[function];
    if (!(analysis->roles[function] & FOLLOWED) || flow->calls_itself_within) {
        ends->is_complete = FALSE;
        return;
    }
    ends->is_complete &= !flow->jumps_unknown;
    SWOOP_FOR_ARRAY (const SwoopReturn, instruction, flow->returns) {
        SwoopCallEnd end = {instruction->address, instruction->is_conditional,
                            (analysis->roles[function] & SHARED) != 0};
        g_array_append_val(ends->ends, end);
    }
}

static void find_returns(Analysis *analysis, SwoopCallEnds *ends)
{
    find_shared(analysis);
    give(analysis, analysis->timed, FOLLOWED);
    spread_down(analysis, FOLLOWED, CALLED);
    list_returns(analysis, analysis->timed, ends);
    for (guint i = 0; i < analysis->transfers->count; i++)
        if (analysis->roles[i] & TAIL && i != analysis->timed)
            list_returns(analysis, i, ends);
}

/* To enter the timed function's middle is no call of it, unless that may lead to its entry. */
static gboolean may_call(const Analysis *analysis, const SwoopTransfer *transfer)
{
    return transfer->to != analysis->timed || transfer->is_to_entry ||
           analysis->flows[analysis->timed].loops_to_entry;
}

static gboolean is_doubtful(const Analysis *analysis, const SwoopTransfer *transfer)
{
    return analysis->roles[transfer->to] & MIXED ||
           (transfer->to == analysis->timed && !transfer->is_to_entry);
}

static gboolean ends_otherwise(const Analysis *analysis, guint function)
{
    const SwoopFunctionFlow *flow = &analysis->flows[function];
    gboolean found = flow->returns->len > 0 || flow->jumps_unknown;
    SWOOP_FOR_ARRAY (const SwoopTransfer, transfer, flow->out)
        found |= !transfer->is_call &&
                 (!(analysis->roles[transfer->to] & CALLER) || is_doubtful(analysis, transfer));
    return found;
}

static void find_callers(Analysis *analysis)
{
    give(analysis, analysis->timed, CALLER);
    for (guint function; take(analysis, &function);)
        SWOOP_FOR_ARRAY (const SwoopTransfer, transfer, analysis->flows[function].in)
            if (!transfer->is_call && may_call(analysis, transfer))
                give(analysis, transfer->from, CALLER);

    for (guint i = 0; i < analysis->transfers->count; i++)
        if (analysis->roles[i] & CALLER && i != analysis->timed && ends_otherwise(analysis, i))
            give(analysis, i, MIXED);
    for (guint function; take(analysis, &function);)
        SWOOP_FOR_ARRAY (const SwoopTransfer, transfer, analysis->flows[function].in)
            if (!transfer->is_call && transfer->from != analysis->timed)
                give(analysis, transfer->from, MIXED);
}

static void list_landings(Analysis *analysis, guint function, SwoopCallEnds *ends)
{
    const SwoopFunctionFlow *flow = &analysis->flows[function];
    const SwoopProgram *program = analysis->transfers->program;
    ends->at_handler_exit |= flow->is_vector;
    /* Code that no function owns has callers that cannot be listed. */
    ends->is_complete &=
        !flow->is_address_taken && !swoop_program_function(program, function)->is_section;
    SWOOP_FOR_ARRAY (const SwoopTransfer, call, flow->in) {
        if (!call->is_call || !may_call(analysis, call))
            continue;
        ends->is_complete &= call->has_sequel;
        SwoopCallEnd end = {call->next};
        end.is_shared =
            call->is_conditional || is_doubtful(analysis, call) ||
            analysis->flows[call->from].jumps_anywhere ||
            swoop_program_function(program, call->from)->is_section ||
            g_hash_table_contains(analysis->transfers->targets, GUINT_TO_POINTER(call->next));
        if (call->has_sequel)
            g_array_append_val(ends->ends, end);
    }
}

static void find_landings(Analysis *analysis, SwoopCallEnds *ends)
{
    find_callers(analysis);
    for (guint i = 0; i < analysis->transfers->count; i++)
        if (analysis->roles[i] & CALLER)
            list_landings(analysis, i, ends);
    /* If nothing here calls it, then what does is not in these images. */
    ends->is_complete &= ends->ends->len > 0 || ends->at_handler_exit;
}

static int by_likelihood(gconstpointer first, gconstpointer second)
{
    const SwoopCallEnd *a = first, *b = second;
    return SWOOP_COMPARE(2 * a->is_shared + a->is_conditional,
                         2 * b->is_shared + b->is_conditional);
}

static void analyse(SwoopCallBounds *self, const SwoopTransfers *transfers)
{
    g_autofree guint8 *roles = g_new0(guint8, transfers->count);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(guint));
    Analysis analysis = {transfers, transfers->flows, self->function->index, roles, queue};
    give(&analysis, analysis.timed, TAIL);
    spread_down(&analysis, TAIL, 0);
    find_called(&analysis);

    const SwoopFunctionFlow *flow = &transfers->flows[analysis.timed];
    gboolean comes_round = FALSE;
    SWOOP_FOR_ARRAY (const SwoopTransfer, transfer, flow->in)
        comes_round |= !transfer->is_call && transfer->is_to_entry && roles[transfer->from] & TAIL;
    self->loops_to_entry = flow->loops_to_entry || comes_round;
    self->may_recurse = comes_round || roles[analysis.timed] & CALLED;

    find_returns(&analysis, &self->returns);
    find_landings(&analysis, &self->landings);
    g_array_sort(self->returns.ends, by_likelihood);
    g_array_sort(self->landings.ends, by_likelihood);
}

static gboolean has_mapping_symbols(const SwoopImage *image)
{
    SWOOP_FOR_ARRAY (const SwoopSymbol, symbol, image->named->symbols)
        if (symbol->kind == SWOOP_SYMBOL_CODE_MARK)
            return TRUE;
    return FALSE;
}

static gboolean check_code(const SwoopProgram *program, const SwoopCallBounds *self, GError **error)
{
    gint64 offset;
    const SwoopImage *image = swoop_program_image_of(program, self->function, &offset);
    const char *fault =
        !image->object->arm ? "is not for 32-bit Arm."
        : swoop_program_bytes(program, self->function->address, self->function->size) == NULL
            ? "does not hold its instructions, or holds them compressed."
        : !has_mapping_symbols(image)
            ? "has lost the symbols that tell instructions from data. Choose the ELF from before "
              "any strip step."
            : NULL;
    return fault == NULL || swoop_fail(error, SWOOP_ERROR_BAD_VALUE, "“%s” cannot be timed: %s %s",
                                       self->name, image->display_name, fault);
}

SwoopCallBounds *swoop_call_bounds_new(SwoopProgram *program, const char *name, GError **error)
{
    g_autoptr(SwoopTransfers) transfers = swoop_transfers_new(program);
    SwoopTimedFunction found;
    if (!swoop_timed_function_find(program, transfers, name, &found, error))
        return NULL;
    g_autoptr(SwoopCallBounds) self = SWOOP_NEW(
        SwoopCallBounds, found.function, found.name, .has_copies = found.has_copies,
        .returns = {g_array_new(FALSE, FALSE, sizeof(SwoopCallEnd)), .is_complete = TRUE},
        .landings = {g_array_new(FALSE, FALSE, sizeof(SwoopCallEnd)), .is_complete = TRUE});
    if (!check_code(program, self, error))
        return NULL;
    analyse(self, transfers);
    if (self->returns.ends->len > 0 || !self->returns.is_complete)
        return g_steal_pointer(&self);
    swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
               "“%s” never returns, so its calls have no length. Time a function that it calls, or "
               "put markers around its loop's body.",
               self->name);
    return NULL;
}

void swoop_call_bounds_free(SwoopCallBounds *self)
{
    g_free((char *)self->name);
    g_array_unref(self->returns.ends);
    g_array_unref(self->landings.ends);
    g_free(self);
}
