/* Runs a source, and decodes what it brings into a new session. See swoop_capture_run(). */
#pragma once

#include "capture/capture.h"
#include "model/file/session-file.h"

SwoopSession *swoop_recorder_run(const SwoopConfig *config, SwoopProgram *program,
                                 const SwoopObserver *observer, GCancellable *stop, GError **error);

static inline SwoopSaveFlags swoop_config_save_flags(const SwoopConfig *config)
{
    return (config->force ? SWOOP_SAVE_REPLACE : 0) |
           (config->no_sources ? SWOOP_SAVE_NO_SOURCES : 0);
}
