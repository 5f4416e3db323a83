#include "capture/board/pace.h"

#define LONGEST_NAP_US 20000

static guint64 asked_rate(const SwoopPace *self)
{
    guint64 hz = swoop_control_asked_rate(self->config->control);
    hz = hz > 0 ? hz : self->config->rate_hz;
    hz = hz > 0 ? hz : self->default_hz;
    return hz >= self->max_hz && self->default_hz == 0 ? 0 : MIN(hz, self->max_hz);
}

SwoopPace swoop_pace_start(const SwoopConfig *config, SwoopSourceQueue *queue, guint64 default_hz,
                           guint64 max_hz)
{
    gint64 now_us = g_get_monotonic_time();
    SwoopPace self = {
        config, queue, default_hz, max_hz, .due = 1, .counted_us = now_us, .window_us = now_us};
    self.rate_hz = asked_rate(&self);
    swoop_pace_count(&self, 0);
    return self;
}

void swoop_pace_clear(SwoopPace *self)
{
    swoop_control_report_rates(self->config->control, 0, 0, 0);
}

guint swoop_pace_await(SwoopPace *self)
{
    double rate_hz = (double)self->rate_hz;
    gint64 now_us = g_get_monotonic_time(), since_us = now_us - self->counted_us;
    self->counted_us = now_us;
    if (rate_hz == 0)
        return G_MAXUINT;
    self->due = MIN(self->due + since_us * rate_hz / 1e6, MAX(rate_hz / 10, 2));
    if (self->due >= 1) {
        /* Without this, samples would keep to a grid of the rate, which firmware can share. */
        guint samples = (guint)self->due;
        self->due += g_random_double_range(-0.5, 0.5);
        return samples;
    }
    g_usleep((gulong)MIN((1 - self->due) * 1e6 / rate_hz + 1, LONGEST_NAP_US));
    swoop_pace_count(self, 0);
    return 0;
}

void swoop_pace_count(SwoopPace *self, guint samples)
{
    self->due -= samples;
    self->taken += samples;
    gint64 now_us = g_get_monotonic_time();
    if (now_us - self->window_us >= G_USEC_PER_SEC) {
        self->achieved_hz = self->taken * 1e6 / (now_us - self->window_us);
        self->taken = 0;
        self->window_us = now_us;
    }
    guint64 rate_hz = asked_rate(self);
    if (rate_hz != self->rate_hz) {
        swoop_source_queue_mark(self->queue, SWOOP_MARK_RATE, 1, NULL, now_us);
        self->rate_hz = rate_hz;
        self->due = 0;
        self->counted_us = now_us;
    }
    swoop_control_report_rates(self->config->control, rate_hz > 0 ? rate_hz : self->max_hz,
                               self->max_hz, self->achieved_hz);
}
