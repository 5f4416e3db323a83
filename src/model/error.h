#pragma once

#include <glib.h>

#define SWOOP_MODEL_ERROR (swoop_model_error_quark())
GQuark swoop_model_error_quark(void);

typedef enum {
    SWOOP_MODEL_ERROR_FAILED,
    SWOOP_MODEL_ERROR_BAD_VALUE,
    SWOOP_MODEL_ERROR_NO_TIME,
    SWOOP_MODEL_ERROR_EXISTS,
    SWOOP_MODEL_ERROR_DISK_FULL,
    SWOOP_MODEL_ERROR_BUSY,
    SWOOP_MODEL_ERROR_FOREIGN,
    SWOOP_MODEL_ERROR_NEWER,
    SWOOP_MODEL_ERROR_TRUNCATED,
    SWOOP_MODEL_ERROR_DAMAGED,
    SWOOP_MODEL_ERROR_SOURCE_MISSING,
    SWOOP_MODEL_ERROR_SOURCE_UNSURE,
    SWOOP_MODEL_ERROR_SOURCE_AMBIGUOUS,
    SWOOP_MODEL_ERROR_TOO_LARGE,
} SwoopModelError;

/* Sets `error` and returns FALSE. */
gboolean swoop_model_fail(GError **error, SwoopModelError code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
