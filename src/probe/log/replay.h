/* Running the real drivers against a log, in place of a probe. */
#pragma once

#include <glib.h>

typedef struct {
    char probe[96]; /* its name, if it was opened */
    guint calls;
    guint failures; /* among them, as in the log */
} SwoopReplayed;

/* Repeats the log's calls, and gives the driver the log's replies. Fails at the first line where
 * the driver sends other bytes or comes to another result. */
gboolean swoop_probe_replay(const char *text, SwoopReplayed *replayed, GError **error);
