/* A list of addresses in hex, one a line, each with an optional count. */
#include <string.h>

#include "formats/import.h"

#define SEPARATORS " \t,;:\"'"
#define MAX_HEADINGS 4
#define SHORTEST_BARE_ADDRESS 3 /* pairs of digits are a hex dump */

typedef struct {
    guint64 address;
    guint64 count;
    gboolean counted;
    gboolean lacks_count; /* it has a column for one */
    guint digits;
    gboolean looks_decimal;
} Entry;

typedef struct {
    SwoopImport import;
    guint64 entries;
    Entry last;
    gboolean has_counts;
    guint64 first_lacking; /* a line */
    gboolean uniform;      /* all so far are written alike */
} Reader;

typedef struct {
    guint good, bad, headings;
} Votes;

static gboolean is_end(const char *text)
{
    return text[0] == '\0' || (text[0] == '#' && g_ascii_isspace(text[-1]) && text[-1] != '\t');
}

static gboolean end_field(const char **text)
{
    gsize length = strspn(*text, SEPARATORS);
    *text += length;
    return length > 0 || **text == '\0';
}

static gboolean read_address(const char **text, Entry *entry)
{
    const char *start = *text;
    entry->digits = swoop_read_hex(text, &entry->address);
    gsize length = *text - start;
    gboolean bare = length == entry->digits;
    entry->looks_decimal =
        (length == 9 || length == 10) && start[0] != '0' && strspn(start, "0123456789") == length;

    /* "face" is a word. */
    gboolean has_numeral = strcspn(start, "0123456789") < length;
    return entry->digits > 0 && end_field(text) &&
           (!bare || (length >= SHORTEST_BARE_ADDRESS && (has_numeral || length >= 8)));
}

/* A whole number as a spreadsheet may show it: 1200, 1,200, 1.200, 1 200, 1200,00 or 1.2E+03.
 * "1.000" may be one or a thousand, and is refused. */
static gboolean read_whole_number(const char *text, guint64 *count)
{
    const char *end = text;
    if (swoop_read_decimal(&end, count) > 0 && *end == '\0')
        return text[0] != '0' || text[1] == '\0';
    g_autofree char *plain = g_strdelimit(g_strdup(text), ",", '.');
    if (g_regex_match_simple("^[1-9][0-9]{0,2}([,. '])[0-9]{3}(\\1[0-9]{3})*$", text, 0, 0)) {
        *count = 0;
        for (const char *digit = text; *digit != '\0'; digit++)
            *count = g_ascii_isdigit(*digit) ? *count * 10 + (*digit - '0') : *count;
        return strlen(text) < 20 && !(*count < 1000000 && g_str_has_suffix(plain, ".000"));
    }
    double value = g_ascii_strtod(plain, NULL);
    *count = value >= 0 && value < 1e18 ? (guint64)value : 0;
    return g_regex_match_simple("^[0-9]+(\\.[0-9]+)?([eE]\\+?[0-9]+)?$", plain, 0, 0) &&
           *count == value;
}

/* `text` starts with what parts the count from the address. A function's name may follow it. */
static gboolean read_count(const char *text, Entry *entry)
{
    gsize gap = strspn(text, SEPARATORS);
    gboolean quoted = strchr("\"'", text[gap - 1]) != NULL;
    const char *ends = quoted                            ? "\""
                       : memchr(text, ';', gap) != NULL  ? ";#"
                       : memchr(text, ',', gap) != NULL  ? ",#"
                       : memchr(text, '\t', gap) != NULL ? "\t#"
                                                         : " ";
    gsize length = strcspn(text + gap, ends);
    g_autofree char *field = g_strndup(text + gap, length);
    const char *rest = text + gap + length;
    entry->counted = TRUE;
    return read_whole_number(g_strchomp(field), &entry->count) &&
           !g_ascii_isdigit(rest[strspn(rest, SEPARATORS)]);
}

static gboolean parse(const char *line, Entry *entry)
{
    line += strspn(line, "\"'");
    const char *text = line;
    *entry = (Entry){.count = 1};
    if (read_address(&text, entry)) {
        entry->lacks_count = is_end(text) && strpbrk(line, ",;") != NULL;
        if (is_end(text) || read_count(line + strcspn(line, SEPARATORS), entry))
            return TRUE;
    }

    /* `uniq -c` puts the count first. */
    text = line;
    entry->counted = line[0] != '0' && swoop_read_decimal(&text, &entry->count) > 0;
    return entry->counted && end_field(&text) && read_address(&text, entry) && is_end(text);
}

/* A title or a column's heading holds nothing like an address. */
static gboolean is_heading(const char *text)
{
    for (const char *p = text; *p != '\0'; p++) {
        if (!g_ascii_isdigit(*p) || (p > text && g_ascii_isalnum(p[-1])))
            continue;
        gsize length = strspn(p, "0123456789abcdefABCDEFxX");
        gboolean in_date = p[length] == '-' || (p > text && (p[-1] == '/' || p[-1] == '.'));
        if (length >= 4 && !in_date)
            return FALSE;
    }
    return TRUE;
}

static gboolean is_filler(const SwoopLine *line)
{
    return line->text[strspn(line->text, SEPARATORS)] == '\0' || swoop_line_is_chatter(line);
}

static void vote(const SwoopLine *line, gpointer data)
{
    Votes *votes = data;
    const char *end = line->text;
    gboolean like_row = g_str_has_prefix(end, "0x") && swoop_read_hex(&end, &(guint64){0}) > 2 &&
                        (*end == ',' || *end == ';');
    if (like_row || parse(line->text, &(Entry){0}))
        votes->good++;
    else if (!is_filler(line))
        votes->bad +=
            votes->good > 0 || !is_heading(line->text) || ++votes->headings > MAX_HEADINGS;
}

static gboolean list_recognise(const guint8 *head, gsize size)
{
    Votes votes = {0};
    swoop_lines_scan(head, size, vote, &votes);
    return votes.good > votes.bad;
}

static void on_line(const SwoopLine *line, gpointer data)
{
    Reader *self = data;
    SwoopImport *import = &self->import;
    Entry entry;
    gboolean parsed = parse(line->text, &entry);
    if (!parsed && (is_filler(line) || (self->entries == 0 && is_heading(line->text))))
        return;
    gboolean shorter =
        self->uniform && (entry.digits < self->last.digits || entry.counted < self->last.counted);
    if (!line->ended && self->entries > 0 && (!parsed || shorter)) {
        swoop_import_complain(import, SWOOP_WARNING_TRUNCATED,
                              "The list is cut short within line %" G_GUINT64_FORMAT
                              ", which is left out.",
                              line->number);
    } else if (!parsed) {
        swoop_import_complain(import, SWOOP_WARNING_DAMAGED,
                              "Line %" G_GUINT64_FORMAT " (“%.40s”) is left out: it is not a hex "
                              "address with an optional count.",
                              line->number, line->text);
    } else if (entry.looks_decimal) {
        swoop_import_fail(import,
                          "Line %" G_GUINT64_FORMAT " (“%.40s”) looks decimal. Write addresses in "
                          "hex, and with 0x if they have 9 or 10 digits.",
                          line->number, line->text);
    } else {
        self->uniform =
            self->entries++ == 0 || (self->uniform && entry.digits == self->last.digits &&
                                     entry.counted == self->last.counted);
        self->last = entry;
        self->has_counts |= entry.counted;
        if (entry.lacks_count && self->first_lacking == 0)
            self->first_lacking = line->number;
        swoop_import_add(import, &(SwoopKey){entry.address}, import->host_ns, entry.count);
    }
}

static gpointer list_open(SwoopSession *session)
{
    Reader *self = g_new0(Reader, 1);
    swoop_import_init(&self->import, session, &swoop_format_pc_list, on_line);
    self->import.weighted = TRUE;
    return self;
}

static gboolean list_finish(gpointer reader, GError **error)
{
    Reader *self = reader;
    swoop_import_end_line(self);
    if (self->has_counts && self->first_lacking > 0)
        swoop_import_warn(&self->import, SWOOP_WARNING_AMBIGUOUS,
                          "The count is empty on line %" G_GUINT64_FORMAT ", and is taken as 1 "
                          "wherever it is.",
                          self->first_lacking);
    if (self->import.samples == 0)
        swoop_import_warn(&self->import, SWOOP_WARNING_NO_SAMPLES, "Every count is 0.");
    return swoop_import_finish(&self->import, self->entries > 0, "It holds no addresses.", error);
}

const SwoopFormat swoop_format_pc_list = {
    "pc-list",
    list_recognise,
    list_open,
    swoop_import_push_text,
    swoop_import_end_line,
    list_finish,
    swoop_import_close,
    swoop_import_check,
};
