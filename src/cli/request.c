/* From the command line to a request. */
#include <stdio.h>
#include <string.h>

#include "base/units.h"
#include "capture/options.h"
#include "cli/cli.h"
#include "model/selection/condition.h"

/* Sets `chosen` to the index of `value` among the choices. */
static gboolean choose(const char *option, const char *value, const char *choices, guint *chosen,
                       GError **error)
{
    g_auto(GStrv) names = g_strsplit(choices, "|", -1);
    for (*chosen = 0; names[*chosen] != NULL; ++*chosen)
        if (g_str_equal(names[*chosen], value))
            return TRUE;
    return swoop_refuse(error, "%s takes %s, not “%s”.", option, choices, value);
}

#define GROUPINGS "function|inline|line|address|file|thread" /* in the order of SwoopGrouping */
#define SORTS "samples|total|recent|name|file|excess"        /* in the order of SwoopSort */
#define RUN_ORDERS "own|elapsed"                             /* in the order of SwoopRunOrder */
#define OUTPUTS "table|json|csv"                             /* in the order of SwoopOutput */

static gboolean parse_by(const char *option, const char *value, gpointer data, GError **error)
{
    return choose(option, value, GROUPINGS, &((SwoopRequest *)data)->by, error);
}

static gboolean parse_sort(const char *option, const char *value, gpointer data, GError **error)
{
    return choose(option, value, SORTS, &((SwoopRequest *)data)->sort, error);
}

static gboolean parse_format(const char *option, const char *value, gpointer data, GError **error)
{
    return choose(option, value, OUTPUTS, &((SwoopRequest *)data)->output, error);
}

static gboolean parse_time(const char *option, const char *value, gpointer data, GError **error)
{
    SwoopRequest *self = data;
    gboolean old = g_str_has_prefix(option, "--old");
    gint64 *from_ns = old ? &self->old_range.from_ns : &self->query.from_ns;
    gint64 *until_ns = old ? &self->old_range.until_ns : &self->query.until_ns;
    if (swoop_parse_time(value, g_str_has_suffix(option, "from") ? from_ns : until_ns, error))
        return TRUE;
    g_prefix_error(error, "%s: ", option);
    return FALSE;
}

static gboolean parse_length(const char *option, const char *value, gpointer data, GError **error)
{
    SwoopQuery *query = &((SwoopRequest *)data)->query;
    gint64 *length_ns = g_str_equal(option, "--longer-than")    ? &query->longer_than_ns
                        : g_str_equal(option, "--shorter-than") ? &query->shorter_than_ns
                                                                : &query->last_ns;
    if (swoop_parse_time(value, length_ns, error) &&
        (*length_ns > 0 || swoop_refuse(error, "It must be above zero.")))
        return TRUE;
    g_prefix_error(error, "%s: ", option);
    return FALSE;
}

static gboolean parse_limit(const char *option, const char *value, gpointer data, GError **error)
{
    guint64 limit;
    if (!g_ascii_string_to_unsigned(value, 10, 1, G_MAXUINT, &limit, NULL))
        return swoop_refuse(error, "%s takes a number of rows, at least 1, not “%s”.", option,
                            value);
    ((SwoopRequest *)data)->limit = limit;
    return TRUE;
}

static gboolean parse_core(const char *option, const char *value, gpointer data, GError **error)
{
    int reserved = g_str_has_suffix(option, "trace-id"); /* the first id and the last */
    int most = SWOOP_MAX_CORES - 1 - reserved;
    guint64 core;
    if (!g_ascii_string_to_unsigned(value, 10, reserved, most, &core, NULL))
        return swoop_refuse(error, "%s takes a number from %d to %d, not “%s”.", option, reserved,
                            most, value);
    ((SwoopRequest *)data)->query.core = (int)core;
    return TRUE;
}

static gboolean parse_to(const char *option, const char *value, gpointer data, GError **error)
{
    return (((SwoopRequest *)data)->exporter = swoop_exporter_find(value, error)) != NULL;
}

static gboolean parse_max(const char *option, const char *value, gpointer data, GError **error)
{
    SwoopLimitKind kind = g_str_has_suffix(option, "load")     ? SWOOP_LIMIT_LOAD
                          : g_str_has_suffix(option, "time")   ? SWOOP_LIMIT_TIME
                          : g_str_has_suffix(option, "stack")  ? SWOOP_LIMIT_STACK
                          : g_str_has_suffix(option, "growth") ? SWOOP_LIMIT_GROWTH
                                                               : SWOOP_LIMIT_SHARE;
    if (swoop_limits_add(((SwoopRequest *)data)->limits, kind, value, error))
        return TRUE;
    g_prefix_error(error, "%s: ", option);
    return FALSE;
}

static gboolean parse_deadline(const char *option, const char *value, gpointer data, GError **error)
{
    SwoopDeadlines *deadlines = ((SwoopRequest *)data)->deadlines;
    if (g_hash_table_size(deadlines) == SWOOP_MAX_DEADLINES)
        return swoop_refuse(error, "%s can be given for at most 1,024 names.", option);
    g_autofree char *name =
        g_str_has_suffix(value, "=none") ? g_strndup(value, strrchr(value, '=') - value) : NULL;
    gint64 deadline_ns = 0;
    if (name == NULL && !swoop_parse_deadline(value, &name, &deadline_ns, error)) {
        g_prefix_error(error, "%s: ", option);
        return FALSE;
    }
    swoop_deadlines_set(deadlines, name, deadline_ns);
    return TRUE;
}

static gboolean parse_run_order(const char *option, const char *value, gpointer data,
                                GError **error)
{
    return choose(option, value, RUN_ORDERS, &((SwoopRequest *)data)->run_order, error);
}

static GOptionGroup *own_options(SwoopRequest *self, SwoopTakes takes)
{
    const struct {
        SwoopTakes when;
        GOptionEntry entry;
    } options[] = {
        {SWOOP_TAKES_SESSION,
         {"output", 'o', 0, G_OPTION_ARG_FILENAME, &self->config.output, "Save the session",
          "FILE.swoop"}},
        {SWOOP_TAKES_SESSION,
         {"no-sources", 0, 0, G_OPTION_ARG_NONE, &self->config.no_sources,
          "Leave the source files out of the session", NULL}},
        {SWOOP_TAKES_EXPORT,
         {"to", 0, 0, G_OPTION_ARG_CALLBACK, parse_to, SWOOP_EXPORT_IDS, "FORMAT"}},
        {SWOOP_TAKES_EXPORT,
         {"output", 'o', 0, G_OPTION_ARG_FILENAME, &self->export_path,
          "The file to write, or - for standard output", "OUT"}},
        {SWOOP_TAKES_EXPORT,
         {"busy", 0, 0, G_OPTION_ARG_NONE, &self->query.of_busy, "Leave out sleep and idle code",
          NULL}},
        {SWOOP_TAKES_LIMITS,
         {"max-load", 0, 0, G_OPTION_ARG_CALLBACK, parse_max, "The most load, such as 60%",
          "PERCENT"}},
        {SWOOP_TAKES_LIMITS,
         {"max", 0, 0, G_OPTION_ARG_CALLBACK, parse_max,
          "A function's greatest share; can be repeated", "FUNCTION=PERCENT"}},
        {SWOOP_TAKES_LIMITS,
         {"max-time", 0, 0, G_OPTION_ARG_CALLBACK, parse_max,
          "The longest that a run may take; can be repeated", "NAME=TIME"}},
        {SWOOP_TAKES_LIMITS,
         {"max-stack", 0, 0, G_OPTION_ARG_CALLBACK, parse_max,
          "The most of a stack, such as 80% or 512; * is every thread; can be repeated",
          "[THREAD=]PERCENT|BYTES"}},
        {SWOOP_TAKES_LIMITS,
         {"max-growth", 0, 0, G_OPTION_ARG_CALLBACK, parse_max,
          "The points by which the load or any function may grow", "PERCENT"}},
        {SWOOP_TAKES_LIMITS,
         {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &self->baseline,
          "The session that growth is measured from", "OLD"}},
        {SWOOP_TAKES_DEADLINES,
         {"deadline", 0, 0, G_OPTION_ARG_CALLBACK, parse_deadline,
          "Count the runs that take longer; can be repeated", "NAME=TIME"}},
        {SWOOP_TAKES_RUNS,
         {"runs", 0, 0, G_OPTION_ARG_STRING, &self->runs,
          "List each run of this name, longest first", "NAME"}},
        {SWOOP_TAKES_RUNS,
         {"sort", 0, 0, G_OPTION_ARG_CALLBACK, parse_run_order, "The time that orders those runs",
          RUN_ORDERS}},
        {SWOOP_TAKES_BASELINE,
         {"old-elf", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->old_elves,
          "OLD's firmware (default: its own, else the other's)", "FILE[@OFFSET]"}},
        {SWOOP_TAKES_BASELINE,
         {"old-from", 0, 0, G_OPTION_ARG_CALLBACK, parse_time,
          "Where OLD starts (default: the range of --from and --until)", "TIME"}},
        {SWOOP_TAKES_BASELINE,
         {"old-until", 0, 0, G_OPTION_ARG_CALLBACK, parse_time, "Where OLD ends", "TIME"}},
        {SWOOP_TAKES_GRAPH,
         {"svg", 0, 0, G_OPTION_ARG_FILENAME, &self->export_path,
          "Draw a differential flame graph (needs stacks)", "FILE"}},
        {SWOOP_TAKES_LOG,
         {"log", 0, 0, G_OPTION_ARG_FILENAME, &self->log,
          "Write the exchange with the probe, for a bug report", "FILE"}},
        {SWOOP_TAKES_LOG,
         {"log-firmware", 0, 0, G_OPTION_ARG_NONE, &self->logs_all,
          "Let the log hold the firmware's bytes and names, and serial numbers", NULL}},
        {SWOOP_TAKES_LOG,
         {"replay", 0, 0, G_OPTION_ARG_FILENAME, &self->replay,
          "Run the driver against a log, with no probe", "FILE"}},
        {SWOOP_TAKES_ASM,
         {"asm", 0, 0, G_OPTION_ARG_NONE, &self->assembly,
          "Show instructions, with the source between them", NULL}},
        {SWOOP_TAKES_ROWS,
         {"by", 0, 0, G_OPTION_ARG_CALLBACK, parse_by, "What a row is", GROUPINGS}},
        {SWOOP_TAKES_ROWS, {"sort", 0, 0, G_OPTION_ARG_CALLBACK, parse_sort, "Their order", SORTS}},
        {SWOOP_TAKES_ROWS,
         {"search", 0, 0, G_OPTION_ARG_STRING, &self->search,
          "Only rows with this in their name or path", "TEXT"}},
        {SWOOP_TAKES_LIMIT,
         {"limit", 0, 0, G_OPTION_ARG_CALLBACK, parse_limit, "At most this many rows", "N"}},
        {SWOOP_TAKES_RANGE,
         {"from", 0, 0, G_OPTION_ARG_CALLBACK, parse_time,
          "Leave out what came before, such as 500ms", "TIME"}},
        {SWOOP_TAKES_RANGE,
         {"until", 0, 0, G_OPTION_ARG_CALLBACK, parse_time, "Leave out what came from then on",
          "TIME"}},
        {SWOOP_TAKES_RANGE,
         {"last", 0, 0, G_OPTION_ARG_CALLBACK, parse_length,
          "Only the last so much, which slides along while recording", "TIME"}},
        {SWOOP_TAKES_RANGE,
         {"trace-id", 0, 0, G_OPTION_ARG_CALLBACK, parse_core,
          "Which core's stream (default: the lowest id with samples)", "N"}},
        {SWOOP_TAKES_RANGE,
         {"cpu", 0, 0, G_OPTION_ARG_CALLBACK, parse_core,
          "Only this CPU of an on-target profiler's (default: all)", "N"}},
        {SWOOP_TAKES_RANGE,
         {"thread", 0, 0, G_OPTION_ARG_STRING_ARRAY, &self->query.threads,
          "Only this thread; can be repeated", "NAME"}},
        {SWOOP_TAKES_RANGE,
         {"running", 0, 0, G_OPTION_ARG_NONE, &self->query.running_only,
          "Leave out the samples of threads that were waiting", NULL}},
        {SWOOP_TAKES_RANGE,
         {"event", 0, 0, G_OPTION_ARG_STRING, &self->query.event,
          "Which event's samples, if several were counted", "NAME"}},
        {SWOOP_TAKES_RANGE,
         {"during", 0, 0, G_OPTION_ARG_STRING, &self->query.during,
          "Only within this handler's, function's, marker's, thread's or event's runs", "NAME"}},
        {SWOOP_TAKES_RANGE,
         {"longer-than", 0, 0, G_OPTION_ARG_CALLBACK, parse_length,
          "Only those runs that took longer, from beginning to end", "TIME"}},
        {SWOOP_TAKES_RANGE,
         {"shorter-than", 0, 0, G_OPTION_ARG_CALLBACK, parse_length,
          "Only those runs that took less", "TIME"}},
        {SWOOP_TAKES_RANGE,
         {"when", 0, 0, G_OPTION_ARG_STRING_ARRAY, &self->query.when,
          "Only while a variable has this value; also with < or >; can be repeated", "NAME=VALUE"}},
        {SWOOP_TAKES_VALUES,
         {"values", 0, 0, G_OPTION_ARG_STRING, &self->values, "List each reading of this variable",
          "NAME"}},
        {SWOOP_TAKES_IDLE,
         {"idle", 0, 0, G_OPTION_ARG_STRING_ARRAY, &self->query.idle,
          "Count this as idle time; can be repeated", "FUNCTION|FILE:LINE"}},
        {SWOOP_TAKES_IDLE,
         {"no-saved-idle", 0, 0, G_OPTION_ARG_NONE, &self->query.no_saved_idle,
          "Ignore the idle marks that a session holds", NULL}},
        {SWOOP_TAKES_FORMAT,
         {"format", 0, 0, G_OPTION_ARG_CALLBACK, parse_format, "How to print it", OUTPUTS}},
        {0, {"help", 'h', 0, G_OPTION_ARG_NONE, &self->help, "Show this help", NULL}},
        {0, {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->operands, NULL, NULL}},
    };
    GOptionGroup *group = g_option_group_new("command", "Options:", "", self, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(options); i++)
        if ((options[i].when & takes) == options[i].when)
            g_option_group_add_entries(group,
                                       (GOptionEntry[]){options[i].entry, G_OPTION_ENTRY_NULL});
    return group;
}

static gboolean check_stretches(const SwoopRequest *self, GError **error)
{
    const SwoopQuery *query = &self->query;
    if (query->during == NULL && (query->longer_than_ns > 0 || query->shorter_than_ns > 0))
        return swoop_refuse(error,
                            "%s chooses among the runs of one name. Give that with --during.",
                            query->longer_than_ns > 0 ? "--longer-than" : "--shorter-than");
    if (query->shorter_than_ns > 0 && query->shorter_than_ns <= query->longer_than_ns)
        return swoop_refuse(error, "--shorter-than must be more than --longer-than.");
    if (self->sort == SWOOP_SORT_EXCESS && !swoop_query_splits_runs(query))
        return swoop_refuse(error, "--sort excess compares some runs with the others. Choose them "
                                   "with --during and --longer-than.");
    for (char **text = query->when; text != NULL && *text != NULL; text++)
        if (!swoop_condition_check_form(*text, error)) {
            g_prefix_error(error, "--when: ");
            return FALSE;
        }
    return TRUE;
}

static gboolean check(SwoopRequest *self, const SwoopCommand *command, GError **error)
{
    guint count = self->operands != NULL ? g_strv_length(self->operands) : 0;
    if (count > command->operand_count)
        return swoop_refuse(error, "“%s” is one argument too many.",
                            self->operands[command->operand_count]);
    if (count < command->operand_count - command->optional_operands)
        return swoop_refuse(error, "Something is missing: swoop-cli %s %s", command->name,
                            command->operands);
    if (count > 0)
        self->config.file = g_strdup(self->operands[0]);

    gboolean has_two = count == 2 && (command->takes & SWOOP_TAKES_BASELINE);
    const char *other = has_two ? self->operands[1] : self->baseline;
    if (g_strcmp0(other, "-") == 0 && g_str_equal(self->config.file, "-"))
        return swoop_refuse(error, "Standard input can be only one of the two sides.");

    const SwoopQuery *query = &self->query;
    if (query->until_ns != SWOOP_NO_TIME && query->until_ns <= MAX(query->from_ns, 0))
        return swoop_refuse(error, "--until must be later than --from.");
    const SwoopRange *old = &self->old_range;
    if (old->until_ns != SWOOP_NO_TIME && old->until_ns <= MAX(old->from_ns, 0))
        return swoop_refuse(error, "--old-until must be later than --old-from.");
    if (!check_stretches(self, error))
        return FALSE;
    self->config.keep_samples = swoop_query_has_range(query) || swoop_query_has_stretches(query) ||
                                old->from_ns != SWOOP_NO_TIME || old->until_ns != SWOOP_NO_TIME;
    self->config.keep_samples |= g_hash_table_size(self->deadlines) > 0;
    if ((command->takes & SWOOP_TAKES_LIVE) && self->config.stream == NULL &&
        (self->by == SWOOP_BY_THREAD || query->threads != NULL))
        self->config.threads = TRUE;
    if (swoop_config_is_demo(&self->config))
        swoop_config_preset_demo(&self->config);
    /* Zephyr keeps no thread in a sample, so choosing one must be done on the target. */
    if (swoop_config_drives_zephyr(&self->config) && self->config.target_thread == NULL &&
        query->threads != NULL) {
        if (query->threads[1] != NULL)
            return swoop_refuse(error,
                                "Zephyr's perf samples one thread or all. Give --thread once.");
        self->config.target_thread = g_strdup(query->threads[0]);
        g_clear_pointer(&self->query.threads, g_strfreev);
    }
    self->query.detail = swoop_grouping_detail(self->by);
    return swoop_config_check(&self->config, error);
}

gboolean swoop_request_parse(SwoopRequest *self, const SwoopCommand *command, char **argv,
                             GError **error)
{
    *self = (SwoopRequest){.query = SWOOP_QUERY_ALL(SWOOP_DETAIL_LINES),
                           .old_range = SWOOP_ALL_TIME,
                           .limits = swoop_limits_new(),
                           .deadlines = swoop_deadlines_new(),
                           .stop = g_cancellable_new()};
    g_autofree char *name = g_strconcat("swoop-cli ", command->name, NULL);
    g_set_prgname(name);

    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_help_enabled(context, FALSE); /* its --help hides the groups */
    g_option_context_set_main_group(context, own_options(self, command->takes));
    if (command->takes & SWOOP_TAKES_IMAGE)
        swoop_options_add_groups(context, SWOOP_OPTION_OF_IMAGE | SWOOP_OPTION_OF_CAPTURE,
                                 &self->config);
    if (command->takes & SWOOP_TAKES_LIVE)
        swoop_options_add_groups(context, SWOOP_OPTION_OF_RECORDING, &self->config);

    g_auto(GStrv) words = g_strdupv(argv);
    if (!g_option_context_parse_strv(context, &words, error))
        return FALSE;
    if (self->help) {
        g_autofree char *text = g_option_context_get_help(context, FALSE, NULL);
        fputs(text, stdout);
        return TRUE;
    }
    return check(self, command, error);
}

void swoop_request_clear(SwoopRequest *self)
{
    swoop_config_clear(&self->config);
    swoop_query_clear(&self->query);
    g_free(self->search);
    g_free(self->values);
    g_free(self->log);
    g_free(self->replay);
    g_free(self->export_path);
    g_free(self->baseline);
    g_strfreev(self->old_elves);
    g_array_unref(self->limits);
    g_hash_table_unref(self->deadlines);
    g_free(self->runs);
    g_strfreev(self->operands);
    g_clear_object(&self->stop);
}
