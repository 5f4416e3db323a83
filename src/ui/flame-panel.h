/* The Flame Graph panel. */
#pragma once

#include "ui/lens.h"

GtkWidget *swoop_flame_panel_new(SwoopDocument *document);
