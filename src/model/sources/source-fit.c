#include "model/sources/source-fit.h"

#include <string.h>

#define WORD_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_$"
#define LONGEST_PARAMETERS 2000

/* gcc now and then gives a row another file's line number, so one misfit proves little. */
#define FACTS_PER_STRAY 10
#define LINES_NEAR_END 8

typedef struct {
    guint in_place; /* functions that stand on their line */
    guint moved;    /* those that are defined on another */
    guint absent;   /* the rest, but for those on a line that a macro may have made them of */

    /* Misfits are moved functions, and lines that have instructions but no code. */
    guint misfits;
    guint last_misfit, last_in_place; /* lines */
} Findings;

static gboolean has_md5(const SwoopSourceFacts *facts, const void *bytes, gsize size)
{
    SwoopMd5 md5;
    gsize length = sizeof md5.bytes;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(sum, bytes, (gssize)size);
    g_checksum_get_digest(sum, md5.bytes, &length);
    for (guint i = 0; i < facts->checksums->len; i++)
        if (memcmp(&md5, &g_array_index(facts->checksums, SwoopMd5, i), sizeof md5) == 0)
            return TRUE;
    return FALSE;
}

/* A checkout on another system may have changed the line ends. */
static gboolean has_checksum(const SwoopSourceFacts *facts, GBytes *bytes)
{
    gsize size;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autoptr(GString) lf = g_string_new(NULL), crlf = g_string_new(NULL);
    for (gsize i = 0; i < size; i++) {
        if (data[i] == '\r' && i + 1 < size && data[i + 1] == '\n')
            continue;
        if (data[i] == '\n')
            g_string_append_c(crlf, '\r');
        g_string_append_c(lf, data[i]);
        g_string_append_c(crlf, data[i]);
    }
    return has_md5(facts, lf->str, lf->len) || has_md5(facts, crlf->str, crlf->len) ||
           (size > 0 && has_md5(facts, data, size));
}

static const char *find_word(const char *text, const char *from, const char *word)
{
    for (const char *at = strstr(from, word); at != NULL; at = strstr(at + 1, word))
        if ((at == text || strchr(WORD_CHARACTERS, at[-1]) == NULL) &&
            strspn(at + strlen(word), WORD_CHARACTERS) == 0)
            return at;
    return NULL;
}

/* Whether parameters and a body follow. */
static gboolean starts_definition(const char *after_name)
{
    const char *at = after_name + strspn(after_name, " \t\n");
    if (*at != '(')
        return FALSE;
    for (int depth = 0; *at != '\0' && at < after_name + LONGEST_PARAMETERS; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth == 0)
            return at[1 + strspn(at + 1, " \t\n")] == '{';
    }
    return FALSE;
}

static gboolean defines(const char *text, const char *name)
{
    for (const char *at = text; (at = find_word(text, at, name)) != NULL; at++)
        if (starts_definition(at + strlen(name)) ||
            (at >= text + 3 && strncmp(at - 3, "fn ", 3) == 0))
            return TRUE;
    return FALSE;
}

static gboolean has_code(const char *line)
{
    line += strspn(line, " \t");
    const char *comment_end = g_str_has_prefix(line, "/*") ? strstr(line, "*/") : line;
    if (comment_end == NULL || g_str_has_prefix(line, "//"))
        return FALSE;
    line = comment_end > line ? comment_end + 2 : line;
    return line[strspn(line, " \t")] != '\0';
}

static void add_misfit(Findings *self, guint line)
{
    self->misfits++;
    self->last_misfit = MAX(self->last_misfit, line);
}

/* A C++ member's definition starts at its class, which may have the line to itself. */
static gboolean names_function(char **lines, const char *word)
{
    for (; *lines != NULL; lines++) {
        if (find_word(*lines, *lines, word) != NULL)
            return TRUE;
        if (!g_str_has_suffix(*lines, "::"))
            break;
    }
    return FALSE;
}

static Findings compare(const SwoopSourceFacts *facts, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    guint count = g_strv_length(lines);
    Findings found = {0};
    SWOOP_FOR_TABLE (key, unused, facts->code_lines) {
        guint number = GPOINTER_TO_UINT(key);
        if (number > count ? number <= count + LINES_NEAR_END : !has_code(lines[number - 1]))
            add_misfit(&found, number);
    }
    SWOOP_FOR_TABLE (key, name, facts->definitions) {
        guint number = GPOINTER_TO_UINT(key);
        g_autofree char *word = g_strndup(name, strspn(name, WORD_CHARACTERS));
        char **at = lines + MIN(number - 1, count);
        const char *line = *at != NULL ? *at : "";
        /* A lambda, an inherited constructor, or the like. */
        if (word[0] == '\0' || g_str_equal(word, "operator") || find_word(line, line, "using"))
            continue;
        if (names_function(at, word)) {
            found.in_place++;
            found.last_in_place = MAX(found.last_in_place, number);
        } else if (defines(text, word)) {
            found.moved++;
            add_misfit(&found, number);
        } else {
            found.absent += strchr(line, '(') == NULL;
        }
    }
    return found;
}

/* An edit moves all that follows it, unless a second one makes up for it. */
static gboolean has_shifted(const Findings *self, const SwoopSourceFacts *facts)
{
    guint all = g_hash_table_size(facts->code_lines) + g_hash_table_size(facts->definitions);
    return self->last_misfit > self->last_in_place || self->misfits * FACTS_PER_STRAY > all;
}

static gboolean is_named_as_source(const char *path)
{
    return g_regex_match_simple("\\.(c|cc|cpp|cxx|h|hh|hpp|hxx|s|sx|asm|inc|inl|ipp|tcc|def|ino|rs|"
                                "zig|ad[bs]|[ly])$",
                                path, G_REGEX_CASELESS, 0);
}

SwoopFit swoop_source_fit(const SwoopSourceFacts *facts, const char *path, GBytes *bytes,
                          const char *text)
{
    gboolean summed = facts->checksums->len > 0;
    if (summed && has_checksum(facts, bytes))
        return SWOOP_FIT_EXACT;
    Findings found = compare(facts, text);
    if (found.in_place + found.moved == 0 && (found.absent > 0 || !is_named_as_source(path)))
        return SWOOP_FIT_FOREIGN;
    if (summed || has_shifted(&found, facts))
        return SWOOP_FIT_CHANGED;
    return found.in_place > 1    ? SWOOP_FIT_SEVERAL
           : found.in_place == 1 ? SWOOP_FIT_ONE
                                 : SWOOP_FIT_POSSIBLE;
}
