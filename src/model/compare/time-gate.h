/* The gate's limit on the longest run. docs/runs.md gives the rules. */
#pragma once

#include "model/compare/gate.h"

/* Appends a SwoopFinding for each lane that has runs of the limit's name, or one if none has. */
gboolean swoop_judge_time(const SwoopLimit *limit, SwoopSession *session,
                          const SwoopProfile *profile, GArray *findings, GError **error);
