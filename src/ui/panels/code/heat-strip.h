/* SwoopHeatStrip: where the samples lie in a whole text, along its scrollbar. A click emits
 * "chosen" with a line: the hottest near the pointer, if one has samples. */
#pragma once

#include <gtk/gtk.h>

#define SWOOP_TYPE_HEAT_STRIP (swoop_heat_strip_get_type())
G_DECLARE_FINAL_TYPE(SwoopHeatStrip, swoop_heat_strip, SWOOP, HEAT_STRIP, GtkWidget)

SwoopHeatStrip *swoop_heat_strip_new(GtkTextView *view);

/* Keeps a reference to `heat`, an array of SwoopLineHeat. */
void swoop_heat_strip_set(SwoopHeatStrip *self, GArray *heat);
