/* What Zephyr's `perf` shell command prints, line by line. Pure functions. */
#pragma once

#include "formats/format.h"
#include "formats/lines.h"

typedef enum {
    SWOOP_ZEPHYR_OTHER,   /* the firmware's own text */
    SWOOP_ZEPHYR_ROUTINE, /* perf's, and of no consequence */
    SWOOP_ZEPHYR_WORD,    /* of a dump */
    SWOOP_ZEPHYR_COMMAND, /* the echo of `perf record`: milliseconds, Hz */
    SWOOP_ZEPHYR_THREAD,  /* the only one to be sampled */
    SWOOP_ZEPHYR_ENABLED,
    SWOOP_ZEPHYR_FIRES, /* of the timer */
    SWOOP_ZEPHYR_CPU,   /* its number, attempts, samples */
    SWOOP_ZEPHYR_DONE,
    SWOOP_ZEPHYR_OVERFLOW,
    SWOOP_ZEPHYR_LENGTH, /* in words, of the dump that follows */
    SWOOP_ZEPHYR_INFO,   /* words used, and the capacity */
    SWOOP_ZEPHYR_CLEARED,
    SWOOP_ZEPHYR_RUNNING, /* a refusal, as is the next */
    SWOOP_ZEPHYR_FULL,
} SwoopZephyrKind;

typedef struct {
    SwoopZephyrKind kind;
    guint64 numbers[3];
} SwoopZephyrLine;

SwoopZephyrLine swoop_zephyr_parse(const SwoopLine *line);

/* Finds the samples in a dump's words: a count, then so many addresses. Unless the dump is
 * `complete`, words may be missing anywhere. Returns an array of guint, the index of
 * each sound sample's count. `*sound` says whether they are all that there is. */
GArray *swoop_zephyr_find_samples(const guint64 *words, guint count, gboolean complete,
                                  gboolean *sound);
