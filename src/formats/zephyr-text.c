#include <string.h>

#include "formats/zephyr.h"

#define WORD_DIGITS 16

/* No code lies below this address, and few stacks are deeper, so a word is one or the other. */
#define LIKELY_DEPTH 128

static const struct {
    const char *marker;
    SwoopZephyrKind kind;
    guint numbers;
} markers[] = {
    {"Perf buf length ", SWOOP_ZEPHYR_LENGTH, 1},
    {"Perf buf: ", SWOOP_ZEPHYR_INFO, 2},
    {"Perf buf overflow!", SWOOP_ZEPHYR_OVERFLOW},
    {"Perf done!", SWOOP_ZEPHYR_DONE},
    {"Enabled perf", SWOOP_ZEPHYR_ENABLED},
    {"Perf buffer cleared", SWOOP_ZEPHYR_CLEARED},
    {"Perf buffer is full", SWOOP_ZEPHYR_FULL},
    {"Perf is running", SWOOP_ZEPHYR_RUNNING},
    {"Perf is already running", SWOOP_ZEPHYR_RUNNING},
    {"Timer fires: ", SWOOP_ZEPHYR_FIRES, 1},
    {"perf record ", SWOOP_ZEPHYR_COMMAND, 2},
    {"perf printbuf", SWOOP_ZEPHYR_ROUTINE},
    {"perf info", SWOOP_ZEPHYR_ROUTINE},
    {"perf clear", SWOOP_ZEPHYR_ROUTINE},
    {"Number of CPUs: ", SWOOP_ZEPHYR_ROUTINE},
    {"=== Perf Statistics ===", SWOOP_ZEPHYR_ROUTINE},
    {"IPI calls: ", SWOOP_ZEPHYR_ROUTINE},
    {"IPI handler calls: ", SWOOP_ZEPHYR_ROUTINE},
};

static gboolean read_numbers(const char *text, guint64 *numbers, guint count)
{
    for (guint i = 0; i < count; i++) {
        text += i > 0 ? strcspn(text, "0123456789") : strspn(text, " ");
        if (swoop_read_decimal(&text, &numbers[i]) == 0)
            return FALSE;
    }
    return TRUE;
}

/* A log message may follow a word at once, and a timestamp of an unknown style come before it. */
static gboolean read_word(const SwoopLine *line, guint64 *word)
{
    const char *text = line->text;
    if (swoop_read_hex(&text, word) == WORD_DIGITS)
        return *text == '\0' || *text == '[' || *text == '<';
    const char *last = line->text + strspn(line->text, "0123456789 \t:.,+-/|[]()<>TZ");
    while (last > line->text && g_ascii_isdigit(last[-1]))
        last--;
    return last > line->text && swoop_read_hex(&last, word) == WORD_DIGITS && *last == '\0';
}

SwoopZephyrLine swoop_zephyr_parse(const SwoopLine *line)
{
    SwoopZephyrLine parsed = {SWOOP_ZEPHYR_WORD};
    if (read_word(line, parsed.numbers))
        return parsed;
    const char *rest;
    for (gsize i = 0; i < G_N_ELEMENTS(markers); i++) {
        parsed.kind = markers[i].kind;
        if ((rest = swoop_text_after(line->text, markers[i].marker)) != NULL &&
            read_numbers(rest, parsed.numbers, markers[i].numbers))
            return parsed;
    }
    parsed.kind = SWOOP_ZEPHYR_THREAD;
    if ((rest = swoop_text_after(line->text, "Tracing thread: ")) != NULL &&
        swoop_read_hex(&rest, parsed.numbers) > 0)
        return parsed;
    parsed.kind = SWOOP_ZEPHYR_CPU;
    if ((rest = swoop_text_after(line->text, "CPU ")) != NULL && strstr(rest, ": Attempts=") &&
        read_numbers(rest, parsed.numbers, 3))
        return parsed;
    gboolean is_rule = line->text[strspn(line->text, "=")] == '\0';
    return (SwoopZephyrLine){is_rule ? SWOOP_ZEPHYR_ROUTINE : SWOOP_ZEPHYR_OTHER};
}

static gboolean is_depth(guint64 word)
{
    return word >= 1 && word <= LIKELY_DEPTH;
}

/* A lost word makes a sample take in the next one's count, or be followed by an address. */
static gboolean is_sample(const guint64 *words, guint left)
{
    if (!is_depth(words[0]) || words[0] >= left)
        return FALSE;
    for (guint i = 1; i <= words[0]; i++)
        if (is_depth(words[i]))
            return FALSE;
    return words[0] + 1 == left || is_depth(words[words[0] + 1]);
}

GArray *swoop_zephyr_find_samples(const guint64 *words, guint count, gboolean complete,
                                  gboolean *sound)
{
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(guint));
    guint at = 0;
    for (; complete && at < count && words[at] >= 1 && words[at] < count - at; at += words[at] + 1)
        g_array_append_val(starts, at);
    if ((*sound = complete && at == count))
        return starts;

    g_array_set_size(starts, 0);
    for (at = 0; at < count; at++) {
        if (is_sample(words + at, count - at)) {
            g_array_append_val(starts, at);
            at += words[at];
        }
    }
    return starts;
}
