/* The gate's limits on stack use. */
#pragma once

#include "model/compare/gate.h"

/* "THREAD=80%", "THREAD=512" in bytes, "*=80%" for every thread, or "80%" for every stack. */
gboolean swoop_stack_limit_parse(const char *text, SwoopLimit *limit, GError **error);

/* Appends a finding for each stack that `limit`, which is one of `limits`, applies to. */
gboolean swoop_judge_stacks(const SwoopLimit *limit, const GArray *limits, SwoopSession *session,
                            const SwoopProfile *profile, GArray *findings, GError **error);
