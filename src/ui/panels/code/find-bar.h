/* SwoopFindBar: finds text in a source view, selects each match in turn, and emits "found". */
#pragma once

#include <adwaita.h>
#include <gtksourceview/gtksource.h>

#define SWOOP_TYPE_FIND_BAR (swoop_find_bar_get_type())
G_DECLARE_FINAL_TYPE(SwoopFindBar, swoop_find_bar, SWOOP, FIND_BAR, GtkBox)

/* Before anything else, and whenever the view is replaced. */
void swoop_find_bar_set_view(SwoopFindBar *self, GtkTextView *view);

/* It starts with the selected words, if there are any. */
void swoop_find_bar_open(SwoopFindBar *self);
void swoop_find_bar_step(SwoopFindBar *self, gboolean forwards);
