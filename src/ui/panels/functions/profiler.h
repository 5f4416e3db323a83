/* The Profiler panel: the band over the function table. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

GtkWidget *swoop_profiler_panel_new(SwoopDocument *document);
