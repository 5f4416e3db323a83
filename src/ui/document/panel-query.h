/* SwoopLens: keeps a panel up to date with a document, and only while the panel can be seen.
 *
 * Ownership: it belongs to the panel, and goes with it. Threading: the main thread's.
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

typedef struct SwoopLens SwoopLens;

typedef struct {
    void (*show)(gpointer panel); /* the snapshot or the result is another now */
    SwoopLookFunc look;           /* NULL if the snapshot's profile and rows are enough */
    GDestroyNotify free_result;
} SwoopLensOps;

SwoopLens *swoop_lens_new(gpointer panel, SwoopDocument *document, const SwoopLensOps *ops);

/* Sets what `look` is given from now on. It takes a floating reference, and may be NULL. */
void swoop_lens_ask(SwoopLens *self, GVariant *request);

/* These two belong together, and last until `show` next returns. Each may be NULL. */
SwoopSnapshot *swoop_lens_snapshot(const SwoopLens *self);
gconstpointer swoop_lens_result(const SwoopLens *self);

/* Whether there is a session, but no word of it yet. A panel must not say that it is empty. */
gboolean swoop_lens_is_waiting(const SwoopLens *self);

/* Whether the result answers the last request. */
gboolean swoop_lens_is_current(const SwoopLens *self);
