/* Starts a recording with no watch, as the window may, and then watches each variable in turn.
 *
 *   capture-rewatch MODE ELF SESSION EXPRESSION...
 */
#include "capture/capture.h"

#define TICKS_EACH 2

typedef struct {
    SwoopControl *control;
    GCancellable *stop;
    char **next;
    guint ticks; /* since the last was taken up */
} Steering;

static void on_recorded(SwoopSession *session, gpointer data)
{
    Steering *self = data;
    if (self->ticks > 0 &&
        (swoop_control_watch_method(self->control, self->next[-1]) == SWOOP_WATCH_UNREAD ||
         self->ticks++ <= TICKS_EACH))
        return;
    if (*self->next == NULL) {
        g_cancellable_cancel(self->stop);
        return;
    }
    g_autoptr(SwoopInstruments) instruments = swoop_instruments_new(
        swoop_session_program(session), (char *[]){*self->next++, NULL}, NULL, FALSE, NULL);
    swoop_control_set_instruments(self->control, instruments);
    self->ticks = 1;
}

int main(int argc, char **argv)
{
    g_autoptr(GCancellable) stop = g_cancellable_new();
    g_auto(SwoopConfig) config = {.elves = g_strdupv((char *[]){argv[2], NULL}),
                                  .mode = g_strdup(argv[1]),
                                  .output = g_strdup(argv[3]),
                                  .control = swoop_control_new()};
    Steering steering = {config.control, stop, argv + 4};
    g_autoptr(GError) error = NULL;
    g_autoptr(SwoopSession) session = swoop_capture_run(
        &config, &(SwoopObserver){.recorded = on_recorded, .user_data = &steering}, stop, &error);
    g_assert_no_error(error);
    return 0;
}
