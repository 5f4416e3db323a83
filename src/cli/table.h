/* A profile as text for people. */
#pragma once

#include "model/profile/rows.h"

/* The Profile line, the totals, and at most `limit` rows. */
char *swoop_table_text(const SwoopProfile *profile, GArray *rows, SwoopGrouping by, guint limit);
