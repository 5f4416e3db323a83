/* SwoopFormat: a kind of capture that Swoop reads. A new one is a file, and a row in detect.c. */
#pragma once

#include "model/session/session.h"

#define SWOOP_FORMAT_ERROR (swoop_format_error_quark())
GQuark swoop_format_error_quark(void);

typedef enum {
    SWOOP_FORMAT_ERROR_UNKNOWN,
    SWOOP_FORMAT_ERROR_EMPTY,
} SwoopFormatError;

/* What the user knows and the bytes do not say. Zero, or NULL, leaves it to the reader. The strings
 * outlive the reader. */
typedef struct {
    const char *path;            /* NULL for a pipe or a stream */
    guint stack_limit;           /* the most frames that the target keeps */
    const char *address_variant; /* LiteOS: "32", "64" or "module" */
    const char *section;         /* LiteOS: only the sections of this id */
} SwoopFormatOptions;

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

    /* Optional. Asked after each push, so that a reader can refuse its input at once. */
    gboolean (*check)(gpointer reader, GError **error);

    /* Optional. Called before the first push. */
    void (*configure)(gpointer reader, const SwoopFormatOptions *options);
} SwoopFormat;

extern const SwoopFormat swoop_format_folded;
extern const SwoopFormat swoop_format_gmon;
extern const SwoopFormat swoop_format_liteos;
extern const SwoopFormat swoop_format_nrf_profiler;
extern const SwoopFormat swoop_format_overtos;
extern const SwoopFormat swoop_format_pc_list;
extern const SwoopFormat swoop_format_pcsr_log;
extern const SwoopFormat swoop_format_swo;
extern const SwoopFormat swoop_format_swo_text;
extern const SwoopFormat swoop_format_zephyr;
