/* Chrome trace events, for Perfetto: spans, marks, counters and variables, and the samples as a
 * flame chart.
 */
#include <math.h>

#include "base/error.h"
#include "base/fields.h"
#include "base/hash.h"
#include "export/export-private.h"
#include "export/trace-queue.h"
#include "model/timeline/record-reader.h"

#define RECENT_STEPS 16

typedef struct {
    SwoopCallStep step;
    gint64 begin_ns;
    guint64 samples; /* its own, without its callees' */
} OpenFrame;

/* The samples of one thread on one CPU. A frame lasts while sample after sample has it. */
typedef struct {
    char *track;
    GArray *frames; /* OpenFrame, the root first */
    gint64 last_ns;
} Chart;

/* A variable's value since some time. That of an enum or a boolean is a slice until it changes. */
typedef struct {
    gboolean known;
    gboolean holds; /* beyond its last reading */
    guint64 value;
    gint64 since_ns, read_ns;
} Value;

typedef struct {
    const SwoopExport *job;
    SwoopTraceQueue *queue;
    GHashTable *charts; /* by core and thread */
    GArray *steps;
    gint64 period_ns;
    gint64 last_ns;     /* of any chart */
    GHashTable *values; /* Value, by variable */
} Writer;

static void chart_free(gpointer data)
{
    Chart *chart = data;
    g_array_unref(chart->frames);
    g_free(chart->track);
    g_free(chart);
}

static const char *thread_name(const Writer *self, guint32 id)
{
    const SwoopThreadInfo *thread = swoop_threads_find(self->job->profile->threads, id);
    return thread != NULL && id != 0 ? thread->name : NULL;
}

static Chart *chart_of(Writer *self, const SwoopKey *key)
{
    gint64 id = (gint64)key->core << 32 | key->thread;
    Chart *chart = g_hash_table_lookup(self->charts, &id);
    if (chart != NULL)
        return chart;
    const SwoopProfile *profile = self->job->profile;
    GString *track = g_string_new("Samples");
    if (thread_name(self, key->thread) != NULL)
        g_string_append_printf(track, ": %s", thread_name(self, key->thread));
    if (profile->core == SWOOP_ANY_CORE && profile->cores->len > 1)
        g_string_append_printf(track, " on CPU %u", key->core);
    chart = SWOOP_NEW(Chart, g_string_free(track, FALSE),
                      g_array_new(FALSE, FALSE, sizeof(OpenFrame)), -SWOOP_MAX_TIME_NS);
    g_hash_table_insert(self->charts, g_memdup2(&id, sizeof id), chart);
    return chart;
}

static void close_frames(Writer *self, Chart *chart, guint kept, gint64 time_ns)
{
    for (guint level = kept; level < chart->frames->len; level++) {
        const OpenFrame *frame = &g_array_index(chart->frames, OpenFrame, level);
        char arguments[40];
        g_snprintf(arguments, sizeof arguments, "{\"samples\":%" G_GUINT64_FORMAT "}",
                   frame->samples);
        swoop_trace_queue_add(
            self->queue, &(SwoopTraceEvent){'X', chart->track, frame->step.name, "sample",
                                            frame->begin_ns, time_ns - frame->begin_ns, arguments});
    }
    g_array_set_size(chart->frames, kept);
}

/* Where the rate changes, a sample lasts about as long as those just before it. */
static void follow_rate(Writer *self, gint64 time_ns)
{
    if (!self->job->profile->estimator.uneven || time_ns <= self->last_ns)
        return;
    gint64 step_ns = MIN(time_ns - self->last_ns, self->period_ns * RECENT_STEPS);
    self->period_ns = CLAMP(self->period_ns + (step_ns - self->period_ns) / RECENT_STEPS,
                            RECENT_STEPS, SWOOP_NS_PER_S);
    self->last_ns = time_ns;
}

static void add_sample(const SwoopKey *key, const SwoopSite *site, gint64 time_ns, guint64 weight,
                       gpointer data)
{
    Writer *self = data;
    Chart *chart = chart_of(self, key);
    follow_rate(self, time_ns);
    time_ns = MAX(time_ns, chart->last_ns);
    if (time_ns - chart->last_ns > self->period_ns * 3 / 2) /* nothing was sampled between */
        close_frames(self, chart, 0, chart->last_ns + self->period_ns);
    chart->last_ns = time_ns;

    GArray *steps = g_array_set_size(self->steps, 0), *frames = chart->frames;
    if (site != NULL)
        swoop_site_call_path(site, steps);
    else
        g_array_append_vals(steps, &(SwoopCallStep){SWOOP_CALL_STEP_OUTSIDE, SWOOP_SLEEP_NAME}, 1);
    guint level = 0;
    while (level < MIN(steps->len, frames->len) &&
           swoop_call_step_equal(&g_array_index(steps, SwoopCallStep, level),
                                 &g_array_index(frames, OpenFrame, level).step))
        level++;
    close_frames(self, chart, level, time_ns);
    for (; level < steps->len; level++) {
        OpenFrame frame = {g_array_index(steps, SwoopCallStep, level), time_ns};
        g_array_append_val(frames, frame);
    }
    g_array_index(frames, OpenFrame, frames->len - 1).samples += weight;
}

/* A reader's numbers are doubles, so one that they cannot hold becomes a string. */
static void add_argument(JsonObject *object, const char *name, JsonNode *node, gpointer data)
{
    GString *out = data;
    g_autofree char *text = json_to_string(node, FALSE);
    GType type = JSON_NODE_HOLDS_VALUE(node) ? json_node_get_value_type(node) : G_TYPE_NONE;
    gint64 number = type == G_TYPE_INT64 ? json_node_get_int(node) : 0, exact = (gint64)1 << 53;
    swoop_json_quote(g_string_append(out, out->len > 1 ? "," : ""), name);
    g_string_append_c(out, ':');
    if (type == G_TYPE_STRING)
        swoop_json_quote(out, json_node_get_string(node));
    else if (type == G_TYPE_NONE || number > exact || number < -exact ||
             (type == G_TYPE_DOUBLE && !isfinite(json_node_get_double(node))))
        swoop_json_quote(out, text);
    else
        g_string_append(out, text);
}

/* The stored text may be a stranger's, so it is parsed and written anew. */
static char *arguments_of(const SwoopSpan *span)
{
    GString *out = g_string_new("{");
    g_autoptr(JsonNode) root = span->arguments != NULL && swoop_json_is_shallow(span->arguments)
                                   ? json_from_string(span->arguments, NULL)
                                   : NULL;
    if (root != NULL && JSON_NODE_HOLDS_OBJECT(root))
        json_object_foreach_member(json_node_get_object(root), add_argument, out);
    if (span->paused_ns > 0)
        g_string_append_printf(out, "%s\"paused_ns\":%" G_GINT64_FORMAT, out->len > 1 ? "," : "",
                               span->paused_ns);
    if (span->slack_ns > 0 && span->slack_ns < SWOOP_ENDLESS_SLACK_NS)
        g_string_append_printf(out, "%s\"slack_ns\":%" G_GINT64_FORMAT, out->len > 1 ? "," : "",
                               span->slack_ns);
    if (span->slack_ns > 0)
        g_string_append_printf(out, "%s\"at_least\":true", out->len > 1 ? "," : "");
    return g_string_free(g_string_append_c(out, '}'), FALSE);
}

static void add_span(const SwoopSpan *span, gpointer data)
{
    Writer *self = data;
    const char *thread = thread_name(self, span->thread);
    gboolean is_slice = thread != NULL && g_str_equal(span->lane, SWOOP_LANE_THREADS);
    gboolean by_thread = thread != NULL && !g_str_equal(span->lane, SWOOP_LANE_INTERRUPTS);
    g_autofree char *track =
        by_thread ? g_strdup_printf("%s: %s", span->lane, thread) : g_strdup(span->lane);
    g_autofree char *arguments = arguments_of(span);
    gboolean ended = span->end_ns >= span->begin_ns;
    swoop_trace_queue_add(
        self->queue,
        &(SwoopTraceEvent){ended ? 'X' : 'i', track, is_slice ? thread : span->name, span->lane,
                           span->begin_ns, ended ? span->end_ns - span->begin_ns : 0, arguments});
    if (!span->was_submitted || span->waited_ns <= 0)
        return;
    g_autofree char *waiting = g_strdup_printf("%s, waiting", track);
    swoop_trace_queue_add(self->queue,
                          &(SwoopTraceEvent){'X', waiting, span->name, "waiting",
                                             span->begin_ns - span->waited_ns, span->waited_ns});
}

static void add_moment(Writer *self, const SwoopMark *mark)
{
    SwoopMoment moment;
    if (!swoop_moment_from_mark(&moment, mark))
        return;
    g_autofree char *label = swoop_moment_label(&moment), *text = swoop_moment_describe(&moment);
    g_autoptr(GString) arguments = g_string_new("{\"what\":");
    swoop_json_quote(arguments, text);
    g_string_append_printf(arguments, ",\"bound_ns\":%" G_GINT64_FORMAT "}", moment.bound_ns);
    swoop_trace_queue_add(self->queue, &(SwoopTraceEvent){'i', "Boot", label, "mark", mark->time_ns,
                                                          .arguments = arguments->str});
}

static void add_mark(const SwoopMark *mark, gpointer data)
{
    if (swoop_mark_is_moment(mark->kind)) {
        add_moment(data, mark);
        return;
    }
    static const char *const names[SWOOP_N_MARK_KINDS] = {
        "Gap", "Overflow",     "Damaged trace", "Reset",          "Section",
        "",    "Rate changed", "Fault",         "Missing samples"};
    gboolean is_text = mark->kind == SWOOP_MARK_TEXT;
    g_autofree char *arguments =
        g_strdup_printf("{\"%s\":%" G_GUINT64_FORMAT "}", is_text ? "port" : "count", mark->count);
    gboolean has_text = mark->text != NULL && mark->text[0] != '\0';
    swoop_trace_queue_add(((Writer *)data)->queue,
                          &(SwoopTraceEvent){'i', is_text ? "Console" : "Marks",
                                             has_text ? mark->text : names[mark->kind], "mark",
                                             mark->time_ns, .arguments = arguments});
}

static void add_counter(const SwoopCounter *counter, gpointer data)
{
    char value[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *arguments = g_strdup_printf(
        "{\"value\":%s}", g_ascii_formatd(value, sizeof value, "%.15g", counter->value));
    swoop_trace_queue_add(((Writer *)data)->queue,
                          &(SwoopTraceEvent){'C', "Counters", counter->name, "counter",
                                             counter->time_ns, .arguments = arguments});
}

static void close_state(Writer *self, const SwoopVariableInfo *variable, Value *value,
                        gint64 time_ns)
{
    if (!value->known || !swoop_value_type_has_states(variable->type) || time_ns < value->since_ns)
        return;
    g_autofree char *track = g_strconcat(SWOOP_LANE_VARIABLES ": ", variable->name, NULL);
    g_autofree char *label = swoop_value_label(variable->type, value->value);
    g_autofree char *arguments =
        g_strdup_printf("{\"value\":%s}", swoop_value_digits(variable->type, value->value).text);
    swoop_trace_queue_add(self->queue,
                          &(SwoopTraceEvent){'X', track, label, "state", value->since_ns,
                                             time_ns - value->since_ns, arguments});
    value->since_ns = time_ns;
}

/* A counter can hold only a finite number, so all else is a moment with a name. */
static void add_number(Writer *self, const SwoopVariableInfo *variable, const SwoopReading *reading)
{
    gboolean known = reading->kind != SWOOP_READING_UNKNOWN;
    SwoopQuantity digits = swoop_value_digits(variable->type, reading->value);
    gboolean is_number = known && isfinite(swoop_value_number(variable->type, reading->value));
    g_autofree char *arguments = g_strdup_printf("{\"value\":%s}", digits.text);
    g_autofree char *news =
        is_number ? NULL
                  : g_strdup_printf("%s is %s", variable->name, known ? digits.text : "unknown");
    swoop_trace_queue_add(self->queue,
                          &(SwoopTraceEvent){is_number ? 'C' : 'i', SWOOP_LANE_VARIABLES,
                                             is_number ? variable->name : news, "variable",
                                             reading->time_ns, 0, is_number ? arguments : NULL});
}

static void add_reading(const SwoopVariableInfo *variable, const SwoopReading *reading,
                        gboolean chosen, gpointer data)
{
    Writer *self = data;
    Value *value = g_hash_table_lookup(self->values, variable);
    if (value == NULL)
        g_hash_table_insert(self->values, (gpointer)variable, value = g_new0(Value, 1));
    gboolean known = chosen && reading->kind != SWOOP_READING_UNKNOWN;
    if (!swoop_value_type_has_states(variable->type) && chosen && (known || value->known))
        add_number(self, variable, reading);
    if (!known || !value->known || value->value != reading->value) {
        close_state(self, variable, value, reading->time_ns);
        *value = (Value){known, .value = reading->value, .since_ns = reading->time_ns};
    }
    value->holds = reading->kind == SWOOP_READING_TRACED;
    value->read_ns = reading->time_ns;
}

static void close_states(Writer *self, gint64 time_ns)
{
    const SwoopProfile *profile = self->job->profile;
    gboolean is_last = time_ns >= profile->end_ns || time_ns == profile->range.until_ns;
    SWOOP_FOR_POINTERS (const SwoopVariableInfo, variable,
                        swoop_session_variables(self->job->session)) {
        Value *value = g_hash_table_lookup(self->values, variable);
        if (value != NULL)
            close_state(self, variable, value,
                        !value->holds && (is_last || value->read_ns == variable->last_ns)
                            ? value->read_ns
                            : MIN(time_ns, profile->end_ns));
    }
}

/* Frames and states are cut here, since nothing that begins after an open one could be written
 * before it. */
static gboolean reached(gint64 time_ns, gint64 longest_wait_ns, gpointer data)
{
    Writer *self = data;
    SWOOP_FOR_TABLE (unused, chart, self->charts)
        close_frames(self, chart, 0, MIN(((Chart *)chart)->last_ns + self->period_ns, time_ns));
    close_states(self, time_ns);
    swoop_trace_queue_flush(self->queue, time_ns - longest_wait_ns);
    return swoop_sink_is_open(self->job->out);
}

gboolean swoop_trace_events_accepts(const SwoopProfile *profile, GError **error)
{
    return profile->end_ns != SWOOP_NO_TIME ||
           swoop_fail(error, SWOOP_ERROR_NO_TIME,
                      "Trace events need times, and these samples have none. A raw capture "
                      "gets them from --clock and --interval.");
}

gboolean swoop_trace_events_write(const SwoopExport *job, GError **error)
{
    const SwoopProfile *profile = job->profile;
    g_autoptr(SwoopTraceQueue) queue = swoop_trace_queue_new(job->out, job->title);
    g_autoptr(GHashTable) charts =
        g_hash_table_new_full(swoop_hash64, g_int64_equal, g_free, chart_free);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(SwoopCallStep));
    double period_ns = swoop_export_period_ns(profile);
    if (period_ns == 0)
        period_ns = (double)profile->span_ns / (double)MAX(profile->samples_of_all_threads, 1);
    g_autoptr(GHashTable) values = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Writer self = {job, queue, charts, steps, llround(CLAMP(period_ns, 1, 1e9)), .values = values};
    if (!swoop_session_read_records(job->session, profile,
                                    &(SwoopRecordReader){add_sample, add_span, add_mark,
                                                         add_counter, reached, &self, add_reading},
                                    error))
        return FALSE;
    return swoop_trace_queue_end(queue) > 0 || !swoop_sink_is_open(job->out) ||
           swoop_fail(error, SWOOP_ERROR_FAILED,
                      "There is nothing to export: no sample or event %s.",
                      swoop_query_has_stretches(&profile->query) ? "lies in the chosen stretches"
                      : swoop_query_has_range(&profile->query)   ? "lies in this time range"
                                                                 : "has a time");
}
