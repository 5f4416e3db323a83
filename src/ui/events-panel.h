/* The Events panel. */
#pragma once

#include "ui/lens.h"

GtkWidget *swoop_events_panel_new(SwoopDocument *document);
