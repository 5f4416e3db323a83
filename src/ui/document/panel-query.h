/* SwoopPanelQuery: keeps a panel up to date with a document, and only while the panel can be seen.
 *
 * Ownership: it belongs to the panel, and goes with it. Threading: the main thread's.
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

typedef struct SwoopPanelQuery SwoopPanelQuery;

/* Calls `show` whenever the snapshot or the result has changed. `compute` and `free_result` are
 * NULL if the snapshot's profile and rows are enough. */
SwoopPanelQuery *swoop_panel_query_new(gpointer panel, SwoopDocument *document,
                                       void (*show)(gpointer panel), SwoopComputeFunc compute,
                                       GDestroyNotify free_result);

/* Sets what `compute` is given from now on. It takes a floating reference, and may be NULL. */
void swoop_panel_query_ask(SwoopPanelQuery *self, GVariant *request);

/* These two belong together, and last until `show` next returns. Each may be NULL. */
SwoopSnapshot *swoop_panel_query_snapshot(const SwoopPanelQuery *self);
gconstpointer swoop_panel_query_result(const SwoopPanelQuery *self);

/* Whether there is a session, but no result yet. The panel must not say that it is empty then. */
gboolean swoop_panel_query_is_waiting(const SwoopPanelQuery *self);

/* Whether the result answers the last request. */
gboolean swoop_panel_query_is_current(const SwoopPanelQuery *self);
