#include "formats/lines.h"

#include <gio/gio.h>
#include <string.h>

#include "model/text.h"

#define ESCAPE 0x1B
#define BOM "\xEF\xBB\xBF"
#define SNIFF_BYTES 4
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
#define LOG                                                                                        \
    "(?:<" LOG_LEVEL ">|\\[ ?" LOG_LEVEL " ?\\]|" LOG_LEVEL " ?:(?!:)|(?:INFO|WARN|WARNING|ERROR|" \
    "DEBUG) +\\D|[EWIDV](?: \\(\\d+\\)|:) |\\*\\*\\* |#|//|[-=]{3}|" BANNER ")"

typedef enum {
    UNDECIDED,
    NARROW,
    WIDE_LITTLE,
    WIDE_BIG
} Encoding;
typedef enum {
    PLAIN,
    AFTER_ESCAPE,
    IN_SEQUENCE,
    IN_TITLE
} State;

struct SwoopLines {
    SwoopLineFunc deliver;
    gpointer data;
    Encoding encoding;
    guint8 held[SNIFF_BYTES]; /* the first bytes, and later half of a UTF-16 unit */
    guint held_count;
    gunichar surrogate;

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
    g_autofree char *converted = NULL, *plain = NULL;
    char *whole = line->str + (g_str_has_prefix(line->str, BOM) ? strlen(BOM) : 0);
    if (!g_utf8_validate(whole, -1, NULL)) {
        converted = swoop_decode_text(whole, strlen(whole));
        whole = converted;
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

static void take_unit(SwoopLines *self, gunichar unit)
{
    gunichar high = self->surrogate;
    self->surrogate = (unit & 0xFC00) == 0xD800 ? unit : 0;
    if (self->surrogate != 0)
        return;
    if ((unit & 0xFC00) == 0xDC00)
        unit = high != 0 ? 0x10000 + ((high & 0x3FF) << 10) + (unit & 0x3FF) : 0xFFFD;
    char bytes[6];
    for (int i = 0, count = g_unichar_to_utf8(unit, bytes); i < count; i++)
        take(self, bytes[i]);
}

static void decode(SwoopLines *self, const guint8 *bytes, gsize size)
{
    for (gsize i = 0; i < size; i++) {
        if (self->encoding == NARROW)
            take(self, bytes[i]);
        else if (self->held_count++ % 2 == 0)
            self->held[0] = bytes[i];
        else
            take_unit(self, self->encoding == WIDE_BIG ? self->held[0] << 8 | bytes[i]
                                                       : bytes[i] << 8 | self->held[0]);
    }
}

static Encoding encoding_of(const guint8 *head, gsize size)
{
    if (size < SNIFF_BYTES)
        return NARROW;
    if ((head[0] == 0xFF && head[1] == 0xFE) || (head[0] && !head[1] && head[2] && !head[3]))
        return WIDE_LITTLE;
    if ((head[0] == 0xFE && head[1] == 0xFF) || (!head[0] && head[1] && !head[2] && head[3]))
        return WIDE_BIG;
    return NARROW;
}

static void decide(SwoopLines *self)
{
    guint8 head[SNIFF_BYTES];
    guint size = self->held_count;
    memcpy(head, self->held, sizeof head);
    self->encoding = encoding_of(head, size);
    self->held_count = 0;
    decode(self, head, size);
}

SwoopLines *swoop_lines_new(SwoopLineFunc deliver, gpointer data)
{
    SwoopLines *self = g_new(SwoopLines, 1);
    *self = (SwoopLines){deliver, data, .line = g_string_new(NULL)};
    return self;
}

void swoop_lines_free(SwoopLines *self)
{
    g_string_free(self->line, TRUE);
    g_free(self);
}

gboolean swoop_lines_push(SwoopLines *self, const guint8 *bytes, gsize size, GError **error)
{
    for (; self->encoding == UNDECIDED && size > 0; size--) {
        self->held[self->held_count++] = *bytes++;
        if (self->held_count == SNIFF_BYTES)
            decide(self);
    }
    decode(self, bytes, size);
    if (self->refused == 0)
        return TRUE;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                "Line %" G_GUINT64_FORMAT " is past the limit of 1 MiB. Check that the text kept "
                "its line ends.",
                self->refused);
    self->refused = 0;
    return FALSE;
}

void swoop_lines_finish(SwoopLines *self)
{
    if (self->encoding == UNDECIDED)
        decide(self);
    if (self->line->len > 0)
        end_line(self, FALSE);
}

gboolean swoop_lines_is_text(const guint8 *head, gsize size)
{
    size = MIN(size, TEXT_CHECK_BYTES);
    Encoding encoding = encoding_of(head, size);
    gsize step = encoding == NARROW ? 1 : 2, noise = 0, high = 0;
    for (gsize i = 0; i + step <= size; i += step) {
        guint unit = encoding == NARROW     ? head[i]
                     : encoding == WIDE_BIG ? head[i] << 8 | head[i + 1]
                                            : head[i + 1] << 8 | head[i];
        noise += unit < ' ' && !g_ascii_isspace(unit) && unit != ESCAPE && unit != '\b';
        high += unit >= 0x7F;
    }
    return noise * NOISE_ONE_IN <= size / step && high * 4 <= size / step * 3;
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
