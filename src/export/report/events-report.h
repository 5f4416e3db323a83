/* Spans and their statistics as text. The fields are described in docs/runs.md. */
#pragma once

#include "base/fields.h"
#include "model/compare/event-changes.h"

/* These give at most `limit` rows. */
char *swoop_events_json(const SwoopEvents *events, GPtrArray *warnings, guint limit);
char *swoop_events_csv(const SwoopEvents *events, guint limit);

/* Adds the member "events" of a comparison. `changes` may be NULL. */
void swoop_json_event_changes(SwoopFields out, const SwoopEventChanges *changes, guint limit);

typedef struct {
    const SwoopEvents *events;
    const char *name;
    const GArray *spans; /* SwoopSpan: runs of that name */
} SwoopRunList;

SwoopRunFigures swoop_run_list_figures(const SwoopRunList *list, const SwoopSpan *span);
char *swoop_runs_json(const SwoopRunList *list, GPtrArray *warnings);
char *swoop_runs_csv(const SwoopRunList *list);

/* A span's arguments for people: "name = value, name = value". Empty if it has none. */
char *swoop_span_arguments_text(const SwoopSpan *span);
