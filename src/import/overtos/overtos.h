/* The messages of oveRTOS's dashboard bridge.
 *
 * The bridge saves nothing, so a saved stream is Swoop's own: the magic, then each message after
 * its length as 32 bits, little-endian.
 */
#pragma once

#include "import/format.h"

#define SWOOP_OVERTOS_MAGIC "\211oveRTOS"
#define SWOOP_MESSAGE_MAX_BYTES (64 << 20)

/* A message starts with a 32-bit type; for the first two, a subtype's byte follows. */
enum {
    SWOOP_OVERTOS_TRACE = 0x0E,
    SWOOP_OVERTOS_PROFILE = 0x0F,
    SWOOP_OVERTOS_SERIAL = 0x10
};
enum {
    SWOOP_OVERTOS_NAMES = 0
};
enum {
    SWOOP_OVERTOS_SAMPLES = 1,
    SWOOP_OVERTOS_SYMBOLS = 2,
    SWOOP_OVERTOS_CAPS = 3
};

typedef struct {
    guint32 max_hz;
    guint32 rate_hz;
    gboolean wall_clock; /* waiting threads are sampled too */
} SwoopOvertosCaps;

/* Whether the reader uses this message. It ignores the display's frames, which are large. */
gboolean swoop_overtos_is_wanted(const guint8 *message, gsize size);

/* FALSE if it is another message. */
gboolean swoop_overtos_read_caps(const guint8 *message, gsize size, SwoopOvertosCaps *caps);

guint swoop_overtos_count_samples(const guint8 *message, gsize size);

/* The message that asks for a rate. Older firmware knows the command by another number. */
GBytes *swoop_overtos_rate_command(guint32 rate_hz, gboolean older);

/* Adds the symbols of a JSON array of [start, end, "name"] to a table of SwoopPlainSymbol by start.
 * Returns how many are new or changed, or -1. */
GHashTable *swoop_overtos_symbols_new(void);
int swoop_overtos_read_symbols(const guint8 *json, gsize size, GHashTable *symbols);
