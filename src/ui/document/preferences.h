/* What the window remembers between runs, in swoop/ under the user's configuration folder.
 * Every window is a process, so a file there is read afresh before it is changed. */
#pragma once

#include <gio/gio.h>

/* The keys are in data/app.swoop.Swoop.gschema.xml. Open them once, before they are first used. */
gboolean swoop_preferences_open(GError **error);
GSettings *swoop_preferences(void);

/* The "editor" setting's command that opens `path` at `line`; the path is never split or given to a
 * shell. NULL without an error if the setting is empty. */
char **swoop_editor_argv(const char *setting, const char *path, guint line, GError **error);

/* A key file of that folder; it is empty if the file is missing or damaged. */
GKeyFile *swoop_preferences_load(const char *name);
void swoop_preferences_store(const char *name, GKeyFile *file);

/* A whole file of that folder, however an editor saved it; or NULL. */
char *swoop_preferences_read(const char *name);

/* Says on standard error, once, if it cannot. */
void swoop_preferences_write(const char *name, const char *text);
