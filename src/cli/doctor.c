#include "capture/doctor.h"
#include "cli/cli.h"
#include "import/inputs.h"

static void print_step(const char *title, SwoopStepResult result, const char *detail, gpointer data)
{
    static const char *const verdicts[] = {[SWOOP_STEP_PASSED] = "ok",
                                           [SWOOP_STEP_WARNED] = "warning",
                                           [SWOOP_STEP_FAILED] = "FAILED"};
    GError **failure = data;
    g_autofree char *line = g_strdup_printf("%-8s %-8s %s\n", verdicts[result], title, detail);
    swoop_cli_print(line, *failure == NULL ? failure : NULL);
    if (result == SWOOP_STEP_FAILED && *failure == NULL)
        swoop_fail(failure, SWOOP_ERROR_FAILED, "The first step that failed: %s.", title);
}

static SwoopExit replay(const SwoopRequest *request, GError **error)
{
    if (request->log != NULL) {
        swoop_refuse(error, "A replay writes no log. Leave --log out.");
        return SWOOP_EXIT_USAGE;
    }
    g_autofree char *summary = swoop_doctor_replay(request->replay, error);
    return summary != NULL && swoop_cli_print(summary, error) ? SWOOP_EXIT_DONE : SWOOP_EXIT_FAILED;
}

SwoopExit swoop_cli_doctor(SwoopRequest *request, GError **error)
{
    if (request->replay != NULL)
        return replay(request, error);
    if (request->config.stream != NULL) {
        swoop_refuse(error,
                     "doctor checks a probe and its board, not a stream. Leave --stream out.");
        return SWOOP_EXIT_USAGE;
    }
    SwoopConfig with_log = request->config; /* so that the log cannot replace an ELF */
    with_log.output = request->log;
    g_autoptr(SwoopProgram) program =
        request->log != NULL ? swoop_config_load_program(&with_log, NULL) : NULL;
    if (!swoop_config_check(&with_log, error) ||
        !swoop_check_spares_inputs(request->log, NULL, NULL, program, error))
        return SWOOP_EXIT_USAGE;

    GError *failure = NULL;
    gboolean passed = swoop_doctor_run(&request->config, request->log, request->logs_all,
                                       print_step, &failure, request->stop);
    if (failure != NULL)
        g_propagate_error(error, failure);
    else if (!passed)
        g_cancellable_set_error_if_cancelled(request->stop, error);
    return passed && failure == NULL ? SWOOP_EXIT_DONE : SWOOP_EXIT_FAILED;
}
