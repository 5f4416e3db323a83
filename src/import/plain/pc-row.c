#include "import/plain/pc-row.h"

#include <string.h>

#include "import/lines.h"

#define SHORTEST_BARE_ADDRESS 3 /* pairs of digits are a hex dump */
#define DECIMAL_DIGITS "0123456789"

void swoop_pc_row_clear(SwoopPcRow *self)
{
    if (self->text != NULL)
        g_string_free(g_steal_pointer(&self->text), TRUE);
}

static char first_separator(const char *line)
{
    const char *quote = line[0] == '"' ? strchr(line + 1, '"') : NULL;
    const char *gap = quote != NULL ? quote : line + 1 + strcspn(line + 1, SWOOP_PC_ROW_SEPARATORS);
    gsize length = strspn(gap, SWOOP_PC_ROW_SEPARATORS);
    for (const char *separator = ";,\t"; *separator != '\0'; separator++)
        if (memchr(gap, *separator, length) != NULL)
            return *separator;
    return ' ';
}

/* Takes off its margins, and the apostrophes with which spreadsheets mark text. */
static const char *trim(char *field)
{
    gsize length = strlen(g_strstrip(field));
    if (length > 0 && field[length - 1] == '\'')
        field[length - 1] = '\0';
    return field + (field[0] == '\'');
}

void swoop_pc_row_split(SwoopPcRow *self, const char *line, char separator)
{
    self->text = self->text != NULL ? g_string_assign(self->text, line) : g_string_new(line);
    self->count = 0;
    char *at = self->text->str, *comment = strstr(at, " #");
    if (comment != NULL)
        *comment = '\0';
    if (*at == '\0')
        return;
    self->separator =
        separator != '\0' && strchr(at, separator) != NULL ? separator : first_separator(at);
    const char *ends = self->separator == ' ' ? " \t:" : (char[]){self->separator, '\0'};

    for (gboolean more = TRUE; more && self->count < SWOOP_PC_ROW_MAX_FIELDS;) {
        at += strspn(at, self->separator == ' ' ? ends : " ");
        if (*at == '\0' && self->separator == ' ')
            return;
        char *quote = *at == '"' ? strchr(at + 1, '"') : NULL;
        char *end = quote != NULL ? quote + strcspn(quote, ends) : at + strcspn(at, ends);
        more = *end != '\0';
        *end = '\0';
        if (quote != NULL)
            *quote = '\0';
        self->fields[self->count++] = trim(at + (quote != NULL));
        at = end + 1;
    }
}

const char *swoop_pc_row_field(const SwoopPcRow *self, guint column)
{
    return column < self->count ? self->fields[column] : "";
}

gboolean swoop_field_address(const char *field, SwoopAddressField *address)
{
    const char *end = field;
    address->digits = swoop_read_hex(&end, &address->value);
    gsize length = end - field;
    gboolean bare = length == address->digits;
    address->surely_hex = strspn(field, DECIMAL_DIGITS) < length;
    address->looks_decimal =
        (length == 9 || length == 10) && field[0] != '0' && !address->surely_hex;

    /* "face" is a word. */
    gboolean has_numeral = strcspn(field, DECIMAL_DIGITS) < length;
    return address->digits > 0 && *end == '\0' &&
           (!bare || (length >= SHORTEST_BARE_ADDRESS && (has_numeral || length >= 8)));
}

gboolean swoop_field_count(const char *text, guint64 *count)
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

gboolean swoop_field_number(const char *field, double *number)
{
    g_autofree char *plain = g_strdelimit(g_strdup(field), ",", '.');
    char *end;
    *number = g_ascii_strtod(plain, &end);
    return end > plain && *end == '\0' && plain[strspn(plain, DECIMAL_DIGITS "+-.eE")] == '\0';
}
