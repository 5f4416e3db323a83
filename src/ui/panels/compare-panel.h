/* The open session beside a baseline: another file, or another range of it. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

GtkWidget *swoop_compare_panel_new(SwoopDocument *document);
