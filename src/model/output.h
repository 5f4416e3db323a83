/* Writing a file without endangering the one that has its name: write a draft beside it, then
 * publish the draft in one step. */
#pragma once

#include <glib.h>

/* Whether `path` holds something that writing there would destroy. */
gboolean swoop_output_is_taken(const char *path);

/* Checks that `path` may be written, makes an empty draft, and returns the draft's path. */
char *swoop_output_draft(const char *path, gboolean replace, GError **error);

gboolean swoop_output_publish(const char *draft, const char *path, gboolean replace,
                              GError **error);

/* Explains a failed write from its errno, and returns FALSE. */
gboolean swoop_output_fail(GError **error, const char *path, int code);

gboolean swoop_same_file(const char *a, const char *b);
