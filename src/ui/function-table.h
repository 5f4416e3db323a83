/* The panels that are a table: sortable, searchable, and tied to the document's selection. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document.h"

/* Functions, or their files. */
GtkWidget *swoop_functions_panel_new(SwoopDocument *document);

/* The lines of all files. */
GtkWidget *swoop_hotspots_panel_new(SwoopDocument *document);

/* The actions of either, which are named "table.", for widgets outside it. */
GActionGroup *swoop_function_table_actions(GtkWidget *table);
