/* For tests that need a session with exactly known records.
 *
 *   scribe SESSION [ELF]         writes the records that standard input lists, as a JSON array
 *   scribe SESSION FORMAT OUT    exports in the user's locale, as the window does
 */
#include <json-glib/json-glib.h>
#include <locale.h>
#include <stdio.h>

#include "export/export.h"
#include "model/file/session-file.h"

static gint64 number(JsonObject *record, const char *name, gint64 otherwise)
{
    return json_object_get_int_member_with_default(record, name, otherwise);
}

static const char *text(JsonObject *record, const char *name)
{
    return json_object_get_string_member_with_default(record, name, NULL);
}

/* "stack" has the root first, and is empty for sleep. */
static void add_samples(SwoopSession *session, JsonObject *record)
{
    SwoopKeys *keys = swoop_session_keys(session);
    JsonArray *stack = json_object_get_array_member(record, "stack");
    SwoopKey key = {.thread = number(record, "thread", 0),
                    .exception = number(record, "exception", -1) + 1,
                    .event = number(record, "event", 0),
                    .activity = SWOOP_ACTIVITY_SLEEP};
    for (guint i = 0; i < json_array_get_length(stack); i++) {
        if (i > 0)
            key.callers = swoop_keys_intern_frame(keys, key.callers, key.address);
        key.address = json_array_get_int_element(stack, i);
        key.activity = SWOOP_ACTIVITY_CODE;
    }
    guint32 id = swoop_keys_intern(keys, &key);
    guint64 weight = number(record, "weight", 1);
    gint64 time_ns = number(record, "time", 0), step_ns = number(record, "step", 0);
    for (gint64 left = number(record, "count", 1); left > 0; left--, time_ns += step_ns)
        swoop_session_add_samples(session,
                                  &(SwoopSamples){1, &id, step_ns > 0 ? &time_ns : NULL, &weight});
    if (step_ns > 0)
        swoop_session_extend(session, time_ns);
}

/* "readings" has a time, a SwoopReadingKind and the value's bits for each. */
static void add_variable(SwoopSession *session, JsonObject *record)
{
    const char *name = text(record, "name");
    g_autoptr(SwoopValueType) type = swoop_value_type_new(
        text(record, "type"), number(record, "encoding", 0), number(record, "bits", 32));
    JsonObject *enumerators = json_object_get_object_member(record, "enumerators");
    g_autoptr(GList) names = json_object_get_members(enumerators);
    for (const GList *it = names; it != NULL; it = it->next)
        swoop_value_type_add_enumerator(type, it->data, number(enumerators, it->data, 0));
    swoop_session_declare_variable(session, name, type);
    JsonArray *all = json_object_get_array_member(record, "readings");
    for (guint i = 0; i < json_array_get_length(all); i += 3)
        swoop_session_add_reading(session, &(SwoopReading){name, json_array_get_int_element(all, i),
                                                           json_array_get_int_element(all, i + 1),
                                                           json_array_get_int_element(all, i + 2)});
}

static void add_span(SwoopSession *session, JsonObject *record)
{
    swoop_session_add_span(
        session,
        &(SwoopSpan){text(record, "lane"), text(record, "name"),
                     number(record, "time", SWOOP_NO_TIME), number(record, "end", SWOOP_NO_TIME),
                     text(record, "arguments"), number(record, "thread", 0),
                     number(record, "paused", 0), number(record, "waited", 0) > 0,
                     number(record, "waited", 0), .slack_ns = number(record, "slack", 0),
                     .own_is_unknown = number(record, "own_is_unknown", 0) != 0,
                     .period_ns = number(record, "period", 0),
                     .follows_unseen = number(record, "follows_unseen", 0) != 0});
}

static void set_settings(SwoopSession *session, JsonObject *record)
{
    SwoopSettings settings = {.clock_hz = number(record, "clock", 0),
                              .burst_samples = number(record, "burst", 0),
                              .clock_changed = number(record, "clock_changed", 0)};
    g_strlcpy(settings.mode, json_object_get_string_member_with_default(record, "mode", "poll"),
              sizeof settings.mode);
    swoop_session_set_settings(session, &settings);
}

static void add_record(JsonArray *records, guint index, JsonNode *node, gpointer session)
{
    JsonObject *record = json_node_get_object(node);
    const char *kind = text(record, "kind"), *name = text(record, "name");
    gint64 time_ns = number(record, "time", SWOOP_NO_TIME);
    if (g_str_equal(kind, "samples"))
        add_samples(session, record);
    else if (g_str_equal(kind, "thread"))
        swoop_session_set_thread(session, &(SwoopThread){number(record, "id", 0), name,
                                                         .idle = number(record, "idle", 0) != 0});
    else if (g_str_equal(kind, "span"))
        add_span(session, record);
    else if (g_str_equal(kind, "mark"))
        swoop_session_add_mark(session,
                               &(SwoopMark){number(record, "mark", 0), time_ns, .count = 1});
    else if (g_str_equal(kind, "end"))
        swoop_session_extend(session, time_ns);
    else if (g_str_equal(kind, "counter"))
        swoop_session_add_counter(
            session,
            &(SwoopCounter){name, time_ns, json_object_get_double_member(record, "value")});
    else if (g_str_equal(kind, "variable"))
        add_variable(session, record);
    else if (g_str_equal(kind, "text"))
        swoop_session_add_mark(session, &(SwoopMark){SWOOP_MARK_TEXT, time_ns, .text = name});
    else if (g_str_equal(kind, "warning"))
        swoop_session_add_warning(session, name, text(record, "message"));
    else
        set_settings(session, record);
}

static gboolean write_session(const char *path, const char *elf, GError **error)
{
    g_autoptr(SwoopProgram) program = swoop_program_new();
    g_autoptr(SwoopImage) image = elf != NULL ? swoop_image_load(elf, error) : NULL;
    if (elf != NULL && (image == NULL || !swoop_program_add(program, image, 0, error)))
        return FALSE;
    g_autoptr(SwoopSession) session = swoop_session_new(program);
    g_autofree char *input = NULL;
    if (!g_file_get_contents("/dev/stdin", &input, NULL, error) ||
        !swoop_session_create_file(session, path, SWOOP_SAVE_NO_SOURCES, error))
        return FALSE;
    g_autoptr(JsonNode) root = json_from_string(input, error);
    if (root == NULL)
        return FALSE;
    json_array_foreach_element(json_node_get_array(root), add_record, session);
    return swoop_session_finish(session, error);
}

static gboolean export(const char *path, const char *format, const char *output, GError **error)
{
    g_assert_nonnull(setlocale(LC_ALL, ""));
    printf("%.1f", 0.5); /* shows which locale that is */
    g_autoptr(SwoopSession) session = swoop_session_open(path, NULL, NULL, error);
    g_autoptr(SwoopSink) out = session != NULL ? swoop_sink_open(output, TRUE, NULL, error) : NULL;
    if (out == NULL)
        return FALSE;
    g_autoptr(SwoopProfile) profile =
        swoop_profile_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_LINES), NULL);
    g_autofree char *title = g_path_get_basename(path);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    return swoop_export_run(swoop_exporter_find(format, NULL),
                            &(SwoopExport){session, profile, title, out, notes}, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc == 4 ? export(argv[1], argv[2], argv[3], &error)
                  : write_session(argv[1], argv[2], &error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return 1;
}
