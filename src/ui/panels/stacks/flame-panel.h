/* The Flame Graph panel. */
#pragma once

#include "ui/document/panel-query.h"

GtkWidget *swoop_flame_panel_new(SwoopDocument *document);
