/* A comparison as the Compare panel shows it: the load, then tables or a flame graph. */
#pragma once

#include <gtk/gtk.h>

#include "model/compare/change-tree.h"
#include "ui/document/document.h"

GtkWidget *swoop_compare_view_new(SwoopDocument *document);

/* Borrows both. With a tree, of the side `drawn`, it shows that; a NULL comparison empties it. The
 * old ones must last until this returns. */
void swoop_compare_view_show(GtkWidget *view, const SwoopComparison *comparison,
                             const SwoopChangeTree *changes, SwoopSide drawn);
