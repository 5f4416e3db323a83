/* The Callers panel: who calls the selected function, and what it calls. */
#pragma once

#include "ui/lens.h"

GtkWidget *swoop_callers_panel_new(SwoopDocument *document);
