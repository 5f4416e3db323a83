/* Steers a recording as the window does, and prints what its control says along the way.
 *
 *   capture-steer MODE [SESSION]
 *
 * It waits for a halted core and resumes it. Then it asks for a rate beyond the most, and for a low
 * one, printing the rate in force and the most each time that they change. */
#include <stdio.h>

#include "capture/capture.h"

#define LOW_HZ 3

typedef struct {
    SwoopControl *control;
    GCancellable *stop;
    guint step;
    guint64 printed_hz;
} Steering;

static void on_recorded(SwoopSession *session, gpointer data)
{
    Steering *self = data;
    SwoopControlState state = swoop_control_state(self->control);
    if (state.halted) {
        if (self->step == 0)
            printf("halted\n");
        self->step = 1;
        swoop_control_resume(self->control);
    }
    if (state.halted || state.max_rate_hz == 0)
        return;
    if (state.rate_hz != self->printed_hz) {
        printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT "\n", state.rate_hz, state.max_rate_hz);
        self->printed_hz = state.rate_hz;
        swoop_control_set_rate(self->control, self->step++ == 1 ? G_MAXUINT32 : LOW_HZ);
    }
    if (state.rate_hz == LOW_HZ && state.achieved_hz > 0 && state.achieved_hz < 2 * LOW_HZ)
        g_cancellable_cancel(self->stop);
}

int main(int argc, char **argv)
{
    g_autoptr(GCancellable) stop = g_cancellable_new();
    g_auto(SwoopConfig) config = {.mode = g_strdup(argv[1]),
                                  .output = g_strdup(argv[2]),
                                  .rate_hz = 20,
                                  .duration_ns = 60 * SWOOP_NS_PER_S,
                                  .control = swoop_control_new()};
    Steering steering = {config.control, stop};
    g_autoptr(GError) error = NULL;
    g_autoptr(SwoopSession) session = swoop_capture_run(
        &config, &(SwoopObserver){.recorded = on_recorded, .user_data = &steering}, stop, &error);
    g_assert_no_error(error);
    g_assert_true(g_cancellable_is_cancelled(stop));
    g_assert_cmpuint(swoop_control_state(config.control).max_rate_hz, ==, 0);
    return 0;
}
