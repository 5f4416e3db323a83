/* Recent sessions, and recordings that were never given a name. */
#pragma once

#include <gtk/gtk.h>

void swoop_history_add_recent(const char *path);
char **swoop_history_recent(void); /* newest first */

/* A new path under the user's state folder. */
char *swoop_history_new_unsaved(void);
gboolean swoop_history_is_unsaved(const char *path);

/* Newest first, leaving out those that another window is using. */
char **swoop_history_unsaved(void);

/* Leaves a recording out of that list while it waits to be discarded. */
void swoop_history_hide(const char *path, gboolean hidden);
void swoop_history_discard(const char *path);
