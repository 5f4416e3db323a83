/* SwoopHeatGutter: each line's samples, over a bar, beside the text. */
#pragma once

#include <gtksourceview/gtksource.h>

#include "model/annotation/heat.h"

/* Of a line's own samples, and of those in what it calls. Orange and blue, which differ for
 * colour-blind readers too. */
#define SWOOP_OWN_HEAT(alpha) ((GdkRGBA){1.0F, 0.47F, 0.0F, alpha})
#define SWOOP_CALLED_HEAT(alpha) ((GdkRGBA){0.38F, 0.63F, 0.92F, alpha})

#define SWOOP_TYPE_HEAT_GUTTER (swoop_heat_gutter_get_type())
G_DECLARE_FINAL_TYPE(SwoopHeatGutter, swoop_heat_gutter, SWOOP, HEAT_GUTTER,
                     GtkSourceGutterRenderer)

/* Keeps a reference to `heat`, an array of SwoopLineHeat. With a `whole` above 0, the weight of all
 * samples, it shows each line's share beside that in the ordinary runs. */
void swoop_heat_gutter_set(SwoopHeatGutter *self, GArray *heat, double whole);
