/* The Timeline panel. */
#pragma once

#include "ui/lens.h"

GtkWidget *swoop_timeline_panel_new(SwoopDocument *document);
