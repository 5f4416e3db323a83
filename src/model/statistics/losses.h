/* How many samples were due and did not arrive. */
#pragma once

#include "model/records/tally.h"
#include "model/session/session.h"

typedef struct {
    double lost; /* at least so many */
    double received;
} SwoopLosses;

/* `tally` is of a time of that length, which may be SWOOP_NO_TIME. */
SwoopLosses swoop_session_losses(const SwoopSession *self, const SwoopTally *tally,
                                 gint64 length_ns, int core);
