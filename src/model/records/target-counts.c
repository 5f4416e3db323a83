#include "model/records/target-counts.h"

#include "base/arrays.h"
#include "base/text.h"
#include "base/units.h"

#define WIDEST_SCOPE 40

static void target_count_clear(gpointer data)
{
    SwoopTargetCount *target_count = data;
    g_free(target_count->scope);
    g_free(target_count->name);
}

GArray *swoop_target_counts_new(void)
{
    return swoop_array_new(sizeof(SwoopTargetCount), target_count_clear);
}

GArray *swoop_target_counts_copy(const GArray *target_counts)
{
    GArray *copy = swoop_target_counts_new();
    SWOOP_FOR_ARRAY (const SwoopTargetCount, target_count, target_counts) {
        SwoopTargetCount twin = {g_strdup(target_count->scope), g_strdup(target_count->name),
                                 target_count->value};
        g_array_append_val(copy, twin);
    }
    return copy;
}

gboolean swoop_target_counts_add(GArray *target_counts, const char *scope, const char *name,
                                 guint64 value)
{
    g_autofree char *clean_scope = swoop_clean_text(scope, -1, FALSE);
    g_autofree char *clean_name = swoop_clean_text(name, -1, FALSE);
    value = MIN(value, G_MAXINT64);
    for (guint i = target_counts->len; i-- > 0;) {
        SwoopTargetCount *known = &g_array_index(target_counts, SwoopTargetCount, i);
        if (g_str_equal(known->scope, clean_scope) && g_str_equal(known->name, clean_name)) {
            known->value = MIN(known->value + value, G_MAXINT64);
            return TRUE;
        }
    }
    if (target_counts->len == SWOOP_MAX_TARGET_COUNTS)
        return FALSE;
    SwoopTargetCount new = {g_steal_pointer(&clean_scope), g_steal_pointer(&clean_name), value};
    g_array_append_val(target_counts, new);
    return TRUE;
}

static void add_row(GString *out, const char *count, const char *scope, glong width,
                    const char *name)
{
    g_string_append_printf(out, "%17s  %s%*s  %s\n", count, scope,
                           (int)MAX(width - g_utf8_strlen(scope, -1), 0), "", name);
}

char *swoop_target_counts_text(const GArray *target_counts)
{
    glong width = g_utf8_strlen("Where", -1);
    SWOOP_FOR_ARRAY (const SwoopTargetCount, target_count, target_counts)
        width = CLAMP(g_utf8_strlen(target_count->scope, -1), width, WIDEST_SCOPE);
    GString *out = g_string_new(NULL);
    add_row(out, "Count", "Where", width, "Counted by the target");
    SWOOP_FOR_ARRAY (const SwoopTargetCount, target_count, target_counts)
        add_row(out, swoop_format_count(target_count->value).text, target_count->scope, width,
                target_count->name);
    return g_string_free(out, FALSE);
}
