/* The Console panel: the text that the firmware wrote. */
#pragma once

#include "ui/document/panel-query.h"

GtkWidget *swoop_console_panel_new(SwoopDocument *document);
