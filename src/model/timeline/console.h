/* The text that the firmware wrote, over ITM or RTT.
 *
 * Threading: made on the session's thread, and immutable after.
 */
#pragma once

#include "model/session/session.h"

typedef struct {
    gint64 time_ns; /* or SWOOP_NO_TIME */
    guint64 port;
    char *text; /* fit to show */
} SwoopConsoleLine;

typedef struct {
    GArray *lines; /* SwoopConsoleLine, oldest first */
    gint64 position;
} SwoopConsole;

/* The last `limit` lines of a range that came after an earlier answer's `position`; 0 is the start.
 * The session needs a store. */
SwoopConsole *swoop_console_new(SwoopSession *session, SwoopRange range, gint64 position,
                                guint limit, GError **error);
void swoop_console_free(SwoopConsole *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopConsole, swoop_console_free)
