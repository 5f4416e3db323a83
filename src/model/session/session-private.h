/* The inside of a session, shared by the files of src/model. */
#pragma once

#include "model/records/moment.h"
#include "model/records/query.h"
#include "model/records/span-tally.h"
#include "model/records/tally.h"
#include "model/session/deadlines.h"
#include "model/session/key-groups.h"
#include "model/session/resolver.h"
#include "model/session/stuck.h"
#include "model/session/task-keys.h"
#include "model/statistics/sampling.h"
#include "model/store/store.h"

/* The file that a recording belongs in, while it is kept in another. */
typedef struct {
    char *path;
    int file;         /* as it was, wherever it is by now */
    gboolean replace; /* whatever has its name */
    char *trouble;
} SwoopHome;

void swoop_home_free(SwoopHome *self);

/* A query's running result, which is told of each record that the session takes. */
typedef struct {
    void (*add_samples)(const SwoopSamples *samples, gpointer listener);
    void (*add_mark)(const SwoopMark *mark, gpointer listener);
    void (*add_span)(const SwoopSpan *span, gpointer listener);
    void (*add_counter)(const SwoopCounter *counter, gpointer listener);
    void (*add_reading)(const SwoopReading *reading, gpointer listener);
    GDestroyNotify free;
} SwoopListenerOps;

struct SwoopSession {
    SwoopProgram *program;
    SwoopResolver *resolver;
    SwoopSources *sources;
    SwoopKeys *keys;
    SwoopKeyGroups *groups;
    GArray *group_totals; /* see swoop_session_group_totals(); NULL once more samples have come */
    SwoopSettings settings;
    GPtrArray *warnings;
    SwoopFlashCopy *flash;
    SwoopStuck *stuck;
    SwoopTaskKeys *task_keys; /* or NULL */
    GHashTable *threads;      /* SwoopThread, by id */
    GHashTable *events;       /* names, by SwoopKey.event */
    gboolean names_changed;   /* since `threads` and `events` were written */
    GArray *faults;
    gboolean faults_changed;
    char **idle_marks;
    SwoopDeadlines *deadlines;
    GHashTable *handler_names; /* of the spans of exceptions, by their numbers */
    GArray *outside;           /* guint32: the sampled addresses that no image holds */
    guint32 keys_with_outside; /* how many keys have been searched for those */
    GArray *target_counts;
    GArray *stack_use;
    GArray *moments;      /* SwoopMoment */
    GPtrArray *variables; /* SwoopVariableInfo */
    GHashTable *variables_by_name;
    GPtrArray *running_sums; /* what model/selection/running-sum.c remembers, or NULL */
    GPtrArray *changes;      /* SwoopChanges, which their owners add and remove */
    GArray *symbols;         /* SwoopPlainSymbol, with those that an image overrules */
    gboolean target_counts_changed, symbols_changed;
    SwoopTally *totals;
    SwoopSampling *sampling; /* of the same samples */
    SwoopSpanTally *span_totals;
    const SwoopListenerOps *listener_ops;
    gpointer listener; /* or NULL */
    struct {
        gint64 from_ns, until_ns;
        SwoopTally *tally;       /* NULL once a record has arrived that belongs in it */
        SwoopSampling *sampling; /* of the range that was last tallied */
    } last_range;
    gboolean has_events;
    gint64 end_ns;
    GQueue history;    /* the totals at recent ticks, oldest first */
    SwoopStore *store; /* or NULL */
    SwoopHome *home;   /* or NULL */
    guint rescues;
    gboolean interrupted; /* opened from a file that was never finished */

    /* A stranger's images could name any file on this machine as a source, so files are copied
     * into a session only for images that the user chose. */
    gboolean trusts_images;
    guint32 keys_with_sources; /* how many keys have had their source files kept */
    guint32 frames_with_sources;
};

/* The totals about two seconds ago, or NULL if the session is not live. */
const SwoopTally *swoop_session_totals_before_recent(SwoopSession *self);

/* The time that a query asks for, as of the session's present end. */
SwoopRange swoop_session_range(const SwoopSession *self, const SwoopQuery *query);

/* How much of a range the session covers, or SWOOP_NO_TIME. */
gint64 swoop_session_length_ns(const SwoopSession *self, SwoopRange range);

/* In session-flash.c. The second is for a session from a board that was opened with another ELF
 * than its own, `recorded`. */
gboolean swoop_session_is_from_board(const SwoopSession *self);
void swoop_session_review_other_elf(SwoopSession *self, const SwoopProgram *recorded);

/* Frees the previous listener. `listener` may be NULL. A change of the program drops it. */
void swoop_session_set_listener(SwoopSession *self, const SwoopListenerOps *ops, gpointer listener);

/* After the program has changed: addresses are resolved afresh. */
void swoop_session_resolve_anew(SwoopSession *self);

/* In handlers.c: the rows of the meta table from which another ELF can name the exceptions' spans.
 * Reading returns whether the row is one of them. */
void swoop_session_write_handlers(SwoopSession *self, SwoopDb *db);
gboolean swoop_session_read_handlers(SwoopSession *self, const char *name, const char *value);
void swoop_session_rename_handlers(SwoopSession *self);

/* In session-stack-use.c. */
void swoop_session_write_stack_use(SwoopSession *self, SwoopDb *db);
void swoop_session_read_stack_use(SwoopSession *self, SwoopDb *db);

/* In session-faults.c. */
void swoop_session_write_faults(SwoopSession *self, SwoopDb *db);
void swoop_session_read_faults(SwoopSession *self, SwoopDb *db);

/* In session-variables.c. */
void swoop_session_write_variables(SwoopSession *self, SwoopStore *store);
void swoop_session_read_variables(SwoopSession *self, SwoopDb *db);

static inline void swoop_session_note_change(SwoopSession *self, gint64 time_ns)
{
    SWOOP_FOR_POINTERS (SwoopChanges, changes, self->changes)
        if (time_ns != SWOOP_NO_TIME)
            changes->since_ns = MIN(changes->since_ns, time_ns);
}

/* Whether samples are weighed by time from the first on. A boot is polled, whatever the mode. */
static inline gboolean swoop_session_is_host_paced(const SwoopSession *self)
{
    return swoop_mode_has(self->settings.mode, SWOOP_TRAIT_HOST_PACED) || self->moments->len > 0;
}

gboolean swoop_session_check_time(const SwoopSession *self, GError **error);

/* Reads the keys and frames that the session does not have yet. */
void swoop_session_read_keys(SwoopSession *self, SwoopDb *db);

/* Brackets every reading of records from the store, which the session must have. */
void swoop_session_begin_reading(SwoopSession *self);
gboolean swoop_session_end_reading(SwoopSession *self, GError **error);

/* The totals by group, as SwoopKeyCount: each kind of sample that the session has. */
const GArray *swoop_session_group_totals(SwoopSession *self);

/* Sets the entry of each core that has records. */
void swoop_session_sampled_cores(SwoopSession *self, gboolean sampled[SWOOP_MAX_CORES]);
