/* SwoopJobs: the scheduler of the work on the probe that is not sampling. Every mode's loop gives
 * it turns. A job that all modes share is a row in jobs.c.
 *
 * Ownership: plain data, which borrows all that it points to. Threading: the probe's thread.
 */
#pragma once

#include "capture/board/board.h"

#define SWOOP_MOST_JOBS 12
#define SWOOP_JOB_IDLE_US 10000    /* the wait of a job that has nothing to do */
#define SWOOP_JOB_PIECE_WORDS 128  /* where no trace can be lost meanwhile */
#define SWOOP_WATCH_BATCH_WORDS 63 /* as many as an ST-LINK V2 takes at once */

typedef struct SwoopJobs SwoopJobs;

typedef struct {
    /* Makes a few short exchanges at most. It may set how long until its next turn; that is 0. */
    gboolean (*step)(SwoopJobs *jobs, gint64 *wait_us, GError **error);
    gboolean urgent; /* it cannot wait for the others, and keeps its own time */

    /* These may be NULL. The first comes before each segment, and the second after the last. */
    gboolean (*begin)(SwoopBoard *board, GError **error);
    gboolean (*finish)(SwoopBoard *board, GError **error);
} SwoopJob;

struct SwoopJobs {
    SwoopBoard *board;
    guint piece_words;          /* the most that a step may read at once */
    guint watch_words;          /* and the same for polling variables, which are scattered */
    const SwoopRttShare *share; /* how an urgent job gives way to trace; NULL without trace */
    gpointer mode;              /* for the mode's own jobs */

    const SwoopJob *list[SWOOP_MOST_JOBS];
    gint64 due_us[SWOOP_MOST_JOBS];
    guint count;
};

/* `own` lists `count` jobs of the mode's, and may be NULL. */
SwoopJobs swoop_jobs_start(SwoopBoard *board, const SwoopJob *own, guint count);

/* Call it every few milliseconds. */
gboolean swoop_jobs_run_urgent(SwoopJobs *self, GError **error);

/* Gives every other job that is due one turn. */
gboolean swoop_jobs_run_due(SwoopJobs *self, GError **error);

/* Gives a turn only to the one that has waited longest, if that is at least `late_us` overdue. */
gboolean swoop_jobs_run_one(SwoopJobs *self, gint64 late_us, GError **error);

gboolean swoop_jobs_begin(SwoopBoard *board, GError **error);
gboolean swoop_jobs_finish(SwoopBoard *board, GError **error);
