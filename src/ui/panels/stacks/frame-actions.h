/* What the panels that show stacks do with one step of them. */
#pragma once

#include "model/stacks/call-path.h"
#include "ui/document/document.h"

/* Its name, and what and where it is. */
char *swoop_step_describe(const SwoopStep *step);

gboolean swoop_step_has_place(const SwoopStep *step);

/* Does nothing for a step without a place. */
void swoop_step_reveal(const SwoopStep *step, SwoopDocument *document, SwoopView view);
