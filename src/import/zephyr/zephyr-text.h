/* SwoopZephyrParser: what Zephyr's `perf` shell command says, out of a terminal's lines.
 *
 * printk() does not wait for the shell to finish its line, so its text may break into any word or
 * reply; those are put together again. A test runner's prefix is learnt from the replies.
 *
 * Threading: belongs to one thread.
 */
#pragma once

#include "import/lines.h"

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
    SWOOP_ZEPHYR_INFO,   /* words used, the capacity, and 1 if it is full */
    SWOOP_ZEPHYR_CLEARED,
    SWOOP_ZEPHYR_RUNNING, /* a refusal, as is the next */
    SWOOP_ZEPHYR_FULL,
} SwoopZephyrKind;

typedef struct {
    SwoopZephyrKind kind;
    guint64 numbers[3];
    const char *text; /* the firmware's own */
    guint64 line;     /* the number of the input line that ended it */
} SwoopZephyrLine;

typedef struct SwoopZephyrParser SwoopZephyrParser;
typedef void (*SwoopZephyrFunc)(const SwoopZephyrLine *said, gpointer data);

SwoopZephyrParser *swoop_zephyr_parser_new(SwoopZephyrFunc deliver, gpointer data);
void swoop_zephyr_parser_free(SwoopZephyrParser *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopZephyrParser, swoop_zephyr_parser_free)

/* A SwoopLineFunc. */
void swoop_zephyr_parser_push(const SwoopLine *line, gpointer parser);

/* Gives what was waiting for an end that has not come. */
void swoop_zephyr_parser_flush(SwoopZephyrParser *self);
