#pragma once

#include <gtk/gtk.h>

#include "ui/document/options-model.h"

/* Opens a window with every choice but the source. `in_session` adds what only makes sense while a
 * profile is shown: the mode, which the start page has, and applying the images to it. */
void swoop_options_dialog_show(GtkWindow *parent, SwoopOptionsModel *options, gboolean in_session);
