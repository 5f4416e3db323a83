/* SwoopQueryQueue: what the window wants to know of a session, on its way to the session's thread.
 *
 * Threading: one thread at a time serves; the rest is for the main thread.
 */
#pragma once

#include <gio/gio.h>

#include "ui/document/snapshot.h"

typedef struct SwoopQueryQueue SwoopQueryQueue;

/* Runs on the session's thread, and must make the task return. */
typedef void (*SwoopSessionTaskFunc)(GTask *task, SwoopSession *session,
                                     const SwoopSnapshot *snapshot);

SwoopQueryQueue *swoop_query_queue_new(void);
void swoop_query_queue_free(SwoopQueryQueue *self);

void swoop_query_queue_set_query(SwoopQueryQueue *self, const SwoopQuery *query);
void swoop_query_queue_set_frozen(SwoopQueryQueue *self, gboolean frozen);

/* Replaces the asker's last request. A request without `compute` only withdraws the last one. */
void swoop_query_queue_ask(SwoopQueryQueue *self, const SwoopPanelRequest *panel_request);
void swoop_query_queue_add_task(SwoopQueryQueue *self, GTask *task, SwoopSessionTaskFunc func);

/* Whether a new query, request or task waits to be served. */
gboolean swoop_query_queue_has_work(SwoopQueryQueue *self);

/* While nobody serves: lets go of the last snapshot, and fails the tasks. */
void swoop_query_queue_forget_session(SwoopQueryQueue *self);

typedef enum {
    SWOOP_SESSION_UNCHANGED,
    SWOOP_SESSION_GROWING,
    SWOOP_SESSION_COMPLETE, /* it has changed for the last time */
} SwoopSessionChange;

/* NULL if there is nothing new to show. */
SwoopSnapshot *swoop_query_queue_serve(SwoopQueryQueue *self, SwoopSession *session,
                                       SwoopSessionChange change, SwoopDetail detail);
