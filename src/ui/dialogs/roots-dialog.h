#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

/* A window that edits and remembers where the project has its sources. The document must have a
 * snapshot. */
void swoop_roots_dialog_show(GtkWindow *parent, SwoopDocument *document);
