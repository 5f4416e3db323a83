/* The Console panel: the text that the firmware wrote. */
#pragma once

#include "ui/lens.h"

GtkWidget *swoop_console_panel_new(SwoopDocument *document);
