/* SwoopProfile: the answer to one query of a session.
 *
 * Ownership: reference counted, and valid after the session is freed.
 * Threading: immutable, so any thread may read it.
 */
#pragma once

#include "model/resolver.h"
#include "model/session.h"
#include "model/stats.h"
#include "model/warning.h"

#define SWOOP_ANY_CORE (-1) /* the lowest that has samples */

typedef struct {
    gint64 from_ns;  /* SWOOP_NO_TIME for the start */
    gint64 until_ns; /* exclusive; SWOOP_NO_TIME for the end */
    int core;
    SwoopDetail detail;
} SwoopQuery;

#define SWOOP_QUERY_ALL(detail) ((SwoopQuery){SWOOP_NO_TIME, SWOOP_NO_TIME, SWOOP_ANY_CORE, detail})

gboolean swoop_query_has_range(const SwoopQuery *query);

/* The code samples of one key. */
typedef struct {
    guint64 address;
    guint64 samples;
    guint64 recent;
    SwoopResolved resolved;
} SwoopSite;

typedef struct {
    guint64 samples; /* code + sleep + outside */
    guint64 sleep;
    guint64 outside;
    guint64 unavailable;
} SwoopCounts;

typedef struct {
    SwoopSettings settings;
    SwoopCounts counts;
    SwoopCounts recent; /* within the last two seconds */
    gboolean live;      /* whether `recent` applies */
    guint64 overflows;
    guint64 expected; /* samples, unavailable ones included; 0 if unknown, as for a time range */
    gint64 span_ns;   /* or SWOOP_NO_TIME */
    guint core;
    GPtrArray *warnings; /* SwoopWarning */
    GArray *sites;       /* SwoopSite, in no order */
    SwoopProgram *program;
    SwoopSources *sources;
    SwoopResolver *resolver; /* owns the sites' frames */
} SwoopProfile;

/* A range needs a session with time and with a store. */
SwoopProfile *swoop_profile_new(SwoopSession *session, const SwoopQuery *query, GError **error);
SwoopProfile *swoop_profile_ref(SwoopProfile *self);
void swoop_profile_unref(SwoopProfile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopProfile, swoop_profile_unref)

/* NAN without samples. */
double swoop_counts_load(const SwoopCounts *counts);

/* The share that so many samples are of all, with an interval that allows for polling. */
SwoopShare swoop_profile_share(const SwoopProfile *self, guint64 samples);

/* The Profile line, with the rate at which samples came. */
char *swoop_profile_describe(const SwoopProfile *self);
