/* Marking code as idle from the window. Marks are saved with the session, and remembered for the
 * firmware's later recordings. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

/* Adds the marks, or takes them away. `widget` is where a failure to save them is told. */
void swoop_mark_idle(gpointer widget, SwoopDocument *document, char **marks, gboolean idle);

/* On the session's thread: gives a new session the marks that its firmware had before. */
void swoop_recall_idle_marks(SwoopSession *session);
