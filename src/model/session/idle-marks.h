/* Idle marks: the functions and source lines that the user counts as idle time.
 *
 * A mark is text: a function as in model/profile/find-function.h, or FILE:LINE. Lists of them are
 * as in model/records/query.h. Threading: all of this may read DWARF.
 */
#pragma once

#include "model/profile/profile.h"

/* The line of a FILE:LINE mark, or 0 for any other. */
guint swoop_idle_mark_line(const char *mark);
gboolean swoop_idle_mark_is_at(const char *mark, SwoopLocation at);

/* Whether the address is on the mark's line, or inlined there. */
gboolean swoop_idle_mark_covers(const char *mark, const SwoopResolved *resolved);

/* The shortest marks that mean these and nothing else. */
char *swoop_idle_mark_of_function(SwoopProgram *program, const SwoopFunction *function);
char *swoop_idle_mark_of_line(const SwoopProfile *profile, SwoopLocation at);

/* Those that are saved with the session. Setting them changes no file: see
 * model/file/session-file.h. */
char **swoop_session_idle_marks(const SwoopSession *session);
void swoop_session_set_idle_marks(SwoopSession *session, char **marks);

/* A new list of all that apply to a query of the session, or NULL. */
char **swoop_session_idle_marks_for(const SwoopSession *session, const SwoopQuery *query);
