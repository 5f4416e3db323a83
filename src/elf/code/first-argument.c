#include "elf/code/first-argument.h"

#include "elf/code/instructions.h"
#include "elf/code/thumb-effect.h"
#include "elf/code/thumb.h"

#define REACH_BYTES 24 /* from the load of the constant to the call */

typedef struct {
    const SwoopProgram *program;
    const SwoopFunction *callee;
    GPtrArray *found;
    guint32 value;     /* the last constant that was put in r0, or 0 */
    guint64 loaded_at; /* the address of the instruction that did so */
} Search;

static void note_load(Search *self, guint64 address, guint16 first, guint16 second)
{
    gboolean moves_to_r0 = (second & 0x8F00) == 0;
    guint64 literals = (address + 4) & ~G_GUINT64_CONSTANT(3);
    if ((first & 0xFF00) == 0x4800) { /* LDR r0, literal */
        if (!swoop_program_read_word(self->program, literals + 4 * (guint64)(first & 0xFF),
                                     &self->value))
            self->value = 0;
    } else if (first == 0xF8DF && second >> 12 == 0) { /* its wide form */
        if (!swoop_program_read_word(self->program, literals + second, &self->value))
            self->value = 0;
    } else if ((first & 0xFBF0) == 0xF240 && moves_to_r0) { /* MOVW */
        self->value = swoop_thumb_immediate(first, second);
    } else if ((first & 0xFBF0) == 0xF2C0 && moves_to_r0) { /* MOVT */
        self->value = (self->value & 0xFFFF) | (guint32)swoop_thumb_immediate(first, second) << 16;
    } else {
        return;
    }
    self->loaded_at = address;
}

static void visit(gpointer data, const SwoopFunction *caller, guint64 address, guint16 first,
                  guint16 second)
{
    Search *self = data;
    SwoopEffect effect = swoop_thumb_effect(first, second);
    if (effect.kind != SWOOP_EFFECT_CALL && effect.kind != SWOOP_EFFECT_BRANCH) {
        note_load(self, address, first, second);
        return;
    }
    if (address + effect.amount == self->callee->address && self->value % 2 == 1 &&
        self->loaded_at >= caller->address && address - self->loaded_at <= REACH_BYTES) {
        const SwoopFunction *passed = swoop_program_function_at(self->program, self->value - 1);
        if (passed != NULL && passed->address == self->value - 1)
            g_ptr_array_add(self->found, (gpointer)passed);
    }
    self->value = 0;
}

GPtrArray *swoop_functions_passed_to(const SwoopProgram *program, const SwoopFunction *callee)
{
    Search search = {program, callee, g_ptr_array_new()};
    swoop_program_walk(program, visit, &search);
    return search.found;
}
