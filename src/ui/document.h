/* SwoopDocument: the session in the window, and the worker that records, opens or saves it.
 *
 * Threading: use it on the main thread; it never blocks. It emits "changed" when its state,
 *   progress or error does, "updated" for a new snapshot, and "saved" with a GError or NULL.
 */
#pragma once

#include "capture/capture.h"
#include "model/rows.h"

/* Immutable, and reference counted. */
typedef struct {
    SwoopProfile *profile;
    GArray *functions;  /* SwoopRow */
    gboolean has_lines; /* the first of a session comes sooner by going without */
    char **problems;    /* of the ELF */
} SwoopSnapshot;

SwoopSnapshot *swoop_snapshot_ref(SwoopSnapshot *self);
void swoop_snapshot_unref(SwoopSnapshot *self);

/* Makes `*slot` hold a reference to `snapshot`, which may be NULL. */
void swoop_snapshot_set(SwoopSnapshot **slot, SwoopSnapshot *snapshot);

typedef enum {
    SWOOP_DOCUMENT_IDLE,
    SWOOP_DOCUMENT_OPENING,
    SWOOP_DOCUMENT_RECORDING,
    SWOOP_DOCUMENT_SAVING,
} SwoopDocumentState;

#define SWOOP_TYPE_DOCUMENT (swoop_document_get_type())
G_DECLARE_FINAL_TYPE(SwoopDocument, swoop_document, SWOOP, DOCUMENT, GObject)

/* Opens the config's file, or else records, to an unsaved file. Work under way is stopped first. */
void swoop_document_start(SwoopDocument *self, const SwoopConfig *config);

/* Ends a recording; cancels opening or saving. */
void swoop_document_stop(SwoopDocument *self);

/* While recording, this takes place when the recording stops. */
void swoop_document_save_as(SwoopDocument *self, const char *path, gboolean replace,
                            gboolean with_sources);

/* Forgets the session and any error. It must be idle. */
void swoop_document_close(SwoopDocument *self);

SwoopDocumentState swoop_document_state(SwoopDocument *self);
const SwoopConfig *swoop_document_config(SwoopDocument *self);
SwoopSnapshot *swoop_document_snapshot(SwoopDocument *self); /* or NULL */
const GError *swoop_document_error(SwoopDocument *self);     /* or NULL */
double swoop_document_progress(SwoopDocument *self);         /* negative if unknown */

/* The session's file, else the capture that it was read from, else NULL. */
const char *swoop_document_path(SwoopDocument *self);
