/* The terminal's tables of runs. Each appends nothing if it has no row. */
#pragma once

#include "export/report/events-report.h"

/* Of the first `count` rows, at most `limit`. */
void swoop_events_table(const SwoopEvents *events, guint count, guint limit, GString *out);

void swoop_runs_table(const SwoopRunList *list, GString *out);

/* After an empty line. `changes` may be NULL. */
void swoop_event_changes_table(const SwoopEventChanges *changes, guint limit, GString *out);
