/* SwoopLineTexts: the text of single source lines, for a table. A file is read in the background
 * when it is first asked for, and then this emits "changed". */
#pragma once

#include <glib-object.h>

#include "model/profile/profile.h"

#define SWOOP_TYPE_LINE_TEXTS (swoop_line_texts_get_type())
G_DECLARE_FINAL_TYPE(SwoopLineTexts, swoop_line_texts, SWOOP, LINE_TEXTS, GObject)

/* Without its indentation; "" if it is not known. It lasts until the next call. */
const char *swoop_line_texts_get(SwoopLineTexts *self, SwoopSources *sources, SwoopLocation line);

void swoop_line_texts_forget(SwoopLineTexts *self);
