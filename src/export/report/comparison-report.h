/* Comparisons and checks for programs to read. The fields are described in docs/comparing.md. */
#pragma once

#include "base/sink.h"
#include "model/compare/gate.h"

/* These give at most `limit` rows. */
char *swoop_comparison_json(const SwoopComparison *comparison, guint limit);
char *swoop_comparison_csv(const SwoopComparison *comparison, guint limit);

/* Writes the differential flame graph, and finishes the sink. Fails without stacks. */
gboolean swoop_comparison_svg(const SwoopComparison *comparison, const char *title, SwoopSink *out,
                              GError **error);

char *swoop_findings_json(GArray *findings, GPtrArray *warnings);
char *swoop_findings_csv(GArray *findings);

/* "within", "undecided" or "exceeded" */
const char *swoop_verdict_name(SwoopVerdict verdict);
