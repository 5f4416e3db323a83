/* Colours and text for the widgets that draw themselves. */
#pragma once

#include <adwaita.h>

/* These stay apart for people who cannot tell red from green. */
#define SWOOP_SERIES_COLOURS 6

GdkRGBA swoop_series_colour(guint index);
GdkRGBA swoop_text_colour(gpointer widget, float alpha);

/* One of the theme's, such as "accent_bg_color". */
GdkRGBA swoop_theme_colour(gpointer widget, const char *name, float alpha);
GdkRGBA swoop_mix_colours(GdkRGBA from, GdkRGBA to, float part);
gboolean swoop_theme_is_dark(void);

void swoop_paint_box(cairo_t *cr, GdkRGBA colour, double x, double y, double width, double height);

/* A layout for one line of small text, which is shortened to fit. */
PangoLayout *swoop_small_layout_new(gpointer widget);

/* Centred on `y`. `x` is its left end, or with a negative `room` its right end. Returns its width.
 */
double swoop_paint_text(cairo_t *cr, PangoLayout *layout, GdkRGBA colour, const char *text,
                        double x, double y, double room);

/* For a "query-tooltip" handler: takes `text`, which may be NULL, and says whether to show it. */
gboolean swoop_tooltip_take(GtkTooltip *tooltip, char *text);
