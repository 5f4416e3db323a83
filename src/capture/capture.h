/* Getting a session: by recording, by reading a capture, or by opening a saved one. */
#pragma once

#include "capture/config.h"
#include "model/profile/profile.h"

/* Its functions may be NULL. They are called about four times a second, on the thread that runs the
 * capture, which takes in no samples meanwhile. */
typedef struct {
    void (*recorded)(SwoopSession *session, gpointer user_data); /* a probe or stream is live */
    void (*progressed)(double fraction, gpointer user_data);     /* a file; negative if unknown */
    gpointer user_data;
} SwoopObserver;

/* Blocks until the source ends or `stop` is cancelled, which ends a recording in good order but
 * makes the reading of a file fail. The source gets a thread of its own.
 *
 * A recording that fails after its first sample returns what it has, and sets `error` too. */
SwoopSession *swoop_capture_run(const SwoopConfig *config, const SwoopObserver *observer,
                                GCancellable *stop, GError **error);

/* Whether `path` is a saved session rather than a capture. */
gboolean swoop_capture_is_session(const char *path);

/* Returns those of `paths` that are ELF files, and sets `other` to the last that is not, if any. */
char **swoop_capture_sort_files(char **paths, const char **other);
