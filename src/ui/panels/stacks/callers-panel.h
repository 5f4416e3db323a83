/* The Callers panel: who calls the selected function, and what it calls. */
#pragma once

#include "ui/document/panel-query.h"

GtkWidget *swoop_callers_panel_new(SwoopDocument *document);
