/* SwoopProfiler: the banners and the band, over the function table and the code beside it. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document.h"

#define SWOOP_TYPE_PROFILER (swoop_profiler_get_type())
G_DECLARE_FINAL_TYPE(SwoopProfiler, swoop_profiler, SWOOP, PROFILER, GtkBox)

void swoop_profiler_show(SwoopProfiler *self, SwoopSnapshot *snapshot, const GError *error);
void swoop_profiler_reload_sources(SwoopProfiler *self);
