#pragma once

#include <gtk/gtk.h>

void swoop_preferences_dialog_show(GtkWindow *parent);
