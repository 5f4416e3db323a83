/* SwoopDocument: the session in the window, and the worker that records, opens or saves it.
 *
 * Threading: use it on the main thread; it never blocks. It emits "changed" when its state,
 *   progress or error does, "updated" for a new snapshot, and "saved" with a GError or NULL;
 *   "filtered" when its query changes or its view freezes or thaws, and "reveal" with the new
 * place. Whoever changes the rules for finding sources emits "sources-changed".
 */
#pragma once

#include "capture/capture.h"
#include "ui/document/query-queue.h"

typedef enum {
    SWOOP_VIEW_NONE, /* open panels may follow the selection, but none is raised */
    SWOOP_VIEW_SOURCE,
    SWOOP_VIEW_DISASSEMBLY,
} SwoopView;

/* What is selected. It points into the program of the document's snapshot. */
typedef struct {
    const SwoopFunction *function; /* or NULL */
    SwoopLocation location;        /* its file is NULL if no line is meant */
    gboolean has_address;          /* of one instruction */
    guint64 address;
    SwoopView view; /* where the user asked to see it */
} SwoopPlace;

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

/* The one query that drives every panel. To change it, change a copy. A new session resets all of
 * the query but `of_busy`. */
const SwoopQuery *swoop_document_query(SwoopDocument *self);
void swoop_document_set_query(SwoopDocument *self, const SwoopQuery *query);
void swoop_document_set_range(SwoopDocument *self, SwoopRange range);

/* Holds the view while the recording goes on. It thaws when the recording ends. */
void swoop_document_set_frozen(SwoopDocument *self, gboolean frozen);
gboolean swoop_document_is_frozen(SwoopDocument *self);

const SwoopPlace *swoop_document_place(SwoopDocument *self);
void swoop_document_reveal(SwoopDocument *self, const SwoopPlace *place);

/* Reveals the function's hottest line, or its instructions if it has no lines. */
void swoop_document_reveal_function(SwoopDocument *self, const SwoopFunction *function,
                                    SwoopView view);

/* Panels ask through a SwoopPanelQuery. */
void swoop_document_ask(SwoopDocument *self, const SwoopPanelRequest *panel_request);

/* Has `func` called once with the session. The task fails if there is none. */
void swoop_document_run_task(SwoopDocument *self, GTask *task, SwoopSessionTaskFunc func);

/* While "saved" is emitted: "3 source files". */
char *swoop_document_describe_saved_sources(SwoopDocument *self);
