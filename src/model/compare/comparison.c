#include "model/compare/comparison.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "model/compare/spare-time.h"

#define SAME_CLOCK 0.03 /* a measured clock differs a little from run to run */

#define BASELINE "In the baseline: "

SwoopChange swoop_comparison_change(const SwoopComparison *self, const SwoopPart parts[2], double z)
{
    return swoop_change(swoop_profile_estimate(self->profiles[SWOOP_BEFORE], &parts[SWOOP_BEFORE]),
                        swoop_profile_estimate(self->profiles[SWOOP_AFTER], &parts[SWOOP_AFTER]),
                        z);
}

static void row_clear(gpointer data)
{
    SwoopComparisonRow *row = data;
    for (gsize side = 0; side < G_N_ELEMENTS(row->own); side++) {
        swoop_part_clear(&row->own[side]);
        swoop_part_clear(&row->busy[side]);
    }
}

static gboolean is_empty(const SwoopProfile *profile)
{
    return swoop_profile_whole(profile, &profile->counts) == 0;
}

static gboolean check_comparable(const SwoopProfile *before, const SwoopProfile *after,
                                 GError **error)
{
    if (is_empty(before) || is_empty(after))
        return swoop_fail(error, SWOOP_ERROR_FAILED,
                          "There are no samples %s, so nothing can be compared.",
                          is_empty(before) ? "in the baseline" : "to set against the baseline");
    if (g_strcmp0(before->event, after->event) != 0 &&
        !(swoop_profile_counts_time(before) && swoop_profile_counts_time(after)))
        return swoop_fail(error, SWOOP_ERROR_FAILED,
                          "The baseline counts %s and the other %s. Choose an event that "
                          "both have, with --event.",
                          before->event, after->event);
    return TRUE;
}

static void add_samples(SwoopComparison *self, GHashTable *places, GHashTable *spare,
                        SwoopSide side)
{
    SWOOP_FOR_ARRAY (const SwoopSite, site, self->profiles[side]->sites) {
        if (site->resolved.function == NULL)
            continue;
        const SwoopFunctionMatch *match =
            swoop_matching_find(self->matching, side, site->resolved.function);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(places, match));
        if (number == 0) {
            SwoopSide latest = match->functions[SWOOP_AFTER] != NULL ? SWOOP_AFTER : SWOOP_BEFORE;
            g_array_append_vals(self->rows, &(SwoopComparisonRow){match, match->functions[latest]},
                                1);
            g_hash_table_insert(places, (gpointer)match,
                                GUINT_TO_POINTER(number = self->rows->len));
        }
        SwoopComparisonRow *row = &g_array_index(self->rows, SwoopComparisonRow, number - 1);
        SwoopPart part = swoop_site_part(site);
        swoop_part_add(&row->own[side], &part);
        if (!site->idle && !g_hash_table_contains(spare, site))
            swoop_part_add(&row->busy[side], &part);
    }
}

static int compare_rows(gconstpointer left, gconstpointer right)
{
    const SwoopComparisonRow *a = left, *b = right;
    if (a->idle != b->idle)
        return a->idle ? 1 : -1;
    if (a->change.significant != b->change.significant)
        return a->change.significant ? -1 : 1;
    double size_a = fabs(a->change.difference.value), size_b = fabs(b->change.difference.value);
    if (size_a != size_b)
        return size_a > size_b ? -1 : 1;
    int order = strcmp(a->function->name, b->function->name);
    return order != 0 ? order : g_strcmp0(a->match->defined.file, b->match->defined.file);
}

static gboolean has_only_names(const SwoopProfile *profile)
{
    return swoop_mode_has(profile->settings.mode, SWOOP_TRAIT_ONLY_NAMES);
}

/* Only a probe tells sleep from code. Other sources count it as code, or leave it out. */
static gboolean hides_sleep(const SwoopProfile *profile, const SwoopProfile *other)
{
    return other->counts.sleep > 0 && profile->counts.sleep + profile->counts.idle == 0 &&
           !swoop_mode_has(profile->settings.mode, SWOOP_TRAIT_TELLS_SLEEP) &&
           !g_str_equal(profile->settings.mode, other->settings.mode);
}

static void warn_of_sources(SwoopComparison *self)
{
    const SwoopProfile *before = self->profiles[SWOOP_BEFORE], *after = self->profiles[SWOOP_AFTER];
    if (hides_sleep(before, after) || hides_sleep(after, before))
        swoop_warnings_add(self->warnings, SWOOP_WARNING_OTHER_SOURCE,
                           "The %s's source does not tell sleep from work, so the load and the "
                           "shares can differ for that alone. Record both in the same way.",
                           hides_sleep(before, after) ? "baseline" : "new profile");
    if (has_only_names(before) != has_only_names(after))
        swoop_warnings_add(self->warnings, SWOOP_WARNING_OTHER_SOURCE,
                           "Folded stacks may give inlined code as functions of its own, where the "
                           "other side counts it for its caller. Export that side as folded too.");
}

static void add_warnings(SwoopComparison *self)
{
    const SwoopProfile *before = self->profiles[SWOOP_BEFORE], *after = self->profiles[SWOOP_AFTER];
    swoop_warnings_add_all(self->warnings, after->warnings);
    SWOOP_FOR_POINTERS (const SwoopWarning, warning, before->warnings)
        swoop_warnings_add(self->warnings, warning->code, BASELINE "%s", warning->message);
    warn_of_sources(self);
    guint64 old_hz = before->settings.clock_hz, new_hz = after->settings.clock_hz;
    if (old_hz > 0 && new_hz > 0 && fabs((double)new_hz / (double)old_hz - 1) > SAME_CLOCK)
        swoop_warnings_add(self->warnings, SWOOP_WARNING_OTHER_CLOCK,
                           "The core ran at %s in the baseline and at %s after, so the same work "
                           "takes another share of its time.",
                           swoop_format_rate(old_hz, "Hz").text,
                           swoop_format_rate(new_hz, "Hz").text);
}

static SwoopComparison *comparison_new(SwoopProfile *before, SwoopProfile *after)
{
    return SWOOP_NEW(SwoopComparison, {swoop_profile_ref(before), swoop_profile_ref(after)},
                     .load = {NAN, NAN, {NAN, NAN, NAN}},
                     .rows = swoop_array_new(sizeof(SwoopComparisonRow), row_clear),
                     .warnings = swoop_warnings_new(),
                     .matching = swoop_matching_new(before->program, after->program));
}

SwoopComparison *swoop_comparison_new_empty(SwoopProfile *before, SwoopProfile *after)
{
    SwoopComparison *self = comparison_new(before, after);
    add_warnings(self);
    return self;
}

SwoopComparison *swoop_comparison_new(SwoopProfile *before, SwoopProfile *after, GError **error)
{
    if (!check_comparable(before, after, error))
        return NULL;
    SwoopComparison *self = comparison_new(before, after);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) spare = swoop_find_spare_time(self->profiles, self->matching);
    add_samples(self, places, spare, SWOOP_BEFORE);
    add_samples(self, places, spare, SWOOP_AFTER);

    self->z = swoop_critical_z(self->rows->len + 1);
    self->load = swoop_change(swoop_profile_load(before), swoop_profile_load(after), self->z);
    SWOOP_FOR_ARRAY (SwoopComparisonRow, row, self->rows) {
        row->change = swoop_comparison_change(self, row->own, self->z);
        double busy = swoop_comparison_change(self, row->busy, self->z).difference.value;
        row->idle = fabs(row->change.difference.value - busy) > fabs(busy);
        self->significant += row->change.significant;
    }
    g_array_sort(self->rows, compare_rows);
    add_warnings(self);
    return self;
}

void swoop_comparison_free(SwoopComparison *self)
{
    swoop_matching_free(self->matching);
    g_clear_pointer(&self->events, swoop_event_changes_free);
    g_ptr_array_unref(self->warnings);
    g_array_unref(self->rows);
    swoop_profile_unref(self->profiles[SWOOP_BEFORE]);
    swoop_profile_unref(self->profiles[SWOOP_AFTER]);
    g_free(self);
}

gboolean swoop_comparison_has_samples(const SwoopComparison *self)
{
    return self->profiles[SWOOP_BEFORE]->counts.samples > 0 &&
           self->profiles[SWOOP_AFTER]->counts.samples > 0;
}

const char *swoop_comparison_row_status(const SwoopComparisonRow *row)
{
    return row->match->functions[SWOOP_BEFORE] == NULL  ? "new"
           : row->match->functions[SWOOP_AFTER] == NULL ? "vanished"
                                                        : NULL;
}

SwoopQuantity swoop_format_points(double difference)
{
    SwoopQuantity out;
    g_ascii_formatd(out.text, sizeof out.text, difference != 0 ? "%+.2f" : "%.2f",
                    difference * 100);
    return out;
}

char *swoop_format_points_interval(SwoopShare difference)
{
    return g_strdup_printf("%s to %s", swoop_format_points(difference.low).text,
                           swoop_format_points(difference.high).text);
}
