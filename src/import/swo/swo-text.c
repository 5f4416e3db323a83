/* The SWO pin's bytes as a logic analyser's UART decoder exports them: sigrok's and PulseView's
 * annotations, and Saleae Logic's tables. */
#include <string.h>

#include "import/import.h"
#include "import/plain/pc-row.h"

#define NO_COLUMN G_MAXUINT

typedef enum {
    LINE_OTHER,
    LINE_BYTE,
    LINE_BAD_RADIX,
} Kind;

typedef struct {
    SwoopPcRow row;
    char separator;
    guint value_column; /* once a table's headings have been seen */
    guint name_column;
    char channel[64]; /* of the last byte */
} Parser;

static const Parser fresh_parser = {.value_column = NO_COLUMN, .name_column = NO_COLUMN};

typedef struct {
    SwoopImport import;
    Parser parser;
    gpointer swo;
    GByteArray *bytes;
    char *channel;
} Reader;

typedef struct {
    Parser parser;
    guint bytes;
} Votes;

static gboolean read_hex_byte(const char *text, guint8 *byte)
{
    guint64 value;
    gboolean is_byte = swoop_read_hex(&text, &value) == 2 && *text == '\0';
    *byte = (guint8)value;
    return is_byte;
}

/* "uart-1: 17", or "120-200 UART: RX: 17". The other annotations are bits and words. */
static Kind read_annotation(Parser *self, const char *text, guint8 *byte)
{
    text += strspn(text, "0123456789-");
    text += strspn(text, " ");
    const char *colon = strrchr(text, ':');
    if (g_ascii_strncasecmp(text, "uart", strlen("uart")) != 0 || colon == NULL ||
        !g_ascii_isspace(colon[1]))
        return LINE_OTHER;
    g_autofree char *value = g_strstrip(g_strdelimit(g_strdup(colon + 1), "\"", ' '));
    if (read_hex_byte(value, byte)) {
        g_strlcpy(self->channel, text, MIN(sizeof self->channel, (gsize)(colon - text) + 1));
        return LINE_BYTE;
    }
    gsize length = strlen(value);
    return (length > 2 && strspn(value, "0123456789") == length) || value[0] == '[' ? LINE_BAD_RADIX
                                                                                    : LINE_OTHER;
}

/* Logic 2 has "start_time" and "data", and the older form "Time [s]", "Value" and "Framing Error".
 */
static void read_headings(Parser *self, const char *text)
{
    if (strcasestr(text, "start_time") == NULL && strcasestr(text, "Framing Error") == NULL)
        return;
    self->separator = strchr(text, ';') != NULL ? ';' : strchr(text, '\t') != NULL ? '\t' : ',';
    swoop_pc_row_split(&self->row, text, self->separator);
    for (guint i = 0; i < self->row.count; i++) {
        const char *heading = self->row.fields[i];
        if (g_ascii_strcasecmp(heading, "data") == 0 || g_ascii_strcasecmp(heading, "Value") == 0)
            self->value_column = i;
        else if (g_ascii_strcasecmp(heading, "name") == 0)
            self->name_column = i;
    }
}

/* 0x17, 23, 0b0001 0111, or '23' (0x17). */
static gboolean read_cell(const char *cell, guint8 *byte)
{
    g_auto(GStrv) groups = g_strsplit(cell, " ", -1);
    g_autofree char *text = g_strjoinv("", groups);
    const char *bracket = g_strrstr(text, "(0x");
    if (bracket != NULL && g_str_has_suffix(text, ")"))
        text[strlen(text) - 1] = '\0';
    const char *number = bracket != NULL ? bracket + 1 : text;
    guint base = g_ascii_strncasecmp(number, "0x", 2) == 0 ? 16
                 : g_str_has_prefix(number, "0b")          ? 2
                                                           : 10;
    guint64 value = 0;
    gboolean is_byte = g_ascii_string_to_unsigned(number + (base != 10 ? 2 : 0), base, 0,
                                                  G_MAXUINT8, &value, NULL);
    *byte = (guint8)value;
    return is_byte;
}

static Kind read_line(Parser *self, const SwoopLine *line, guint8 *byte)
{
    if (self->value_column == NO_COLUMN) {
        read_headings(self, line->text);
        return read_annotation(self, line->text, byte);
    }
    swoop_pc_row_split(&self->row, line->whole, self->separator);
    const char *cell = swoop_pc_row_field(&self->row, self->value_column);
    if (cell[0] == '\0' || g_str_equal(cell, "data") || g_str_equal(cell, "Value"))
        return LINE_OTHER;
    g_strlcpy(self->channel, swoop_pc_row_field(&self->row, self->name_column),
              sizeof self->channel);
    return read_cell(cell, byte) ? LINE_BYTE : LINE_BAD_RADIX;
}

static void vote(const SwoopLine *line, gpointer data)
{
    Votes *votes = data;
    votes->bytes += read_line(&votes->parser, line, &(guint8){0}) != LINE_OTHER;
}

static gboolean text_recognise(const guint8 *head, gsize size)
{
    Votes votes = {fresh_parser};
    swoop_lines_scan(head, size, vote, &votes);
    swoop_pc_row_clear(&votes.parser.row);
    return votes.bytes > 1;
}

static void on_line(const SwoopLine *line, gpointer data)
{
    Reader *self = data;
    guint8 byte;
    Kind kind = read_line(&self->parser, line, &byte);
    if (kind == LINE_BAD_RADIX && line->ended)
        swoop_import_fail(&self->import,
                          "Line %" G_GUINT64_FORMAT " (“%.60s”) does not give a byte in hex. Set "
                          "the UART decoder to 8 data bits, shown in hex, and export again.",
                          line->number, line->text);
    if (kind != LINE_BYTE)
        return;
    if (self->channel == NULL)
        self->channel = g_strdup(self->parser.channel);
    if (!g_str_equal(self->channel, self->parser.channel))
        swoop_import_fail(&self->import,
                          "It mixes the bytes of “%s” and “%s”. Export only the SWO pin's.",
                          self->channel, self->parser.channel);
    g_byte_array_append(self->bytes, &byte, 1);
}

static gpointer text_open(SwoopSession *session)
{
    Reader *self = swoop_import_new(sizeof(Reader), session, &swoop_format_swo, on_line);
    self->parser = fresh_parser;
    self->swo = swoop_format_swo.open(session);
    self->bytes = g_byte_array_new();
    return self;
}

static void decode(Reader *self)
{
    if (self->bytes->len > 0)
        swoop_format_swo.push(self->swo, self->bytes->data, self->bytes->len, self->import.host_ns);
    g_byte_array_set_size(self->bytes, 0);
}

static void text_push(gpointer reader, const guint8 *bytes, gsize size, gint64 host_ns)
{
    swoop_import_push_text(reader, bytes, size, host_ns);
    decode(reader);
}

static void text_gap(gpointer reader)
{
    Reader *self = reader;
    swoop_import_end_line(self);
    decode(self);
    swoop_format_swo.gap(self->swo);
}

static gboolean text_finish(gpointer reader, GError **error)
{
    Reader *self = reader;
    swoop_import_end_line(self);
    decode(self);
    return swoop_import_finish(
               &self->import, self->channel != NULL,
               "It holds no bytes as sigrok's or Saleae's UART decoder exports them.", error) &&
           swoop_format_swo.finish(self->swo, error);
}

static void text_close(gpointer reader)
{
    Reader *self = reader;
    swoop_format_swo.close(self->swo);
    swoop_pc_row_clear(&self->parser.row);
    g_byte_array_unref(self->bytes);
    g_free(self->channel);
    swoop_import_close(self);
}

const SwoopFormat swoop_format_swo_text = {
    "swo-text", text_recognise, text_open,  text_push,
    text_gap,   text_finish,    text_close, swoop_import_check,
};
