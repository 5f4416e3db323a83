/* Paths from any system, as lists of names. */
#pragma once

#include <glib.h>

/* Splits at both slashes and folds away "." and "..". An absolute path's first name is "/" or its
 * drive ("C:"). */
GPtrArray *swoop_path_split(const char *path);

/* The names from `first` up to `end`, with forward slashes; "." if there are none. */
char *swoop_path_join(GPtrArray *names, guint first, guint end);

gboolean swoop_path_is_absolute(GPtrArray *names);

/* A form in which names are equal if they differ only in letter case or Unicode composition. */
char *swoop_path_fold(const char *name);
gboolean swoop_path_names_match(const char *a, const char *b);

/* Whether all the names of `tail` match the last ones of `path`. */
gboolean swoop_path_ends_in(const char *path, const char *tail);

/* How many names match at the end of both paths. `exact` may be NULL; it is set to how many of
 * those match in case too. */
guint swoop_path_common_tail(GPtrArray *a, GPtrArray *b, guint *exact);
