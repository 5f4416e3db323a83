/* SwoopHeatGutter: each line's samples, over a bar, beside the text. */
#pragma once

#include <gtksourceview/gtksource.h>

#include "model/heat.h"

#define SWOOP_TYPE_HEAT_GUTTER (swoop_heat_gutter_get_type())
G_DECLARE_FINAL_TYPE(SwoopHeatGutter, swoop_heat_gutter, SWOOP, HEAT_GUTTER,
                     GtkSourceGutterRendererText)

/* Keeps a reference to `heat`, an array of SwoopLineHeat. */
void swoop_heat_gutter_set(SwoopHeatGutter *self, GArray *heat);

/* What a screen reader says of a line (from 1), and its tooltip. NULL if it has no samples. */
char *swoop_heat_gutter_describe(SwoopHeatGutter *self, guint line);
