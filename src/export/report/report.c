#include "export/report/report.h"

#include <math.h>

#include "model/records/warning.h"
#include "model/statistics/stats.h"

static double known(guint64 number)
{
    return number > 0 ? (double)number : NAN;
}

static gboolean is_isr(const SwoopRow *row)
{
    return row->function != NULL && row->function->isr;
}

static const char *thread_of(const SwoopRow *row)
{
    return row->thread != NULL && row->thread->id != 0 ? row->thread->name : NULL;
}

typedef struct {
    const SwoopProfile *profile;
    const GArray *rows;
    SwoopGrouping by;
} Table;

static void add_row(JsonBuilder *builder, guint index, gconstpointer data)
{
    const Table *table = data;
    const SwoopProfile *profile = table->profile;
    const SwoopRow *row = &g_array_index(table->rows, SwoopRow, index);
    SwoopGrouping by = table->by;
    g_autofree char *address = row->has_address ? swoop_address_text(row->address) : NULL;
    SwoopShare share = row->share;
    json_builder_begin_object(builder);
    if (by == SWOOP_BY_THREAD)
        swoop_json_text(builder, "thread", thread_of(row));
    swoop_json_text(builder, "function", row->name);
    swoop_json_text(builder, "address", address);
    swoop_json_text(builder, "file", row->location.file);
    swoop_json_number(builder, "line", known(row->location.line));
    swoop_json_count(builder, "samples", row->samples);
    if (swoop_rows_have_totals(profile, by)) {
        swoop_json_count(builder, "total", row->total);
        swoop_json_number(builder, "total_share", row->total_share.value);
    }
    swoop_json_number(builder, "share", share.value);
    swoop_json_number(builder, "share_low", share.low);
    swoop_json_number(builder, "share_high", share.high);
    swoop_json_flag(builder, "isr", is_isr(row));
    swoop_json_flag(builder, "idle", row->idle);
    if (by == SWOOP_BY_ADDRESS) {
        json_builder_begin_array(json_builder_set_member_name(builder, "inlined"));
        for (guint i = 0; i < row->inlined_count; i++)
            json_builder_add_string_value(builder, row->inlined[i].name);
        json_builder_end_array(builder);
    }
    json_builder_end_object(builder);
}

static void add_settings(JsonBuilder *builder, const SwoopSettings *settings)
{
    json_builder_begin_object(json_builder_set_member_name(builder, "settings"));
    swoop_json_text(builder, "source", settings->source);
    swoop_json_text(builder, "target", settings->target);
    swoop_json_text(builder, "notes", settings->notes);
    swoop_json_number(builder, "interval_cycles", known(settings->interval_cycles));
    swoop_json_number(builder, "clock_hz", known(settings->clock_hz));
    swoop_json_number(builder, "trace_clock_hz", known(settings->trace_clock_hz));
    swoop_json_number(builder, "baud", known(settings->baud));
    swoop_json_number(builder, "swd_hz", known(settings->swd_hz));
    swoop_json_number(builder, "tick_cycles", known(settings->tick_cycles));
    json_builder_end_object(builder);
}

static void add_target_counts(JsonBuilder *builder, const GArray *target_counts)
{
    json_builder_begin_array(json_builder_set_member_name(builder, "target_counts"));
    SWOOP_FOR_ARRAY (const SwoopTargetCount, target_count, target_counts) {
        json_builder_begin_object(builder);
        swoop_json_text(builder, "scope", target_count->scope);
        swoop_json_text(builder, "name", target_count->name);
        swoop_json_count(builder, "count", target_count->value);
        json_builder_end_object(builder);
    }
    json_builder_end_array(builder);
}

static char *figures_csv(const GArray *target_counts)
{
    GString *out = g_string_new("scope,name,count\n");
    SWOOP_FOR_ARRAY (const SwoopTargetCount, target_count, target_counts) {
        swoop_csv_text(out, target_count->scope);
        swoop_csv_text(out, target_count->name);
        g_string_append_printf(out, "%" G_GUINT64_FORMAT "\n", target_count->value);
    }
    return g_string_free(out, FALSE);
}

char *swoop_report_json(const SwoopProfile *profile, GArray *rows, SwoopGrouping by, guint limit)
{
    const SwoopCounts *counts = &profile->counts;
    g_autoptr(JsonBuilder) builder = swoop_json_begin();
    swoop_json_count(builder, "samples", counts->samples);
    swoop_json_count(builder, "sleep", counts->sleep);
    swoop_json_count(builder, "idle", counts->idle);
    swoop_json_count(builder, "outside_elf", counts->outside);
    swoop_json_count(builder, "unavailable", counts->unavailable);
    swoop_json_number(builder, "expected_samples", known(profile->expected));
    swoop_json_count(builder, "effective_samples", swoop_profile_effective_samples(profile));
    swoop_json_count(builder, "overflows", profile->overflows);
    swoop_json_number(builder, "span_s",
                      profile->span_ns != SWOOP_NO_TIME ? profile->span_ns / 1e9 : NAN);
    SwoopEstimate estimate = swoop_profile_load(profile);
    SwoopShare load = swoop_estimate_share(&estimate);
    swoop_json_number(builder, "load", load.value);
    swoop_json_number(builder, "load_low", load.low);
    swoop_json_number(builder, "load_high", load.high);
    swoop_json_number(builder, "halted_share", swoop_settings_halted_share(&profile->settings));
    swoop_json_text(builder, "mode", profile->settings.mode);
    swoop_json_text(builder, "event", profile->event);
    add_settings(builder, &profile->settings);
    add_target_counts(builder, profile->target_counts);
    swoop_json_warnings(builder, profile->warnings);

    return swoop_json_end_with_rows(builder, MIN(rows->len, limit), add_row,
                                    &(Table){profile, rows, by});
}

char *swoop_report_csv(const SwoopProfile *profile, GArray *rows, SwoopGrouping by, guint limit)
{
    if (profile->events->len == 0 &&
        profile->target_counts->len > 0) /* it counted, and did not sample */
        return figures_csv(profile->target_counts);
    GString *out =
        g_string_new("function,address,file,line,samples,share,share_low,share_high,isr");
    gboolean totals = swoop_rows_have_totals(profile, by);
    g_string_append(out, by == SWOOP_BY_ADDRESS  ? ",inlined\n"
                         : by == SWOOP_BY_THREAD ? ",thread\n"
                         : totals                ? ",total\n"
                                                 : "\n");
    for (guint i = 0; i < MIN(rows->len, limit); i++) {
        const SwoopRow *row = &g_array_index(rows, SwoopRow, i);
        g_autofree char *address = row->has_address ? swoop_address_text(row->address) : NULL;
        SwoopShare share = row->share;
        swoop_csv_text(out, row->name);
        swoop_csv_text(out, address);
        swoop_csv_text(out, row->location.file);
        swoop_csv_number(out, known(row->location.line));
        swoop_csv_number(out, (double)row->samples);
        swoop_csv_number(out, share.value);
        swoop_csv_number(out, share.low);
        swoop_csv_number(out, share.high);
        swoop_csv_text(out, is_isr(row) ? "true" : "false");
        if (by == SWOOP_BY_ADDRESS) {
            g_autoptr(GString) chain = g_string_new(NULL);
            for (guint level = 0; level < row->inlined_count; level++)
                g_string_append_printf(chain, "%s%s", level > 0 ? ";" : "",
                                       row->inlined[level].name);
            swoop_csv_text(out, chain->str);
        }
        if (by == SWOOP_BY_THREAD)
            swoop_csv_text(out, thread_of(row));
        if (totals)
            swoop_csv_number(out, (double)row->total);
        swoop_csv_end_row(out);
    }
    return g_string_free(out, FALSE);
}

void swoop_json_warnings(JsonBuilder *builder, GPtrArray *warnings)
{
    json_builder_begin_array(json_builder_set_member_name(builder, "warnings"));
    SWOOP_FOR_POINTERS (const SwoopWarning, warning, warnings) {
        json_builder_begin_object(builder);
        swoop_json_text(builder, "code", warning->code);
        swoop_json_text(builder, "message", warning->message);
        if (warning->during.from_ns != SWOOP_NO_TIME &&
            warning->during.from_ns != warning->during.until_ns) {
            json_builder_set_member_name(builder, "time_s");
            json_builder_add_double_value(builder, (double)warning->during.from_ns / 1e9);
        }
        json_builder_end_object(builder);
    }
    json_builder_end_array(builder);
}
