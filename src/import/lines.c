#include "import/lines.h"

#include <gio/gio.h>
#include <string.h>

#include "base/arrays.h"
#include "base/error.h"
#include "base/text.h"

#define ESCAPE 0x1B
#define BOM_BYTES 2 /* of UTF-16 */
#define TEXT_CHECK_BYTES 4096
#define NOISE_ONE_IN 16

/* What terminals put before a line: [Fri Dec 25 10:00:00.123 2026], [12.345], 10:00:00.123 ->,
 * 2026-12-25T10:00:00Z, Dec 25 10:00:00, and an RTT viewer's 00>. */
#define TIME "\\d{1,2}:\\d\\d:\\d\\d(?:[.,:]\\d+)*(?: ?[AP]M)?"
#define DATE "(?:\\d{1,4}[-/.]\\d\\d?[-/.]\\d{1,4}[T _]|(?:[A-Z][a-z]{2} +){1,2}\\d\\d? )"
#define STAMP                                                                                      \
    "\\[[^\\]]{0,16}" TIME "[^\\]]{0,12}\\]:?|\\[[ +]*\\d+\\.\\d+(?: +\\d+\\.\\d+)?\\]|" DATE      \
    "?" TIME "(?:Z|[-+]\\d\\d:?\\d\\d)?(?: ?(?:->|[>|:]))?(?=\\s|$)|\\d\\d>"
#define PROMPT                                                                                     \
    "(?:[\\w@.-]*:[~/][\\w/.-]* ?[$#]|(?:OHOS|Huawei LiteOS) ?#|PS [A-Z]:[^>]*>|\\(gdb\\)|[$>])"   \
    "(?=\\s|$)"

/* Colours whose escape character a viewer spelled out. */
#define COLOUR "(?:\\^\\[|\\\\e|\\\\033|\\\\x1[bB]|\\x{241B}|\\x{2190})\\[[\\d;]*[A-Za-z]"

/* What PuTTY and script(1) put around a log. */
#define BANNER "=~=~=|Script (?:started|done) on "

#define LOG_LEVEL "(?i:info?|warn(?:ing)?|wrn|err(?:or)?|debug|dbg|trace|notice|fatal)"
/* A # starts a comment, unless it is a spreadsheet's error value. */
#define LOG                                                                                        \
    "(?:<" LOG_LEVEL ">|\\[ ?" LOG_LEVEL " ?\\]|" LOG_LEVEL " ?:(?!:)|(?:INFO|WARN|WARNING|ERROR|" \
    "DEBUG) +\\D|[EWIDV](?: \\(\\d+\\)|:) |\\*\\*\\* |#(?!N/A|[A-Z/0]+[!?])|//|[-=]{3}|" BANNER    \
    ")"

typedef enum {
    PLAIN,
    AFTER_ESCAPE,
    IN_SEQUENCE,
    IN_TITLE
} State;

struct SwoopLines {
    SwoopLineFunc deliver;
    gpointer data;
    guint8 head[BOM_BYTES];
    guint head_count;
    gboolean past_head;
    GOutputStream *utf16; /* or NULL */
    GMemoryOutputStream *utf8;

    State state;
    guint parameter;
    gboolean after_return;
    GString *line;
    guint64 number;
    gboolean too_long;
    guint64 refused; /* the number of a line that was too long, until it is reported */
};

static GRegex *compiled(GRegex **cache, const char *pattern)
{
    if (g_once_init_enter(cache))
        g_once_init_leave(cache, g_regex_new(pattern, 0, 0, NULL));
    return *cache;
}

static const char *skip_prefixes(const char *text)
{
    static GRegex *prefixes;
    text += strspn(text, " \t");
    if (strpbrk(text, ":[>$#(") == NULL)
        return text;
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    if (g_regex_match(compiled(&prefixes, "^(?:(?:" STAMP "|" PROMPT ")\\s*){1,8}"), text, 0,
                      &match))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    return text + end;
}

gboolean swoop_line_is_chatter(const SwoopLine *line)
{
    static GRegex *log, *command;
    return line->text[0] == '\0' || g_regex_match(compiled(&log, "^" LOG), line->text, 0, NULL) ||
           (line->text != line->whole &&
            g_regex_match(
                compiled(&command, "^\\s*(?:(?:" STAMP ")\\s*)?" PROMPT " +[a-z./][^;]*$"),
                line->whole, 0, NULL));
}

/* Text that was pasted from a web page or a chat has no-break spaces. */
static void unify_spaces(char *text)
{
    char *out = text;
    for (const char *in = text; *in != '\0'; in++) {
        gboolean no_break = in[0] == '\xC2' && in[1] == '\xA0';
        *out++ = no_break ? ' ' : *in;
        in += no_break;
    }
    *out = '\0';
}

static void end_line(SwoopLines *self, gboolean ended)
{
    static GRegex *colours;
    GString *line = self->line;
    g_autofree char *decoded = NULL, *plain = NULL;
    char *whole = line->str + (g_str_has_prefix(line->str, SWOOP_BOM) ? strlen(SWOOP_BOM) : 0);
    if (!g_utf8_validate(whole, -1, NULL)) {
        decoded = swoop_decode_text(whole, strlen(whole));
        whole = decoded;
    }
    if (strchr(whole, '[') != NULL &&
        (plain = g_regex_replace_literal(compiled(&colours, COLOUR), whole, -1, 0, "", 0, NULL)))
        whole = plain;
    unify_spaces(whole);
    g_strchomp(whole);

    self->number++;
    if (!self->too_long)
        self->deliver(&(SwoopLine){whole, skip_prefixes(whole), self->number, ended}, self->data);
    g_string_truncate(line, 0);
    self->too_long = FALSE;
    self->state = PLAIN;
}

static void erase(GString *line, guint characters)
{
    gsize length = line->len;
    while (length > 0 && characters > 0)
        characters -= (line->str[--length] & 0xC0) != 0x80;
    g_string_truncate(line, length);
}

/* Of a terminal's sequences only "cursor left" matters: shells erase their prompt with it. */
static void take_escaped(SwoopLines *self, guint8 byte)
{
    if (self->state == AFTER_ESCAPE) {
        self->parameter = 0;
        self->state = byte == '['   ? IN_SEQUENCE
                      : byte == ']' ? IN_TITLE
                      : byte < '0'  ? AFTER_ESCAPE
                                    : PLAIN;
    } else if (self->state == IN_TITLE) {
        self->state = byte == '\a' ? PLAIN : IN_TITLE;
    } else if (g_ascii_isdigit(byte)) {
        self->parameter = MIN(self->parameter * 10 + byte - '0', SWOOP_LINE_MAX_BYTES);
    } else if (byte >= '@') {
        erase(self->line, byte == 'D' ? MAX(self->parameter, 1) : 0);
        self->state = PLAIN;
    }
}

static void take(SwoopLines *self, guint8 byte)
{
    if (byte == '\r' || byte == '\n') {
        /* CR CR LF, from a terminal that adds a CR of its own, is one end. */
        if (!self->after_return)
            end_line(self, TRUE);
        self->after_return = byte == '\r';
        return;
    }
    self->after_return = self->after_return && byte == '\0';
    if (byte == ESCAPE)
        self->state = AFTER_ESCAPE;
    else if (self->state != PLAIN)
        take_escaped(self, byte);
    else if (byte == '\b')
        erase(self->line, 1);
    else if ((byte < ' ' && byte != '\t') || byte == 0x7F || self->too_long)
        return;
    else if ((self->too_long = self->line->len == SWOOP_LINE_MAX_BYTES))
        self->refused = self->refused != 0 ? self->refused : self->number + 1;
    else
        g_string_append_c(self->line, (char)byte);
}

gboolean swoop_lines_is_utf16(const guint8 *head, gsize size)
{
    return size >= BOM_BYTES &&
           (memcmp(head, "\xFF\xFE", BOM_BYTES) == 0 || memcmp(head, "\xFE\xFF", BOM_BYTES) == 0);
}

static void take_all(SwoopLines *self, const guint8 *bytes, gsize size)
{
    if (self->utf16 != NULL) {
        g_seekable_truncate(G_SEEKABLE(self->utf8), 0, NULL, NULL);
        g_seekable_seek(G_SEEKABLE(self->utf8), 0, G_SEEK_SET, NULL, NULL);
        g_output_stream_write_all(self->utf16, bytes, size, NULL, NULL, NULL);
        bytes = g_memory_output_stream_get_data(self->utf8);
        size = g_memory_output_stream_get_data_size(self->utf8);
    }
    for (gsize i = 0; i < size; i++)
        take(self, bytes[i]);
}

static void take_head(SwoopLines *self)
{
    self->past_head = TRUE;
    if (swoop_lines_is_utf16(self->head, self->head_count)) {
        self->utf8 = G_MEMORY_OUTPUT_STREAM(g_memory_output_stream_new_resizable());
        self->utf16 = swoop_decoding_stream("UTF-16", G_OUTPUT_STREAM(self->utf8));
    }
    take_all(self, self->head, self->head_count);
}

SwoopLines *swoop_lines_new(SwoopLineFunc deliver, gpointer data)
{
    return SWOOP_NEW(SwoopLines, deliver, data, .line = g_string_new(NULL));
}

void swoop_lines_free(SwoopLines *self)
{
    g_clear_object(&self->utf16);
    g_clear_object(&self->utf8);
    g_string_free(self->line, TRUE);
    g_free(self);
}

gboolean swoop_lines_push(SwoopLines *self, const guint8 *bytes, gsize size, GError **error)
{
    for (; !self->past_head && size > 0; size--) {
        self->head[self->head_count++] = *bytes++;
        if (self->head_count == BOM_BYTES)
            take_head(self);
    }
    if (size > 0)
        take_all(self, bytes, size);
    if (self->refused == 0)
        return TRUE;
    swoop_fail(error, SWOOP_ERROR_FAILED,
               "Line %" G_GUINT64_FORMAT " is past the limit of 1 MiB. Check that the text kept "
               "its line ends.",
               self->refused);
    self->refused = 0;
    return FALSE;
}

void swoop_lines_finish(SwoopLines *self)
{
    if (!self->past_head)
        take_head(self);
    if (self->line->len > 0)
        end_line(self, FALSE);
}

gboolean swoop_lines_is_text(const guint8 *head, gsize size)
{
    size = MIN(size, TEXT_CHECK_BYTES);
    gsize noise = 0, high = 0;
    for (gsize i = 0; i < size; i++) {
        noise += head[i] < ' ' && !g_ascii_isspace(head[i]) && head[i] != ESCAPE && head[i] != '\b';
        high += head[i] >= 0x7F;
    }
    return swoop_lines_is_utf16(head, size) ||
           (noise * NOISE_ONE_IN <= size && high * 4 <= size * 3);
}

void swoop_lines_scan(const guint8 *head, gsize size, SwoopLineFunc deliver, gpointer data)
{
    if (!swoop_lines_is_text(head, size))
        return;
    g_autoptr(SwoopLines) lines = swoop_lines_new(deliver, data);
    swoop_lines_push(lines, head, size, NULL);
    swoop_lines_finish(lines);
}

guint swoop_read_hex(const char **text, guint64 *value)
{
    const char *digits = *text + (g_ascii_strncasecmp(*text, "0x", 2) == 0 ? 2 : 0);
    guint count = 0;
    for (*value = 0; g_ascii_isxdigit(digits[count]); count++) {
        if (count == 16)
            return 0;
        *value = *value << 4 | g_ascii_xdigit_value(digits[count]);
    }
    if (count > 0)
        *text = digits + count;
    return count;
}

guint swoop_read_decimal(const char **text, guint64 *value)
{
    guint count = 0;
    for (*value = 0; g_ascii_isdigit((*text)[count]); count++)
        if (!g_uint64_checked_mul(value, *value, 10) ||
            !g_uint64_checked_add(value, *value, (*text)[count] - '0'))
            return 0;
    *text += count;
    return count;
}

const char *swoop_text_after(const char *text, const char *marker)
{
    const char *found = strstr(text, marker);
    return found != NULL ? found + strlen(marker) : NULL;
}
