/* speedscope's own JSON: a sampled profile for each thread, weighted in samples. */
#include "base/fields.h"
#include "export/export-private.h"
#include "export/merged-stacks.h"

static void write_member(SwoopSink *out, const char *name, const char *text)
{
    g_autoptr(GString) quoted = g_string_new(NULL);
    swoop_json_quote(quoted, text);
    swoop_sink_printf(out, "\"%s\":%s", name, quoted->str);
}

static void write_frame(SwoopSink *out, const SwoopCallStep *frame)
{
    swoop_sink_print(out, "{");
    write_member(out, "name", frame->name);
    if (frame->defined.file != NULL) {
        swoop_sink_print(out, ",");
        write_member(out, "file", frame->defined.file);
    }
    if (frame->defined.line > 0)
        swoop_sink_printf(out, ",\"line\":%u", frame->defined.line);
    swoop_sink_print(out, "}");
}

/* Returns its samples. */
static guint64 write_profile(SwoopSink *out, const char *name, SwoopMergedStack **stacks,
                             guint count)
{
    swoop_sink_print(out, "{\"type\":\"sampled\",\"unit\":\"none\",");
    write_member(out, "name", name);
    swoop_sink_print(out, ",\"samples\":[");
    for (guint i = 0; i < count; i++) {
        swoop_sink_print(out, i > 0 ? ",\n[" : "\n[");
        for (guint level = 0; level < stacks[i]->depth; level++)
            swoop_sink_printf(out, "%s%u", level > 0 ? "," : "", stacks[i]->frames[level]);
        swoop_sink_print(out, "]");
    }
    guint64 total = 0;
    swoop_sink_print(out, "],\n\"weights\":[");
    for (guint i = 0; i < count; i++) {
        swoop_sink_printf(out, "%s%" G_GUINT64_FORMAT, i > 0 ? "," : "", stacks[i]->samples);
        total += stacks[i]->samples;
    }
    swoop_sink_printf(out, "],\"startValue\":0,\"endValue\":%" G_GUINT64_FORMAT "}", total);
    return total;
}

gboolean swoop_speedscope_write(const SwoopExport *job, GError **error)
{
    SwoopSink *out = job->out;
    g_autoptr(SwoopMergedStacks) merged = swoop_merged_stacks_new(job->profile, FALSE);
    swoop_sink_print(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                          "\"exporter\":\"swoop@" SWOOP_VERSION "\",");
    write_member(out, "name", job->title);
    swoop_sink_print(out, ",\n\"shared\":{\"frames\":[");
    for (guint i = 0; i < merged->frames->len; i++) {
        swoop_sink_print(out, i > 0 ? ",\n" : "\n");
        write_frame(out, merged->frames->pdata[i]);
    }

    swoop_sink_print(out, "]},\n\"profiles\":[");
    SwoopMergedStack **stacks = (SwoopMergedStack **)merged->stacks->pdata;
    const char *threadless = job->profile->threads->len > 0 ? SWOOP_SLEEP_NAME : job->title;
    guint busiest = 0;
    guint64 most = 0;
    for (guint first = 0, end = 0, index = 0; first < merged->stacks->len; first = end, index++) {
        const char *thread = stacks[first]->thread;
        while (end < merged->stacks->len && stacks[end]->thread == thread)
            end++;
        swoop_sink_print(out, first > 0 ? ",\n" : "\n");
        guint64 samples =
            write_profile(out, thread != NULL ? thread : threadless, stacks + first, end - first);
        if (thread != NULL && samples > most) {
            most = samples;
            busiest = index;
        }
    }
    swoop_sink_printf(out, "],\n\"activeProfileIndex\":%u}\n", busiest);
    return TRUE;
}
