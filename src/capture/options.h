/* The one table of the options in a SwoopConfig. The command lines, the man pages, the window's
 * rows, what the window remembers, and copying and checking a config all follow from it.
 *
 * A message names an option by its key, as "--clock". A face that has other names for its options
 * spells them its own way.
 */
#pragma once

#include "capture/config.h"

typedef enum {
    SWOOP_OPTION_FLAG,    /* gboolean */
    SWOOP_OPTION_TEXT,    /* char * */
    SWOOP_OPTION_PATH,    /* char *, which need not be UTF-8 */
    SWOOP_OPTION_PATHS,   /* char **; the option can be repeated */
    SWOOP_OPTION_COUNT,   /* guint or guint64 */
    SWOOP_OPTION_RATE,    /* guint64, in hertz */
    SWOOP_OPTION_ADDRESS, /* guint64 */
    SWOOP_OPTION_TIME,    /* gint64, in nanoseconds */
} SwoopOptionKind;

typedef enum {
    /* Its group in the help. */
    SWOOP_OPTION_OF_IMAGE = 1 << 0,
    SWOOP_OPTION_OF_CAPTURE = 1 << 1,
    SWOOP_OPTION_OF_RECORDING = 1 << 2,

    /* Without these, the window hides its row and does not use its value. */
    SWOOP_OPTION_NEEDS_PROBE = 1 << 3,
    SWOOP_OPTION_NEEDS_SWO = 1 << 4,
    SWOOP_OPTION_NEEDS_RTT = 1 << 5,
    SWOOP_OPTION_NEEDS_ZEPHYR = 1 << 6,

    /* Its rows in the window. The first two are remembered for each firmware. */
    SWOOP_OPTION_UNDER_MODE = 1 << 7,
    SWOOP_OPTION_OVERRIDES = 1 << 8, /* what Swoop finds out about the board */
    SWOOP_OPTION_READS_ANY = 1 << 9, /* in Reading Options, for any capture */
    SWOOP_OPTION_READS_LITEOS = 1 << 10,
} SwoopOptionFlags;

#define SWOOP_OPTION_REMEMBERED (SWOOP_OPTION_UNDER_MODE | SWOOP_OPTION_OVERRIDES)

typedef struct {
    const char *key; /* NULL ends the table */
    SwoopOptionKind kind;
    gsize offset, size; /* of its field */
    SwoopOptionFlags flags;
    const char *placeholder; /* "HZ" */
    const char *help;

    const char *title; /* of its control in the window; NULL if it has none */
    const char *detail;
    const char *unset; /* what an empty entry says, unless "Automatic" */

    const char *const *values; /* all that a text may be, ending with NULL; or NULL */
    guint32 least, most;       /* of a count; a text with a `most` must be such a number too */
    const char *expects;       /* "a number of frames", for the error */
} SwoopOption;

extern const SwoopOption swoop_options[];

/* NULL if there is none. */
const SwoopOption *swoop_option_find(const char *key);

/* Goes through the options that have any of these flags. */
const SwoopOption *swoop_options_next(const SwoopOption *option, SwoopOptionFlags flags);
#define SWOOP_FOR_OPTIONS(option, flags)                                                           \
    for (const SwoopOption *(option) = NULL;                                                       \
         ((option) = swoop_options_next(option, flags)) != NULL;)

/* The value as it would be typed, "true" for a flag, or NULL for the default. Not for lists. */
char *swoop_option_get(const SwoopOption *self, const SwoopConfig *config);

/* NULL sets the default. So does text that cannot be read, which is an error too. */
gboolean swoop_option_set(const SwoopOption *self, SwoopConfig *config, const char *text,
                          GError **error);

/* Whether a text that was put into the config directly is one that the option takes. */
gboolean swoop_option_check(const SwoopOption *self, const SwoopConfig *config, GError **error);

/* Adds the groups that `groups` names. They fill in `config`. */
void swoop_options_add_groups(GOptionContext *context, SwoopOptionFlags groups,
                              SwoopConfig *config);
