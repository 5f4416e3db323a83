/* SwoopBand: a profile's totals in a row. Append buttons to it. */
#pragma once

#include <gtk/gtk.h>

#include "model/profile.h"

#define SWOOP_TYPE_BAND (swoop_band_get_type())
G_DECLARE_FINAL_TYPE(SwoopBand, swoop_band, SWOOP, BAND, GtkBox)

void swoop_band_show(SwoopBand *self, const SwoopProfile *profile);
