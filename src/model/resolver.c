#include "model/resolver.h"

typedef struct {
    gboolean known;
    SwoopResolved resolved;
} Slot;

typedef struct {
    gboolean known;
    SwoopLocation location;
} Definition;

struct SwoopResolver {
    SwoopProgram *program;
    GArray *slots;           /* by key */
    Definition *definitions; /* by function index */
};

SwoopResolver *swoop_resolver_new(SwoopProgram *program)
{
    SwoopResolver *self = g_atomic_rc_box_new0(SwoopResolver);
    self->program = swoop_program_ref(program);
    self->slots = g_array_new(FALSE, TRUE, sizeof(Slot));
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
    for (guint i = 0; i < self->slots->len; i++)
        g_free((gpointer)g_array_index(self->slots, Slot, i).resolved.frames);
    g_array_unref(self->slots);
    g_free(self->definitions);
    swoop_program_unref(self->program);
}

void swoop_resolver_unref(SwoopResolver *self)
{
    g_atomic_rc_box_release_full(self, resolver_clear);
}

static SwoopLocation definition_of(SwoopResolver *self, const SwoopFunction *function)
{
    Definition *definition = &self->definitions[function->index];
    if (!definition->known)
        *definition = (Definition){TRUE, swoop_program_definition(self->program, function)};
    return definition->location;
}

SwoopResolved swoop_resolver_get(SwoopResolver *self, guint32 key, guint64 address,
                                 SwoopDetail detail)
{
    if (key >= self->slots->len)
        g_array_set_size(self->slots, key + 1);
    Slot *slot = &g_array_index(self->slots, Slot, key);
    SwoopResolved *resolved = &slot->resolved;

    if (!slot->known)
        resolved->function = swoop_program_function_at(self->program, address);
    slot->known = TRUE;
    if (resolved->function == NULL || resolved->detail >= detail)
        return *resolved;

    resolved->defined = definition_of(self, resolved->function);
    if (detail == SWOOP_DETAIL_LINES) {
        SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
        resolved->depth = swoop_program_frames_at(self->program, address, frames);
        resolved->frames = g_memdup2(frames, resolved->depth * sizeof frames[0]);
    }
    resolved->detail = detail;
    return *resolved;
}
