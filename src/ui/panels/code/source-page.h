/* A source file's tab: its text and samples, or else the counts alone and a way to locate it. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

/* `file` is the path in the ELF. */
GtkWidget *swoop_source_panel_new(SwoopDocument *document, const char *file);
