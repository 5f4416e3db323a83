/* Opening the file that another session is compared with. */
#pragma once

#include "capture/capture.h"

/* As swoop_capture_run(), for a file. If neither the config nor the file itself names any function,
 * it is taken to be of the same build as `program`. */
SwoopSession *swoop_capture_baseline(const SwoopConfig *config, const SwoopProgram *program,
                                     const SwoopObserver *observer, GCancellable *stop,
                                     GError **error);

/* Whether the baseline was given the images of `program`. */
gboolean swoop_capture_shares_images(const SwoopSession *baseline, const SwoopProgram *program);
