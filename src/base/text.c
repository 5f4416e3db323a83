#include "base/text.h"

#include <string.h>
#include <uchardet.h>

char *swoop_clean_text(const char *text, gssize length, gboolean multiline)
{
    g_autofree char *valid = g_utf8_make_valid(text, length);
    GString *out = g_string_sized_new(strlen(valid));
    for (const char *p = valid; *p != '\0'; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        if (c == '\n' || c == '\t')
            g_string_append_c(out, multiline ? (char)c : ' ');
        else if (c == '\f' || c == '\v' || c == 0x2028 || c == 0x2029)
            g_string_append_c(out, ' '); /* a text view would break the line; a compiler does not */
        else
            g_string_append_unichar(out, g_unichar_iscntrl(c) ? 0xFFFD : c);
    }
    return g_string_free(out, FALSE);
}

gboolean swoop_text_shows_as(const char *text, const char *shown)
{
    if (g_str_equal(text, shown))
        return TRUE;
    const char *c = text;
    while (g_ascii_isprint(*c))
        c++;
    g_autofree char *clean = *c != '\0' ? swoop_clean_text(text, -1, FALSE) : NULL;
    return g_strcmp0(clean, shown) == 0;
}

void swoop_copy_text(char *buffer, gsize size, const char *text)
{
    g_autofree char *clean = swoop_clean_text(text, -1, FALSE);
    const char *end;
    g_utf8_validate_len(clean, MIN(strlen(clean), size - 1), &end);
    g_strlcpy(buffer, clean, end - clean + 1);
}

GOutputStream *swoop_decoding_stream(const char *charset, GOutputStream *utf8)
{
    g_autoptr(GCharsetConverter) converter = g_charset_converter_new("UTF-8", charset, NULL);
    if (converter == NULL)
        return g_object_ref(utf8);
    g_charset_converter_set_use_fallback(converter, TRUE);
    return g_converter_output_stream_new(utf8, G_CONVERTER(converter));
}

/* Compilers end a line at LF, at CR LF and at a lone CR. */
static void unify_line_ends(char *text)
{
    char *out = text;
    for (const char *p = text; *p != '\0'; p++) {
        if (*p != '\r')
            *out++ = *p;
        else if (p[1] != '\n')
            *out++ = '\n';
    }
    *out = '\0';
}

char *swoop_tidy_text(const char *text, gsize size)
{
    g_autofree char *copy = g_malloc0(size + 1);
    for (gsize i = 0; i < size; i++)
        copy[i] = text[i] != '\0' ? text[i] : ' ';
    unify_line_ends(copy);
    return swoop_clean_text(copy + (g_str_has_prefix(copy, SWOOP_BOM) ? strlen(SWOOP_BOM) : 0), -1,
                            TRUE);
}

char *swoop_decode_text(const void *bytes, gsize size)
{
    /* This needs no decoding, and uchardet takes it for a code page if it has only a µ or a ’. */
    if (size == 0 || g_utf8_validate_len(bytes, size, NULL))
        return swoop_tidy_text(bytes, size);

    uchardet_t detector = uchardet_new();
    uchardet_handle_data(detector, bytes, size);
    uchardet_data_end(detector);
    g_autoptr(GOutputStream) utf8 = g_memory_output_stream_new_resizable();
    g_autoptr(GOutputStream) decoding = swoop_decoding_stream(uchardet_get_charset(detector), utf8);
    uchardet_delete(detector);
    g_output_stream_write_all(decoding, bytes, size, NULL, NULL, NULL);
    g_output_stream_flush(decoding, NULL, NULL);
    GMemoryOutputStream *text = G_MEMORY_OUTPUT_STREAM(utf8);
    return swoop_tidy_text(g_memory_output_stream_get_data(text),
                           g_memory_output_stream_get_data_size(text));
}
