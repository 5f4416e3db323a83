#include "ui/panels/stacks/call-step.h"

char *swoop_call_step_describe(const SwoopCallStep *step)
{
    GString *text = g_string_new(step->name);
    if (step->kind == SWOOP_CALL_STEP_INLINED)
        g_string_append_printf(text, ", inlined into %s", step->function->short_name);
    else if (step->kind == SWOOP_CALL_STEP_FUNCTION && step->function->isr)
        g_string_append(text, ", an interrupt handler");
    else if (step->kind == SWOOP_CALL_STEP_THREAD)
        g_string_append(text, ", a thread");
    else if (step->kind == SWOOP_CALL_STEP_CUT)
        g_string_append(text, "\nThe callers beyond this point could not be found");
    if (step->defined.file != NULL) {
        g_autofree char *name = g_path_get_basename(step->defined.file);
        g_string_append_printf(text, " (%s:%u)", name, step->defined.line);
    }
    return g_string_free(text, FALSE);
}

gboolean swoop_call_step_has_place(const SwoopCallStep *step)
{
    return step->function != NULL || step->at.file != NULL;
}

void swoop_call_step_reveal(const SwoopCallStep *step, SwoopDocument *document, SwoopView view)
{
    if (step->at.file != NULL)
        swoop_document_reveal(document, &(SwoopPlace){step->function, step->at, .view = view});
    else if (step->function != NULL)
        swoop_document_reveal_function(document, step->function, view);
}
