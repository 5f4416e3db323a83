#include "formats/format.h"

#include <string.h>

#include "formats/oflow.h"

G_DEFINE_QUARK(swoop - format - error, swoop_format_error)

/* SWO has no signature, so it comes last. */
static const SwoopFormat *const formats[] = {
    &swoop_format_oflow,
    &swoop_format_swo,
};

/* What people give by mistake. */
static const struct {
    const char *magic;
    const char *advice;
} strangers[] = {
    {"\177ELF",
     "This is an ELF file, not a capture. Give it with --elf, beside a capture or a probe."},
    {"SQLite format 3", "This is a session. Give its file name; it cannot be read from a pipe."},
    {"PK\003\004",
     "This is a zip archive, such as a sigrok session. Decode the SWO line as UART, and "
     "save the bytes to a file."},
    {"\037\213\010", "This is compressed with gzip. Unpack it first."},
    {"\050\265\057\375", "This is compressed with zstd. Unpack it first."},
    {"\3757zXZ", "This is compressed with xz. Unpack it first."},
};

const SwoopFormat *swoop_format_find(const char *id, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_str_equal(formats[i]->id, id))
            return formats[i];
        g_string_append_printf(known, "%s%s", i > 0 ? ", " : "", formats[i]->id);
    }
    g_set_error(error, SWOOP_FORMAT_ERROR, SWOOP_FORMAT_ERROR_UNKNOWN,
                "“%s” is not an input format. Choose one of: %s.", id, known->str);
    return NULL;
}

gboolean swoop_format_is_text(const guint8 *head, gsize size)
{
    gsize high = 0;
    for (gsize i = 0; i < size; i++) {
        if (head[i] < ' ' && !g_ascii_isspace(head[i]) && head[i] != 0x1B)
            return FALSE;
        high += head[i] >= 0x7F;
    }
    return high <= size / 2;
}

const SwoopFormat *swoop_format_detect(const guint8 *head, gsize size, GError **error)
{
    const char *advice = "This is text, not a binary trace. Save the SWO bytes themselves, not a "
                         "hex dump or a viewer's output.";
    gboolean strange = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(strangers) && !strange; i++) {
        gsize length = strlen(strangers[i].magic);
        if ((strange = size >= length && memcmp(head, strangers[i].magic, length) == 0))
            advice = strangers[i].advice;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(formats) && !strange; i++)
        if (formats[i]->recognise(head, size))
            return formats[i];
    g_set_error_literal(error, SWOOP_FORMAT_ERROR, SWOOP_FORMAT_ERROR_UNKNOWN, advice);
    return NULL;
}
