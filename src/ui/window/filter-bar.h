/* The row of filters that apply to every panel: threads with their loads, the event, the CPU and
 * the time range. It hides itself while it has nothing to offer. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

GtkWidget *swoop_filter_bar_new(SwoopDocument *document);
