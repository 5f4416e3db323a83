#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/liteos/liteos.h"

#define SEPARATORS " \t,"

static const char *skip_level(const char *text)
{
    return text + (g_str_has_prefix(text, "[EMG]") ? 5 + strspn(text + 5, " ") : 0);
}

/* A debugger starts a line with "0x20000000 <buffer>:" or "20000000 =". */
static const char *skip_address(const char *text)
{
    const char *rest = text;
    if (swoop_read_hex(&rest, &(guint64){0}) < 4)
        return text;
    rest += strspn(rest, " ");
    rest += *rest == '<' && strchr(rest, '>') != NULL ? strcspn(rest, ">") + 1 : 0;
    return *rest == ':' || *rest == '=' ? rest + 1 : text;
}

gboolean swoop_liteos_read_hex(const SwoopLine *line, GByteArray *bytes)
{
    const char *start = skip_level(line->text);
    start += g_ascii_strncasecmp(start, "hex:", 4) == 0 ? 4 : 0;
    const char *text = skip_address(start);
    gboolean addressed = text != start;
    guint before = bytes->len, width = 0;

    /* Bytes; or after an address, words as the target holds them. */
    for (text += strspn(text, SEPARATORS); *text != '\0'; text += strspn(text, SEPARATORS)) {
        const char *end = text;
        guint64 value;
        guint digits = swoop_read_hex(&end, &value);
        width = width > 0 ? width : addressed && digits == 8 ? 8 : 2;
        gboolean ends_well = strchr(SEPARATORS, *end) != NULL || (*end == '[' && !addressed);
        if (digits != width || !ends_well)
            break;
        for (guint i = 0; i < width / 2; i++)
            g_byte_array_append(bytes, &(guint8){value >> 8 * i}, 1);
        text = end;
    }

    /* After the bytes may come their characters, a log message, or the end of a cut file. */
    if (*text == '\0' || addressed || *text == '[' || (!line->ended && strlen(text) < 2))
        return TRUE;
    gboolean was_dump = bytes->len - before > 1; /* and no sentence that starts with a number */
    g_byte_array_set_size(bytes, before);
    return !was_dump;
}

static void count(SwoopLiteosCounts *self, SwoopImport *import, const char *where, const char *name,
                  guint64 value)
{
    g_autofree char *scope =
        self->run > 0 ? g_strdup_printf("run %u, %s", self->run + 1, where) : g_strdup(where);
    if (import != NULL)
        swoop_import_count(import, scope, name, value);
}

/* "time used: 0.058000(s)", or "58000(us)". It ends a run. */
static void read_duration(SwoopLiteosCounts *self, const char *text, SwoopImport *import)
{
    char *unit;
    double time = g_ascii_strtod(text, &unit);
    time *= g_str_has_prefix(unit, "(s)") ? 1e6 : 1;
    if (!self->counted_in_run)
        return;
    if (time >= 0 && time < 1e18 &&
        (g_str_has_prefix(unit, "(s)") || g_str_has_prefix(unit, "(us)")))
        count(self, import, "all", "microseconds", (guint64)round(time));
    *self = (SwoopLiteosCounts){.run = self->run + 1, .counts = self->counts};
}

/* "[cycles] eventType: 0xff: N", with " [core 0]" or " count" before the last colon. */
static gboolean read_count(SwoopLiteosCounts *self, const char *text, const char *type,
                           SwoopImport *import)
{
    const char *name = type;
    while (name > text && name[-1] != '[')
        name--;
    const char *colon = strrchr(type, ':'), *digits = colon + 1 + strspn(colon + 1, " ");
    guint64 value;
    if (name == text || swoop_read_decimal(&digits, &value) == 0 || *digits != '\0')
        return FALSE;

    const char *core = swoop_text_after(type + 1, "[");
    g_autofree char *where = core != NULL             ? g_strndup(core, strcspn(core, "]"))
                             : self->scope[0] != '\0' ? g_strdup(self->scope)
                                                      : g_strdup("all");
    g_autofree char *event = g_strndup(name, type - name);
    count(self, import, where, event, value);
    self->counted_in_run = TRUE;
    self->counts++;
    return TRUE;
}

gboolean swoop_liteos_read_count(SwoopLiteosCounts *self, const SwoopLine *line,
                                 SwoopImport *import)
{
    const char *type = strstr(line->text, "] eventType: 0x");
    const char *heading = swoop_text_after(line->text, "perf count [");
    const char *duration = swoop_text_after(line->text, "time used: ");
    if (type != NULL && read_count(self, line->text, type, import))
        return TRUE;
    if (type != NULL && import != NULL) {
        swoop_import_complain(import, line->ended ? SWOOP_WARNING_DAMAGED : SWOOP_WARNING_TRUNCATED,
                              "Line %" G_GUINT64_FORMAT " is left out: it does not end in a count.",
                              line->number);
    } else if (heading != NULL && strrchr(heading, ']') != NULL) {
        g_autofree char *scope = g_strndup(heading, strrchr(heading, ']') - heading);
        swoop_copy_text(self->scope, sizeof self->scope, scope);
    } else if (duration != NULL) {
        read_duration(self, duration, import);
    }
    return FALSE;
}
