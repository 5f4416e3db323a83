#include <math.h>

#include "base/error.h"
#include "base/text.h"
#include "export/export-private.h"

const SwoopExporter swoop_exporters[] = {
    {"svg", "Flame Graph (SVG)", "A picture for any browser", "", ".svg",
     .accepts = swoop_export_needs_code, .write = swoop_svg_write},
    {"speedscope", "speedscope", "For the speedscope viewer", "", ".speedscope.json",
     .accepts = swoop_export_needs_samples, .write = swoop_speedscope_write},
    {"trace", "Trace Events", "A timeline for Perfetto", "", ".trace.json", .replays = TRUE,
     .accepts = swoop_trace_events_accepts, .write = swoop_trace_events_write},
    {"pprof", "pprof", "For pprof, Pyroscope and Parca", "", ".pb.gz", .binary = TRUE,
     .accepts = swoop_export_needs_samples, .write = swoop_pprof_write},
    {"callgrind", "Callgrind", "For KCachegrind", "callgrind.out.", "",
     .accepts = swoop_export_needs_samples, .write = swoop_callgrind_write},
    {"folded", "Folded Stacks", "For flamegraph.pl and scripts", "", ".folded",
     .accepts = swoop_export_needs_samples, .write = swoop_folded_write},
    {"gmon", "gmon.out", "For gprof", "", ".gmon.out", .binary = TRUE,
     .accepts = swoop_gmon_accepts, .write = swoop_gmon_write},
    {NULL},
};

const SwoopExporter *swoop_exporter_find(const char *id, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const SwoopExporter *exporter = swoop_exporters; exporter->id != NULL; exporter++) {
        if (g_str_equal(exporter->id, id))
            return exporter;
        g_string_append_printf(known, "%s%s", known->len > 0 ? ", " : "", exporter->id);
    }
    swoop_fail(error, SWOOP_ERROR_BAD_VALUE, "“%s” is not an export format. Choose one of: %s.", id,
               known->str);
    return NULL;
}

const SwoopExporter *swoop_exporter_guess(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *dotted = g_strconcat(".", name, ".", NULL);
    for (const SwoopExporter *exporter = swoop_exporters; exporter->id != NULL; exporter++) {
        g_autofree char *end = g_strconcat(exporter->suffix, ".", NULL);
        if (g_str_has_prefix(dotted + 1, exporter->prefix) && g_str_has_suffix(dotted, end))
            return exporter;
    }
    return NULL;
}

gboolean swoop_export_run(const SwoopExporter *exporter, const SwoopExport *job, GError **error)
{
    g_autofree char *title = swoop_clean_text(job->title, -1, FALSE);
    SwoopExport titled = *job;
    titled.title = title;
    return exporter->accepts(job->profile, error) && exporter->write(&titled, error) &&
           swoop_sink_finish(job->out, error);
}

gboolean swoop_export_needs_samples(const SwoopProfile *profile, GError **error)
{
    if (swoop_profile_whole(profile, &profile->counts) > 0)
        return TRUE;
    const char *reason = "The core was idle the whole time.";
    if (profile->counts.samples == 0)
        reason = "None has arrived yet.";
    SWOOP_FOR_POINTERS (const SwoopWarning, warning, profile->warnings)
        if (g_str_equal(warning->code, SWOOP_WARNING_NO_SAMPLES))
            reason = warning->message;
    return swoop_fail(error, SWOOP_ERROR_FAILED, "There are no samples to export. %s", reason);
}

gboolean swoop_export_needs_code(const SwoopProfile *profile, GError **error)
{
    return swoop_export_needs_samples(profile, error) &&
           (profile->sites->len > 0 ||
            swoop_fail(error, SWOOP_ERROR_FAILED,
                       "This format shows only code, and the core slept the whole time."));
}

guint64 swoop_export_sleep(const SwoopProfile *profile)
{
    return profile->query.of_busy ? 0 : (guint64)llround(profile->parts.sleep.weight);
}

guint64 swoop_export_whole(const SwoopProfile *profile)
{
    guint64 whole = swoop_export_sleep(profile);
    for (guint i = 0; i < profile->sites->len; i++)
        whole += g_array_index(profile->sites, SwoopSite, i).rounded;
    return whole;
}

double swoop_export_period_ns(const SwoopProfile *profile)
{
    gboolean with_waiting = profile->has_thread_states && !profile->query.running_only;
    if (!swoop_profile_counts_time(profile) || with_waiting || profile->span_ns <= 0 ||
        profile->samples_of_all_threads == 0)
        return 0;
    guint cpus = profile->core == SWOOP_ANY_CORE ? MAX(profile->cores->len, 1) : 1;
    return (double)profile->span_ns * cpus /
           ((double)profile->samples_of_all_threads + (double)profile->counts.unavailable);
}

char *swoop_export_image(const SwoopProfile *profile)
{
    if (swoop_program_image_count(profile->program) == 0)
        return g_strdup("firmware");
    return swoop_clean_text(swoop_image_path(swoop_program_image(profile->program, 0, NULL)), -1,
                            FALSE);
}
