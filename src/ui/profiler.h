/* SwoopProfiler: the band, over the function table and the code beside it. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document.h"

#define SWOOP_TYPE_PROFILER (swoop_profiler_get_type())
G_DECLARE_FINAL_TYPE(SwoopProfiler, swoop_profiler, SWOOP, PROFILER, GtkBox)

GtkWidget *swoop_profiler_panel_new(SwoopDocument *document);
