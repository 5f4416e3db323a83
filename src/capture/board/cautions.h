/* SwoopCautions: what Swoop leaves alone on a target, because of what its firmware does.
 *
 * Ownership: the device borrows its strings. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/config.h"
#include "target/core.h"

typedef struct {
    char *erratum;
    char *busy_flash;
} SwoopCautions;

/* Decides, and tells the device. Call it before swoop_core_prepare(). */
gboolean swoop_cautions_take(SwoopCautions *self, const SwoopConfig *config,
                             const SwoopProgram *program, SwoopCore *core, GError **error);
void swoop_cautions_clear(SwoopCautions *self);
