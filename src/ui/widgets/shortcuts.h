/* The one table of keys, which both binds them and fills the shortcuts window. */
#pragma once

#include <gtk/gtk.h>

typedef struct {
    const char *title;
    const char *keys;   /* NULL makes the row a heading */
    const char *action; /* NULL if a widget handles the keys; only then may there be several */
} SwoopShortcut;

extern const SwoopShortcut swoop_shortcuts[]; /* a row without a title ends it */

gboolean swoop_shortcut_acts_in(const SwoopShortcut *row, const char *prefix);

/* Binds the keys of the actions that begin with `prefix`, such as "source.", while the focus is
 * within `widget`. */
void swoop_shortcuts_attach(gpointer widget, const char *prefix);
