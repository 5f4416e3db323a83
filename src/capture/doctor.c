#include "capture/doctor.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "probe/target.h"

static gboolean check_board(const SwoopConfig *config, SwoopStepFunc on_step, gpointer user_data)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SwoopProbe) probe =
        swoop_probe_open(config->probe != NULL ? config->probe : "auto", &error);
    if (probe == NULL) {
        on_step("Probe", SWOOP_STEP_FAILED, error->message, user_data);
        return FALSE;
    }
    on_step("Probe", SWOOP_STEP_PASSED, probe->name, user_data);

    g_autoptr(SwoopTarget) target = swoop_target_attach(probe, &error);
    if (target == NULL) {
        on_step("Target", SWOOP_STEP_FAILED, error->message, user_data);
        return FALSE;
    }
    g_autofree char *description = swoop_target_describe(target);
    on_step("Target", SWOOP_STEP_PASSED, description, user_data);
    return TRUE;
}

gboolean swoop_doctor_run(const SwoopConfig *config, const char *log_path, SwoopStepFunc on_step,
                          gpointer user_data, GCancellable *stop)
{
    FILE *log = log_path != NULL ? g_fopen(log_path, config->force ? "we" : "wxe") : NULL;
    if (log_path != NULL && log == NULL) {
        on_step("Log", SWOOP_STEP_FAILED, g_strerror(errno), user_data);
        return FALSE;
    }
    swoop_probe_set_log(log);
    gboolean passed = check_board(config, on_step, user_data);
    swoop_probe_set_log(NULL);
    if (log != NULL)
        fclose(log);
    return passed;
}
