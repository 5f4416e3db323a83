#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

/* Whether its file is a capture that can be read again, even if that failed the first time. */
gboolean swoop_reading_dialog_applies(SwoopDocument *document);

/* Opens a window that asks for what a capture does not say, and reads it again. */
void swoop_reading_dialog_show(GtkWindow *parent, SwoopDocument *document);
