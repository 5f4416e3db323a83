#include "export/report/comparison-report.h"

#include <math.h>

#include "base/error.h"
#include "base/fields.h"
#include "base/text.h"
#include "export/flame-svg.h"
#include "export/report/report.h"
#include "model/compare/change-tree.h"

/* Orange against blue, which people who cannot tell red from green can tell apart. */
#define GREY 0xdeddda
#define FAINT_MORE 0xffdcb0
#define STRONG_MORE 0xff9233
#define FAINT_LESS 0xc6dffa
#define STRONG_LESS 0x62a0ea

static const char *const limit_names[] = {"max-load", "max", "max-growth"}; /* by SwoopLimitKind */

static double line_of(SwoopLocation location)
{
    return location.line > 0 ? (double)location.line : NAN;
}

static void add_change(JsonBuilder *builder, const SwoopChange *change)
{
    swoop_json_number(builder, "old_share", change->before);
    swoop_json_number(builder, "new_share", change->after);
    swoop_json_number(builder, "change", change->difference.value);
    swoop_json_number(builder, "change_low", change->difference.low);
    swoop_json_number(builder, "change_high", change->difference.high);
    swoop_json_flag(builder, "significant", change->significant);
}

static void add_side(JsonBuilder *builder, const char *name, const SwoopProfile *profile)
{
    json_builder_begin_object(json_builder_set_member_name(builder, name));
    swoop_json_count(builder, "samples", profile->counts.samples);
    swoop_json_count(builder, "effective_samples", swoop_profile_effective_samples(profile));
    swoop_json_count(builder, "outside_elf", profile->counts.outside);
    swoop_json_number(builder, "span_s",
                      profile->span_ns != SWOOP_NO_TIME ? profile->span_ns / 1e9 : NAN);
    swoop_json_number(builder, "load", swoop_profile_load(profile).value);
    swoop_json_text(builder, "mode", profile->settings.mode);
    json_builder_end_object(builder);
}

char *swoop_comparison_json(const SwoopComparison *comparison, guint limit)
{
    g_autoptr(JsonBuilder) builder = swoop_json_begin();
    add_side(builder, "old", comparison->profiles[SWOOP_BEFORE]);
    add_side(builder, "new", comparison->profiles[SWOOP_AFTER]);
    json_builder_begin_object(json_builder_set_member_name(builder, "load"));
    add_change(builder, &comparison->load);
    json_builder_end_object(builder);
    swoop_json_warnings(builder, comparison->warnings);

    json_builder_begin_array(json_builder_set_member_name(builder, "rows"));
    for (guint i = 0; i < MIN(comparison->rows->len, limit); i++) {
        const SwoopComparisonRow *row = &g_array_index(comparison->rows, SwoopComparisonRow, i);
        json_builder_begin_object(builder);
        swoop_json_text(builder, "function", row->function->name);
        swoop_json_text(builder, "file", row->match->defined.file);
        swoop_json_number(builder, "line", line_of(row->match->defined));
        swoop_json_text(builder, "status", swoop_comparison_row_status(row));
        swoop_json_count(builder, "old_samples", row->own[SWOOP_BEFORE].samples);
        swoop_json_count(builder, "new_samples", row->own[SWOOP_AFTER].samples);
        add_change(builder, &row->change);
        json_builder_end_object(builder);
    }
    json_builder_end_array(builder);
    return swoop_json_end(builder);
}

char *swoop_comparison_csv(const SwoopComparison *comparison, guint limit)
{
    GString *out = g_string_new("function,file,line,status,old_samples,new_samples,old_share,"
                                "new_share,change,change_low,change_high,significant\n");
    for (guint i = 0; i < MIN(comparison->rows->len, limit); i++) {
        const SwoopComparisonRow *row = &g_array_index(comparison->rows, SwoopComparisonRow, i);
        swoop_csv_text(out, row->function->name);
        swoop_csv_text(out, row->match->defined.file);
        swoop_csv_number(out, line_of(row->match->defined));
        swoop_csv_text(out, swoop_comparison_row_status(row));
        swoop_csv_number(out, (double)row->own[SWOOP_BEFORE].samples);
        swoop_csv_number(out, (double)row->own[SWOOP_AFTER].samples);
        swoop_csv_number(out, row->change.before);
        swoop_csv_number(out, row->change.after);
        swoop_csv_number(out, row->change.difference.value);
        swoop_csv_number(out, row->change.difference.low);
        swoop_csv_number(out, row->change.difference.high);
        swoop_csv_text(out, row->change.significant ? "true" : "false");
        swoop_csv_end_row(out);
    }
    return g_string_free(out, FALSE);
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

char *swoop_findings_json(GArray *findings, GPtrArray *warnings)
{
    g_autoptr(JsonBuilder) builder = swoop_json_begin();
    swoop_json_text(builder, "verdict", swoop_verdict_name(swoop_findings_verdict(findings)));
    swoop_json_warnings(builder, warnings);
    json_builder_begin_array(json_builder_set_member_name(builder, "rows"));
    SWOOP_FOR_ARRAY (const SwoopFinding, finding, findings) {
        json_builder_begin_object(builder);
        swoop_json_text(builder, "check", limit_names[finding->kind]);
        swoop_json_text(builder, "function",
                        finding->function != NULL ? finding->function->name : NULL);
        swoop_json_text(builder, "file", finding->defined.file);
        swoop_json_number(builder, "limit", finding->most);
        swoop_json_number(builder, "value", finding->found.value);
        swoop_json_number(builder, "low", finding->found.low);
        swoop_json_number(builder, "high", finding->found.high);
        if (finding->kind == SWOOP_LIMIT_SHARE && !isnan(finding->callees))
            swoop_json_number(builder, "callees", finding->callees);
        swoop_json_text(builder, "verdict", swoop_verdict_name(finding->verdict));
        json_builder_end_object(builder);
    }
    json_builder_end_array(builder);
    return swoop_json_end(builder);
}

char *swoop_findings_csv(GArray *findings)
{
    GString *out = g_string_new("check,function,file,limit,value,low,high,verdict\n");
    SWOOP_FOR_ARRAY (const SwoopFinding, finding, findings) {
        swoop_csv_text(out, limit_names[finding->kind]);
        swoop_csv_text(out, finding->function != NULL ? finding->function->name : NULL);
        swoop_csv_text(out, finding->defined.file);
        swoop_csv_number(out, finding->most);
        swoop_csv_number(out, finding->found.value);
        swoop_csv_number(out, finding->found.low);
        swoop_csv_number(out, finding->found.high);
        swoop_csv_text(out, swoop_verdict_name(finding->verdict));
        swoop_csv_end_row(out);
    }
    return g_string_free(out, FALSE);
}
