#include "import/detect.h"

#include <string.h>

#include "import/lines.h"
#include "import/swo/oflow.h"

#define TRACE_HEAD_BYTES 4096
#define FIRST_HEAD_BYTES (32 << 10)
#define LAST_HEAD_BYTES (16 << 20)

/* Those with the surest signs come first. */
const SwoopFormat *const swoop_formats[] = {
    &swoop_format_gmon,     &swoop_format_overtos,  &swoop_format_zephyr,
    &swoop_format_liteos,   &swoop_format_oflow,    &swoop_format_nrf_profiler,
    &swoop_format_pcsr_log, &swoop_format_swo_text, &swoop_format_pc_list,
    &swoop_format_folded,   &swoop_format_swo,      NULL,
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
    for (gsize i = 0; swoop_formats[i] != NULL; i++) {
        if (g_str_equal(swoop_formats[i]->id, id))
            return swoop_formats[i];
        g_string_append_printf(known, "%s%s", i > 0 ? ", " : "", swoop_formats[i]->id);
    }
    g_set_error(error, SWOOP_FORMAT_ERROR, SWOOP_FORMAT_ERROR_UNKNOWN,
                "“%s” is not an input format. Choose one of: %s.", id, known->str);
    return NULL;
}

/* SWO has no signature, and is judged by its start alone. */
static const SwoopFormat *recognise(const guint8 *head, gsize size, gboolean with_swo)
{
    for (gsize i = 0; swoop_formats[i] != NULL; i++) {
        const SwoopFormat *format = swoop_formats[i];
        gboolean is_swo = format == &swoop_format_swo;
        gboolean is_trace = is_swo || format == &swoop_format_oflow;
        if ((with_swo || !is_swo) &&
            format->recognise(head, is_trace ? MIN(size, TRACE_HEAD_BYTES) : size))
            return format;
    }
    return NULL;
}

const SwoopFormat *swoop_format_of_stream(const guint8 *head, gsize size)
{
    const SwoopFormat *format = recognise(head, size, FALSE);
    return format != NULL && format != &swoop_format_oflow ? format : &swoop_format_swo;
}

static const char *stranger_advice(const guint8 *head, gsize size)
{
    for (gsize i = 0; i < G_N_ELEMENTS(strangers); i++) {
        gsize length = strlen(strangers[i].magic);
        if (size >= length && memcmp(head, strangers[i].magic, length) == 0)
            return strangers[i].advice;
    }
    return NULL;
}

/* A dump may come far into a terminal's log, so ever more of a text is tried. The steps are fixed,
 * so that the result does not depend on how the bytes arrive. */
const SwoopFormat *swoop_format_detect(const guint8 *head, gsize size, gboolean all, gsize *tried,
                                       GError **error)
{
    const char *advice = stranger_advice(head, size);
    while (advice == NULL) {
        gsize step = *tried == 0 ? FIRST_HEAD_BYTES : *tried * 8;
        if (size <= step && !all)
            return NULL;
        *tried = step;
        gboolean last = size <= step || step >= LAST_HEAD_BYTES || !swoop_lines_is_text(head, size);
        const SwoopFormat *format = recognise(head, MIN(size, step), last);
        if (format != NULL)
            return format;
        if (last)
            advice =
                "This is text, not a binary trace, and Swoop finds no profile in it: no "
                "Zephyr or LiteOS dump, reads of DWT_PCSR, list of addresses or folded stacks. "
                "For SWO, save the bytes themselves, or export them from sigrok or Saleae Logic. "
                "--input-format makes a reader say what it objects to.";
    }
    g_set_error_literal(error, SWOOP_FORMAT_ERROR, SWOOP_FORMAT_ERROR_UNKNOWN, advice);
    return NULL;
}
