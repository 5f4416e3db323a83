/* SwoopLines: text as people save it, cut into clean lines.
 *
 * It reads UTF-8, UTF-16 with its BOM, and older encodings; LF, CR LF and CR; and it does what a
 * terminal does with colours, backspaces and erased prompts. The lines are the same wherever the
 * bytes are cut.
 *
 * Threading: belongs to one thread.
 */
#pragma once

#include <glib.h>

#define SWOOP_LINE_MAX_BYTES (1 << 20)

typedef struct SwoopLines SwoopLines;

typedef struct {
    const char *whole; /* valid UTF-8, without its end or control characters other than tabs */
    const char *text;  /* within `whole`: past white space, a terminal's timestamp and prompts */
    guint64 number;    /* from 1 */
    gboolean ended;    /* else the input stopped within the line, which may be cut */
} SwoopLine;

/* Blank lines are given too. White space at the end of a line is left off. */
typedef void (*SwoopLineFunc)(const SwoopLine *line, gpointer data);

SwoopLines *swoop_lines_new(SwoopLineFunc deliver, gpointer data);
void swoop_lines_free(SwoopLines *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopLines, swoop_lines_free)

/* A line past the limit is left out and makes this fail, but the others are still given. */
gboolean swoop_lines_push(SwoopLines *self, const guint8 *bytes, gsize size, GError **error);

/* Gives what is left of the last line. More may be pushed afterwards. */
void swoop_lines_finish(SwoopLines *self);

/* Whether the bytes start with UTF-16's BOM. */
gboolean swoop_lines_is_utf16(const guint8 *head, gsize size);

/* For recognising a format: whether the bytes are text, but for a little noise from the wire. */
gboolean swoop_lines_is_text(const guint8 *head, gsize size);

/* Gives the lines of `head`, or none unless it is text. */
void swoop_lines_scan(const guint8 *head, gsize size, SwoopLineFunc deliver, gpointer data);

/* Whether a line is plainly no data: blank, a comment, a log message or a command at a prompt. */
gboolean swoop_line_is_chatter(const SwoopLine *line);

/* Reads up to 16 hex digits, after an optional 0x, and moves `*text` past them. Returns how many
 * there were; 0, moving nothing, if there are none or more. */
guint swoop_read_hex(const char **text, guint64 *value);

/* The same for a decimal number that fits. */
guint swoop_read_decimal(const char **text, guint64 *value);

/* What follows `marker`, which may be anywhere in `text`; or NULL. */
const char *swoop_text_after(const char *text, const char *marker);
