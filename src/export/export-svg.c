/* The flame graph of one profile. */
#include "base/units.h"
#include "export/export-private.h"
#include "export/flame-svg.h"

static guint32 colour_of(const SwoopCallNode *node, guint index, gconstpointer profile)
{
    static const guint32 warm[] = {0xf8e45c, 0xf6d32d, 0xffbe6f, 0xffa348,
                                   0xf9c440, 0xfcae7a, 0xf7cf8a, 0xf99d6b};
    guint32 colour = warm[g_str_hash(node->step.name) % G_N_ELEMENTS(warm)];
    if (node->step.kind == SWOOP_CALL_STEP_INLINED)
        return 0x808080 + ((colour >> 1) & 0x7f7f7f); /* half way to white */
    return node->step.kind == SWOOP_CALL_STEP_FUNCTION ? colour : 0xdeddda;
}

static char *figures_of(const SwoopCallNode *node, guint index, gconstpointer profile)
{
    return g_strdup_printf(
        "%s sample%s, %s", swoop_format_count(node->total).text, node->total == 1 ? "" : "s",
        swoop_format_share(swoop_profile_fraction(profile, node->weight), 2).text);
}

gboolean swoop_svg_write(const SwoopExport *job, GError **error)
{
    const SwoopProfile *profile = job->profile;
    g_autoptr(GString) subtitle = g_string_new(NULL);
    g_string_printf(subtitle, "%s %ssamples",
                    swoop_format_count(swoop_profile_whole(profile, &profile->counts)).text,
                    profile->query.of_busy ? "busy " : "");
    if (profile->span_ns > 0)
        g_string_append_printf(subtitle, " in %s", swoop_format_time(profile->span_ns).text);
    if (swoop_export_sleep(profile) > 0)
        g_string_append_printf(subtitle, "; the %s asleep are not drawn",
                               swoop_format_count(profile->counts.sleep).text);
    g_string_append(subtitle, profile->has_stacks
                                  ? ". Callers are below their callees; inlined code is paler."
                                  : ". These are not call stacks: the levels are image, file, "
                                    "function and inlined code.");

    g_autoptr(SwoopCallTree) tree = swoop_call_tree_new(profile, SWOOP_TREE_THREADS);
    swoop_flame_svg_write(
        &(SwoopFlameSvg){tree, job->title, subtitle->str, colour_of, figures_of, profile},
        job->out);
    return TRUE;
}
