/* The statistics of spans for programs to read. The fields are described in docs/cli.md. */
#pragma once

#include "model/events.h"

/* These give at most `limit` rows. */
char *swoop_events_json(const SwoopEvents *events, GPtrArray *warnings, guint limit);
char *swoop_events_csv(const SwoopEvents *events, guint limit);
