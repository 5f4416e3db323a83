#include "capture/baseline.h"

#include "capture/recorder.h"

SwoopSession *swoop_capture_baseline(const SwoopConfig *config, const SwoopProgram *program,
                                     const SwoopObserver *observer, GCancellable *stop,
                                     GError **error)
{
    if (config->elves != NULL || swoop_program_image_count(program) == 0)
        return swoop_capture_run(config, observer, stop, error);

    gboolean is_session = swoop_capture_is_session(config->file) ||
                          g_str_has_suffix(config->file, SWOOP_SESSION_SUFFIX);
    if (is_session) {
        g_autoptr(SwoopSession) session = swoop_session_open(config->file, NULL, stop, error);
        if (session == NULL || swoop_program_function_count(swoop_session_program(session)) > 0)
            return g_steal_pointer(&session);
    }
    g_autoptr(SwoopProgram) copy =
        swoop_program_new_with_symbols(program, NULL, 0); /* its images alone */
    return is_session ? swoop_session_open(config->file, copy, stop, error)
                      : swoop_recorder_run(config, copy, observer, stop, error);
}

gboolean swoop_capture_shares_images(const SwoopSession *baseline, const SwoopProgram *program)
{
    const SwoopProgram *own = swoop_session_program(baseline);
    return swoop_program_image_count(own) > 0 && swoop_program_image_count(program) > 0 &&
           swoop_program_image(own, 0, NULL) == swoop_program_image(program, 0, NULL);
}
