/* Reasons why a profile may mislead. Scripts match on the codes, so they never change.
 * docs/warnings.md lists them. */
#pragma once

#include "model/records/record.h"

#define SWOOP_WARNING_NO_SAMPLES "no-samples"
#define SWOOP_WARNING_STACKS_INCOMPLETE "stacks-incomplete"
#define SWOOP_WARNING_NO_THREADS "no-threads"
#define SWOOP_WARNING_THREADS_BLURRED "threads-blurred"
#define SWOOP_WARNING_NO_EVENTS "no-events"
#define SWOOP_WARNING_OVERFLOW "overflow"
#define SWOOP_WARNING_DAMAGED "damaged"
#define SWOOP_WARNING_OUTSIDE_ELF "outside-elf"
#define SWOOP_WARNING_SEVERAL_STREAMS "several-streams"
#define SWOOP_WARNING_SEVERAL_EVENTS "several-events"
#define SWOOP_WARNING_TARGET_RESET "target-reset"
#define SWOOP_WARNING_PROBE_LOST "probe-lost"
#define SWOOP_WARNING_SAVED_ELSEWHERE "saved-elsewhere"
#define SWOOP_WARNING_SOURCE_CHANGED "source-changed"
#define SWOOP_WARNING_TRUNCATED "truncated"
#define SWOOP_WARNING_ELF_MISMATCH "elf-mismatch"
#define SWOOP_WARNING_FLASH_UNCHECKED "flash-unchecked"
#define SWOOP_WARNING_ALIASING "aliasing"
#define SWOOP_WARNING_FELL_BACK "fell-back"
#define SWOOP_WARNING_MISSING_SAMPLES "missing-samples"
#define SWOOP_WARNING_TRACE_LOST "trace-lost"
#define SWOOP_WARNING_HALTED "halted"
#define SWOOP_WARNING_STACKS_CUT "stacks-cut"
#define SWOOP_WARNING_STUCK "stuck"
#define SWOOP_WARNING_FAULT "fault"
#define SWOOP_WARNING_INACTIVE "inactive"
#define SWOOP_WARNING_REFLASHED "reflashed"
#define SWOOP_WARNING_NO_RTT "no-rtt"
#define SWOOP_WARNING_RTT_SHARED "rtt-shared"
#define SWOOP_WARNING_EVENTS_LOST "events-lost"
#define SWOOP_WARNING_EVENT_CLOCK "event-clock"
#define SWOOP_WARNING_STILL_PROFILING "still-profiling"
#define SWOOP_WARNING_DATASET_CHANGED "dataset-changed"
#define SWOOP_WARNING_LINK_FULL "link-full"
#define SWOOP_WARNING_COARSE "coarse"
#define SWOOP_WARNING_AMBIGUOUS "ambiguous"
#define SWOOP_WARNING_WALL_CLOCK "wall-clock"
#define SWOOP_WARNING_RATE "rate"
#define SWOOP_WARNING_OTHER_CLOCK "other-clock"
#define SWOOP_WARNING_OTHER_SOURCE "other-source"
#define SWOOP_WARNING_OVERLAP "overlap"
#define SWOOP_WARNING_NOT_TIMED "not-timed"
#define SWOOP_WARNING_PARTLY_TIMED "partly-timed"
#define SWOOP_WARNING_NOT_WATCHED "not-watched"
#define SWOOP_WARNING_UNKNOWN_MARKERS "unknown-markers"

typedef struct {
    char *code;
    char *message;
    SwoopRange during; /* the time whose samples it casts doubt on */
} SwoopWarning;

/* An array of SwoopWarning pointers that owns them. */
GPtrArray *swoop_warnings_new(void);

/* Adds a warning, unless the very same one is there. */
void swoop_warnings_add(GPtrArray *warnings, const char *code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void swoop_warnings_add_all(GPtrArray *warnings, GPtrArray *more);

/* The same for a part of the recording. If the very same one is there, it keeps its start and gets
 * this end. */
void swoop_warnings_add_during(GPtrArray *warnings, SwoopRange during, const char *code,
                               const char *message);

void swoop_warnings_remove(GPtrArray *warnings, const char *code);

/* The first warning with this code, or NULL. */
SwoopWarning *swoop_warnings_find(GPtrArray *warnings, const char *code);
