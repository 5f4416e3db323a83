/* Opening a source file in the user's editor: the one in Preferences, else $VISUAL, else the
 * desktop's. No shell ever sees the path. */
#pragma once

#include <gtk/gtk.h>

#include "model/profile/profile.h"

/* Finds the file in the background. A failure is shown as a toast over `widget`. */
void swoop_editor_open(gpointer widget, SwoopSources *sources, SwoopLocation line);
