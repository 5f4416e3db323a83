/* Changing which runs and values the document's query keeps. */
#pragma once

#include "ui/document/document.h"

/* The runs of a name that took longer than a time, which may be 0. A `name` of NULL chooses none.
 */
void swoop_document_choose_runs(SwoopDocument *document, const char *name, gint64 longer_than_ns);

/* Adds a condition on a variable, in place of those on it that would leave nothing together with
 * it: all of them for one value, and else the one value and the bound on the same side. */
void swoop_document_add_condition(SwoopDocument *document, const char *name, char sign,
                                  const char *value);
void swoop_document_remove_condition(SwoopDocument *document, const char *text);
