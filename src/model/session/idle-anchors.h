/* Takes idle marks from one build of a firmware to another, in which lines and addresses have
 * moved.
 *
 * An anchor is text that finds a mark's code again. For a function it is the name. For a line it is
 * the function that holds it and the shape of its instructions. Threading: reads DWARF.
 */
#pragma once

#include "model/records/query.h"
#include "model/session/session.h"

/* NULL for a line that has no samples in the session. */
char *swoop_idle_anchor_new(SwoopSession *session, const char *mark);

/* Adds to `marks` what the anchor means in `program`: nothing, if that code is gone. */
void swoop_idle_anchor_apply(const char *anchor, SwoopProgram *program, char ***marks);

/* For comparing two sessions: makes each query, which is a copy, borrow the other side's marks.
 * What the queries themselves name is taken to be of the later build. */
void swoop_share_idle_marks(SwoopSession *before, SwoopQuery *before_query, SwoopSession *after,
                            SwoopQuery *after_query);
