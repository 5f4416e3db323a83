/* The tables of a session file. docs/session-format.md describes them. */
#pragma once

#include "model/store/db.h"

#define SWOOP_APPLICATION_ID 0x53574F50 /* "SWOP" */
#define SWOOP_FORMAT_VERSION 3

void swoop_schema_create(SwoopDb *db);

/* Adds, as empty temporary ones, the tables that came after this version and that the file lacks.
 */
void swoop_schema_add_temporary(SwoopDb *db, gint64 version);

/* Opens a session file for reading, first recovering it if a crash left a journal. A foreign,
 * newer, truncated or damaged file is refused with its cause. */
SwoopDb *swoop_schema_open(const char *path, GError **error);

/* Whether a file that starts with these bytes is an SQLite database. */
gboolean swoop_schema_sniff(const guint8 *head, gsize size);

/* Where SQLite keeps the journal of the file at `path`. */
char *swoop_schema_journal_path(const char *path);
