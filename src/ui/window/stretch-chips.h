/* The filter bar's chips for the chosen runs and for each condition. A click removes one. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

GtkWidget *swoop_stretch_chips_new(SwoopDocument *document);

/* Returns whether there are any. */
gboolean swoop_stretch_chips_show(GtkWidget *chips, const SwoopSnapshot *snapshot,
                                  const SwoopQuery *query);
