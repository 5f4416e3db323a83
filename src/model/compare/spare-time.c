#include "model/compare/spare-time.h"

#include <math.h>

#include "model/profile/busy-waits.h"

#define LEAST_WAIT_SHARE 0.01

/* Of a wait's change. The rest may be noise, or time that was taken from sleep or another wait. */
#define LEAST_EXPLAINED 0.8

/* The busy waits of one function, in both builds. */
typedef struct {
    double growth;
    GPtrArray *sites;
} Waiter;

static void waiter_free(gpointer data)
{
    Waiter *waiter = data;
    g_ptr_array_unref(waiter->sites);
    g_free(waiter);
}

static Waiter *waiter_of(GHashTable *waiters, const SwoopMatch *match)
{
    Waiter *waiter = g_hash_table_lookup(waiters, match);
    if (waiter == NULL) {
        waiter = g_new(Waiter, 1);
        *waiter = (Waiter){0, g_ptr_array_new()};
        g_hash_table_insert(waiters, (gpointer)match, waiter);
    }
    return waiter;
}

static const SwoopBusyWait *wait_holding(GArray *waits, const SwoopSite *site)
{
    for (guint i = 0; i < waits->len; i++)
        if (swoop_busy_wait_holds(&g_array_index(waits, SwoopBusyWait, i), site))
            return &g_array_index(waits, SwoopBusyWait, i);
    return NULL;
}

/* Returns the share of the work: of what is neither sleep, nor idle code, nor a wait. */
static double add_side(GHashTable *waiters, const SwoopProfile *profile, SwoopSide side,
                       SwoopMatching *matching)
{
    g_autoptr(GArray) waits = swoop_profile_busy_waits(profile, LEAST_WAIT_SHARE);
    double work = 0;
    SWOOP_FOR_ARRAY (SwoopSite, site, profile->sites) {
        double share = site->idle ? 0 : site->weight / profile->parts.all.weight;
        const SwoopBusyWait *wait = wait_holding(waits, site);
        if (wait == NULL) {
            work += share;
            continue;
        }
        Waiter *waiter = waiter_of(waiters, swoop_matching_find(matching, side, wait->function));
        waiter->growth += side == SWOOP_AFTER ? share : -share;
        g_ptr_array_add(waiter->sites, site);
    }
    return work;
}

GHashTable *swoop_find_spare_time(SwoopProfile *const profiles[2], SwoopMatching *matching)
{
    GHashTable *sites = g_hash_table_new(NULL, NULL);
    if (profiles[SWOOP_BEFORE]->query.detail != SWOOP_DETAIL_LINES ||
        profiles[SWOOP_AFTER]->query.detail != SWOOP_DETAIL_LINES)
        return sites;
    g_autoptr(GHashTable) waiters = g_hash_table_new_full(NULL, NULL, NULL, waiter_free);
    double freed = add_side(waiters, profiles[SWOOP_BEFORE], SWOOP_BEFORE, matching);
    freed -= add_side(waiters, profiles[SWOOP_AFTER], SWOOP_AFTER, matching);

    SWOOP_FOR_TABLE (unused, value, waiters) {
        const Waiter *waiter = value;
        if (freed * waiter->growth <= 0 || fabs(freed) < LEAST_EXPLAINED * fabs(waiter->growth))
            continue;
        for (guint i = 0; i < waiter->sites->len; i++)
            g_hash_table_add(sites, waiter->sites->pdata[i]);
    }
    return sites;
}
