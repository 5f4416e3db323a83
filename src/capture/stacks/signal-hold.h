/* Holds back the signals that would end or suspend the process, for as long as a core is halted.
 * Signals that the program handles or ignores are left to it. Any thread may call these, in pairs.
 */
#pragma once

#include <glib.h>

void swoop_signals_hold(void);

/* For a holder that can end its hold early. */
gboolean swoop_signals_are_waiting(void);

/* Delivers those that came meanwhile, and so may not return. */
void swoop_signals_release(void);

/* Turns Ctrl-\, and the other signals by which a program is told to end, into SIGTERM. A program
 * that stops in good order on that then leaves the target as it found it. */
void swoop_signals_redirect(void);
