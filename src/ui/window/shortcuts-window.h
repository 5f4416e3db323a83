#pragma once

#include <gtk/gtk.h>

/* Binds the keys of the "win." and "tiles." actions, which work wherever the focus is. */
void swoop_shortcuts_bind(GtkApplication *application);

void swoop_shortcuts_show(GtkWindow *parent);
