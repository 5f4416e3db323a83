/* SwoopFolders: finds files whatever the letter case of their path.
 *
 * A folder is listed at most once a second, since a session may look for a thousand files that are
 * all missing from the same few. Threading: any thread may use it.
 */
#pragma once

#include <glib.h>

typedef struct SwoopFolders SwoopFolders;

SwoopFolders *swoop_folders_new(void);
void swoop_folders_free(SwoopFolders *self);

/* Adds to `found` the regular files at `folder` followed by the names from `first` on. Where a name
 * is not there as spelt, other letter cases are tried. */
void swoop_folders_find(SwoopFolders *self, const char *folder, GPtrArray *names, guint first,
                        GPtrArray *found);
