/* An nRF Profiler dataset: the events in NAME.csv, and their types in NAME.json. Either one is
 * pushed, and the other is read from beside it; or the JSON is pushed and then the CSV. */
#include <gio/gio.h>
#include <math.h>
#include <string.h>

#include "import/import.h"
#include "import/nrf/nrf-dataset.h"
#include "import/nrf/nrf-row.h"

#define MOST_JSON_BYTES (16 << 20)
#define BLOCK_BYTES (64 << 10)
#define LINE "Line %" G_GUINT64_FORMAT

typedef struct {
    SwoopImport import;
    GString *json;
    SwoopNrfTypes *types;
    SwoopNrfEvents *events;
    GStringChunk *strings;

    SwoopNrfHeader header; /* its separator is 0 until it has been seen */
    SwoopDecimalMarks marks;
    guint64 rows;
    gboolean follows_header;
    gint64 offset_ns; /* of this capture, in a file of several */
    gint64 last_ns;

    GChecksum *bytes_sum;
    GChecksum *rows_sum; /* of the rows as Python writes them, which survives saving again */
    gboolean lost_rows;
} Reader;

typedef struct {
    const char *fields[SWOOP_NRF_COLUMNS];
    guint64 id;
    double seconds[SWOOP_NRF_COLUMNS];
    SwoopNrfEvent event;
} Row;

char *swoop_dataset_path(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *stem =
        dot != NULL && strchr(dot, '/') == NULL ? g_strndup(path, dot - path) : g_strdup(path);
    g_autofree char *upper_suffix = g_ascii_strup(suffix, -1);
    g_autofree char *usual = g_strconcat(stem, suffix, NULL);
    g_autofree char *upper = g_strconcat(stem, upper_suffix, NULL);
    return g_strdup(
        !g_file_test(usual, G_FILE_TEST_EXISTS) && g_file_test(upper, G_FILE_TEST_EXISTS) ? upper
                                                                                          : usual);
}

static void note_signs(const SwoopLine *line, gpointer signs)
{
    gboolean is_header = swoop_nrf_read_header(line->text, &(SwoopNrfHeader){0}) ||
                         g_str_has_prefix(line->text, "type_id,") ||
                         g_str_has_suffix(line->text, ",proc_end_time");
    *(guint *)signs |= (is_header ? 3 : 0) |
                       (strstr(line->text, "\"data_types\"") != NULL ? 1 : 0) |
                       (strstr(line->text, "\"data_descriptions\"") != NULL ? 2 : 0);
}

static gboolean nrf_recognise(const guint8 *head, gsize size)
{
    guint signs = 0;
    swoop_lines_scan(head, size, note_signs, &signs);
    return signs == 3;
}

static void collect_json(const SwoopLine *line, gpointer data)
{
    Reader *self = data;
    if (self->json->len > MOST_JSON_BYTES)
        swoop_import_fail(&self->import, "The event types are past the limit of 16 MiB.");
    else if (self->json->len > 0 || line->text[0] == '{')
        g_string_append_c(
            g_string_append(self->json, swoop_line_is_chatter(line) ? "" : line->text), '\n');
}

static gboolean read_lines(Reader *self, const char *path, SwoopLineFunc deliver, GChecksum *sum,
                           GError **error)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInputStream) input = g_file_read(file, NULL, error);
    g_autoptr(SwoopLines) lines = swoop_lines_new(deliver, self);
    g_autofree guint8 *block = g_malloc(BLOCK_BYTES);
    for (gssize size = 1; size > 0 && self->import.error == NULL;) {
        size = input != NULL
                   ? g_input_stream_read(G_INPUT_STREAM(input), block, BLOCK_BYTES, NULL, error)
                   : -1;
        if (size < 0)
            return FALSE;
        if (sum != NULL)
            g_checksum_update(sum, block, size);
        if (!swoop_lines_push(lines, block, size, error))
            return FALSE;
    }
    swoop_lines_finish(lines);
    return TRUE;
}

static void read_other(Reader *self, const char *suffix, const char *content, SwoopLineFunc deliver,
                       GChecksum *sum)
{
    const char *given = self->import.options.path;
    g_autofree char *path = given != NULL ? swoop_dataset_path(given, suffix) : NULL;
    g_autofree char *name = path != NULL ? g_filename_display_basename(path) : NULL;
    g_autoptr(GError) failure = NULL;
    if (path == NULL)
        swoop_import_fail(&self->import,
                          "This is half of an nRF Profiler dataset. Give it by its name, so that "
                          "the %s file with its %s can be found, or pipe in the JSON and then the "
                          "CSV.",
                          suffix, content);
    else if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        swoop_import_fail(&self->import,
                          "This is half of an nRF Profiler dataset. Its %s are in %s, which is not "
                          "beside it. The two files need the same name and folder.",
                          content, name);
    else if (!read_lines(self, path, deliver, sum, &failure))
        swoop_import_fail(&self->import, "%s: %s", name, failure->message);
}

static void load_types(Reader *self)
{
    g_autoptr(GError) failure = NULL;
    if (self->json->len == 0)
        read_other(self, ".json", "event types", collect_json, NULL);
    if ((self->types = swoop_nrf_types_from_json(self->json->str, &failure)) == NULL)
        swoop_import_fail(&self->import, "In the dataset's JSON file: %s", failure->message);
}

static void take_header(Reader *self)
{
    if (self->types == NULL)
        load_types(self);
    self->follows_header = TRUE;
    if (self->rows > 0)
        return;
    g_checksum_reset(self->rows_sum);
    guint count = self->header.positions[SWOOP_NRF_START_TIME] >= 0 ? SWOOP_NRF_COLUMNS
                                                                    : SWOOP_NRF_START_TIME;
    for (guint i = 0; i < count; i++) {
        g_checksum_update(self->rows_sum, (const guchar *)swoop_nrf_column_names[i], -1);
        g_checksum_update(self->rows_sum, (const guchar *)(i + 1 < count ? "," : "\r\n"), -1);
    }
}

static gboolean is_empty(const char *field)
{
    return field == NULL || field[0] == '\0';
}

/* A spreadsheet may give a whole number decimals. */
static gboolean read_id(const char *text, guint64 *id)
{
    if (text == NULL || swoop_read_decimal(&text, id) == 0)
        return FALSE;
    if (*text == '.' || *text == ',')
        text += 1 + strspn(text + 1, "0");
    return *text == '\0' && *id <= G_MAXUINT16;
}

/* One mangled time means that others may have been mangled into plausible ones. */
static void read_times(Reader *self, const SwoopLine *line, Row *row)
{
    for (int i = SWOOP_NRF_TIMESTAMP; i < SWOOP_NRF_COLUMNS; i++) {
        row->seconds[i] = NAN;
        if (i != SWOOP_NRF_DATA && !is_empty(row->fields[i]) &&
            !swoop_nrf_read_seconds(row->fields[i], &self->marks, &row->seconds[i]) && line->ended)
            swoop_import_fail(&self->import,
                              LINE
                              " of the CSV has “%.40s” as its %s, which is not plain seconds "
                              "with the same decimal mark as the others. If a spreadsheet took "
                              "the decimal point for a thousands separator, use the original.",
                              line->number, row->fields[i], swoop_nrf_column_names[i]);
    }
}

/* Returns what is wrong with the row, or NULL. */
static const char *read_row(Reader *self, const SwoopLine *line, Row *row)
{
    const double *seconds = row->seconds;
    if (!read_id(row->fields[SWOOP_NRF_TYPE_ID], &row->id))
        return "it does not begin with an event type's id";
    if ((row->event.type = swoop_nrf_types_find(self->types, row->id)) == NULL)
        return "the JSON file has no event type with its id";
    g_string_chunk_clear(self->strings);
    if (is_empty(row->fields[SWOOP_NRF_DATA]) ||
        !swoop_nrf_read_list(row->fields[SWOOP_NRF_DATA], &row->event, self->strings))
        return "its data are not a list of the arguments that the JSON file gives its type";
    if (self->header.positions[SWOOP_NRF_END_TIME] >= 0 &&
        row->fields[SWOOP_NRF_END_TIME] == NULL && self->header.separator != '\t' &&
        row->event.type->role == SWOOP_NRF_SUBMISSION)
        return "it has too few cells";
    read_times(self, line, row);
    if (isnan(seconds[SWOOP_NRF_TIMESTAMP]) ||
        (isnan(seconds[SWOOP_NRF_START_TIME]) && !isnan(seconds[SWOOP_NRF_END_TIME])))
        return "one of its times is missing";
    if (seconds[SWOOP_NRF_START_TIME] < seconds[SWOOP_NRF_TIMESTAMP] ||
        seconds[SWOOP_NRF_END_TIME] < seconds[SWOOP_NRF_START_TIME])
        return "its times run backwards";
    gint64 limit_ns = SWOOP_MAX_TIME_NS;
    double latest = fmax(seconds[SWOOP_NRF_TIMESTAMP],
                         fmax(seconds[SWOOP_NRF_START_TIME], seconds[SWOOP_NRF_END_TIME]));
    if (seconds[SWOOP_NRF_TIMESTAMP] < 0 || latest * 1e9 + self->last_ns >= (double)limit_ns)
        return "its times are below zero, or beyond 18 years";
    return NULL;
}

static gint64 ns_of(double seconds)
{
    return isnan(seconds) ? SWOOP_NO_TIME : llround(seconds * 1e9);
}

/* A dataset's times count from the target's start, which may be long before the first event. */
static void note_begin(Reader *self, gint64 time_ns)
{
    SwoopSettings settings = *swoop_session_settings(self->import.session);
    if (self->rows == 0 || (guint64)time_ns < settings.begin_ns) {
        settings.begin_ns = time_ns;
        swoop_session_set_settings(self->import.session, &settings);
    }
}

/* A header, and then a step back in time, begin another capture. It is put after the last. */
static void add_row(Reader *self, const Row *row)
{
    gint64 time_ns = ns_of(row->seconds[SWOOP_NRF_TIMESTAMP]);
    gint64 start_ns = ns_of(row->seconds[SWOOP_NRF_START_TIME]);
    gint64 end_ns = ns_of(row->seconds[SWOOP_NRF_END_TIME]);
    gint64 last_ns = MAX(time_ns, MAX(start_ns, end_ns));
    if (self->follows_header && self->rows > 0 && self->offset_ns + last_ns <= self->last_ns) {
        swoop_nrf_events_end_capture(self->events);
        self->offset_ns = self->last_ns - time_ns;
        swoop_nrf_events_place(self->events, self->offset_ns, SWOOP_ALL_TIME);
        swoop_session_add_mark(
            self->import.session,
            &(SwoopMark){SWOOP_MARK_SECTION, self->last_ns, .count = 1, .text = "Next capture"});
    }
    self->follows_header = FALSE;
    self->last_ns = MAX(self->last_ns, self->offset_ns + last_ns);
    note_begin(self, self->offset_ns + time_ns);
    self->rows++;
    if (start_ns != SWOOP_NO_TIME)
        swoop_nrf_events_add_processed(self->events, &row->event, time_ns, start_ns, end_ns);
    else
        swoop_nrf_events_add(self->events, &row->event, time_ns);
}

static gboolean has_hash(const Reader *self, const GChecksum *sum, const GString *more)
{
    g_autoptr(GChecksum) copy = g_checksum_copy(sum);
    if (more != NULL)
        g_checksum_update(copy, (const guchar *)more->str, (gssize)more->len);
    return g_ascii_strcasecmp(g_checksum_get_string(copy), self->types->csv_hash) == 0;
}

/* A last line without its end may have been cut within a number. The hash tells, if there is one;
 * otherwise the end time must be written at least as finely as the start's. */
static gboolean is_whole(const Reader *self, const Row *row, const GString *rewritten)
{
    const char *start = row->fields[SWOOP_NRF_START_TIME], *end = row->fields[SWOOP_NRF_END_TIME];
    if (self->header.positions[SWOOP_NRF_START_TIME] < 0)
        return TRUE;
    if (is_empty(start))
        return end != NULL || row->event.type->role != SWOOP_NRF_SUBMISSION;
    if (isnan(row->seconds[SWOOP_NRF_END_TIME]))
        return FALSE;
    if (self->types->csv_hash != NULL)
        return has_hash(self, self->rows_sum, rewritten) || has_hash(self, self->bytes_sum, NULL);
    return strlen(end) >= strlen(start);
}

/* An empty first cell may leave a tab, which is then no white space. */
static const char *cells_of(const SwoopLine *line)
{
    return line->whole + strspn(line->whole, " \t") == line->text ? line->whole : line->text;
}

static void take_row(Reader *self, const SwoopLine *line)
{
    g_autofree char *copy = g_strdup(cells_of(line));
    Row row;
    swoop_nrf_split_row(copy, &self->header, row.fields);
    if (!read_id(row.fields[SWOOP_NRF_TYPE_ID], &row.id) &&
        (swoop_line_is_chatter(line) || strchr(line->text, '[') == NULL))
        return; /* a note, a sum or an empty row */

    const char *flaw = read_row(self, line, &row);
    g_autoptr(GString) rewritten = g_string_new(NULL);
    if (flaw == NULL && self->types->csv_hash != NULL)
        swoop_nrf_write_row(rewritten, &self->header, row.id, row.fields[SWOOP_NRF_DATA],
                            row.seconds);
    if (!line->ended && (flaw != NULL || !is_whole(self, &row, rewritten))) {
        swoop_import_complain(&self->import, SWOOP_WARNING_TRUNCATED,
                              LINE " of the CSV is cut short, and is left out.", line->number);
    } else if (flaw != NULL) {
        swoop_import_complain(&self->import, SWOOP_WARNING_DAMAGED,
                              LINE " of the CSV is left out: %s.", line->number, flaw);
    } else {
        g_checksum_update(self->rows_sum, (const guchar *)rewritten->str, (gssize)rewritten->len);
        add_row(self, &row);
        return;
    }
    self->lost_rows = TRUE;
    swoop_nrf_events_note_loss(self->events);
}

static void on_csv_line(const SwoopLine *line, gpointer data)
{
    Reader *self = data;
    if (self->import.error != NULL)
        return;
    if (strchr(line->text, '[') == NULL && swoop_nrf_read_header(cells_of(line), &self->header))
        take_header(self);
    else if (self->header.separator != 0)
        take_row(self, line);
}

/* The SDK ends its JSON without a line feed, so under cat the CSV begins within that line. */
static gboolean part_files(Reader *self, const SwoopLine *line)
{
    const char *brace = strrchr(line->text, '}');
    if (brace == NULL)
        return FALSE;
    const char *header = brace + 1 + (g_str_has_prefix(brace + 1, "\uFEFF") ? 3 : 0);
    if (!swoop_nrf_read_header(header, &(SwoopNrfHeader){0}))
        return FALSE;
    g_autofree char *json = g_strndup(line->text, brace + 1 - line->text);
    collect_json(&(SwoopLine){json, json, line->number, TRUE}, self);
    on_csv_line(&(SwoopLine){header, header, line->number, line->ended}, self);
    return TRUE;
}

static void on_line(const SwoopLine *line, gpointer data)
{
    Reader *self = data;
    if (self->header.separator == 0 && part_files(self, line))
        return;
    on_csv_line(line, self);
    if (self->header.separator == 0)
        collect_json(line, self);
}

static gpointer nrf_open(SwoopSession *session)
{
    Reader *self = swoop_import_new(sizeof(Reader), session, &swoop_format_nrf_profiler, on_line);
    self->json = g_string_new(NULL);
    self->events = swoop_nrf_events_new(session);
    self->strings = g_string_chunk_new(256);
    self->bytes_sum = g_checksum_new(G_CHECKSUM_MD5);
    self->rows_sum = g_checksum_new(G_CHECKSUM_MD5);
    return self;
}

static void nrf_push(gpointer reader, const guint8 *bytes, gsize size, gint64 host_ns)
{
    g_checksum_update(((Reader *)reader)->bytes_sum, bytes, (gssize)size);
    swoop_import_push_text(reader, bytes, size, host_ns);
}

static gboolean nrf_finish(gpointer reader, GError **error)
{
    Reader *self = reader;
    swoop_import_end_line(self);
    if (self->header.separator == 0 && self->json->len > 0) {
        load_types(self);
        g_checksum_reset(self->bytes_sum);
        if (self->import.error == NULL)
            read_other(self, ".csv", "events", on_csv_line, self->bytes_sum);
    }
    swoop_nrf_events_flush(self->events);
    if (self->types != NULL && self->types->csv_hash != NULL && !self->lost_rows &&
        !has_hash(self, self->bytes_sum, NULL) && !has_hash(self, self->rows_sum, NULL))
        swoop_import_warn(&self->import, SWOOP_WARNING_DATASET_CHANGED,
                          "The CSV does not have the hash that the JSON file gives. Rows have been "
                          "added, cut, sorted or rounded since, or the two are from different "
                          "captures, and then the events' names may be wrong.");
    if (self->header.separator == 0)
        return swoop_import_finish(
            &self->import, FALSE,
            "The dataset's CSV has no header with the columns type_id, timestamp and data, and "
            "either both or neither of proc_start_time and proc_end_time.",
            error);
    if (self->rows == 0 && !self->lost_rows)
        swoop_import_warn(&self->import, SWOOP_WARNING_NO_EVENTS, "The dataset has no events.");
    return swoop_import_finish(&self->import, self->rows > 0 || !self->lost_rows,
                               "None of the dataset's rows can be used.", error);
}

static void nrf_close(gpointer reader)
{
    Reader *self = reader;
    g_string_free(self->json, TRUE);
    g_clear_pointer(&self->types, swoop_nrf_types_free);
    swoop_nrf_events_free(self->events);
    g_string_chunk_free(self->strings);
    g_checksum_free(self->bytes_sum);
    g_checksum_free(self->rows_sum);
    swoop_import_close(reader);
}

const SwoopFormat swoop_format_nrf_profiler = {
    "nrf-profiler", nrf_recognise,         nrf_open,
    nrf_push,       swoop_import_end_line, nrf_finish,
    nrf_close,      swoop_import_check,    swoop_import_configure,
};
