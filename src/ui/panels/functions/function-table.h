/* The panels that are a table: sortable, searchable, and tied to the document's selection. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

/* Functions, or their files. */
GtkWidget *swoop_functions_panel_new(SwoopDocument *document);

/* The lines of all files. */
GtkWidget *swoop_hotspots_panel_new(SwoopDocument *document);

/* Lets the widgets within `holder` use the table's actions, which are named "table.". */
void swoop_function_table_lend_actions(GtkWidget *table, GtkWidget *holder);
