/* Writing the Variables panel's table, or one variable's readings, to a CSV file. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

/* Asks for a file. `name` is NULL for the table. Both honour the document's query. */
void swoop_variables_export(GtkWidget *owner, SwoopDocument *document, const char *name);
