/* The menu item that begins or ends the timing of a function. */
#pragma once

#include <gtk/gtk.h>

/* Makes `section` hold that item alone. */
void swoop_timing_menu_update(GMenu *section, const char *action, gboolean is_timed);
