/* SwoopProfile: the answer to one query of a session.
 *
 * Ownership: reference counted, and valid after the session is freed.
 * Threading: immutable, so any thread may read it.
 */
#pragma once

#include "model/profile/query-filter.h"
#include "model/records/moment.h"
#include "model/records/warning.h"
#include "model/statistics/estimator.h"

/* The code samples of one key. With less than SWOOP_DETAIL_LINES, keys that differ only in their
 * address within a function are one site, whose address is any of theirs. */
typedef struct {
    guint64 address;
    guint64 samples;
    guint64 recent;
    SwoopResolved resolved;
    const SwoopCaller *caller; /* or NULL */
    guint32 thread;
    gboolean idle;
    double weight; /* these two as in SwoopPart */
    SwoopScatter *scatter;
    guint64 rounded; /* its weight, for formats that take whole numbers */
} SwoopSite;

static inline SwoopPart swoop_site_part(const SwoopSite *site)
{
    return (SwoopPart){site->samples, site->weight, site->scatter};
}

typedef struct {
    guint64 samples; /* code + sleep + outside */
    guint64 sleep;
    guint64 outside;
    guint64 unavailable;
    guint64 idle; /* code that counts as idle time */
} SwoopCounts;

/* The same samples, for shares. Only `all` and `busy` have their scatter. */
typedef struct {
    SwoopPart all;
    SwoopPart busy;
    SwoopPart sleep;
    SwoopPart outside;
    SwoopPart idle;
} SwoopProfileParts;

typedef struct SwoopProfile {
    SwoopQuery query; /* a copy */
    SwoopRange range; /* the query's, with `last_ns` worked out */
    SwoopSettings settings;
    SwoopCounts counts;
    SwoopProfileParts parts;
    SwoopEstimator estimator;
    SwoopCounts recent; /* within the last two seconds */
    gboolean live;      /* whether `recent` applies */
    guint64 overflows;
    double lost_share; /* of the samples that were due; at least so many */
    guint64 expected;  /* samples, unavailable ones included; 0 if unknown, as for a time range */
    gint64 span_ns;    /* of the time that is chosen, or SWOOP_NO_TIME */
    gint64 end_ns;     /* of the whole session, or SWOOP_NO_TIME */
    int core;          /* SWOOP_ANY_CORE for all together */
    const char *event; /* what was counted; NULL without samples of it */
    gboolean has_stacks;
    gboolean has_thread_states; /* some samples are of threads that were not running */
    GArray *cores;              /* guint8: those of the session */
    GArray *events;             /* SwoopEventKind: those of the session */
    GArray *threads;            /* SwoopThreadInfo: those of the session */
    guint64 samples_of_all_threads;
    double weight_of_all_threads;
    GHashTable *scatters;  /* owns the sites' */
    GPtrArray *warnings;   /* SwoopWarning */
    GArray *target_counts; /* SwoopTargetCount: those of the session */
    GArray *faults;        /* SwoopFault: those in the range */
    GArray *moments;       /* SwoopMoment: the session's, by rising time */
    GArray *sites;         /* SwoopSite, in no order */
    SwoopProgram *program;
    SwoopSources *sources;
    SwoopResolver *resolver; /* owns the sites' frames */

    guint64 runs; /* with `during`: how many were chosen */

    /* If the query splits the runs: the profile of the ordinary ones, or else why there is none. */
    struct SwoopProfile *ordinary;
    char *ordinary_trouble;
} SwoopProfile;

/* A range, runs or a condition need a session with time and with a store. */
SwoopProfile *swoop_profile_new(SwoopSession *session, const SwoopQuery *query, GError **error);
SwoopProfile *swoop_profile_ref(SwoopProfile *self);
void swoop_profile_unref(SwoopProfile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopProfile, swoop_profile_unref)

/* For the recent counts, which are of one rate. NAN without samples. */
double swoop_counts_load(const SwoopCounts *counts);

/* What a share is of: all samples, or the busy ones if the query says so. */
guint64 swoop_profile_whole(const SwoopProfile *self, const SwoopCounts *counts);
const SwoopPart *swoop_profile_whole_part(const SwoopProfile *self);

/* Whether there are ordinary runs with samples to take shares of. */
gboolean swoop_profile_has_ordinary(const SwoopProfile *self);

/* The share of the whole that has this weight, and the share of all samples that one of the
 * profile's `parts` has. NAN without samples. */
double swoop_profile_fraction(const SwoopProfile *self, double weight);
double swoop_profile_fraction_of_all(const SwoopProfile *self, const SwoopPart *part);

/* The share of the whole that a sum of sites has, and the load. */
SwoopEstimate swoop_profile_estimate(const SwoopProfile *self, const SwoopPart *part);
SwoopEstimate swoop_profile_load(const SwoopProfile *self);

/* How many independent samples would give a typical function as narrow an interval. */
guint64 swoop_profile_effective_samples(const SwoopProfile *self);

/* Whether the samples were paced by time, rather than by some other event. */
gboolean swoop_profile_counts_time(const SwoopProfile *self);

/* The names of the session's events, with commas between. */
char *swoop_profile_list_events(const SwoopProfile *self);

/* The Profile line, with the rate at which samples came. */
char *swoop_profile_describe(const SwoopProfile *self);

/* "2 runs (23 samples, 2.65 ms each), beside 998 ordinary runs (…)"; NULL without `during`. */
char *swoop_profile_describe_runs(const SwoopProfile *self);
