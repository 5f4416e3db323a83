#include "export/report/comparison-report.h"

#include <math.h>

#include "base/error.h"
#include "base/fields.h"
#include "base/text.h"
#include "export/flame-svg.h"
#include "export/report/events-report.h"
#include "export/report/report.h"
#include "model/compare/change-tree.h"

/* Orange against blue, which people who cannot tell red from green can tell apart. */
#define GREY 0xdeddda
#define FAINT_MORE 0xffdcb0
#define STRONG_MORE 0xff9233
#define FAINT_LESS 0xc6dffa
#define STRONG_LESS 0x62a0ea

static const char *const limit_names[] = {"max-load", "max", "max-growth", "max-time",
                                          "max-stack"}; /* by SwoopLimitKind */

static void add_change(SwoopFields out, const SwoopChange *change)
{
    swoop_put_number(out, "old_share", change->before);
    swoop_put_number(out, "new_share", change->after);
    swoop_put_number(out, "change", change->difference.value);
    swoop_put_number(out, "change_low", change->difference.low);
    swoop_put_number(out, "change_high", change->difference.high);
    swoop_put_flag(out, "significant", change->significant);
}

static void add_side(SwoopFields out, const char *name, const SwoopProfile *profile)
{
    json_builder_begin_object(json_builder_set_member_name(out.json, name));
    swoop_put_count(out, "samples", profile->counts.samples);
    swoop_put_count(out, "effective_samples", swoop_profile_effective_samples(profile));
    swoop_put_count(out, "outside_elf", profile->counts.outside);
    swoop_put_number(out, "span_s",
                     profile->span_ns != SWOOP_NO_TIME ? profile->span_ns / 1e9 : NAN);
    swoop_put_number(out, "load", swoop_profile_load(profile).value);
    swoop_put_text(out, "mode", profile->settings.mode);
    json_builder_end_object(out.json);
}

static void add_row(SwoopFields out, guint index, gconstpointer rows)
{
    const SwoopComparisonRow *row = &g_array_index((const GArray *)rows, SwoopComparisonRow, index);
    SwoopLocation defined = row->match->defined;
    swoop_put_text(out, "function", row->function->name);
    swoop_put_text(out, "file", defined.file);
    swoop_put_number(out, "line", defined.line > 0 ? (double)defined.line : NAN);
    swoop_put_text(out, "status", swoop_comparison_row_status(row));
    swoop_put_count(out, "old_samples", row->own[SWOOP_BEFORE].samples);
    swoop_put_count(out, "new_samples", row->own[SWOOP_AFTER].samples);
    add_change(out, &row->change);
}

char *swoop_comparison_json(const SwoopComparison *comparison, guint limit)
{
    SwoopFields out = swoop_json_begin();
    add_side(out, "old", comparison->profiles[SWOOP_BEFORE]);
    add_side(out, "new", comparison->profiles[SWOOP_AFTER]);
    json_builder_begin_object(json_builder_set_member_name(out.json, "load"));
    add_change(out, &comparison->load);
    json_builder_end_object(out.json);
    swoop_json_warnings(out, comparison->warnings);
    swoop_json_event_changes(out, comparison->events, limit);
    swoop_json_list(out, "rows", MIN(comparison->rows->len, limit), add_row, comparison->rows);
    return swoop_json_end(out);
}

char *swoop_comparison_csv(const SwoopComparison *comparison, guint limit)
{
    return swoop_csv_table("function,file,line,status,old_samples,new_samples,old_share,"
                           "new_share,change,change_low,change_high,significant",
                           MIN(comparison->rows->len, limit), add_row, comparison->rows);
}

static guint32 colour_of(const SwoopCallNode *node, guint index, gconstpointer tree)
{
    double strength = swoop_change_tree_strength(tree, index), part = fabs(strength);
    if (strength == 0)
        return GREY;
    guint32 faint = strength > 0 ? FAINT_MORE : FAINT_LESS;
    guint32 strong = strength > 0 ? STRONG_MORE : STRONG_LESS, colour = 0;
    for (guint shift = 0; shift < 24; shift += 8) {
        double level = (faint >> shift & 0xFF) * (1 - part) + (strong >> shift & 0xFF) * part;
        colour |= (guint32)lround(level) << shift;
    }
    return colour;
}

static char *figures_of(const SwoopCallNode *node, guint index, gconstpointer tree)
{
    return swoop_change_describe(&((const SwoopChangeTree *)tree)->changes[index]);
}

gboolean swoop_comparison_svg(const SwoopComparison *comparison, const char *title, SwoopSink *out,
                              GError **error)
{
    if (!swoop_comparison_has_stacks(comparison))
        return swoop_fail(error, SWOOP_ERROR_FAILED,
                          "A differential flame graph needs call stacks on both sides. "
                          "Record with --mode stacks.");
    g_autoptr(SwoopChangeTree) changes = swoop_change_tree_new(comparison, SWOOP_AFTER);
    g_autofree char *clean = swoop_clean_text(title, -1, FALSE);
    swoop_flame_svg_write(&(SwoopFlameSvg){changes->tree, clean,
                                           "Widths are the later shares. Orange grew, blue shrank, "
                                           "and grey is within the sampling noise.",
                                           colour_of, figures_of, changes},
                          out);
    return swoop_sink_finish(out, error);
}

const char *swoop_verdict_name(SwoopVerdict verdict)
{
    static const char *const names[] = {"within", "undecided", "exceeded"};
    return names[verdict];
}

static void add_finding(SwoopFields out, guint index, gconstpointer findings)
{
    const SwoopFinding *finding = &g_array_index((const GArray *)findings, SwoopFinding, index);
    swoop_put_text(out, "check", limit_names[finding->kind]);
    swoop_put_text(out, "function",
                   finding->function != NULL ? finding->function->name : finding->name);
    swoop_put_text(out, "file", finding->defined.file);
    swoop_put_number(out, "limit", finding->most);
    swoop_put_number(out, "value", finding->found.value);
    swoop_put_number(out, "low", finding->found.low);
    swoop_put_number(out, "high", finding->found.high);
    if (out.json != NULL && finding->kind == SWOOP_LIMIT_SHARE && !isnan(finding->callees))
        swoop_put_number(out, "callees", finding->callees);
    swoop_put_text(out, "verdict", swoop_verdict_name(finding->verdict));
}

char *swoop_findings_json(GArray *findings, GPtrArray *warnings)
{
    SwoopFields out = swoop_json_begin();
    swoop_put_text(out, "verdict", swoop_verdict_name(swoop_findings_verdict(findings)));
    swoop_json_warnings(out, warnings);
    swoop_json_list(out, "rows", findings->len, add_finding, findings);
    return swoop_json_end(out);
}

char *swoop_findings_csv(GArray *findings)
{
    return swoop_csv_table("check,function,file,limit,value,low,high,verdict", findings->len,
                           add_finding, findings);
}
