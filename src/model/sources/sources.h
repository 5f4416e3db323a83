/* SwoopSources: a session's source files: the copies that it keeps, and the search for the rest.
 *
 * Ownership: reference counted.
 * Threading: any thread may use it. Reading and keeping go to the disk.
 */
#pragma once

#include "model/sources/source-rules.h"

#define SWOOP_SOURCE_MAX_BYTES (32 << 20)

typedef struct SwoopSources SwoopSources;

typedef struct {
    char *text;        /* clean UTF-8 with LF line ends */
    char *local_path;  /* NULL if this is the session's copy */
    gboolean changed;  /* it is not, or may not be, the version that was compiled */
    char **candidates; /* after SWOOP_ERROR_SOURCE_AMBIGUOUS or _UNSURE: files to ask about */
} SwoopSourceFile;

void swoop_source_file_clear(SwoopSourceFile *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwoopSourceFile, swoop_source_file_clear)

/* Starts with the rules that are remembered for the program's project. */
SwoopSources *swoop_sources_new(SwoopProgram *program);
SwoopSources *swoop_sources_ref(SwoopSources *self);
void swoop_sources_unref(SwoopSources *self);

SwoopSourceRules swoop_sources_get_rules(SwoopSources *self);
void swoop_sources_set_rules(SwoopSources *self, const SwoopSourceRules *rules);

/* Puts these rules in front of the present ones. */
void swoop_sources_add_rules(SwoopSources *self, const SwoopSourceRules *rules);

/* `recorded` is the path in the ELF. A file that may not be the one compiled is refused, unless a
 * map names that very file. Clear `file` after a failure too. */
gboolean swoop_sources_read(SwoopSources *self, const char *recorded, SwoopSourceFile *file,
                            GError **error);

/* The file on this machine, even if the session has a copy. */
char *swoop_sources_locate(SwoopSources *self, const char *recorded, GError **error);

/* Copies the file, if it can be read, so that later edits do not reach it. It is passed over if it
 * is closed to people whom `session_mode` lets read the session. NULL is ignored. */
void swoop_sources_keep(SwoopSources *self, const char *recorded, guint session_mode);

/* "3 source files", and how many were passed over as private. */
char *swoop_sources_describe_kept(SwoopSources *self);

/* The kept copies, compressed as in a session file. */
typedef void (*SwoopKeptFunc)(const char *recorded, GBytes *packed, gboolean changed,
                              gpointer data);
void swoop_sources_foreach_kept(SwoopSources *self, SwoopKeptFunc func, gpointer data);
void swoop_sources_restore(SwoopSources *self, const char *recorded, GBytes *packed,
                           gboolean changed);

/* The files that were left out for being another version. They are restored with no `packed`. */
char **swoop_sources_list_changed(SwoopSources *self);

/* Warns of changed files among those that were to be kept. */
void swoop_sources_add_warnings(SwoopSources *self, GPtrArray *warnings);
void swoop_sources_warn_changed(GPtrArray *warnings, const char *what);
