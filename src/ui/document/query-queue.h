/* SwoopOrders: what the window wants to know of a session, on its way to the session's thread.
 *
 * Threading: one thread at a time serves; the rest is for the main thread.
 */
#pragma once

#include <gio/gio.h>

#include "ui/document/snapshot.h"

typedef struct SwoopOrders SwoopOrders;

/* Runs on the session's thread, and must make the task return. */
typedef void (*SwoopErrandFunc)(GTask *task, SwoopSession *session, const SwoopSnapshot *snapshot);

SwoopOrders *swoop_orders_new(void);
void swoop_orders_free(SwoopOrders *self);

void swoop_orders_set_query(SwoopOrders *self, const SwoopQuery *query);
void swoop_orders_set_frozen(SwoopOrders *self, gboolean frozen);

/* Takes the place of the asker's last. A question without `look` only withdraws that one. */
void swoop_orders_ask(SwoopOrders *self, const SwoopQuestion *question);
void swoop_orders_add_errand(SwoopOrders *self, GTask *task, SwoopErrandFunc func);

/* Whether there are any that have not been served. */
gboolean swoop_orders_are_open(SwoopOrders *self);

/* While nobody serves: lets go of the last snapshot, and fails the errands. */
void swoop_orders_forget_session(SwoopOrders *self);

typedef enum {
    SWOOP_SESSION_UNCHANGED,
    SWOOP_SESSION_GROWING,
    SWOOP_SESSION_COMPLETE, /* it has changed for the last time */
} SwoopSessionChange;

/* NULL if there is nothing new to show. */
SwoopSnapshot *swoop_orders_serve(SwoopOrders *self, SwoopSession *session,
                                  SwoopSessionChange change, SwoopDetail detail);
