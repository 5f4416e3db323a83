#include "model/records/moment.h"

#include "base/text.h"
#include "base/units.h"

#define CLOSE_CLOCK 100 /* a bound of under one part in so many goes unsaid */

char *swoop_moment_encode(const SwoopMoment *self)
{
    return self->kind == SWOOP_MARK_CLOCK
               ? g_strdup_printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT, self->clock_hz,
                                 self->bound_hz)
               : g_strdup(self->function);
}

gboolean swoop_moment_from_mark(SwoopMoment *self, const SwoopMark *mark)
{
    if (!swoop_mark_is_moment(mark->kind) || mark->time_ns == SWOOP_NO_TIME)
        return FALSE;
    *self = (SwoopMoment){mark->kind, mark->time_ns, (gint64)MIN(mark->count, SWOOP_MAX_TIME_NS)};
    const char *text = mark->text != NULL ? mark->text : "";
    if (mark->kind != SWOOP_MARK_CLOCK) {
        swoop_copy_text(self->function, sizeof self->function, text);
        return TRUE;
    }
    g_auto(GStrv) words = g_strsplit(text, " ", 2);
    return g_strv_length(words) == 2 &&
           g_ascii_string_to_unsigned(words[0], 10, 1, G_MAXUINT32, &self->clock_hz, NULL) &&
           g_ascii_string_to_unsigned(words[1], 10, 0, G_MAXUINT32, &self->bound_hz, NULL);
}

void swoop_moments_add(const SwoopMark *mark, gpointer moments)
{
    GArray *list = moments;
    SwoopMoment moment;
    if (list->len >= SWOOP_MAX_MOMENTS || !swoop_moment_from_mark(&moment, mark))
        return;
    guint at = list->len;
    for (; at > 0; at--) {
        const SwoopMoment *before = &g_array_index(list, SwoopMoment, at - 1);
        if (before->time_ns < moment.time_ns ||
            (before->time_ns == moment.time_ns && before->kind <= moment.kind))
            break;
    }
    g_array_insert_val(list, at, moment);
}

const char *swoop_moment_id(const SwoopMoment *self)
{
    static const char *const ids[] = {"reset", "main", "scheduler", "clock"};
    return ids[self->kind - SWOOP_MARK_BOOT];
}

char *swoop_moment_label(const SwoopMoment *self)
{
    static const char *const labels[] = {"Reset", "main", "Scheduler"};
    if (self->kind != SWOOP_MARK_CLOCK)
        return g_strdup(labels[self->kind - SWOOP_MARK_BOOT]);
    return g_strconcat(self->bound_hz * CLOSE_CLOCK > self->clock_hz ? "about " : "",
                       swoop_format_rate(self->clock_hz, "Hz").text, NULL);
}

char *swoop_moment_describe(const SwoopMoment *self)
{
    if (self->kind == SWOOP_MARK_BOOT)
        return g_strdup("The first instruction after the reset");
    if (self->kind == SWOOP_MARK_MAIN)
        return g_strdup("main begins");
    if (self->kind == SWOOP_MARK_SCHEDULER)
        return g_strdup_printf("The scheduler starts (%s)", self->function);
    gboolean is_rough = self->bound_hz * CLOSE_CLOCK > self->clock_hz;
    return g_strconcat("The core runs at ", swoop_format_rate(self->clock_hz, "Hz").text,
                       is_rough ? " ± " : NULL, swoop_format_rate(self->bound_hz, "Hz").text, NULL);
}
