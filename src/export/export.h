/* The formats that Swoop writes for other tools. A new one is a file, and a row in export.c. */
#pragma once

#include "base/sink.h"
#include "model/profile/profile.h"

typedef struct {
    SwoopSession *session;
    const SwoopProfile *profile; /* the session's, with SWOOP_DETAIL_LINES */
    const char *title;
    SwoopSink *out;
    GPtrArray *notes; /* takes strings that say what the format has no place for */
} SwoopExport;

typedef struct {
    const char *id; /* stable: typed on the command line */
    const char *name;
    const char *readers;
    const char *prefix; /* with `suffix`, the file name that those readers expect */
    const char *suffix;
    gboolean binary;
    gboolean replays; /* it reads every record, so the session needs a store */

    /* Whether the profile has what the format needs. The error says what is lacking. */
    gboolean (*accepts)(const SwoopProfile *profile, GError **error);
    gboolean (*write)(const SwoopExport *job, GError **error);
} SwoopExporter;

/* It ends with a NULL id. */
extern const SwoopExporter swoop_exporters[];

const SwoopExporter *swoop_exporter_find(const char *id, GError **error);

/* The format that a file's name suggests, or NULL. */
const SwoopExporter *swoop_exporter_guess(const char *path);

/* Writes the export and finishes its sink. */
gboolean swoop_export_run(const SwoopExporter *exporter, const SwoopExport *job, GError **error);
