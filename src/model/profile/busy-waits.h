/* The busy waits in which a profile has samples that do not count as idle time. */
#pragma once

#include "elf/code/wait-loops.h"
#include "model/profile/profile.h"

/* A wait with this share of the samples is worth pointing out. */
#define SWOOP_NOTABLE_WAIT_SHARE 0.1

typedef struct {
    const SwoopFunction *function;
    SwoopWaitLoop loop;
    SwoopLocation location;
    double share; /* of all samples, with its getter's */
    char **marks; /* the idle marks that would cover it */
} SwoopBusyWait;

/* An array of SwoopBusyWait with at least that share of all samples, the hottest first. The profile
 * needs SWOOP_DETAIL_LINES. */
GArray *swoop_profile_busy_waits(const SwoopProfile *profile, double least_share);

/* Whether a profile with less detail is worth making again to look for notable ones. */
gboolean swoop_profile_may_have_busy_wait(const SwoopProfile *profile);

gboolean swoop_busy_wait_holds(const SwoopBusyWait *wait, const SwoopSite *site);

/* Two sentences, with its share and its place. */
char *swoop_busy_wait_describe(const SwoopBusyWait *wait, const SwoopProfile *profile);
