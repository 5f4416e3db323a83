/* Reaching a chip that gives a debugger nothing but garbage while its core sleeps, as an STM32F7
 * does until its DBG_SLEEP bit is set. Only an access that meets the core awake works, and nothing
 * tells which did. So a value counts only if garbage could not pass for it.
 *
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "target/core.h"

#define SWOOP_GARBLED_SLEEP_PATIENCE_US (2 * G_TIME_SPAN_SECOND)
#define SWOOP_READ_BURST 64

#define SWOOP_GARBLED_SLEEP_ADVICE                                                                 \
    "The core sleeps with its debug clock off, and wakes too seldom to be reached. Make it busy "  \
    "for a moment, or set DBG_SLEEP in its firmware."

typedef struct {
    guint32 words[SWOOP_READ_BURST];
    guint count; /* 0 after a fault */
} SwoopReadBurst;

/* Reads one address many times, starting at a random moment. */
gboolean swoop_garbled_sleep_read(SwoopCore *core, guint32 address, SwoopReadBurst *burst,
                                  GError **error);

/* The same for the core's status. */
gboolean swoop_garbled_sleep_read_status(SwoopCore *core, GError **error);

/* Reads the status until the device's `sleep_garbles` is set, or garbage is unlikely. */
gboolean swoop_garbled_sleep_look(SwoopCore *core, GError **error);

/* If sleep garbles the chip, writes its debug-in-sleep bits until they hold. With `logs`, setting
 * them is a change that will be undone. */
gboolean swoop_garbled_sleep_prevent(SwoopCore *core, gboolean logs, GError **error);
