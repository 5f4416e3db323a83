/* A button for each thread, which shows its load and filters by it. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

GtkWidget *swoop_thread_chips_new(SwoopDocument *document);
void swoop_thread_chips_show(GtkWidget *chips, const SwoopProfile *profile,
                             const SwoopQuery *query);
