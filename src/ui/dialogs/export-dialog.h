/* Exports what the window shows, in a format that the user picks. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

/* The document must have a snapshot. The outcome is a toast over `owner`. */
void swoop_export_dialog_show(GtkWidget *owner, SwoopDocument *document);
