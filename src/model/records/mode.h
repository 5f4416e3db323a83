/* The modes by which samples are taken: Swoop's own, and the input formats. Code asks for a mode's
 * traits, and never for its id. */
#pragma once

#include <glib.h>

typedef enum {
    SWOOP_TRAIT_TELLS_SLEEP = 1 << 0, /* others count sleep as code, or leave it out */
    SWOOP_TRAIT_SWO = 1 << 1,         /* the core sends samples, on a grid of its cycles */
    SWOOP_TRAIT_POLLS = 1 << 2,
    SWOOP_TRAIT_HALTS = 1 << 3,
    SWOOP_TRAIT_ONLY_NAMES = 1 << 4,  /* its samples have no addresses */
    SWOOP_TRAIT_ONLY_EVENTS = 1 << 5, /* it has no samples */
    SWOOP_TRAIT_SATURATES = 1 << 6,   /* an overflow has lost any number of samples */
    SWOOP_TRAIT_OWN_CLOCK = 1 << 7,   /* its clock need not be the core's */
} SwoopTraits;

/* The host chooses when to sample, so the rate depends on how busy it is. */
#define SWOOP_TRAIT_HOST_PACED (SWOOP_TRAIT_POLLS | SWOOP_TRAIT_HALTS)

/* The modes that record from a board: each one's id, its traits, its title, and its name and detail
 * in the window's list. swoop_run_ID() records a segment in it (capture/board/run.h). */
#define SWOOP_BOARD_MODES(ROW)                                                                     \
    ROW(swo, SWOOP_TRAIT_SWO, "SWO", "On-chip trace",                                              \
        "SWO, at the interval below, with interrupts")                                             \
    ROW(poll, SWOOP_TRAIT_POLLS, "Polling over SWD", "Polling", "Over SWD; needs no SWO pin")      \
    ROW(stacks, SWOOP_TRAIT_HALTS, "Call stacks", "Call stacks",                                   \
        "Halts the core briefly for each sample")
#define SWOOP_MODE_ID(id, ...) #id,

/* Whether the mode has any of these traits. NULL, "auto" and an unknown id have none. */
gboolean swoop_mode_has(const char *id, SwoopTraits traits);

/* "Polling over SWD"; an unknown id itself. */
const char *swoop_mode_title(const char *id);

/* Of a session that is one look at a board, and has no samples. */
#define SWOOP_MODE_INSPECT "inspect"
