#include "elf/variables/expression.h"

#include <string.h>

#include "base/arrays.h"
#include "base/error.h"
#include "base/text.h"

#define MOST_BYTES 1024
#define MOST_NESTING 16
#define RAW_TYPES "u8, u16, u32, u64, i8, i16, i32, i64, f32 or f64"

static const struct {
    const char *suffix, *name;
    SwoopEncoding encoding;
    guint bits;
} raw_types[] = {
    {"u8", "uint8_t", SWOOP_ENCODING_UNSIGNED, 8},
    {"u16", "uint16_t", SWOOP_ENCODING_UNSIGNED, 16},
    {"u32", "uint32_t", SWOOP_ENCODING_UNSIGNED, 32},
    {"u64", "uint64_t", SWOOP_ENCODING_UNSIGNED, 64},
    {"i8", "int8_t", SWOOP_ENCODING_SIGNED, 8},
    {"i16", "int16_t", SWOOP_ENCODING_SIGNED, 16},
    {"i32", "int32_t", SWOOP_ENCODING_SIGNED, 32},
    {"i64", "int64_t", SWOOP_ENCODING_SIGNED, 64},
    {"f32", "float", SWOOP_ENCODING_FLOAT, 32},
    {"f64", "double", SWOOP_ENCODING_FLOAT, 64},
};

typedef struct {
    const char *at;
    GString *variable, *steps;
    const char *wanted; /* where it stopped */
} Parser;

static gboolean is_name_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || (guint8)byte >= 0x80;
}

static gboolean take(Parser *parser, const char *token)
{
    parser->at += strspn(parser->at, " ");
    gboolean found = g_str_has_prefix(parser->at, token);
    parser->at += found ? strlen(token) : 0;
    return found;
}

static gboolean want(Parser *parser, const char *what)
{
    parser->wanted = what;
    return FALSE;
}

static gboolean take_name(Parser *parser, GString *into)
{
    take(parser, "");
    if (!is_name_byte(*parser->at) || g_ascii_isdigit(*parser->at))
        return want(parser, "a name");
    while (is_name_byte(*parser->at))
        g_string_append_c(into, *parser->at++);
    return TRUE;
}

/* A template's arguments, or Rust's "{impl#0}", as they are. */
static gboolean take_brackets(Parser *parser)
{
    int depth = 0;
    do {
        if (*parser->at == '\0')
            return want(parser, "a closing bracket");
        depth += (strchr("<{", *parser->at) != NULL) - (strchr(">}", *parser->at) != NULL);
        g_string_append_c(parser->variable, *parser->at++);
    } while (depth > 0);
    return TRUE;
}

gsize swoop_expression_file_length(const char *variable)
{
    const char *colons = strstr(variable, "::");
    gsize length = colons != NULL ? colons - variable : 0;
    return strcspn(variable, "./\\") < length && strcspn(variable, "<>[") > length ? length : 0;
}

static gboolean take_variable(Parser *parser)
{
    gsize length = swoop_expression_file_length(parser->at);
    if (length > 0) {
        /* GDB wants the file in quotes, so people write them. */
        g_autofree char *file = g_strndup(parser->at, length);
        g_string_printf(parser->variable, "%s::", g_strstrip(g_strdelimit(file, "'\"", ' ')));
        parser->at += length;
    }
    take(parser, "::");
    for (;;) {
        take(parser, "");
        if (*parser->at != '{' && !take_name(parser, parser->variable))
            return FALSE;
        take(parser, "");
        if ((*parser->at == '<' || *parser->at == '{') && !take_brackets(parser))
            return FALSE;
        if (!take(parser, "::"))
            return TRUE;
        g_string_append(parser->variable, "::");
    }
}

static gboolean take_index(Parser *parser)
{
    take(parser, "");
    char *end;
    guint64 index = g_ascii_strtoull(parser->at, &end, 0);
    if (!g_ascii_isdigit(*parser->at) || index > G_MAXUINT32)
        return want(parser, "an index from 0 to 4294967295");
    parser->at = end + strspn(end, "uUlL");
    g_string_append_printf(parser->steps, "[%" G_GUINT64_FORMAT "]", index);
    return take(parser, "]") || want(parser, "“]”");
}

static gboolean take_expression(Parser *parser, guint depth)
{
    if (depth > MOST_NESTING)
        return want(parser, "a name");
    if (take(parser, "*")) {
        gboolean good = take_expression(parser, depth + 1);
        g_string_append_c(parser->steps, '*');
        return good;
    }
    gboolean good = take(parser, "(") ? take_expression(parser, depth + 1) &&
                                            (take(parser, ")") || want(parser, "“)”"))
                                      : take_variable(parser);
    while (good) {
        if (take(parser, "["))
            good = take_index(parser);
        else if (take(parser, "."))
            good = take_name(parser, g_string_append(parser->steps, "."));
        else if (take(parser, "->"))
            good = take_name(parser, g_string_append(parser->steps, "*."));
        else
            break;
    }
    return good;
}

static SwoopExpression *parse_address(const char *text, GError **error)
{
    char *end;
    guint64 address = g_ascii_strtoull(text, &end, 16);
    Parser parser = {end};
    gboolean has_type = g_ascii_isxdigit(text[2]) && take(&parser, ":") && take(&parser, "");
    for (gsize i = 0; has_type && i < G_N_ELEMENTS(raw_types); i++) {
        if (g_ascii_strcasecmp(parser.at, raw_types[i].suffix) != 0)
            continue;
        if (address <= G_MAXUINT32 - (raw_types[i].bits / 8 - 1))
            return SWOOP_NEW(SwoopExpression, .address = address,
                             .type = swoop_value_type_new(raw_types[i].name, raw_types[i].encoding,
                                                          raw_types[i].bits));
        swoop_fail(error, SWOOP_ERROR_BAD_VALUE, "“%s” lies beyond the 32 bits of an address.",
                   text);
        return NULL;
    }
    swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
               "“%s” is no address with a type. Write it as 0x20000010:u16, with " RAW_TYPES ".",
               text);
    return NULL;
}

SwoopExpression *swoop_expression_parse(const char *text, GError **error)
{
    g_autofree char *spaced = g_strdelimit(g_strdup(text), "\t\r\n", ' ');
    g_autofree char *clean = g_strstrip(swoop_clean_text(spaced, -1, FALSE));
    if (*clean == '\0' || strlen(clean) > MOST_BYTES) {
        swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                   "The expression to watch is %s. Name a variable, as in motor.speed.",
                   *clean == '\0' ? "empty" : "too long");
        return NULL;
    }
    if (g_ascii_strncasecmp(clean, "0x", 2) == 0)
        return parse_address(clean, error);

    g_autoptr(GString) variable = g_string_new(NULL), steps = g_string_new(NULL);
    Parser parser = {clean, variable, steps, "“.”, “->”, “[” or the end"};
    if (take_expression(&parser, 0) && *parser.at == '\0')
        return SWOOP_NEW(SwoopExpression, g_strdup(variable->str), g_strdup(steps->str));
    g_autofree char *place =
        *parser.at != '\0' ? g_strdup_printf("“%s”", parser.at) : g_strdup("its end");
    swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
               "“%s” needs %s at %s. Write it as state, motor.speed, taps[3], *current, "
               "file.c::count or 0x20000010:u16.",
               clean, parser.wanted, place);
    return NULL;
}

void swoop_expression_free(SwoopExpression *self)
{
    g_free(self->variable);
    g_free(self->steps);
    g_clear_pointer(&self->type, swoop_value_type_unref);
    g_free(self);
}

char *swoop_expression_spell_steps(const char *variable, const char *steps)
{
    GString *text = g_string_new(variable);
    for (const char *step = steps; *step != '\0'; step++) {
        gboolean is_arrow = step[0] == '*' && step[1] == '.';
        if (*step == '*' && !is_arrow) {
            g_string_prepend_c(text, '*');
            continue;
        }
        if (text->str[0] == '*')
            g_string_append_c(g_string_prepend_c(text, '('), ')');
        g_string_append_len(text, is_arrow ? "->" : step, is_arrow ? 2 : 1);
        step += is_arrow;
    }
    return g_string_free(text, FALSE);
}

char *swoop_expression_spell(const SwoopExpression *self)
{
    if (self->variable != NULL)
        return swoop_expression_spell_steps(self->variable, self->steps);
    SwoopEncoding encoding = self->type->encoding;
    return g_strdup_printf("0x%08x:%c%u", self->address,
                           encoding == SWOOP_ENCODING_FLOAT    ? 'f'
                           : encoding == SWOOP_ENCODING_SIGNED ? 'i'
                                                               : 'u',
                           self->type->bits);
}

/* The length of an index at `text` that is a number, or 0. */
static gsize constant_index_length(const char *text)
{
    gsize digits = *text == '[' ? strspn(text + 1, "0123456789") : 0;
    return digits > 0 && text[digits + 1] == ']' ? digits + 2 : 0;
}

static gsize name_start(const char *line, gsize end)
{
    while (end > 0 && is_name_byte(line[end - 1]))
        end--;
    return end;
}

/* Where the bracket opens that closes just before `end`, or 0. */
static gsize index_start(const char *line, gsize end)
{
    for (int depth = 0; end-- > 0;) {
        depth += (line[end] == ']') - (line[end] == '[');
        if (depth == 0)
            return end;
    }
    return 0;
}

char *swoop_expression_in_line(const char *line, gsize at)
{
    if (at >= strlen(line) || !is_name_byte(line[at]))
        return NULL;
    gsize start = name_start(line, at), end = at;
    while (is_name_byte(line[end]))
        end++;
    while (constant_index_length(line + end) > 0)
        end += constant_index_length(line + end);

    while (!g_ascii_isdigit(line[start])) {
        const char *before = line + start;
        gsize mark =
            start >= 1 && before[-1] == '.'                                                  ? 1
            : start >= 2 && (!strncmp(before - 2, "->", 2) || !strncmp(before - 2, "::", 2)) ? 2
                                                                                             : 0;
        if (mark == 0)
            return g_strndup(before, end - start);
        gsize owner_end = start - mark;
        while (owner_end > 0 && line[owner_end - 1] == ']') {
            owner_end = index_start(line, owner_end);
            end = constant_index_length(line + owner_end) > 0 ? end : owner_end;
        }
        start = name_start(line, owner_end);
        if (start == owner_end) /* a call's result, or a designator */
            return NULL;
    }
    return NULL;
}
