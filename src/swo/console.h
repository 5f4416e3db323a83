/* SwoopConsole: turns what one core writes to its ITM stimulus ports into lines of text.
 *
 * A port that carries binary data gives none. Ownership: borrows the session.
 * Threading: belongs to the session's thread.
 */
#pragma once

#include "model/session.h"
#include "swo/event.h"

#define SWOOP_CONSOLE_LINE_BYTES 1024 /* a longer line is split */

typedef struct SwoopConsole SwoopConsole;

SwoopConsole *swoop_console_new(SwoopSession *session, guint core);
void swoop_console_free(SwoopConsole *self);

/* Takes a stimulus packet. */
void swoop_console_add(SwoopConsole *self, const SwoopEvent *event);

/* Says that text may be missing here. */
void swoop_console_note_damage(SwoopConsole *self);

/* Ends the lines that have long waited for their line feed by this time. */
void swoop_console_pass_time(SwoopConsole *self, gint64 time_ns);

/* Ends every line. */
void swoop_console_finish(SwoopConsole *self);
