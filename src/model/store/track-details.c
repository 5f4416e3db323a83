#include "model/store/track-details.h"

#include "model/store/number-stream.h"

#define LONGEST_NS (2 * SWOOP_MAX_TIME_NS)
#define LONGEST_REAL_NS 0x1p60 /* the same, rounded up */

static void put_figures(GString *out, const SwoopDurations *durations)
{
    swoop_stream_put(out, durations->count);
    if (durations->count == 0)
        return;
    swoop_stream_put_real(out, durations->total_ns);
    swoop_stream_put(out, durations->min_ns);
    swoop_stream_put(out, durations->max_ns);
}

static void put_periods(GString *out, const SwoopPeriods *periods)
{
    swoop_stream_put(out, periods->count);
    if (periods->count == 0)
        return;
    swoop_stream_put_real(out, periods->mean_ns);
    swoop_stream_put_real(out, periods->squares);
    swoop_stream_put(out, periods->min_ns);
    swoop_stream_put(out, periods->max_ns);
}

static GString *classes_text(const SwoopDurations *durations)
{
    GString *out = g_string_new(NULL);
    g_autoptr(GArray) classes = swoop_durations_classes(durations);
    gint64 last_ns = 0;
    swoop_stream_put(out, classes->len);
    SWOOP_FOR_ARRAY (const SwoopDurationClass, class, classes) {
        swoop_stream_put(out, class->count);
        swoop_stream_put(out, class->longest_ns - last_ns);
        last_ns = class->longest_ns;
    }
    return out;
}

static void put_classes(GString *out, const SwoopRuns *runs)
{
    g_autoptr(GString) own = classes_text(&runs->own);
    g_autoptr(GString) elapsed = classes_text(&runs->elapsed);
    g_autoptr(GString) waited = classes_text(&runs->waited);
    gboolean differ = !g_string_equal(own, elapsed);
    g_string_append_len(out, own->str, (gssize)own->len);
    swoop_stream_put(out, differ);
    if (differ)
        g_string_append_len(out, elapsed->str, (gssize)elapsed->len);
    g_string_append_len(out, waited->str, (gssize)waited->len);
}

GBytes *swoop_track_details_encode(const SwoopTrackSummary *summary)
{
    GString *out = g_string_new(NULL);
    if (swoop_is_variables(summary->kind.lane)) {
        swoop_stream_put(out, summary->numbers);
        swoop_stream_put(out, summary->min_bits);
        swoop_stream_put(out, summary->max_bits);
        swoop_stream_put(out, summary->last_kind);
        swoop_stream_put(out, summary->last_bits);
        return g_string_free_to_bytes(out);
    }
    const SwoopRuns *runs = &summary->runs;
    swoop_stream_put_real(out, summary->elapsed_ns);
    swoop_stream_put(out, summary->longest_ns);
    put_figures(out, &runs->own);
    put_figures(out, &runs->elapsed);
    put_figures(out, &runs->waited);
    put_periods(out, &runs->periods);
    swoop_stream_put(out, runs->bounded);
    swoop_stream_put(out, runs->least_ns);
    swoop_stream_put(out, runs->most_ns);
    swoop_stream_put(out, runs->own_most_ns);
    swoop_stream_put(out, runs->untimed);
    swoop_stream_put(out, runs->has_unseen ? MAX(runs->unseen_until_ns, 0) + 1 : 0);
    swoop_stream_put(out, runs->includes_interrupts);
    put_classes(out, runs);
    return g_string_free_to_bytes(out);
}

static double take_up_to(SwoopNumberStream *in, double most)
{
    double value = swoop_stream_take_real(in);
    *in->sound &= value >= 0 && value <= most;
    return value;
}

static void take_figures(SwoopNumberStream *in, guint64 most, SwoopDurations *durations)
{
    durations->count = swoop_stream_take(in, most);
    if (durations->count == 0)
        return;
    durations->total_ns = take_up_to(in, (double)most * LONGEST_REAL_NS);
    durations->min_ns = (gint64)swoop_stream_take(in, LONGEST_NS);
    durations->max_ns = (gint64)swoop_stream_take(in, LONGEST_NS);
    *in->sound &= durations->min_ns <= durations->max_ns;
}

static void take_periods(SwoopNumberStream *in, guint64 most, SwoopPeriods *periods)
{
    periods->count = swoop_stream_take(in, most);
    if (periods->count == 0)
        return;
    periods->mean_ns = take_up_to(in, LONGEST_REAL_NS);
    periods->squares = take_up_to(in, (double)most * LONGEST_REAL_NS * LONGEST_REAL_NS);
    periods->min_ns = (gint64)swoop_stream_take(in, LONGEST_NS);
    periods->max_ns = (gint64)swoop_stream_take(in, LONGEST_NS);
    *in->sound &= periods->min_ns <= periods->max_ns;
}

static void take_classes(SwoopNumberStream *in, SwoopDurations *durations)
{
    guint64 left = durations->count;
    gint64 longest_ns = 0;
    guint classes = swoop_stream_take(in, MIN(left, (guint64)(in->end - in->at)));
    durations->slots = g_new0(SwoopDurationClass, classes);
    durations->slot_count = durations->class_count = classes;
    for (guint i = 0; i < classes && *in->sound; i++) {
        guint64 count = swoop_stream_take(in, left);
        longest_ns += (gint64)swoop_stream_take(in, durations->max_ns - longest_ns);
        *in->sound &= count > 0 && longest_ns >= durations->min_ns;
        durations->slots[i] = (SwoopDurationClass){count, longest_ns};
        left -= count;
    }
    *in->sound &= left == 0 && longest_ns == durations->max_ns;
}

static void take_runs(SwoopNumberStream *in, guint64 count, gboolean with_classes, SwoopRuns *runs)
{
    take_figures(in, count, &runs->own);
    take_figures(in, count, &runs->elapsed);
    take_figures(in, count, &runs->waited);
    take_periods(in, count, &runs->periods);
    runs->bounded = swoop_stream_take(in, count - runs->elapsed.count);
    runs->least_ns = (gint64)swoop_stream_take(in, LONGEST_NS);
    runs->most_ns = (gint64)swoop_stream_take(in, LONGEST_NS + SWOOP_ENDLESS_SLACK_NS);
    runs->own_most_ns = (gint64)swoop_stream_take(in, LONGEST_NS + SWOOP_ENDLESS_SLACK_NS);
    runs->untimed = swoop_stream_take(in, count - runs->elapsed.count - runs->bounded);
    guint64 unseen = swoop_stream_take(in, SWOOP_MAX_TIME_NS);
    runs->has_unseen = unseen > 0;
    runs->unseen_until_ns = (gint64)unseen - runs->has_unseen;
    runs->includes_interrupts = swoop_stream_take(in, 1) != 0;
    if (!with_classes)
        return;
    SwoopNumberStream own = *in;
    take_classes(in, &runs->own);
    take_classes(swoop_stream_take(in, 1) ? in : &own, &runs->elapsed);
    take_classes(in, &runs->waited);
}

gboolean swoop_track_details_decode(SwoopTrackSummary *summary, GBytes *details,
                                    gboolean with_classes)
{
    if (details == NULL)
        return FALSE;
    gboolean sound = TRUE;
    const guint8 *start = g_bytes_get_data(details, NULL);
    SwoopNumberStream in = {start, start + g_bytes_get_size(details), &sound};
    if (swoop_is_variables(summary->kind.lane)) {
        summary->numbers = swoop_stream_take(&in, summary->count);
        summary->min_bits = swoop_stream_take(&in, G_MAXUINT64);
        summary->max_bits = swoop_stream_take(&in, G_MAXUINT64);
        summary->last_kind = swoop_stream_take(&in, SWOOP_READING_UNKNOWN);
        summary->last_bits = swoop_stream_take(&in, G_MAXUINT64);
        return sound;
    }
    summary->elapsed_ns = take_up_to(&in, (double)summary->count * LONGEST_REAL_NS);
    summary->longest_ns = (gint64)swoop_stream_take(&in, LONGEST_NS);
    take_runs(&in, summary->count, with_classes, &summary->runs);
    return sound;
}
