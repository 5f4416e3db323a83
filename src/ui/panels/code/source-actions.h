/* Watching the variable and timing the function at a source view's cursor. */
#pragma once

#include "ui/document/document.h"
#include "ui/panels/code/code-view.h"

/* Gives the view the actions, their keys and their menu. `file` is interned. */
void swoop_source_actions_attach(SwoopCodeView *view, SwoopDocument *document, const char *file);
