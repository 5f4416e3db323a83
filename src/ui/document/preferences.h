/* What the window remembers between runs, in swoop/ under the user's configuration folder.
 * Every window is a process, so each call reads the file afresh and changes only its own keys. */
#pragma once

#include <glib.h>

#define SWOOP_PREFERENCE_THEME "theme"   /* "light" or "dark"; unset follows the system */
#define SWOOP_PREFERENCE_EDITOR "editor" /* a command line, with {file} and {line} in it */

/* NULL if it is not set. Setting NULL or "" unsets it. */
char *swoop_preference_get(const char *key);
void swoop_preference_set(const char *key, const char *value);

/* The user's command that opens `path` at `line`; the path is never split or given to a shell.
 * NULL without an error if there is none, and the desktop's default should open the file. */
char **swoop_preferences_editor_argv(const char *path, guint line, GError **error);

/* A key file of that folder; it is empty if the file is missing or damaged. */
GKeyFile *swoop_preferences_load(const char *name);
void swoop_preferences_store(const char *name, GKeyFile *file);

/* A whole file of that folder, however an editor saved it; or NULL. */
char *swoop_preferences_read(const char *name);

/* Says on standard error, once, if it cannot. */
void swoop_preferences_write(const char *name, const char *text);
