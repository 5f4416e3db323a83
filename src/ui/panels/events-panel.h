/* The Events panel. */
#pragma once

#include "ui/document/panel-query.h"

GtkWidget *swoop_events_panel_new(SwoopDocument *document);
