/* SwoopSnapshot: all that the window shows of a session at one moment.
 *
 * Ownership: reference counted. Threading: made on the session's thread, and immutable after.
 */
#pragma once

#include "model/profile/busy-waits.h"
#include "model/profile/rows.h"

typedef struct {
    SwoopQuery query; /* the document's; a frozen view's ends at the moment of freezing */
    gint64 end_ns;    /* of the session, or of what a frozen view shows; or SWOOP_NO_TIME */
    gboolean growing; /* later snapshots will hold more */
    gboolean frozen;
    SwoopProfile *profile;
    GArray *functions;  /* SwoopRow */
    GArray *busy_waits; /* SwoopBusyWait: the notable ones, and those that nearly are */
    char **idle_marks;  /* the session's */
    gboolean has_lines; /* FALSE in a session's first snapshot, so that it comes sooner */
    GArray *stack_use;  /* SwoopStackUse, in the order of showing */
    char **problems;    /* of the ELF, or of reading the session */
    gboolean has_variables;
    gboolean has_fault_report; /* a fault at any time, or an inspection that found none */
    gboolean lacks_stretches; /* the runs and conditions that were asked for could not be applied */
    GHashTable *answers;      /* SwoopAnswer, by asker */
} SwoopSnapshot;

/* Works out what one panel needs beyond the profile. It runs on the session's thread, so it may
 * read DWARF, files and records, but no widget. The result may borrow from the profile and rows. */
typedef gpointer (*SwoopComputeFunc)(SwoopSession *session, const SwoopSnapshot *snapshot,
                                     GVariant *request);

typedef struct {
    guint asker;
    SwoopComputeFunc compute;
    GDestroyNotify free_result;
    GVariant *request; /* or NULL */
} SwoopPanelRequest;

typedef struct {
    SwoopPanelRequest panel_request;
    gpointer result; /* or NULL */
} SwoopAnswer;

/* If the query cannot be answered, its stretches or its range are left out, and `problems` says
 * why. */
SwoopSnapshot *swoop_snapshot_new(SwoopSession *session, const SwoopQuery *query);

/* One with the same profile and no answers yet. */
SwoopSnapshot *swoop_snapshot_new_like(const SwoopSnapshot *other);

/* Before it is shared. An answer that `earlier` has, which may be NULL, is not worked out again. */
void swoop_snapshot_answer(SwoopSnapshot *self, SwoopSession *session,
                           const SwoopPanelRequest *panel_request, const SwoopSnapshot *earlier);

const SwoopAnswer *swoop_snapshot_find_answer(const SwoopSnapshot *self, guint asker);

SwoopSnapshot *swoop_snapshot_ref(SwoopSnapshot *self);
void swoop_snapshot_unref(SwoopSnapshot *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopSnapshot, swoop_snapshot_unref)

/* Makes `*slot` hold a reference to `snapshot`, which may be NULL. */
void swoop_snapshot_set(SwoopSnapshot **slot, SwoopSnapshot *snapshot);

/* Either may be NULL. */
gboolean swoop_requests_equal(GVariant *a, GVariant *b);
