/* SwoopComparatorPlan: shares a core's free DWT comparators among timed functions and variables.
 *
 * Functions come first, since a variable can be polled instead. Plain data; making one does no I/O.
 */
#pragma once

#include "capture/instruments/instruments.h"
#include "swo/records/routes.h"
#include "target/coresight/comparators.h"

/* The sets have a bit for each place in the instruments' lists. */
typedef struct {
    SwoopFreeComparators free;
    guint32 functions; /* to be timed by comparators */
    guint32 watches;   /* that may be traced */
} SwoopComparatorNeeds;

typedef struct {
    SwoopRoutes routes;
    SwoopMatch matches[SWOOP_COMPARATORS];
    guint32 functions; /* those that got an entry */
    guint32 watches;   /* those that are traced */

    /* For each comparator, who has it. */
    guint32 functions_of[SWOOP_COMPARATORS];
    guint32 watches_of[SWOOP_COMPARATORS];
} SwoopComparatorPlan;

SwoopComparatorPlan swoop_comparator_plan_make(const SwoopInstruments *instruments,
                                               const SwoopCore *core, SwoopComparatorNeeds needs);
