#include "model/text.h"

#include <string.h>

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

void swoop_copy_text(char *buffer, gsize size, const char *text)
{
    g_autofree char *clean = swoop_clean_text(text, -1, FALSE);
    const char *end;
    g_utf8_validate_len(clean, MIN(strlen(clean), size - 1), &end);
    g_strlcpy(buffer, clean, end - clean + 1);
}

static gboolean is_kana(gunichar c)
{
    return c >= 0x3040 && c <= 0x30FF;
}

static gboolean is_east_asian(gunichar c)
{
    return (c >= 0x4E00 && c <= 0x9FFF) || (c >= 0x3000 && c <= 0x30FF) ||
           (c >= 0xFF01 && c <= 0xFF5E);
}

/* How much the text reads like Japanese or Chinese. Those come in runs, whereas accented Latin
 * letters misread as such stand alone, and the wrong one of the two gives half-width kana. */
static gint64 plausibility(const char *text)
{
    gint64 score = 0;
    gunichar previous = 0;
    for (const char *p = text; *p != '\0'; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        gboolean in_run =
            is_east_asian(previous) || is_east_asian(g_utf8_get_char(g_utf8_next_char(p)));
        if (is_east_asian(c))
            score += is_kana(c) ? 3 : in_run ? 2 : -1;
        else if (c >= 0x80)
            score--;
        previous = c;
    }
    return score;
}

static char *convert(const char *bytes, gsize size, const char *encoding)
{
    return g_convert(bytes, (gssize)size, "UTF-8", encoding, NULL, NULL, NULL);
}

/* One stray byte in a UTF-8 file should not turn all its other characters into nonsense. */
static gboolean is_mostly_utf8(const char *text)
{
    gsize good = 0, bad = 0;
    for (const char *p = text; *p != '\0';) {
        gunichar c = g_utf8_get_char_validated(p, -1);
        bad += c > 0x10FFFF;
        good += c >= 0x80 && c <= 0x10FFFF;
        p = c > 0x10FFFF ? p + 1 : g_utf8_next_char(p);
    }
    return good >= 4 * bad;
}

static char *guess_and_convert(const char *bytes, gsize size)
{
    if (g_str_has_prefix(bytes, "\xEF\xBB\xBF"))
        return g_utf8_make_valid(bytes + 3, -1);
    if (is_mostly_utf8(bytes))
        return g_utf8_make_valid(bytes, -1);

    static const char *const east_asian[] = {"CP932", "GB18030"};
    char *best = NULL;
    gint64 best_score = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(east_asian); i++) {
        g_autofree char *text = convert(bytes, size, east_asian[i]);
        gint64 score = text != NULL ? plausibility(text) : 0;
        if (score > best_score) {
            g_free(best);
            best = g_steal_pointer(&text);
            best_score = score;
        }
    }
    if (best == NULL)
        best = convert(bytes, size, "CP1252");
    return best != NULL ? best : convert(bytes, size, "ISO-8859-1");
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

char *swoop_decode_text(const void *bytes, gsize size)
{
    const guint8 *head = bytes;
    g_autofree char *text = NULL;
    if (size >= 2 && ((head[0] == 0xFF && head[1] == 0xFE) || (head[0] == 0xFE && head[1] == 0xFF)))
        text = convert(bytes, size & ~(gsize)1, "UTF-16");
    if (text == NULL) {
        g_autofree char *terminated = g_malloc0(size + 1);
        for (gsize i = 0; i < size; i++)
            terminated[i] = head[i] != '\0' ? (char)head[i] : ' ';
        text = guess_and_convert(terminated, size);
    }
    unify_line_ends(text);
    return swoop_clean_text(text, -1, TRUE);
}
