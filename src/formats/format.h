/* The kinds of capture that Swoop reads. A new one is a file, and a row in format.c. */
#pragma once

#include "model/session.h"

#define SWOOP_FORMAT_ERROR (swoop_format_error_quark())
GQuark swoop_format_error_quark(void);

typedef enum {
    SWOOP_FORMAT_ERROR_UNKNOWN,
    SWOOP_FORMAT_ERROR_EMPTY,
} SwoopFormatError;

/* How much of a file swoop_format_detect() wants to see. */
#define SWOOP_FORMAT_HEAD_BYTES 4096

/* A reader is pushed bytes, does no I/O, and belongs to its session's thread. */
typedef struct {
    const char *id; /* stable: typed on the command line, and stored as the session's mode */
    gboolean (*recognise)(const guint8 *head, gsize size);
    gpointer (*open)(SwoopSession *session);

    /* `host_ns` is when the bytes arrived, or SWOOP_NO_TIME if they come from a file. */
    void (*push)(gpointer reader, const guint8 *bytes, gsize size, gint64 host_ns);

    /* Says that the next bytes do not follow on from the last. */
    void (*gap)(gpointer reader);

    /* Fails if the bytes turn out not to have been in this format. */
    gboolean (*finish)(gpointer reader, GError **error);
    void (*close)(gpointer reader);
} SwoopFormat;

extern const SwoopFormat swoop_format_swo;

const SwoopFormat *swoop_format_find(const char *id, GError **error);

/* The error says what the bytes look like instead. */
const SwoopFormat *swoop_format_detect(const guint8 *head, gsize size, GError **error);

/* Whether the bytes are all printable, in any encoding that has ASCII in it. */
gboolean swoop_format_is_text(const guint8 *head, gsize size);
