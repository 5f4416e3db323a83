#include "import/zephyr/zephyr-text.h"

#include <string.h>

#include "base/arrays.h"

#define WORD_DIGITS 16
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define DECIMAL_DIGITS "0123456789"

/* How many lines that may be the start of something are kept, and how long such a start is. */
#define MOST_FRAGMENTS 16
#define MOST_STARTS 4
#define LONGEST_START 80
#define LONGEST_PREFIX 200

/* In a pattern, # is a decimal number, @ one in hex, and a space any number of spaces. */
static const struct {
    const char *pattern;
    SwoopZephyrKind kind;
} replies[] = {
    {"Perf buf length #", SWOOP_ZEPHYR_LENGTH},
    {"Perf buf: #/#", SWOOP_ZEPHYR_INFO},
    {"Perf buf overflow!", SWOOP_ZEPHYR_OVERFLOW},
    {"Perf done!", SWOOP_ZEPHYR_DONE},
    {"Enabled perf", SWOOP_ZEPHYR_ENABLED},
    {"Perf buffer cleared", SWOOP_ZEPHYR_CLEARED},
    {"Perf buffer is full", SWOOP_ZEPHYR_FULL},
    {"Perf is running", SWOOP_ZEPHYR_RUNNING},
    {"Perf is already running", SWOOP_ZEPHYR_RUNNING},
    {"Timer fires: #", SWOOP_ZEPHYR_FIRES},
    {"CPU #: Attempts=#, Samples=#", SWOOP_ZEPHYR_CPU},
    {"Tracing thread: @", SWOOP_ZEPHYR_THREAD},
    {"perf record # #", SWOOP_ZEPHYR_COMMAND},
    {"perf printbuf", SWOOP_ZEPHYR_ROUTINE},
    {"perf info", SWOOP_ZEPHYR_ROUTINE},
    {"perf clear", SWOOP_ZEPHYR_ROUTINE},
    {"Number of CPUs: #", SWOOP_ZEPHYR_ROUTINE},
    {"=== Perf Statistics ===", SWOOP_ZEPHYR_ROUTINE},
    {"IPI calls: #", SWOOP_ZEPHYR_ROUTINE},
    {"IPI handler calls: #", SWOOP_ZEPHYR_ROUTINE},
};

struct SwoopZephyrParser {
    SwoopZephyrFunc deliver;
    gpointer data;
    guint64 line;
    char *prefix;       /* what stood before the last reply, and so may stand before any line */
    guint64 words_left; /* of a dump */

    GPtrArray *fragments;   /* a dump's lines that start with hex digits, but are no word */
    GPtrArray *starts;      /* of replies, which may have been broken off */
    SwoopZephyrLine unsure; /* a reply with text straight after its number; else of kind OTHER */
};

static gboolean has_number(const char *pattern)
{
    return strpbrk(pattern, "#@") != NULL;
}

/* Moves `*text` past as much as fits the pattern, and returns whether all of that does. */
static gboolean match(const char *pattern, const char **text, guint64 *numbers)
{
    for (; *pattern != '\0'; pattern++) {
        if (*pattern == ' ')
            *text += strspn(*text, " ");
        else if (*pattern == '#' || *pattern == '@') {
            if ((*pattern == '#' ? swoop_read_decimal : swoop_read_hex)(text, numbers++) == 0)
                return FALSE;
        } else if (**text == *pattern)
            ++*text;
        else
            return FALSE;
    }
    return TRUE;
}

typedef struct {
    SwoopZephyrLine reply;
    const char *start, *end;
    gboolean sure; /* no text is straight after its number */
} Found;

static gboolean match_reply(guint index, const char *text, Found *found)
{
    const char *pattern = replies[index].pattern;
    *found = (Found){{replies[index].kind}, text, text};
    if (!match(pattern, &found->end, found->reply.numbers))
        return FALSE;
    found->reply.numbers[2] |=
        found->reply.kind == SWOOP_ZEPHYR_INFO && g_str_has_prefix(found->end, " (full)");
    found->sure = !has_number(pattern) || *found->end == '\0' ||
                  (found->reply.kind == SWOOP_ZEPHYR_INFO && found->reply.numbers[2]) ||
                  (found->reply.kind == SWOOP_ZEPHYR_COMMAND && *found->end == ' ');
    return TRUE;
}

static gboolean find_reply(const char *text, Found *found)
{
    for (text = strpbrk(text, "PETCpN=I"); text != NULL; text = strpbrk(text + 1, "PETCpN=I"))
        for (guint i = 0; i < G_N_ELEMENTS(replies); i++)
            if (replies[i].pattern[0] == *text && match_reply(i, text, found))
                return TRUE;
    return FALSE;
}

/* A prefix's numbers change from line to line, and with them its padding. */
static const char *skip_prefix(const char *prefix, const char *text)
{
    const char *at = text;
    while (prefix != NULL && *prefix != '\0') {
        prefix += strspn(prefix, " \t");
        at += strspn(at, " \t");
        if (g_ascii_isdigit(*prefix) && g_ascii_isdigit(*at)) {
            prefix += strspn(prefix, DECIMAL_DIGITS);
            at += strspn(at, DECIMAL_DIGITS);
        } else if (*prefix != '\0' && *prefix++ != *at++) {
            return text;
        }
    }
    return at + strspn(at, " \t");
}

static void give(SwoopZephyrParser *self, SwoopZephyrLine parsed)
{
    parsed.line = self->line;
    if (parsed.kind == SWOOP_ZEPHYR_WORD)
        self->words_left -= self->words_left > 0;
    else if (parsed.kind > SWOOP_ZEPHYR_WORD)
        self->words_left = parsed.kind == SWOOP_ZEPHYR_LENGTH ? parsed.numbers[0] : 0;
    self->deliver(&parsed, self->data);
}

static void give_text(SwoopZephyrParser *self, const char *text)
{
    if (text[0] != '\0')
        give(self, (SwoopZephyrLine){SWOOP_ZEPHYR_OTHER, .text = text});
}

static void give_word(SwoopZephyrParser *self, const char *digits)
{
    char word[WORD_DIGITS + 1];
    g_strlcpy(word, digits, sizeof word);
    give(self, (SwoopZephyrLine){SWOOP_ZEPHYR_WORD, {g_ascii_strtoull(word, NULL, 16)}});
}

/* Nothing has come to complete the fragments, so they are whole words with text after them, or only
 * text. */
static void give_fragments(SwoopZephyrParser *self)
{
    SWOOP_FOR_POINTERS (const char, fragment, self->fragments) {
        gboolean has_word = strspn(fragment, HEX_DIGITS) >= WORD_DIGITS;
        if (has_word)
            give_word(self, fragment);
        give_text(self, fragment + (has_word ? WORD_DIGITS : 0));
    }
    g_ptr_array_set_size(self->fragments, 0);
}

void swoop_zephyr_parser_flush(SwoopZephyrParser *self)
{
    SwoopZephyrLine unsure = self->unsure;
    self->unsure.kind = SWOOP_ZEPHYR_OTHER;
    if (unsure.kind != SWOOP_ZEPHYR_OTHER) {
        g_ptr_array_set_size(self->starts, 0);
        give(self, unsure);
    }
    give_fragments(self);
}

static gsize digits_of(const SwoopZephyrParser *self, guint fragment)
{
    return strspn(self->fragments->pdata[fragment], HEX_DIGITS);
}

/* The length of a word's end says how much of it came before, even if the text that broke in
 * starts with a hex digit. A word that was broken twice must add up exactly. */
static gboolean complete_word(SwoopZephyrParser *self, const char *end)
{
    GPtrArray *fragments = self->fragments;
    gsize lacking = WORD_DIGITS - strlen(end), in_all = 0;
    guint first = fragments->len;
    for (guint i = fragments->len; i-- > 0;) {
        in_all += digits_of(self, i);
        if (((const char *)fragments->pdata[i])[0] == '0' &&
            (digits_of(self, i) >= lacking || in_all == lacking)) {
            first = i;
            break;
        }
    }
    if (first == fragments->len)
        return FALSE;

    g_autoptr(GString) word = g_string_new(NULL);
    for (guint i = first; word->len < lacking; i++) {
        char *fragment = fragments->pdata[i];
        gsize taken = MIN(digits_of(self, i), lacking - word->len);
        g_string_append_len(word, fragment, (gssize)taken);
        memmove(fragment, fragment + taken, strlen(fragment + taken) + 1);
    }
    give_fragments(self);
    give_word(self, g_string_append(word, end)->str);
    return TRUE;
}

/* Without a heading to learn a prefix from, one of numbers and signs is still passed over. */
static const char *find_word(const SwoopZephyrParser *self, const SwoopLine *line, const char *text)
{
    if (strspn(text, HEX_DIGITS) == WORD_DIGITS &&
        (text[WORD_DIGITS] == '\0' || (self->words_left == 0 && strchr("[<", text[WORD_DIGITS]))))
        return text;
    gsize length = strlen(text);
    const char *last = length > WORD_DIGITS ? text + length - WORD_DIGITS : NULL;
    if (last == NULL || strspn(last, HEX_DIGITS) != WORD_DIGITS || g_ascii_isalnum(last[-1]))
        return NULL;
    gboolean is_other_prefix = self->words_left > 0 && self->prefix != NULL && text == line->text;
    return is_other_prefix || text + strspn(text, DECIMAL_DIGITS " \t:.,+-/|[]()<>TZ") >= last
               ? last
               : NULL;
}

static gboolean complete_reply(SwoopZephyrParser *self, const char *end)
{
    Found found;
    for (guint n = self->starts->len; n-- > 0 && strlen(end) <= LONGEST_START;) {
        const char *start = self->starts->pdata[n];
        for (int length = (int)strlen(start); length > 0; length--) {
            char whole[2 * LONGEST_START + 1];
            g_snprintf(whole, sizeof whole, "%.*s%s", length, start, end);
            for (guint i = 0; i < G_N_ELEMENTS(replies); i++) {
                if (match_reply(i, whole, &found) && found.sure && found.end > whole + length) {
                    self->unsure = found.reply;
                    swoop_zephyr_parser_flush(self);
                    return TRUE;
                }
            }
        }
    }
    return FALSE;
}

static void note_start(SwoopZephyrParser *self, const char *text)
{
    gsize longest = 0;
    for (guint i = 0; i < G_N_ELEMENTS(replies); i++) {
        const char *end = text;
        match(replies[i].pattern, &end, (guint64[3]){0});
        longest = replies[i].pattern[0] == text[0] ? MAX(longest, (gsize)(end - text)) : longest;
    }
    if (longest == 0)
        return;
    if (self->starts->len == MOST_STARTS)
        g_ptr_array_remove_index(self->starts, 1); /* the first is likeliest to be the shell's */
    g_ptr_array_add(self->starts, g_strndup(text, MIN(longest, LONGEST_START)));
}

/* A command may go on with a thread, and the buffer's state with "(full)". */
static gboolean has_more(SwoopZephyrKind kind)
{
    return kind == SWOOP_ZEPHYR_COMMAND || kind == SWOOP_ZEPHYR_INFO;
}

static void take_reply(SwoopZephyrParser *self, const SwoopLine *line, const Found *found)
{
    swoop_zephyr_parser_flush(self);
    g_ptr_array_set_size(self->starts, 0);
    gsize length = found->start - line->text;
    if (found->start[0] != 'p') { /* a command has the prompt before it */
        g_free(self->prefix);
        self->prefix =
            length > 0 && length <= LONGEST_PREFIX ? g_strndup(line->text, length) : NULL;
    }
    self->unsure = found->reply;
    if (found->sure)
        swoop_zephyr_parser_flush(self);
    else
        note_start(self, found->start);
    give_text(self, found->sure && has_more(found->reply.kind) ? "" : found->end);
}

/* Returns whether the line is part of a word. */
static gboolean take_digits(SwoopZephyrParser *self, const char *text)
{
    gsize digits = strspn(text, HEX_DIGITS);
    if (self->words_left == 0 || digits == 0)
        return FALSE;
    if (text[digits] == '\0' && digits < WORD_DIGITS && complete_word(self, text))
        return TRUE;
    if (self->fragments->len == MOST_FRAGMENTS)
        give_fragments(self);
    if (text[0] != '0' && digits < WORD_DIGITS && self->fragments->len == 0)
        return FALSE;
    g_ptr_array_add(self->fragments, g_strdup(text));
    return TRUE;
}

void swoop_zephyr_parser_push(const SwoopLine *line, gpointer parser)
{
    SwoopZephyrParser *self = parser;
    const char *text = skip_prefix(self->prefix, line->text), *word = find_word(self, line, text);
    Found found;
    self->line = line->number;
    if (word != NULL) {
        swoop_zephyr_parser_flush(self);
        give_word(self, word);
        give_text(self, word + WORD_DIGITS);
    } else if (find_reply(text, &found)) {
        take_reply(self, line, &found);
    } else if (text[strspn(text, "=")] == '\0') {
        /* The end of a line that text broke in just before, or a rule. */
        if (self->unsure.kind != SWOOP_ZEPHYR_OTHER ||
            (self->fragments->len > 0 && digits_of(self, 0) >= WORD_DIGITS))
            swoop_zephyr_parser_flush(self);
    } else if (!take_digits(self, text) && !complete_reply(self, text)) {
        note_start(self, text);
        give_text(self, line->whole);
    }
}

SwoopZephyrParser *swoop_zephyr_parser_new(SwoopZephyrFunc deliver, gpointer data)
{
    return SWOOP_NEW(SwoopZephyrParser, deliver, data,
                     .fragments = g_ptr_array_new_with_free_func(g_free),
                     .starts = g_ptr_array_new_with_free_func(g_free));
}

void swoop_zephyr_parser_free(SwoopZephyrParser *self)
{
    g_ptr_array_unref(self->fragments);
    g_ptr_array_unref(self->starts);
    g_free(self->prefix);
    g_free(self);
}
