/* Spans and their statistics as text. The fields are described in docs/cli.md. */
#pragma once

#include "model/timeline/events.h"

/* These give at most `limit` rows. */
char *swoop_events_json(const SwoopEvents *events, GPtrArray *warnings, guint limit);
char *swoop_events_csv(const SwoopEvents *events, guint limit);

/* A span's arguments for people: "name = value, name = value". Empty if it has none. */
char *swoop_span_arguments_text(const SwoopSpan *span);
