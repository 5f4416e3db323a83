/* A profile's rows for programs to read. The fields are described in docs/cli.md. */
#pragma once

#include "base/fields.h"
#include "model/profile/rows.h"

/* These give at most `limit` rows. */
char *swoop_report_json(const SwoopProfile *profile, GArray *rows, SwoopGrouping by, guint limit);
char *swoop_report_csv(const SwoopProfile *profile, GArray *rows, SwoopGrouping by, guint limit);

void swoop_json_warnings(SwoopFields out, GPtrArray *warnings);
