/* The Timeline panel. */
#pragma once

#include "ui/document/panel-query.h"

GtkWidget *swoop_timeline_panel_new(SwoopDocument *document);
