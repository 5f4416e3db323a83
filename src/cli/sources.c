/* The sources command. */
#include "base/fields.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/cli.h"
#include "model/file/session-file.h"
#include "model/store/blob.h"

typedef struct {
    char *file;
    guint64 bytes;
    gboolean changed;
} Row;

static void add_row(const char *recorded, GBytes *packed, gboolean changed, gpointer rows)
{
    Row row = {swoop_clean_text(recorded, -1, FALSE), swoop_blob_size(packed), changed};
    g_array_append_val(rows, row);
}

static void clear_row(gpointer row)
{
    g_free(((Row *)row)->file);
}

static void build_row(SwoopFields out, guint index, gconstpointer rows)
{
    const Row *row = &g_array_index((const GArray *)rows, Row, index);
    swoop_put_text(out, "file", row->file);
    swoop_put_count(out, "bytes", row->bytes);
    swoop_put_flag(out, "changed", row->changed);
}

static char *text_of(const GArray *rows, SwoopOutput output)
{
    if (output == SWOOP_OUTPUT_JSON)
        return swoop_json_end_with_rows(swoop_json_begin(), rows->len, build_row, rows);
    if (output == SWOOP_OUTPUT_CSV)
        return swoop_csv_table("file,bytes,changed", rows->len, build_row, rows);
    GString *out = g_string_new("      Bytes  File\n");
    SWOOP_FOR_ARRAY (const Row, row, rows)
        g_string_append_printf(out, "%11s  %s%s\n", swoop_format_count(row->bytes).text, row->file,
                               row->changed ? " (changed)" : "");
    return g_string_free(out, FALSE);
}

SwoopExit swoop_cli_sources(SwoopRequest *request, GError **error)
{
    g_autoptr(SwoopSession) session =
        swoop_session_open(request->config.file, NULL, request->stop, error);
    if (session == NULL)
        return SWOOP_EXIT_FAILED;
    g_autoptr(GArray) rows = swoop_array_new(sizeof(Row), clear_row);
    swoop_sources_foreach_kept(swoop_session_sources(session), add_row, rows);
    g_autofree char *text = text_of(rows, request->output);
    return swoop_cli_print(text, error) ? SWOOP_EXIT_DONE : SWOOP_EXIT_FAILED;
}
