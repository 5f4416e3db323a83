/* Writing a file without endangering the one that has its name: write a draft beside it, then
 * publish the draft in one step. */
#pragma once

#include <glib.h>

/* Whether `path` holds something that writing there would destroy. */
gboolean swoop_output_is_taken(const char *path);

/* Whether `path` may be written. */
gboolean swoop_output_check(const char *path, gboolean replace, GError **error);

/* Checks that `path` may be written, makes an empty draft, and returns the draft's path. It has
 * the permissions of any file that it is to replace. */
char *swoop_output_draft(const char *path, gboolean replace, GError **error);

gboolean swoop_output_publish(const char *draft, const char *path, gboolean replace,
                              GError **error);

/* Explains a failed write from its errno, and returns FALSE. */
gboolean swoop_output_fail(GError **error, const char *path, int code);

/* While a file is claimed, or until its descriptor is closed, no Swoop replaces it. */
void swoop_output_claim(int fd, gboolean claimed);

gboolean swoop_output_is_at(int fd, const char *path);

/* The name that an open file has by now, or NULL if it has none. */
char *swoop_output_path_of(int fd);

/* However the two are spelt, and whether or not the file exists yet. */
gboolean swoop_same_file(const char *a, const char *b);
