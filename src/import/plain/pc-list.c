/* A list or a table of addresses in hex, one a line, each with an optional count. */
#include <string.h>

#include "import/import.h"
#include "import/plain/pc-columns.h"

#define MAX_HEADINGS 4
#define ROWS_TO_SURVEY 256
#define MOST_SURVEYED_BYTES 4096 /* of a line; a row is never longer */

typedef struct {
    SwoopAddressField address;
    guint64 count;
    gboolean counted;
    gboolean lacks_count; /* it has a column for one */
} Entry;

typedef struct {
    SwoopImport import;
    SwoopPcRow row;

    /* Until the columns are known. */
    char *headings;
    gboolean headings_name_address;
    GArray *held; /* SwoopLine, each with its own text */

    SwoopPcColumns columns;
    guint64 entries;
    Entry last;
    gboolean has_counts;
    guint64 first_lacking; /* a line */
    gboolean uniform;      /* all so far are written alike */
} Reader;

typedef struct {
    SwoopPcRow row;
    SwoopPcColumns named; /* by headings, if it has a width */
    guint good, bad, headings;
} Votes;

/* A function's name may follow the address and the count. Without headings, a further number
 * makes the row unsure. */
static gboolean read_entry(const SwoopPcRow *row, const SwoopPcColumns *columns, Entry *entry)
{
    const char *count = swoop_pc_row_field(row, columns->count);
    *entry = (Entry){.count = 1, .counted = count[0] != '\0'};
    entry->lacks_count = !entry->counted && columns->count < row->count;
    return swoop_field_address(swoop_pc_row_field(row, columns->address), &entry->address) &&
           (!entry->counted || swoop_field_count(count, &entry->count)) &&
           !g_ascii_isdigit(swoop_pc_row_field(row, MAX(columns->width, 2))[0]);
}

/* Lists that were joined may have the address and the count in either order. */
static gboolean parse(const SwoopPcRow *row, const SwoopPcColumns *columns, Entry *entry)
{
    return read_entry(row, columns, entry) ||
           (row->count <= 2 && columns->width <= 2 && columns->count != SWOOP_NO_COLUMN &&
            read_entry(row, &(SwoopPcColumns){.address = columns->count, columns->address},
                       entry) &&
            (entry->address.surely_hex || row->count == 1));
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
    return line->text[strspn(line->text, SWOOP_PC_ROW_SEPARATORS)] == '\0' ||
           swoop_line_is_chatter(line);
}

static gboolean is_like_row(const Votes *votes)
{
    const SwoopPcRow *row = &votes->row;
    SwoopAddressField address;
    if (votes->named.width > 0 &&
        swoop_field_address(swoop_pc_row_field(row, votes->named.address), &address))
        return TRUE;
    if (swoop_field_address(swoop_pc_row_field(row, 0), &address) &&
        (read_entry(row, &(SwoopPcColumns){.count = 1}, &(Entry){0}) ||
         (address.surely_hex && strchr(",;", row->separator) != NULL)))
        return TRUE;
    return swoop_field_number(swoop_pc_row_field(row, 0), &(double){0}) &&
           swoop_field_address(swoop_pc_row_field(row, 1), &address) &&
           (row->count == 2 || (address.surely_hex && row->separator != ' '));
}

static void vote(const SwoopLine *line, gpointer data)
{
    Votes *votes = data;
    swoop_pc_columns_split_row(&votes->named, line, &votes->row);
    if (is_like_row(votes)) {
        votes->good++;
        return;
    }
    gboolean heads = votes->good == 0 && is_heading(line->text);
    if (!is_filler(line))
        votes->bad += !heads || ++votes->headings > MAX_HEADINGS;
    guint address = heads && votes->bad == 0 && strlen(line->text) <= MOST_SURVEYED_BYTES
                        ? swoop_pc_columns_split_headings(&votes->row, line->text)
                        : SWOOP_NO_COLUMN;
    if (address != SWOOP_NO_COLUMN)
        votes->named = (SwoopPcColumns){votes->row.separator, votes->row.count, address};
}

static gboolean list_recognise(const guint8 *head, gsize size)
{
    Votes votes = {0};
    swoop_lines_scan(head, size, vote, &votes);
    swoop_pc_row_clear(&votes.row);
    return votes.good > votes.bad;
}

static void add_entry(Reader *self, const Entry *entry, guint64 line)
{
    self->uniform = self->entries++ == 0 ||
                    (self->uniform && entry->address.digits == self->last.address.digits &&
                     entry->counted == self->last.counted);
    self->last = *entry;
    self->has_counts |= entry->counted;
    if (entry->lacks_count && self->first_lacking == 0)
        self->first_lacking = line;
    swoop_import_add_pc(&self->import, entry->address.value, entry->count);
}

static void take_row(Reader *self, const SwoopLine *line)
{
    SwoopImport *import = &self->import;
    Entry entry;
    swoop_pc_columns_split_row(&self->columns, line, &self->row);
    gboolean parsed = parse(&self->row, &self->columns, &entry);
    if (!parsed && (is_filler(line) || g_strcmp0(line->text, self->headings) == 0))
        return;
    gboolean shorter =
        parsed && self->uniform &&
        (entry.address.digits < self->last.address.digits || entry.counted < self->last.counted);
    if (!line->ended && self->entries > 0 && (!parsed || shorter))
        swoop_import_complain(import, SWOOP_WARNING_TRUNCATED,
                              "The list is cut short within line %" G_GUINT64_FORMAT
                              ", which is left out.",
                              line->number);
    else if (!parsed)
        swoop_import_complain(import, SWOOP_WARNING_DAMAGED,
                              "Line %" G_GUINT64_FORMAT " (“%.40s”) is left out: it is not a hex "
                              "address with an optional count.",
                              line->number, line->text);
    else if (entry.address.looks_decimal)
        swoop_import_fail(import,
                          "Line %" G_GUINT64_FORMAT " (“%.40s”) looks decimal. Write addresses in "
                          "hex, and with 0x if they have 9 or 10 digits.",
                          line->number, line->text);
    else
        add_entry(self, &entry, line->number);
}

static void settle_columns(Reader *self)
{
    if (self->held == NULL || self->held->len == 0)
        return;
    g_autoptr(GArray) held = g_steal_pointer(&self->held);
    const SwoopLine *rows = (void *)held->data;
    g_autofree char *doubt = swoop_pc_columns_find(&self->columns, self->headings, rows, held->len,
                                                   swoop_session_program(self->import.session));
    for (guint i = 0; i < held->len; i++)
        take_row(self, &rows[i]);
    if (doubt != NULL)
        swoop_import_fail(&self->import, "%s", doubt);
}

static gboolean has_address(Reader *self, const SwoopLine *line)
{
    SwoopAddressField address;
    swoop_pc_row_split(&self->row, line->text, '\0');
    for (guint i = 0; i < MIN(self->row.count, 2); i++)
        if (swoop_field_address(self->row.fields[i], &address))
            return i == 0 || swoop_field_number(self->row.fields[0], &(double){0});
    return FALSE;
}

/* The last line before the rows is their headings, unless only an earlier one names an address. */
static void note_headings(Reader *self, const SwoopLine *line)
{
    gboolean names = strlen(line->text) <= MOST_SURVEYED_BYTES &&
                     swoop_pc_columns_split_headings(&self->row, line->text) != SWOOP_NO_COLUMN;
    if (names || (!is_filler(line) && !self->headings_name_address)) {
        g_free(self->headings);
        self->headings = g_strndup(line->text, MOST_SURVEYED_BYTES);
        self->headings_name_address = names;
    }
}

static void on_line(const SwoopLine *line, gpointer data)
{
    Reader *self = data;
    if (self->held == NULL) {
        take_row(self, line);
    } else if (has_address(self, line) ||
               (!is_filler(line) && (self->held->len > 0 || !is_heading(line->text)))) {
        char *whole = g_strdup(line->whole);
        SwoopLine copy = {whole, whole + (line->text - line->whole), line->number, line->ended};
        if (g_array_append_val(self->held, copy)->len == ROWS_TO_SURVEY ||
            strlen(whole) > MOST_SURVEYED_BYTES)
            settle_columns(self);
    } else if (self->held->len == 0) {
        note_headings(self, line);
    }
}

static void clear_line(gpointer line)
{
    g_free((char *)((SwoopLine *)line)->whole);
}

static gpointer list_open(SwoopSession *session)
{
    Reader *self = swoop_import_new(sizeof(Reader), session, &swoop_format_pc_list, on_line);
    self->import.weighted = TRUE;
    self->held = swoop_array_new(sizeof(SwoopLine), clear_line);
    return self;
}

/* A stream's rows are shown as they come, so its first few must do. */
static void list_push(gpointer reader, const guint8 *bytes, gsize size, gint64 host_ns)
{
    Reader *self = reader;
    swoop_import_push_text(self, bytes, size, host_ns);
    if (host_ns != SWOOP_NO_TIME && self->held != NULL && self->held->len > 0 &&
        (self->row.count == 1 || host_ns >= SWOOP_NS_PER_S)) {
        settle_columns(self);
        swoop_import_flush(&self->import);
    }
}

static gboolean list_finish(gpointer reader, GError **error)
{
    Reader *self = reader;
    swoop_import_end_line(self);
    settle_columns(self);
    if (self->has_counts && self->first_lacking > 0)
        swoop_import_warn(&self->import, SWOOP_WARNING_AMBIGUOUS,
                          "The count is empty on line %" G_GUINT64_FORMAT ", and is taken as 1 "
                          "wherever it is.",
                          self->first_lacking);
    if (self->import.samples == 0)
        swoop_import_warn(&self->import, SWOOP_WARNING_NO_SAMPLES, "Every count is 0.");
    return swoop_import_finish(&self->import, self->entries > 0, "It holds no addresses.", error);
}

static void list_close(gpointer reader)
{
    Reader *self = reader;
    swoop_pc_row_clear(&self->row);
    g_clear_pointer(&self->held, g_array_unref);
    g_free(self->headings);
    swoop_import_close(self);
}

const SwoopFormat swoop_format_pc_list = {
    "pc-list",   list_recognise, list_open,          list_push, swoop_import_end_line,
    list_finish, list_close,     swoop_import_check,
};
