/* Sets one session against another, or against another time range of itself. */
#pragma once

#include "model/compare/comparison.h"

typedef struct {
    SwoopSession *session;
    SwoopQuery query; /* borrowed */
} SwoopComparisonSide;

/* Each side also gets the other's idle marks. Fails if a query names a thread or an event that its
 * session lacks. With `checks_idle`, so does an idle mark that fits neither build. */
SwoopComparison *swoop_compare_sessions(SwoopComparisonSide before, SwoopComparisonSide after,
                                        gboolean checks_idle, GError **error);
