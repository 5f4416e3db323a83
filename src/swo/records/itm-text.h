/* SwoopItmText: turns what one core writes to its ITM stimulus ports into lines of text.
 *
 * A port that carries binary data gives none. Ownership: borrows the session.
 * Threading: belongs to the session's thread.
 */
#pragma once

#include "model/session/session.h"
#include "swo/records/event.h"

#define SWOOP_ITM_LINE_BYTES 1024 /* a longer line is split */

typedef struct SwoopItmText SwoopItmText;

SwoopItmText *swoop_itm_text_new(SwoopSession *session, guint core);
void swoop_itm_text_free(SwoopItmText *self);

/* Takes a stimulus packet. */
void swoop_itm_text_add(SwoopItmText *self, const SwoopEvent *event);

/* Says that text may be missing here, which marks the lines that it may be missing from. An
 * overflow costs single packets, so a line goes on after it. Other losses end the line. */
void swoop_itm_text_note_loss(SwoopItmText *self, const SwoopEvent *loss);

/* Ends the lines that have long waited for their line feed by this time. */
void swoop_itm_text_pass_time(SwoopItmText *self, gint64 time_ns);

/* Ends every line, as cut short. Text that is added afterwards does not follow on. */
void swoop_itm_text_finish(SwoopItmText *self, gint64 time_ns);
