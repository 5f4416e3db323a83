/* SwoopShareBar: a plain bar whose length changes without a new layout. */
#pragma once

#include <gtk/gtk.h>

#define SWOOP_TYPE_SHARE_BAR (swoop_share_bar_get_type())
G_DECLARE_FINAL_TYPE(SwoopShareBar, swoop_share_bar, SWOOP, SHARE_BAR, GtkWidget)

/* The bar is solid up to `certain`, and pale from there to `possible`. */
void swoop_share_bar_set_range(SwoopShareBar *self, double certain, double possible);
