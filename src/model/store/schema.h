/* The tables of a session file. docs/session-format.md describes them. */
#pragma once

#include "model/store/db.h"

#define SWOOP_APPLICATION_ID 0x53574F50 /* "SWOP" */
#define SWOOP_FORMAT_VERSION 2

/* Version 1 lacks the last three columns, and the tables threads and events. */
#define SWOOP_SELECT_SPANS                                                                         \
    "SELECT lane, name, begin_ns, end_ns, arguments, thread, paused_ns, waited_ns FROM spans"
#define SWOOP_SELECT_SPANS_V1                                                                      \
    "SELECT lane, name, begin_ns, end_ns, arguments, 0, 0, NULL FROM spans"

void swoop_schema_create(SwoopDb *db);

/* Opens a session file for reading, first recovering it if a crash left a journal. A foreign,
 * newer, truncated or damaged file is refused with its cause. */
SwoopDb *swoop_schema_open(const char *path, GError **error);

/* Whether a file that starts with these bytes is an SQLite database. */
gboolean swoop_schema_sniff(const guint8 *head, gsize size);

/* Where SQLite keeps the journal of the file at `path`. */
char *swoop_schema_journal_path(const char *path);
