#pragma once

#include <gtk/gtk.h>

void swoop_preferences_dialog_show(GtkWindow *parent);

/* Light or dark, as the preference says. */
void swoop_apply_theme(void);
