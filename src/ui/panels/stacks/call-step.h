/* What the panels that show stacks do with one step of them. */
#pragma once

#include "model/stacks/call-path.h"
#include "ui/document/document.h"

/* Its name, and what and where it is. */
char *swoop_call_step_describe(const SwoopCallStep *step);

gboolean swoop_call_step_has_place(const SwoopCallStep *step);

/* Does nothing for a step without a place. */
void swoop_call_step_reveal(const SwoopCallStep *step, SwoopDocument *document, SwoopView view);
