/* SwoopOptionsModel: what the next recording will use. It emits "changed". Each option that the
 * window shows is a property, named by its key; "mode-choice" is a SwoopModeChoice.
 *
 * The source and the images are remembered from run to run. The rest is remembered for each
 * firmware, so that one board's clock, or leave to take its SWO pin, never reaches another.
 */
#pragma once

#include <glib-object.h>

#include "capture/options.h"

/* As the window offers them: two presets, and then SWOOP_BOARD_MODES. */
typedef enum {
    SWOOP_MODE_AUTOMATIC,
    SWOOP_MODE_SAMPLING,
    SWOOP_MODE_TRACE,
    SWOOP_MODE_POLLING,
} SwoopModeChoice;

#define SWOOP_TYPE_OPTIONS_MODEL (swoop_options_model_get_type())
G_DECLARE_FINAL_TYPE(SwoopOptionsModel, swoop_options_model, SWOOP, OPTIONS_MODEL, GObject)

/* A command line that names a probe or a stream is taken as it is. Any other is laid over what is
 * remembered. */
SwoopOptionsModel *swoop_options_model_new(const SwoopConfig *command_line);
void swoop_options_model_remember(SwoopOptionsModel *self);

/* For changing how the config's file is read. These are not to be remembered. */
SwoopOptionsModel *swoop_options_model_new_for_file(const SwoopConfig *config);

/* Whether the options changed since they were last remembered. Showing a file changes none. */
gboolean swoop_options_model_has_changed(SwoopOptionsModel *self);

const SwoopConfig *swoop_options_model_config(SwoopOptionsModel *self);

/* Whether the option's row under the mode is of use, with this source and mode. */
gboolean swoop_options_model_offers(SwoopOptionsModel *self, const SwoopOption *option);

/* A copy without what its source cannot do. */
SwoopConfig swoop_options_model_for_recording(SwoopOptionsModel *self);

/* Takes a value as it would be typed, "true" for a flag; NULL or "" is the default. Text that
 * cannot be read sets the default too, and returns FALSE. */
gboolean swoop_options_model_set(SwoopOptionsModel *self, const char *key, const char *text);

/* For "watch" and "time". `list` is copied, and is NULL if empty. */
void swoop_options_model_set_list(SwoopOptionsModel *self, const char *key, char **list);

/* The option that the last change gave such text, or NULL. `problem`, unless NULL, says why. */
const SwoopOption *swoop_options_model_unreadable(SwoopOptionsModel *self, const GError **problem);

/* The overrides in force, in one line; empty if there are none. */
char *swoop_options_model_describe(SwoopOptionsModel *self);

/* `on_target` says that the stream is of a profiler in the firmware, and not SWO. */
void swoop_options_model_set_source(SwoopOptionsModel *self, const char *probe, const char *stream,
                                    gboolean on_target);
gboolean swoop_options_model_is_on_target(SwoopOptionsModel *self);

void swoop_options_model_set_elves(SwoopOptionsModel *self, char **elves);
SwoopModeChoice swoop_options_model_mode(SwoopOptionsModel *self);
void swoop_options_model_set_mode(SwoopOptionsModel *self, SwoopModeChoice mode);

/* The demo borrows the mode. The real board's choices are put aside meanwhile. */
void swoop_options_model_set_demo(SwoopOptionsModel *self, gboolean demo);
