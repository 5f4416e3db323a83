/* What swoop-cli's commands share. */
#pragma once

#include "capture/capture.h"
#include "export/export.h"
#include "model/compare/gate.h"
#include "model/profile/row-order.h"
#include "model/timeline/occurrences.h"

#define SWOOP_EXPORT_IDS "folded, speedscope, pprof, callgrind, gmon, trace or svg"

typedef enum {
    SWOOP_EXIT_DONE = 0,
    SWOOP_EXIT_FAILED = 1,
    SWOOP_EXIT_USAGE = 2,
    SWOOP_EXIT_EXCEEDED = 3,
} SwoopExit;

typedef enum {
    SWOOP_OUTPUT_TABLE,
    SWOOP_OUTPUT_JSON,
    SWOOP_OUTPUT_CSV,
} SwoopOutput;

typedef struct {
    SwoopConfig config;
    SwoopQuery query;
    SwoopGrouping by;
    SwoopSort sort;
    char *search;
    char *values; /* the variable whose readings are listed */
    SwoopOutput output;
    guint limit; /* 0 if none was given */
    gboolean assembly;
    gboolean help; /* the help has been printed, and there is nothing to run */
    char *log;     /* where doctor writes the exchange with the probe */
    gboolean logs_all;
    char *replay; /* a log for doctor to replay */
    const SwoopExporter *exporter;
    char *export_path;
    char *baseline; /* the file to compare with; NULL for another range of the input */
    char **old_elves;
    SwoopRange old_range;
    GArray *limits; /* SwoopLimit */
    SwoopDeadlines *deadlines;
    char *runs; /* the name whose runs are to be listed */
    SwoopRunOrder run_order;
    char **operands;
    GCancellable *stop; /* cancelled by Ctrl-C */
} SwoopRequest;

/* The groups of options that a command takes. */
typedef enum {
    SWOOP_TAKES_IMAGE = 1 << 0,
    SWOOP_TAKES_LIVE = 1 << 1,
    SWOOP_TAKES_SESSION = 1 << 2,
    SWOOP_TAKES_RANGE = 1 << 3,
    SWOOP_TAKES_ROWS = 1 << 4,
    SWOOP_TAKES_FORMAT = 1 << 5,
    SWOOP_TAKES_ASM = 1 << 6,
    SWOOP_TAKES_LOG = 1 << 7,
    SWOOP_TAKES_LIMIT = 1 << 8,
    SWOOP_TAKES_EXPORT = 1 << 9,
    SWOOP_TAKES_BASELINE = 1 << 10,
    SWOOP_TAKES_GRAPH = 1 << 11,
    SWOOP_TAKES_LIMITS = 1 << 12,
    SWOOP_TAKES_IDLE = 1 << 13,
    SWOOP_TAKES_DEADLINES = 1 << 16,
    SWOOP_TAKES_RUNS = 1 << 17,
    SWOOP_TAKES_VALUES = 1 << 20,
} SwoopTakes;

typedef struct {
    const char *name;
    const char *operands; /* as in the usage line; a first one of FILE becomes the input */
    const char *summary;
    guint operand_count;
    SwoopTakes takes;
    SwoopExit (*run)(SwoopRequest *request, GError **error);
    guint optional_operands; /* of `operand_count` */
} SwoopCommand;

/* `argv` starts at the command's name. */
gboolean swoop_request_parse(SwoopRequest *self, const SwoopCommand *command, char **argv,
                             GError **error);
void swoop_request_clear(SwoopRequest *self);

/* Reads the input, showing progress on a terminal. */
SwoopSession *swoop_cli_load(const SwoopRequest *request, GError **error);

/* The same for the baseline, which without an ELF of its own gets those of `program`. */
SwoopSession *swoop_cli_load_baseline(const SwoopRequest *request, const SwoopProgram *program,
                                      GError **error);

/* Sets the session against the request's baseline. */
SwoopComparison *swoop_cli_compare(const SwoopRequest *request, SwoopSession *session,
                                   GError **error);

/* Writes to standard output, and fails if that does not get through. */
gboolean swoop_cli_print(const char *text, GError **error);
void swoop_cli_print_warnings(SwoopProgram *program, GPtrArray *warnings);

/* The profile that the request asks for. A misspelt thread, function or event is an error. */
SwoopProfile *swoop_cli_profile(const SwoopRequest *request, SwoopSession *session, GError **error);

/* The same without --during and --when, for a command that needs only its names and warnings. */
SwoopProfile *swoop_cli_range_profile(const SwoopRequest *request, SwoopSession *session,
                                      GError **error);

/* Saves the request's idle marks in a session that it has written, unless one is misspelt. */
gboolean swoop_cli_save_idle_marks(const SwoopRequest *request, SwoopSession *session,
                                   GError **error);

/* Puts the request's deadlines in place of the session's own, for now or in its file too. A name
 * that neither the session nor any `baseline` has is an error. */
gboolean swoop_cli_take_deadlines(const SwoopRequest *request, SwoopSession *session,
                                  SwoopSession *baseline, GError **error);
gboolean swoop_cli_save_deadlines(const SwoopRequest *request, SwoopSession *session,
                                  GError **error);

/* Below a profile's table: that of the functions and markers that were timed, if there are any. */
gboolean swoop_cli_print_timed(const SwoopRequest *request, SwoopSession *session, GError **error);

/* Says where the session is, and how many source files it took. `what` may be "". */
void swoop_cli_print_saved(const SwoopRequest *request, SwoopSession *session, const char *what);

/* The rows that the request asks for, searched and sorted. */
GArray *swoop_cli_rows(const SwoopRequest *request, const SwoopProfile *profile);

/* How many rows to print. */
guint swoop_cli_limit(const SwoopRequest *request);

/* Prints the profile that the request asks for. */
gboolean swoop_cli_print_report(const SwoopRequest *request, SwoopSession *session, GError **error);

/* Under a table, prints that of the session's stacks, if it has any. */
gboolean swoop_cli_print_stack_use(const SwoopRequest *request, SwoopSession *session,
                                   GError **error);

/* Under a table, prints that of the session's variables, if it has any. */
gboolean swoop_cli_print_variables(const SwoopRequest *request, SwoopSession *session,
                                   GError **error);

/* Under a table, prints the first of the profile's faults, if it has any. */
gboolean swoop_cli_print_first_fault(const SwoopProfile *profile, GError **error);

SwoopExit swoop_cli_annotate(SwoopRequest *request, GError **error);
SwoopExit swoop_cli_check(SwoopRequest *request, GError **error);
SwoopExit swoop_cli_diff(SwoopRequest *request, GError **error);
SwoopExit swoop_cli_doctor(SwoopRequest *request, GError **error);
SwoopExit swoop_cli_events(SwoopRequest *request, GError **error);
SwoopExit swoop_cli_export(SwoopRequest *request, GError **error);
SwoopExit swoop_cli_faults(SwoopRequest *request, GError **error);
SwoopExit swoop_cli_import(SwoopRequest *request, GError **error);
SwoopExit swoop_cli_inspect(SwoopRequest *request, GError **error);
SwoopExit swoop_cli_probes(SwoopRequest *request, GError **error);
SwoopExit swoop_cli_record(SwoopRequest *request, GError **error);
SwoopExit swoop_cli_report(SwoopRequest *request, GError **error);
SwoopExit swoop_cli_sources(SwoopRequest *request, GError **error);
SwoopExit swoop_cli_stack_use(SwoopRequest *request, GError **error);
SwoopExit swoop_cli_variables(SwoopRequest *request, GError **error);
