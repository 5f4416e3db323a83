/* A debugger's log of reads of DWT_PCSR: from OpenOCD, J-Link Commander, pyOCD or GDB. */
#include <string.h>

#include "import/import.h"

#define DWT_PCSR 0xE000101CU
#define DWT_BASE 0xE0001000U
#define WORD_DIGITS 8

typedef enum {
    LINE_OTHER,
    LINE_READ,
    LINE_BROKEN, /* it is of PCSR, but has no whole word */
} Kind;

/* GDB's `print` shows only a value, so the last command has to say what it is of. */
typedef struct {
    gboolean prints_other;
    gboolean prints_pc;
} Context;

typedef struct {
    SwoopImport import;
    Context context;
} Reader;

typedef struct {
    Context context;
    guint reads;
} Votes;

/* Debuggers write a word with 0x or with all its digits, and GDB also in decimal. */
static gboolean read_word(const char **text, gboolean decimal_only, guint32 *word)
{
    const char *start = *text + strspn(*text, " \t"), *end = start;
    guint64 value;
    guint digits = swoop_read_hex(&end, &value);
    gboolean prefixed = end - start > digits, negative = start[0] == '-';
    if (!prefixed && (decimal_only || digits != WORD_DIGITS)) {
        end = start + negative;
        if (swoop_read_decimal(&end, &value) == 0 ||
            (!decimal_only && !negative && digits < WORD_DIGITS))
            return FALSE;
    }
    *word = negative ? -(guint32)value : (guint32)value;
    *text = end;
    return value <= G_MAXUINT32 && !g_ascii_isalnum(*end);
}

/* "0xe000101c: 08000120", or with = for J-Link. The line may start at an earlier register. */
static Kind read_dump(const char *text, guint32 *pc)
{
    guint64 address;
    if (swoop_read_hex(&text, &address) != WORD_DIGITS || address < DWT_BASE || address > DWT_PCSR)
        return LINE_OTHER;
    text += strspn(text, " ");
    if (*text != ':' && *text != '=')
        return LINE_OTHER;
    text++;
    for (guint64 at = address; read_word(&text, FALSE, pc); at += 4)
        if (at == DWT_PCSR)
            return LINE_READ;
    return address == DWT_PCSR ? LINE_BROKEN : LINE_OTHER;
}

/* "$1 = 0x8000120", perhaps with a type in brackets before the value. */
static Kind read_print(const Context *context, const char *text, guint32 *pc)
{
    if (*text++ != '$' || swoop_read_decimal(&text, &(guint64){0}) == 0 ||
        !g_str_has_prefix(text, " = ") || context->prints_other)
        return LINE_OTHER;
    text += strlen(" = ");
    const char *value = text[0] == '(' ? strstr(text, ") 0x") : NULL;
    text = value != NULL ? value + 1 : text;
    if (!context->prints_pc && !g_str_has_prefix(text + strspn(text, " "), "0x"))
        return LINE_OTHER;
    return read_word(&text, TRUE, pc) ? LINE_READ : LINE_BROKEN;
}

static Kind read_line(Context *context, const SwoopLine *line, guint32 *pc)
{
    g_autofree char *lower = g_ascii_strdown(line->text, -1);
    const char *data = swoop_text_after(lower, "address 0xe000101c (data =");
    if (data != NULL) /* from SEGGER's GDB server */
        return read_word(&data, FALSE, pc) ? LINE_READ : LINE_BROKEN;
    Kind kind = lower[0] == '$' ? read_print(context, lower, pc) : read_dump(lower, pc);
    if (kind == LINE_OTHER && lower[0] != '\0' && lower[0] != '$' &&
        strstr(line->whole, "(gdb)") != NULL) {
        context->prints_pc = strstr(lower, "e000101c") != NULL || strstr(lower, "pcsr") != NULL ||
                             strstr(lower, "$pc") != NULL;
        context->prints_other = !context->prints_pc;
    }
    return kind;
}

static void vote(const SwoopLine *line, gpointer data)
{
    Votes *votes = data;
    votes->reads += read_line(&votes->context, line, &(guint32){0}) != LINE_OTHER;
}

static gboolean log_recognise(const guint8 *head, gsize size)
{
    Votes votes = {0};
    swoop_lines_scan(head, size, vote, &votes);
    return votes.reads > 0;
}

static void on_line(const SwoopLine *line, gpointer data)
{
    Reader *self = data;
    guint32 pc;
    Kind kind = read_line(&self->context, line, &pc);
    if (kind == LINE_READ) {
        /* It reads as 0 while DEMCR.TRCENA is clear. */
        swoop_import_add_pc(&self->import, pc == 0 || pc == G_MAXUINT32 ? G_MAXUINT32 : pc & ~1U,
                            1);
    } else if (kind == LINE_BROKEN) {
        swoop_import_complain(&self->import,
                              line->ended ? SWOOP_WARNING_DAMAGED : SWOOP_WARNING_TRUNCATED,
                              "Line %" G_GUINT64_FORMAT " (“%.40s”) is left out: it does not give "
                              "DWT_PCSR as one whole 32-bit word.",
                              line->number, line->text);
    }
}

static gpointer log_open(SwoopSession *session)
{
    return swoop_import_new(sizeof(Reader), session, &swoop_format_pcsr_log, on_line);
}

static gboolean log_finish(gpointer reader, GError **error)
{
    Reader *self = reader;
    swoop_import_end_line(self);
    return swoop_import_finish(&self->import, self->import.samples > 0,
                               "It holds no reads of DWT_PCSR, at 0xE000101C.", error);
}

const SwoopFormat swoop_format_pcsr_log = {
    "pcsr-log",
    log_recognise,
    log_open,
    swoop_import_push_text,
    swoop_import_end_line,
    log_finish,
    swoop_import_close,
    swoop_import_check,
};
