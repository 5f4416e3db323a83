/* A session on disk: one SQLite file, described in docs/session-format.md. */
#pragma once

#include "model/session/session.h"

#define SWOOP_SESSION_SUFFIX ".swoop"

typedef enum {
    SWOOP_SAVE_REPLACE = 1 << 0,
    SWOOP_SAVE_NO_SOURCES = 1 << 1,
    SWOOP_SAVE_LIVE = 1 << 2, /* it cannot be made again, so it goes elsewhere if need be */
} SwoopSaveFlags;

/* Gives an empty session a file, which stays a hidden draft until it is published. A NULL `path`
 * makes a temporary one, which is enough for time ranges. */
gboolean swoop_session_create_file(SwoopSession *self, const char *path, SwoopSaveFlags flags,
                                   GError **error);

/* Makes all that was added so far survive a crash. After an error the file keeps what the last
 * flush wrote, and takes no more. These three do nothing to a session without a file. */
gboolean swoop_session_flush(SwoopSession *self, GError **error);

/* Flushes, and gives a draft its final name. */
gboolean swoop_session_publish(SwoopSession *self, GError **error);

/* Publishes, with the file marked as complete. Nothing may be added afterwards. */
gboolean swoop_session_finish(SwoopSession *self, GError **error);

/* Whether a write has failed. Cheap, so that an import can stop early. */
gboolean swoop_session_check_file(SwoopSession *self, GError **error);

/* Once it is finished: moves a recording that had to go elsewhere into its own file. If that fails,
 * it is whole where it is, and the error says where. */
gboolean swoop_session_return_home(SwoopSession *self, GError **error);

/* Where recordings lie that have no name yet. */
char *swoop_unsaved_folder(void);

/* NULL unless the session has a published file. */
const char *swoop_session_path(const SwoopSession *self);

/* Copies a finished or opened session to a new file, which then is the session's. */
gboolean swoop_session_save_as(SwoopSession *self, const char *path, SwoopSaveFlags flags,
                               GCancellable *cancellable, GError **error);

/* Brings the idle marks in the session's file up to date, even in one that was opened. A failure,
 * as with a read-only file, leaves both the file and the session as they were. */
gboolean swoop_session_save_idle_marks(SwoopSession *self, GError **error);

/* The same for its deadlines. */
gboolean swoop_session_save_deadlines(SwoopSession *self, GError **error);

/* Whether a file that starts with these bytes should go to swoop_session_open(). */
gboolean swoop_session_sniff(const guint8 *head, gsize size);

/* Changes the file only to recover it from a crash. A `program` takes the place of the stored
 * images; NULL uses those. */
SwoopSession *swoop_session_open(const char *path, SwoopProgram *program, GCancellable *cancellable,
                                 GError **error);
