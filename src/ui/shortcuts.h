/* The one table of keys, which both binds them and fills the shortcuts window. */
#pragma once

#include <gtk/gtk.h>

/* Binds the keys of the "win." and "tiles." actions, which work wherever the focus is. */
void swoop_shortcuts_bind(GtkApplication *application);

/* Binds the keys of the actions that begin with `prefix`, such as "source.", while the focus is
 * within `widget`. */
void swoop_shortcuts_attach(gpointer widget, const char *prefix);

void swoop_shortcuts_show(GtkWindow *parent);
