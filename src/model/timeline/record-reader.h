/* Reading every record that a query chooses, one stretch of time after another, so that a session
 * of any length takes little memory.
 *
 * Threading: runs on the session's thread. What a callback is given lasts until it returns.
 */
#pragma once

#include "model/profile/profile.h"

typedef struct {
    /* `site` is NULL for sleep. Its `samples` are not filled in. */
    void (*sample)(const SwoopKey *key, const SwoopSite *site, gint64 time_ns, guint64 weight,
                   gpointer data);
    void (*span)(const SwoopSpan *span, gpointer data);
    void (*mark)(const SwoopMark *mark, gpointer data);
    void (*counter)(const SwoopCounter *counter, gpointer data);

    /* All that begins before `time_ns` has been given, and no span still to come waits for longer
     * than `longest_wait_ns`. FALSE stops the replay. */
    gboolean (*reached)(gint64 time_ns, gint64 longest_wait_ns, gpointer data);
    gpointer data;

    /* Each variable's come in order. It is also told of those that are not `chosen`, since each
     * ends the value before it. */
    void (*reading)(const SwoopVariableInfo *variable, const SwoopReading *reading, gboolean chosen,
                    gpointer data);
} SwoopRecordReader;

/* Goes by the query of `profile`, which is the session's. The session needs time and a store. */
gboolean swoop_session_read_records(SwoopSession *session, const SwoopProfile *profile,
                                    const SwoopRecordReader *replay, GError **error);
