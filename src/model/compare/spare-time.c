#include "model/compare/spare-time.h"

#include <math.h>

#include "model/profile/busy-waits.h"

#define LEAST_WAIT_SHARE 0.01

/* The part of a wait's change that the change in work must explain. The rest may be noise, or time
 * that was taken from sleep or another wait. */
#define LEAST_EXPLAINED 0.8

/* The busy waits of both builds. */
typedef struct {
    GHashTable *by_function; /* double, by SwoopFunctionMatch: how much the function's waits grew */
    GHashTable *by_site;     /* the same doubles, by each SwoopSite that lies in those waits */
} Growths;

static const SwoopBusyWait *wait_holding(GArray *waits, const SwoopSite *site)
{
    SWOOP_FOR_ARRAY (const SwoopBusyWait, wait, waits)
        if (swoop_busy_wait_holds(wait, site))
            return wait;
    return NULL;
}

/* Returns the share of the work: of what is neither sleep, nor idle code, nor a wait. */
static double add_side(Growths *growths, const SwoopProfile *profile, SwoopSide side,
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
        const SwoopFunctionMatch *match = swoop_matching_find(matching, side, wait->function);
        double *growth = g_hash_table_lookup(growths->by_function, match);
        if (growth == NULL)
            g_hash_table_insert(growths->by_function, (gpointer)match, growth = g_new0(double, 1));
        *growth += side == SWOOP_AFTER ? share : -share;
        g_hash_table_insert(growths->by_site, site, growth);
    }
    return work;
}

GHashTable *swoop_find_spare_time(SwoopProfile *const profiles[2], SwoopMatching *matching)
{
    GHashTable *sites = g_hash_table_new(NULL, NULL);
    if (profiles[SWOOP_BEFORE]->query.detail != SWOOP_DETAIL_LINES ||
        profiles[SWOOP_AFTER]->query.detail != SWOOP_DETAIL_LINES)
        return sites;
    g_autoptr(GHashTable) by_function = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) by_site = g_hash_table_new(NULL, NULL);
    Growths growths = {by_function, by_site};
    double freed = add_side(&growths, profiles[SWOOP_BEFORE], SWOOP_BEFORE, matching);
    freed -= add_side(&growths, profiles[SWOOP_AFTER], SWOOP_AFTER, matching);

    SWOOP_FOR_TABLE (site, value, by_site) {
        double growth = *(const double *)value;
        if (freed * growth > 0 && fabs(freed) >= LEAST_EXPLAINED * fabs(growth))
            g_hash_table_add(sites, site);
    }
    return sites;
}
