/* Trying each thing that a recording needs, in turn, to find the one that fails. */
#pragma once

#include <gio/gio.h>

#include "capture/config.h"

typedef enum {
    SWOOP_STEP_PASSED,
    SWOOP_STEP_WARNED, /* recording works, but less well than it could */
    SWOOP_STEP_FAILED,
} SwoopStepResult;

/* Called on the thread that runs the check. `detail` is what was found, or the cause and the
 * remedy. Both strings are borrowed. */
typedef void (*SwoopStepFunc)(const char *title, SwoopStepResult result, const char *detail,
                              gpointer user_data);

/* Blocks for a few seconds, and leaves the target as it was found. Returns whether every step ran
 * and none failed. `log_path`, unless NULL, gets the steps and the exchange with the probe; a file
 * that exists is replaced only with the config's `force`. Only with `logs_all` does it
 * hold anything of the firmware's, or a serial number. `stop` may be NULL. */
gboolean swoop_doctor_run(const SwoopConfig *config, const char *log_path, gboolean logs_all,
                          SwoopStepFunc on_step, gpointer user_data, GCancellable *stop);

/* Runs the driver against such a log. Returns a line that says what was replayed, or NULL if the
 * driver does not do as the log says. */
char *swoop_doctor_replay(const char *log_path, GError **error);
