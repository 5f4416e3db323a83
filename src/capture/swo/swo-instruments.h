/* What one segment of SWO carries for timed functions, markers and variables. */
#pragma once

#include "capture/board/run.h"
#include "capture/instruments/comparator-plan.h"

typedef struct {
    SwoopTimingChoice timing;
    SwoopComparatorPlan plan;
} SwoopSwoInstruments;

/* Decides it, within the run's budget, and tells the budget. The first time that comparators are to
 * time a function, it checks them. */
gboolean swoop_swo_instruments_plan(SwoopSwoInstruments *self, SwoopRun *run,
                                    SwoopTraceSetup *setup, GError **error);
