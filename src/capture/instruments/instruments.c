#include "capture/instruments/instruments.h"

#include "base/error.h"
#include "elf/image/markers.h"
#include "swo/records/routes.h"

G_STATIC_ASSERT(SWOOP_MOST_WATCHES <= SWOOP_MOST_TRACED_VARIABLES);

static gboolean add_function(SwoopInstruments *self, const char *name, GError **error)
{
    g_autoptr(SwoopCallBounds) bounds = swoop_call_bounds_new(self->program, name, error);
    if (bounds == NULL)
        return FALSE;
    SWOOP_FOR_POINTERS (const SwoopCallBounds, other, self->functions)
        if (other->function == bounds->function)
            return TRUE;
    if (self->functions->len == SWOOP_MOST_TIMED_FUNCTIONS)
        return swoop_refuse(error,
                            "At most %d functions can be timed at once. Markers have no limit.",
                            SWOOP_MOST_TIMED_FUNCTIONS);
    g_ptr_array_add(self->functions, g_steal_pointer(&bounds));
    return TRUE;
}

SwoopInstruments *swoop_instruments_new(SwoopProgram *program, char *const *expressions,
                                        char *const *functions, gboolean by_halting, GError **error)
{
    g_autoptr(SwoopInstruments) self = g_atomic_rc_box_new(SwoopInstruments);
    *self = (SwoopInstruments){
        swoop_program_ref(program), swoop_watches_new(),
        g_ptr_array_new_with_free_func((GDestroyNotify)swoop_call_bounds_free), by_halting};
    for (; expressions != NULL && *expressions != NULL; expressions++)
        if (!swoop_watches_add(self->watches, program, *expressions, error))
            return NULL;
    for (; functions != NULL && *functions != NULL; functions++)
        if (!add_function(self, *functions, error))
            return NULL;

    SwoopKernel kernel;
    if ((self->functions->len > 0 || swoop_program_marker_ports(program) != 0) &&
        swoop_kernel_find(program, NULL, 0, &kernel, NULL))
        self->kernel = kernel;
    return g_steal_pointer(&self);
}

SwoopInstruments *swoop_instruments_ref(const SwoopInstruments *self)
{
    return g_atomic_rc_box_acquire((SwoopInstruments *)self);
}

static void instruments_clear(gpointer data)
{
    SwoopInstruments *self = data;
    g_ptr_array_unref(self->watches);
    g_ptr_array_unref(self->functions);
    swoop_program_unref(self->program);
}

void swoop_instruments_unref(SwoopInstruments *self)
{
    g_atomic_rc_box_release_full(self, instruments_clear);
}
