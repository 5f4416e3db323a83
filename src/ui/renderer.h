/* The choice of GTK's renderer. */
#pragma once

#include <gtk/gtk.h>

/* Chooses Cairo where OpenGL is done in software, unless GSK_RENDERER names a renderer. To be
 * called before the first window is shown. */
void swoop_choose_renderer(GdkDisplay *display);
