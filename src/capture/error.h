#pragma once

#include <glib.h>

#define SWOOP_CAPTURE_ERROR (swoop_capture_error_quark())
GQuark swoop_capture_error_quark(void);

typedef enum {
    SWOOP_CAPTURE_ERROR_REFLASHED, /* the board now runs another build: record anew, with its ELF */
} SwoopCaptureError;
