#pragma once

#include <glib.h>

#define SWOOP_ERROR (swoop_error_quark())
GQuark swoop_error_quark(void);

typedef enum {
    SWOOP_ERROR_FAILED,
    SWOOP_ERROR_BAD_VALUE,
    SWOOP_ERROR_NO_TIME,
    SWOOP_ERROR_EXISTS,
    SWOOP_ERROR_DISK_FULL,
    SWOOP_ERROR_BUSY,
    SWOOP_ERROR_FOREIGN,
    SWOOP_ERROR_NEWER,
    SWOOP_ERROR_TRUNCATED,
    SWOOP_ERROR_DAMAGED,
    SWOOP_ERROR_SOURCE_MISSING,
    SWOOP_ERROR_SOURCE_UNSURE,
    SWOOP_ERROR_SOURCE_AMBIGUOUS,
    SWOOP_ERROR_TOO_LARGE,
} SwoopError;

/* Sets `error` and returns FALSE. */
gboolean swoop_fail(GError **error, SwoopError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same for a mistake in the options, which swoop-cli ends with the status for bad usage. */
gboolean swoop_refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets `error` to a copy of `failure`, if there is one. Returns whether there was none. */
gboolean swoop_pass_on(GError **error, const GError *failure);
