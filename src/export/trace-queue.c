#include "export/trace-queue.h"

#include "base/arrays.h"
#include "base/fields.h"

/* Past this many, events are written before their turn: readers sort them anyway. */
#define MAX_WAITING 500000
#define MAX_ROWS_TRIED 256

typedef struct {
    guint tid;
    GArray *open_ends_ns; /* of the spans that are under way, the outermost first */
} Row;

typedef struct {
    char *name;
    GArray *rows;
} Track;

typedef struct {
    gint64 time_ns;
    gint64 length_ns; /* negative unless it is a span */
    Track *track;
    char *members; /* all but ts, dur, pid and tid */
} Entry;

struct SwoopTraceQueue {
    SwoopSink *out;
    GArray *entries;
    GHashTable *tracks;
    guint last_tid;
    guint64 added;
};

static void row_clear(gpointer row)
{
    g_array_unref(((Row *)row)->open_ends_ns);
}

static void track_free(gpointer data)
{
    Track *track = data;
    g_array_unref(track->rows);
    g_free(track->name);
    g_free(track);
}

static void entry_clear(gpointer entry)
{
    g_free(((Entry *)entry)->members);
}

/* The format counts microseconds. */
static void write_time(SwoopSink *out, const char *member, gint64 ns)
{
    swoop_sink_printf(out, ",\"%s\":%s%" G_GINT64_FORMAT ".%03d", member, ns < 0 ? "-" : "",
                      ABS(ns) / 1000, (int)(ABS(ns) % 1000));
}

static void write_metadata(SwoopSink *out, const char *what, guint tid, const char *name)
{
    g_autoptr(GString) quoted = g_string_new(NULL);
    swoop_json_quote(quoted, name);
    swoop_sink_printf(out,
                      "{\"ph\":\"M\",\"cat\":\"__metadata\",\"name\":\"%s\",\"args\":{\"name\":%s},"
                      "\"pid\":1,\"tid\":%u",
                      what, quoted->str, tid);
}

SwoopTraceQueue *swoop_trace_queue_new(SwoopSink *out, const char *process)
{
    SwoopTraceQueue *self =
        SWOOP_NEW(SwoopTraceQueue, out, swoop_array_new(sizeof(Entry), entry_clear),
                  g_hash_table_new_full(g_str_hash, g_str_equal, NULL, track_free), 1);
    swoop_sink_print(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    write_metadata(out, "process_name", 1, process);
    swoop_sink_print(out, ",\"ts\":0}");
    return self;
}

void swoop_trace_queue_free(SwoopTraceQueue *self)
{
    g_array_unref(self->entries);
    g_hash_table_unref(self->tracks);
    g_free(self);
}

static Track *track_named(SwoopTraceQueue *self, const char *name)
{
    Track *track = g_hash_table_lookup(self->tracks, name);
    if (track == NULL) {
        track = SWOOP_NEW(Track, g_strdup(name), swoop_array_new(sizeof(Row), row_clear));
        g_hash_table_insert(self->tracks, track->name, track);
    }
    return track;
}

void swoop_trace_queue_add(SwoopTraceQueue *self, const SwoopTraceEvent *event)
{
    GString *members = g_string_new("\"ph\":\"");
    g_string_append_c(members, event->phase);
    g_string_append(members, event->phase == 'i' ? "\",\"s\":\"t\",\"cat\":" : "\",\"cat\":");
    swoop_json_quote(members, event->category);
    swoop_json_quote(g_string_append(members, ",\"name\":"), event->name);
    g_string_append(members, ",\"args\":");
    g_string_append(members, event->arguments != NULL ? event->arguments : "{}");
    Entry entry = {event->time_ns, event->phase == 'X' ? event->length_ns : -1,
                   track_named(self, event->track), g_string_free(members, FALSE)};
    g_array_append_val(self->entries, entry);
    self->added++;
    if (self->entries->len > MAX_WAITING)
        swoop_trace_queue_flush(self, G_MAXINT64);
}

/* A span comes before those inside it. Of two alike, the first added is the outer. */
static int compare_entries(gconstpointer left, gconstpointer right)
{
    const Entry *a = left, *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return SWOOP_COMPARE(b->length_ns, a->length_ns);
}

static gboolean row_takes(Row *row, const Entry *entry)
{
    GArray *ends = row->open_ends_ns;
    if (entry->length_ns < 0)
        return TRUE;
    while (ends->len > 0 && g_array_index(ends, gint64, ends->len - 1) <= entry->time_ns)
        g_array_set_size(ends, ends->len - 1);
    gint64 end_ns = entry->time_ns + entry->length_ns;
    if (ends->len > 0 && g_array_index(ends, gint64, ends->len - 1) < end_ns)
        return FALSE;
    g_array_append_val(ends, end_ns);
    return TRUE;
}

static guint place(SwoopTraceQueue *self, const Entry *entry)
{
    GArray *rows = entry->track->rows;
    for (guint i = 0; i < MIN(rows->len, MAX_ROWS_TRIED); i++)
        if (row_takes(&g_array_index(rows, Row, i), entry))
            return g_array_index(rows, Row, i).tid;

    Row row = {++self->last_tid, g_array_new(FALSE, FALSE, sizeof(gint64))};
    row_takes(&row, entry);
    g_array_append_val(rows, row);
    g_autofree char *numbered = g_strdup_printf("%s (%u)", entry->track->name, rows->len);
    swoop_sink_print(self->out, ",\n");
    write_metadata(self->out, "thread_name", row.tid,
                   rows->len > 1 ? numbered : entry->track->name);
    write_time(self->out, "ts", entry->time_ns);
    swoop_sink_print(self->out, "}");
    return row.tid;
}

void swoop_trace_queue_flush(SwoopTraceQueue *self, gint64 time_ns)
{
    g_array_sort(self->entries, compare_entries);
    guint count = 0;
    for (; count < self->entries->len; count++) {
        const Entry *entry = &g_array_index(self->entries, Entry, count);
        if (entry->time_ns >= time_ns)
            break;
        guint tid = place(self, entry);
        swoop_sink_printf(self->out, ",\n{%s,\"pid\":1,\"tid\":%u", entry->members, tid);
        write_time(self->out, "ts", entry->time_ns);
        if (entry->length_ns >= 0)
            write_time(self->out, "dur", entry->length_ns);
        swoop_sink_print(self->out, "}");
    }
    if (count > 0)
        g_array_remove_range(self->entries, 0, count);
}

guint64 swoop_trace_queue_end(SwoopTraceQueue *self)
{
    swoop_trace_queue_flush(self, G_MAXINT64);
    swoop_sink_print(self->out, "\n]}\n");
    return self->added;
}
