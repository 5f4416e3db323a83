/* The entry in which the runs of a name are given a deadline, which the session keeps. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

GtkWidget *swoop_deadline_entry_new(SwoopDocument *document);

/* What the user is typing stays, unless the name is another. */
void swoop_deadline_entry_show(GtkWidget *entry, const char *name, gint64 deadline_ns);
