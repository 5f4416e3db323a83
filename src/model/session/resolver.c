#include "model/session/resolver.h"

#include "base/hash.h"
#include "elf/unwind/unwind-site.h"

typedef struct {
    guint64 address; /* first, so that an entry is its own hash key */
    SwoopResolved resolved;
} Entry;

typedef struct {
    gboolean known;
    SwoopLocation location;
} Definition;

struct SwoopResolver {
    SwoopProgram *program;
    GHashTable *entries; /* with threads or stacks, many keys have one address */
    GPtrArray *by_key;
    /* By frame, for each detail, and again for samples in handlers. They lie apart, since profiles
     * point to them. */
    GPtrArray *callers[2 * (SWOOP_DETAIL_LINES + 1)];
    Definition *definitions;  /* by function index */
    SwoopIdleCode *idle_code; /* NULL until it is asked for */
};

static void entry_free(gpointer data)
{
    Entry *entry = data;
    g_free((gpointer)entry->resolved.frames);
    g_free(entry);
}

SwoopResolver *swoop_resolver_new(SwoopProgram *program)
{
    SwoopResolver *self = g_atomic_rc_box_new0(SwoopResolver);
    self->program = swoop_program_ref(program);
    self->entries = g_hash_table_new_full(swoop_hash64, g_int64_equal, entry_free, NULL);
    self->by_key = g_ptr_array_new();
    for (gsize i = 0; i < G_N_ELEMENTS(self->callers); i++)
        self->callers[i] = g_ptr_array_new_with_free_func(g_free);
    self->definitions = g_new0(Definition, swoop_program_function_count(program));
    return self;
}

SwoopResolver *swoop_resolver_ref(SwoopResolver *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void resolver_clear(gpointer data)
{
    SwoopResolver *self = data;
    for (gsize i = 0; i < G_N_ELEMENTS(self->callers); i++)
        g_ptr_array_unref(self->callers[i]);
    g_ptr_array_unref(self->by_key);
    g_hash_table_unref(self->entries);
    g_free(self->definitions);
    g_clear_pointer(&self->idle_code, swoop_idle_code_free);
    swoop_program_unref(self->program);
}

void swoop_resolver_unref(SwoopResolver *self)
{
    g_atomic_rc_box_release_full(self, resolver_clear);
}

void swoop_resolver_define(SwoopResolver *self, const SwoopFunction *function,
                           SwoopLocation location)
{
    self->definitions[function->index] = (Definition){TRUE, location};
}

static SwoopLocation definition_of(SwoopResolver *self, const SwoopFunction *function)
{
    Definition *definition = &self->definitions[function->index];
    if (!definition->known)
        *definition = (Definition){TRUE, swoop_program_definition(self->program, function)};
    return definition->location;
}

static Entry *entry_at(SwoopResolver *self, guint64 address)
{
    Entry *entry = g_hash_table_lookup(self->entries, &address);
    if (entry == NULL) {
        guint64 known = swoop_program_unalias(self->program, address);
        entry = SWOOP_NEW(Entry, address,
                          {swoop_program_function_at(self->program, known), .address = known});
        g_hash_table_add(self->entries, entry);
    }
    return entry;
}

static SwoopResolved resolve(SwoopResolver *self, Entry *entry, SwoopDetail detail)
{
    SwoopResolved *resolved = &entry->resolved;
    if (resolved->function == NULL || resolved->detail >= detail)
        return *resolved;

    resolved->defined = definition_of(self, resolved->function);
    if (detail == SWOOP_DETAIL_LINES) {
        SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
        resolved->depth = swoop_program_frames_at(self->program, resolved->address, frames);
        resolved->frames = g_memdup2(frames, resolved->depth * sizeof frames[0]);
    }
    resolved->detail = detail;
    return *resolved;
}

SwoopResolved swoop_resolver_get(SwoopResolver *self, guint32 key, guint64 address,
                                 SwoopDetail detail)
{
    if (key >= self->by_key->len)
        g_ptr_array_set_size(self->by_key, (int)key + 1);
    if (self->by_key->pdata[key] == NULL)
        self->by_key->pdata[key] = entry_at(self, address);
    return resolve(self, self->by_key->pdata[key], detail);
}

SwoopIdleCode *swoop_resolver_idle_code(SwoopResolver *self)
{
    if (self->idle_code == NULL)
        self->idle_code = swoop_idle_code_new(self->program);
    return self->idle_code;
}

static gboolean is_handler(const SwoopFunction *function)
{
    return function != NULL && function->isr;
}

/* Of a frame in the stack of a handler's sample. Older sessions do not mark it, but there a return
 * address follows a call, and an interrupted instruction seldom seems to. */
static gboolean was_interrupted(SwoopResolver *self, const SwoopCaller *frame,
                                const SwoopFunction *callee)
{
    if (frame == NULL || frame->address == SWOOP_FRAME_CUT)
        return FALSE;
    if (frame->address & SWOOP_FRAME_INTERRUPTED)
        return TRUE;
    SwoopCallKind call = swoop_call_before(self->program, frame->address);
    return call == SWOOP_CALL_NONE || (call == SWOOP_CALL_POSSIBLE && is_handler(callee) &&
                                       !is_handler(frame->resolved.function));
}

const SwoopCaller *swoop_resolver_callers(SwoopResolver *self, const SwoopKeys *keys,
                                          const SwoopKey *key, SwoopDetail detail)
{
    if (key->callers == 0)
        return NULL;
    gboolean in_handler = key->exception > 1;
    /* A frame's caller has a lower number, so it is ready by the time that it is needed. */
    GPtrArray *callers = self->callers[2 * detail + in_handler];
    while (callers->len < key->callers) {
        SwoopStackFrame next = swoop_keys_get_frame(keys, callers->len + 1);
        SwoopCaller *caller = g_new0(SwoopCaller, 1);
        caller->caller = next.caller > 0 ? callers->pdata[next.caller - 1] : NULL;
        caller->address = next.address;
        if (next.address != SWOOP_FRAME_CUT) {
            guint64 call = swoop_call_address(next.address);
            caller->resolved = resolve(self, entry_at(self, call), detail);
            caller->address += caller->resolved.address - call;
        }
        if (in_handler && was_interrupted(self, caller->caller, caller->resolved.function))
            caller->caller = NULL;
        g_ptr_array_add(callers, caller);
    }
    const SwoopCaller *innermost = callers->pdata[key->callers - 1];
    return in_handler &&
                   was_interrupted(self, innermost, entry_at(self, key->address)->resolved.function)
               ? NULL
               : innermost;
}
