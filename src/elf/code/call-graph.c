#include "elf/code/call-graph.h"

#include "elf/code/instructions.h"
#include "elf/code/thumb-effect.h"
#include "elf/code/thumb.h"
#include "elf/image/image-private.h"
#include "elf/object/range-map.h"

typedef struct {
    guint callee;
    guint next; /* the same caller's next call plus one, or 0 */
} Call;

typedef struct {
    guint first_call; /* plus one, or 0 */
    guint references; /* calls, and places that hold its address */
} Node;

struct SwoopCallGraph {
    const SwoopProgram *program;
    Node *nodes;
    GArray *calls;
    guint8 moved[(G_MAXUINT16 + 1) / 8]; /* a bit for each constant of a MOVW */
};

static const SwoopFunction *entry_at(const SwoopCallGraph *self, guint64 address)
{
    const SwoopFunction *function = swoop_program_function_at(self->program, address);
    return function != NULL && function->address == address ? function : NULL;
}

static void add_call(SwoopCallGraph *self, const SwoopFunction *caller, guint64 target)
{
    const SwoopFunction *callee = target != caller->address ? entry_at(self, target) : NULL;
    if (callee == NULL)
        return;
    g_array_append_vals(self->calls, &(Call){callee->index, self->nodes[caller->index].first_call},
                        1);
    self->nodes[caller->index].first_call = self->calls->len;
    self->nodes[callee->index].references++;
}

static void note_movw(SwoopCallGraph *self, guint first, guint second)
{
    if ((first & 0xFBF0) != 0xF240 || second & 0x8000)
        return;
    guint constant = swoop_thumb_immediate(first, second);
    self->moved[constant / 8] |= 1U << constant % 8;
}

static void add_instruction(gpointer self, const SwoopFunction *caller, guint64 address,
                            guint16 first, guint16 second)
{
    SwoopEffect effect = swoop_thumb_effect(first, second);
    /* Padding between functions may hold anything, and much of it reads as a short branch. */
    gboolean is_credible = !caller->is_section || swoop_thumb_size(first) == 4;
    if (is_credible && effect.amount != 0 &&
        (effect.kind == SWOOP_EFFECT_CALL || effect.kind == SWOOP_EFFECT_BRANCH ||
         effect.kind == SWOOP_EFFECT_BRANCH_IF))
        add_call(self, caller, address + effect.amount);
    note_movw(self, first, second);
}

static void add_pointers(SwoopCallGraph *self, const SwoopObject *object, gint64 offset)
{
    SWOOP_FOR_ARRAY (const SwoopMappedRange, range, object->memory) {
        guint32 word;
        for (guint64 at = (range->start + 3) / 4 * 4;
             at < range->end && swoop_object_read_word(object, at, &word); at += 4) {
            const SwoopFunction *function =
                word % 2 == 1 ? entry_at(self, (guint64)word - 1 + offset) : NULL;
            if (function != NULL)
                self->nodes[function->index].references++;
        }
    }
}

SwoopCallGraph *swoop_call_graph_new(const SwoopProgram *program)
{
    SwoopCallGraph *self = g_new0(SwoopCallGraph, 1);
    self->program = program;
    self->nodes = g_new0(Node, swoop_program_function_count(program) + 1);
    self->calls = g_array_new(FALSE, FALSE, sizeof(Call));
    for (guint i = 0; i < swoop_program_image_count(program); i++) {
        gint64 offset;
        const SwoopImage *image = swoop_program_image(program, i, &offset);
        if (image->object->arm)
            add_pointers(self, image->object, offset);
    }
    swoop_program_walk(program, add_instruction, self);
    /* Clang builds an address from two halves, of which the lower is evidence enough. */
    for (guint i = 0; i < swoop_program_function_count(program); i++) {
        guint16 low = swoop_program_function(program, i)->address | 1;
        self->nodes[i].references += self->moved[low / 8] >> low % 8 & 1;
    }
    return self;
}

void swoop_call_graph_free(SwoopCallGraph *self)
{
    g_array_unref(self->calls);
    g_free(self->nodes);
    g_free(self);
}

void swoop_call_graph_spread(const SwoopCallGraph *self, SwoopCallees callees, guint8 *flags,
                             guint8 from, guint8 to)
{
    guint count = swoop_program_function_count(self->program), queued = 0;
    g_autofree guint *queue = g_new(guint, count + 1);
    g_autofree guint *calls_seen = g_new0(guint, count + 1);
    for (guint i = 0; i < count; i++) {
        if (flags[i] & from) {
            flags[i] |= to;
            queue[queued++] = i;
        }
    }
    for (guint i = 0; i < queued; i++) {
        for (guint next = self->nodes[queue[i]].first_call; next != 0;) {
            Call call = g_array_index(self->calls, Call, next - 1);
            next = call.next;
            gboolean is_private = ++calls_seen[call.callee] == self->nodes[call.callee].references;
            if (!(flags[call.callee] & to) && (is_private || callees == SWOOP_CALLEES_ALL)) {
                flags[call.callee] |= to;
                queue[queued++] = call.callee;
            }
        }
    }
}
