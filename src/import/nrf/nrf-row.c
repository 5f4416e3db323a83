#include "import/nrf/nrf-row.h"

#include <math.h>
#include <string.h>

const char *const swoop_nrf_column_names[] = {"type_id", "timestamp", "data", "proc_start_time",
                                              "proc_end_time"};

/* Ends the field at `*at` in place, and moves on to the next one, or to NULL. */
static char *cut_field(char **at, char separator)
{
    char *in = *at + strspn(*at, " "), *field = in, *out = in;
    if (*in == '"') {
        for (in++; *in != '\0' && (*in != '"' || *++in == '"');)
            *out++ = *in++;
    } else if (*in == '[' && strrchr(in, ']') != NULL) { /* a list that has lost its quotes */
        in = out = strrchr(in, ']');
    }
    while (*in != '\0' && *in != separator)
        *out++ = *in++;
    *at = *in != '\0' ? in + 1 : NULL;
    *out = '\0';
    return g_strchomp(field);
}

gboolean swoop_nrf_read_header(const char *line, SwoopNrfHeader *header)
{
    if (strpbrk(line, "tT") == NULL)
        return FALSE;
    for (const char *separator = ",;\t|"; *separator != '\0'; separator++) {
        SwoopNrfHeader found = {*separator, {-1, -1, -1, -1, -1}};
        g_autofree char *copy = g_strdup(line);
        int position = 0;
        for (char *at = copy; at != NULL; position++) {
            const char *name = g_strdelimit(cut_field(&at, *separator), " -", '_');
            for (int i = 0; i < SWOOP_NRF_COLUMNS; i++)
                if (g_ascii_strcasecmp(name, swoop_nrf_column_names[i]) == 0)
                    found.positions[i] = position;
        }
        const int *at = found.positions;
        if (at[SWOOP_NRF_TYPE_ID] >= 0 && at[SWOOP_NRF_TIMESTAMP] >= 0 && at[SWOOP_NRF_DATA] >= 0 &&
            (at[SWOOP_NRF_START_TIME] < 0) == (at[SWOOP_NRF_END_TIME] < 0)) {
            *header = found;
            return TRUE;
        }
    }
    return FALSE;
}

void swoop_nrf_split_row(char *line, const SwoopNrfHeader *header,
                         const char *fields[SWOOP_NRF_COLUMNS])
{
    memset(fields, 0, SWOOP_NRF_COLUMNS * sizeof fields[0]);
    for (int position = 0; line != NULL; position++) {
        const char *field = cut_field(&line, header->separator);
        for (int i = 0; i < SWOOP_NRF_COLUMNS; i++)
            if (header->positions[i] == position)
                fields[i] = field;
    }
}

gboolean swoop_nrf_read_seconds(const char *text, SwoopDecimalMarks *marks, double *seconds)
{
    char copy[64], *end;
    if (text[strspn(text, G_CSET_DIGITS ".,eE+-")] != '\0' ||
        g_strlcpy(copy, text, sizeof copy) >= sizeof copy)
        return FALSE;
    char *point = strpbrk(copy, ".,");
    if (point != NULL) {
        gboolean doubtful = copy[0] != '0' && point - copy <= 3 && strlen(point + 1) == 3;
        *(doubtful ? &marks->doubtful : &marks->certain) |= *point == '.' ? 1 : 2;
        *point = '.';
    }
    *seconds = g_ascii_strtod(copy, &end);
    gboolean agree =
        marks->certain != 0 ? (marks->doubtful & ~marks->certain) == 0 : marks->doubtful != 3;
    return end != copy && *end == '\0' && isfinite(*seconds) && agree;
}

/* `*at` is just past the backslash. */
static gboolean read_escape(const char **at, GString *text)
{
    static const char letters[] = "\\'\"nrt", meanings[] = "\\'\"\n\r\t";
    char letter = **at;
    guint digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    const char *known = letter != '\0' ? strchr(letters, letter) : NULL;
    if (digits == 0 && known == NULL)
        return FALSE;
    gunichar code = known != NULL ? (gunichar)meanings[known - letters] : 0;
    for (++*at; digits > 0; digits--, ++*at) {
        if (!g_ascii_isxdigit(**at))
            return FALSE;
        code = code << 4 | g_ascii_xdigit_value(**at);
    }
    g_string_append_unichar(text, g_unichar_validate(code) ? code : 0xFFFD);
    return TRUE;
}

static gboolean read_string(const char **at, SwoopNrfValue *value, GStringChunk *strings)
{
    char quote = **at;
    if (quote != '\'' && quote != '"')
        return FALSE;
    g_autoptr(GString) text = g_string_new(NULL);
    for (++*at; **at != quote;) {
        char c = **at;
        if (c == '\0')
            return FALSE;
        ++*at;
        if (c != '\\')
            g_string_append_c(text, c);
        else if (!read_escape(at, text))
            return FALSE;
    }
    ++*at;
    *value = (SwoopNrfValue){(gint64)text->len,
                             g_string_chunk_insert_len(strings, text->str, (gssize)text->len)};
    return TRUE;
}

static gboolean read_integer(const char **at, SwoopNrfValue *value)
{
    char *end;
    *value = (SwoopNrfValue){g_ascii_strtoll(*at, &end, 10)};
    gboolean read = end != *at && value->number >= G_MININT32 && value->number <= G_MAXUINT32;
    *at = end;
    return read;
}

static gboolean skip(const char **at, char c)
{
    *at += strspn(*at, " ");
    if (**at != c)
        return FALSE;
    *at += 1 + strspn(*at + 1, " ");
    return TRUE;
}

gboolean swoop_nrf_read_list(const char *text, SwoopNrfEvent *event, GStringChunk *strings)
{
    const GArray *arguments = event->type->arguments;
    if (!skip(&text, '['))
        return FALSE;
    for (guint i = 0; i < arguments->len; i++) {
        gboolean is_text = g_array_index(arguments, SwoopNrfArgument, i).size == 0;
        if ((i > 0 && !skip(&text, ',')) ||
            !(is_text ? read_string(&text, &event->values[i], strings)
                      : read_integer(&text, &event->values[i])))
            return FALSE;
    }
    return skip(&text, ']') && *text == '\0';
}

/* Python writes the fewest digits that read back as the same number. */
static void write_seconds(GString *out, double seconds)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_c(out, ',');
    if (isnan(seconds))
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], seconds), NULL) ==
            seconds)
            break;
    g_string_append_printf(out, "%s%s", text, strpbrk(text, ".e") == NULL ? ".0" : "");
}

void swoop_nrf_write_row(GString *out, const SwoopNrfHeader *header, guint id, const char *list,
                         const double seconds[SWOOP_NRF_COLUMNS])
{
    const char *quote = strpbrk(list, ",\"") != NULL ? "\"" : "";
    g_string_append_printf(out, "%u", id);
    write_seconds(out, seconds[SWOOP_NRF_TIMESTAMP]);
    g_string_append(g_string_append_c(out, ','), quote);
    for (; *list != '\0'; list++)
        g_string_append(g_string_append_c(out, *list), *list == '"' ? "\"" : "");
    g_string_append(out, quote);
    if (header->positions[SWOOP_NRF_START_TIME] >= 0) {
        write_seconds(out, seconds[SWOOP_NRF_START_TIME]);
        write_seconds(out, seconds[SWOOP_NRF_END_TIME]);
    }
    g_string_append(out, "\r\n");
}
