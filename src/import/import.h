/* SwoopImport: what the readers of other tools' profiles have in common.
 *
 * It is the first member of each reader, so that the functions that take a `reader` can go into
 * the reader's SwoopFormat.
 * Threading: belongs to its session's thread.
 */
#pragma once

#include "base/bytes.h"
#include "import/format.h"
#include "import/lines.h"
#include "model/records/warning.h"

#define SWOOP_IMPORT_BATCH 1024

typedef struct {
    SwoopSession *session;
    SwoopFormatOptions options;
    SwoopLines *lines;
    gint64 host_ns; /* of the bytes in hand */
    guint64 samples;
    guint64 cut_samples;
    GError *error;     /* the first, after which samples are ignored */
    gboolean weighted; /* samples come with counts */

    /* The rest is private. */
    GHashTable *complaints; /* by code */
    GHashTable *names;      /* made-up addresses, by name */
    GArray *symbols;        /* SwoopPlainSymbol */
    GStringChunk *strings;
    gboolean symbols_changed;
    guint depth_of_cut;
    gsize count;
    guint32 keys[SWOOP_IMPORT_BATCH];
    gint64 times_ns[SWOOP_IMPORT_BATCH];
    guint64 weights[SWOOP_IMPORT_BATCH];
} SwoopImport;

/* Allocates a zeroed reader, and sets the session's mode. `on_line` gets the reader as its data. */
gpointer swoop_import_new(gsize reader_size, SwoopSession *session, const SwoopFormat *format,
                          SwoopLineFunc on_line);

/* For a SwoopFormat. */
void swoop_import_configure(gpointer reader, const SwoopFormatOptions *options);
gboolean swoop_import_check(gpointer reader, GError **error);
void swoop_import_push_text(gpointer reader, const guint8 *bytes, gsize size, gint64 host_ns);
void swoop_import_end_line(gpointer reader);
void swoop_import_close(gpointer reader);

/* Ends a push: hands the samples on. */
void swoop_import_flush(SwoopImport *self);

/* Ends the reading, after the last sample. If nothing was `found`, it fails with `lack` and with
 * what there was to complain of. */
gboolean swoop_import_finish(SwoopImport *self, gboolean found, const char *lack, GError **error);

/* `time_ns` may be SWOOP_NO_TIME. */
void swoop_import_add(SwoopImport *self, const SwoopKey *key, gint64 time_ns, guint64 count);

/* For a PC with no more to it. 0xFFFFFFFF is what a core gives when it has none to show. */
void swoop_import_add_pc(SwoopImport *self, guint64 pc, guint64 count);

/* Fills in a key from a PC and then return addresses. `cut` says that the target stopped there. */
void swoop_import_set_stack(SwoopImport *self, SwoopKey *key, const guint64 *addresses, guint depth,
                            gboolean cut);

/* A made-up address for a function that is known only by name. It serves as a PC, and plus 2 as a
 * return address. */
guint64 swoop_import_name(SwoopImport *self, const char *name);
void swoop_import_add_symbol(SwoopImport *self, guint64 start, guint64 end, const char *name);
void swoop_import_forget_symbols(SwoopImport *self);

/* A line for the console. */
void swoop_import_print(SwoopImport *self, const char *text);

/* Adds to one of the session's target counts. */
void swoop_import_count(SwoopImport *self, const char *scope, const char *name, guint64 value);

/* What the Profile line says in brackets. */
void swoop_import_describe(SwoopImport *self, const char *notes);

/* Warns of a place in the input. The first place for each code is named, and the others counted. */
void swoop_import_complain(SwoopImport *self, const char *code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Replaces the session's warning of this code. */
void swoop_import_warn(SwoopImport *self, const char *code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Refuses the input. A recording keeps what it has. */
void swoop_import_fail(SwoopImport *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
