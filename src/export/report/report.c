#include "export/report/report.h"

#include <math.h>

#include "export/report/faults-report.h"
#include "model/records/warning.h"
#include "model/statistics/stats.h"

static double known(guint64 number)
{
    return number > 0 ? (double)number : NAN;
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

static void add_inlined(SwoopFields out, const SwoopRow *row)
{
    if (out.json != NULL) {
        json_builder_begin_array(json_builder_set_member_name(out.json, "inlined"));
        for (guint level = 0; level < row->inlined_count; level++)
            json_builder_add_string_value(out.json, row->inlined[level].name);
        json_builder_end_array(out.json);
        return;
    }
    g_autoptr(GString) chain = g_string_new(NULL);
    for (guint level = 0; level < row->inlined_count; level++)
        g_string_append_printf(chain, "%s%s", level > 0 ? ";" : "", row->inlined[level].name);
    swoop_put_text(out, "inlined", chain->str);
}

/* In CSV the columns that only some tables have come last, so that the others keep their places. */
static void add_row(SwoopFields out, guint index, gconstpointer data)
{
    const Table *table = data;
    const SwoopRow *row = &g_array_index(table->rows, SwoopRow, index);
    gboolean json = out.json != NULL, totals = swoop_rows_have_totals(table->profile, table->by);
    g_autofree char *address = row->has_address ? swoop_address_text(row->address) : NULL;
    if (json && table->by == SWOOP_BY_THREAD)
        swoop_put_text(out, "thread", thread_of(row));
    swoop_put_text(out, "function", row->name);
    swoop_put_text(out, "address", address);
    swoop_put_text(out, "file", row->location.file);
    swoop_put_number(out, "line", known(row->location.line));
    swoop_put_count(out, "samples", row->samples);
    if (json && totals) {
        swoop_put_count(out, "total", row->total);
        swoop_put_number(out, "total_share", row->total_share.value);
    }
    swoop_put_number(out, "share", row->share.value);
    swoop_put_number(out, "share_low", row->share.low);
    swoop_put_number(out, "share_high", row->share.high);
    swoop_put_flag(out, "isr", row->function != NULL && row->function->isr);
    if (json)
        swoop_put_flag(out, "idle", row->idle);
    else if (table->by == SWOOP_BY_THREAD)
        swoop_put_text(out, "thread", thread_of(row));
    else if (totals)
        swoop_put_count(out, "total", row->total);
    if (table->by == SWOOP_BY_ADDRESS)
        add_inlined(out, row);
    if (!swoop_rows_have_ordinary(table->profile))
        return;
    swoop_put_number(out, "ordinary_samples",
                     table->profile->ordinary != NULL ? (double)row->ordinary_samples : NAN);
    swoop_put_number(out, "ordinary_share", row->ordinary_share.value);
    swoop_put_number(out, "ordinary_share_low", row->ordinary_share.low);
    swoop_put_number(out, "ordinary_share_high", row->ordinary_share.high);
}

static void add_runs(SwoopFields out, const SwoopProfile *profile)
{
    const SwoopProfile *ordinary = profile->ordinary;
    if (profile->query.during != NULL)
        swoop_put_count(out, "runs", profile->runs);
    if (!swoop_rows_have_ordinary(profile))
        return;
    swoop_put_number(out, "ordinary_runs", ordinary != NULL ? (double)ordinary->runs : NAN);
    swoop_put_number(out, "ordinary_samples",
                     ordinary != NULL ? (double)ordinary->counts.samples : NAN);
    swoop_put_number(out, "ordinary_span_s", ordinary != NULL ? ordinary->span_ns / 1e9 : NAN);
}

static void add_settings(SwoopFields out, const SwoopSettings *settings)
{
    json_builder_begin_object(json_builder_set_member_name(out.json, "settings"));
    swoop_put_text(out, "source", settings->source);
    swoop_put_text(out, "target", settings->target);
    swoop_put_text(out, "notes", settings->notes);
    swoop_put_number(out, "interval_cycles", known(settings->interval_cycles));
    swoop_put_number(out, "clock_hz", known(settings->clock_hz));
    swoop_put_number(out, "trace_clock_hz", known(settings->trace_clock_hz));
    swoop_put_number(out, "baud", known(settings->baud));
    swoop_put_number(out, "swd_hz", known(settings->swd_hz));
    swoop_put_number(out, "tick_cycles", known(settings->tick_cycles));
    json_builder_end_object(out.json);
}

static void add_target_count(SwoopFields out, guint index, gconstpointer counts)
{
    const SwoopTargetCount *count = &g_array_index((const GArray *)counts, SwoopTargetCount, index);
    swoop_put_text(out, "scope", count->scope);
    swoop_put_text(out, "name", count->name);
    if (out.csv != NULL) /* with all of its digits, which may be more than a double has */
        g_string_append_printf(out.csv, "%" G_GUINT64_FORMAT ",", count->value);
    else
        swoop_put_count(out, "count", count->value);
}

static void add_moment(SwoopFields out, guint index, gconstpointer moments)
{
    const SwoopMoment *moment = &g_array_index((const GArray *)moments, SwoopMoment, index);
    swoop_put_text(out, "kind", swoop_moment_id(moment));
    swoop_put_number(out, "time_s", (double)moment->time_ns / 1e9);
    swoop_put_number(out, "bound_s", (double)moment->bound_ns / 1e9);
    swoop_put_text(out, "function", moment->function);
    swoop_put_number(out, "clock_hz", known(moment->clock_hz));
    swoop_put_number(out, "bound_hz", moment->clock_hz > 0 ? (double)moment->bound_hz : NAN);
}

char *swoop_report_json(const SwoopProfile *profile, GArray *rows, SwoopGrouping by, guint limit)
{
    const SwoopCounts *counts = &profile->counts;
    SwoopFields out = swoop_json_begin();
    swoop_put_count(out, "samples", counts->samples);
    swoop_put_count(out, "sleep", counts->sleep);
    swoop_put_count(out, "idle", counts->idle);
    swoop_put_count(out, "outside_elf", counts->outside);
    swoop_put_count(out, "unavailable", counts->unavailable);
    swoop_put_number(out, "expected_samples", known(profile->expected));
    swoop_put_count(out, "effective_samples", swoop_profile_effective_samples(profile));
    swoop_put_count(out, "overflows", profile->overflows);
    swoop_put_number(out, "span_s",
                     profile->span_ns != SWOOP_NO_TIME ? profile->span_ns / 1e9 : NAN);
    add_runs(out, profile);
    SwoopEstimate estimate = swoop_profile_load(profile);
    SwoopShare load = swoop_estimate_share(&estimate);
    swoop_put_number(out, "load", load.value);
    swoop_put_number(out, "load_low", load.low);
    swoop_put_number(out, "load_high", load.high);
    swoop_put_number(out, "halted_share", swoop_settings_halted_share(&profile->settings));
    swoop_put_text(out, "mode", profile->settings.mode);
    swoop_put_text(out, "event", profile->event);
    add_settings(out, &profile->settings);
    swoop_json_list(out, "target_counts", profile->target_counts->len, add_target_count,
                    profile->target_counts);
    g_autoptr(GArray) faults = swoop_profile_fault_views(profile);
    swoop_json_faults(out, faults);
    swoop_json_list(out, "boot", profile->moments->len, add_moment, profile->moments);
    swoop_json_warnings(out, profile->warnings);

    return swoop_json_end_with_rows(out, MIN(rows->len, limit), add_row,
                                    &(Table){profile, rows, by});
}

char *swoop_report_csv(const SwoopProfile *profile, GArray *rows, SwoopGrouping by, guint limit)
{
    const GArray *counts = profile->target_counts;
    if (profile->events->len == 0 && counts->len > 0) /* the target counted, and did not sample */
        return swoop_csv_table("scope,name,count", counts->len, add_target_count, counts);
    const char *last = by == SWOOP_BY_ADDRESS                ? ",inlined"
                       : by == SWOOP_BY_THREAD               ? ",thread"
                       : swoop_rows_have_totals(profile, by) ? ",total"
                                                             : "";
    g_autofree char *heading =
        g_strconcat("function,address,file,line,samples,share,share_low,share_high,isr", last,
                    swoop_rows_have_ordinary(profile)
                        ? ",ordinary_samples,ordinary_share,ordinary_share_low,ordinary_share_high"
                        : "",
                    NULL);
    return swoop_csv_table(heading, MIN(rows->len, limit), add_row, &(Table){profile, rows, by});
}

static void add_warning(SwoopFields out, guint index, gconstpointer warnings)
{
    const SwoopWarning *warning = ((const GPtrArray *)warnings)->pdata[index];
    swoop_put_text(out, "code", warning->code);
    swoop_put_text(out, "message", warning->message);
    if (warning->during.from_ns != SWOOP_NO_TIME &&
        warning->during.from_ns != warning->during.until_ns) {
        json_builder_set_member_name(out.json, "time_s");
        json_builder_add_double_value(out.json, (double)warning->during.from_ns / 1e9);
    }
}

void swoop_json_warnings(SwoopFields out, GPtrArray *warnings)
{
    swoop_json_list(out, "warnings", warnings->len, add_warning, warnings);
}
