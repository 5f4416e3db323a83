/* A profile's totals in a row, as many of them as fit. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

GtkWidget *swoop_stats_bar_new(SwoopDocument *document);
