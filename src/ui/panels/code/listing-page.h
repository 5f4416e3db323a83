/* The Disassembly panel: the selected function's instructions, with those of the selected line
 * marked. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

GtkWidget *swoop_disassembly_panel_new(SwoopDocument *document);
