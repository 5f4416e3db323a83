/* A small input for each importer, with how many samples it holds. */
#pragma once

#include <glib.h>

typedef struct {
    const char *id;
    const char *bytes;
    gsize size;
    guint64 samples;
} Input;

/* It ends with a NULL id. */
extern const Input inputs[];
