#include "capture/board/jobs.h"

#define STACKS_TURN_US 3000 /* without trace, turns are few, and none is lost meanwhile */

static gboolean name_threads(SwoopJobs *jobs, gint64 *wait_us, GError **error)
{
    *wait_us = swoop_thread_registry_has_work(jobs->board->threads) ? 0 : SWOOP_JOB_IDLE_US;
    return swoop_thread_registry_step(jobs->board->threads, jobs->board->core, error);
}

static gboolean begin_threads(SwoopBoard *board, GError **error)
{
    return swoop_thread_registry_check(board->threads, board->core, error);
}

static gboolean finish_threads(SwoopBoard *board, GError **error)
{
    return swoop_thread_registry_finish(board->threads, board->core, error);
}

static gboolean read_stacks(SwoopJobs *jobs, gint64 *wait_us, GError **error)
{
    return swoop_stack_monitor_step(jobs->board->stacks, jobs->board->core, jobs->piece_words,
                                    jobs->share == NULL ? STACKS_TURN_US : 0, wait_us, error);
}

static gboolean begin_stacks(SwoopBoard *board, GError **error)
{
    swoop_stack_monitor_restart(board->stacks);
    return TRUE;
}

static gboolean check_flash(SwoopJobs *jobs, gint64 *wait_us, GError **error)
{
    return swoop_flash_check_step(jobs->board->flash, jobs->board->core, jobs->piece_words, error);
}

static gboolean look_for_faults(SwoopJobs *jobs, gint64 *wait_us, GError **error)
{
    return swoop_fault_monitor_step(jobs->board->faults, jobs->board->core, error);
}

static gboolean serve_rtt(SwoopJobs *jobs, gint64 *wait_us, GError **error)
{
    return swoop_rtt_link_serve(jobs->board->rtt, jobs->share, error);
}

static gboolean begin_rtt(SwoopBoard *board, GError **error)
{
    return swoop_rtt_link_begin(board->rtt, error);
}

static gboolean finish_rtt(SwoopBoard *board, GError **error)
{
    return swoop_rtt_link_finish(board->rtt, error);
}

static gboolean poll_watches(SwoopJobs *jobs, gint64 *wait_us, GError **error)
{
    return swoop_watch_poller_step(jobs->board->watch_poller, jobs->board->core, jobs->watch_words,
                                   error);
}

/* They begin in this order and finish in the reverse, so urgent ones come last. */
static const SwoopJob shared[] = {
    {name_threads, FALSE, begin_threads, finish_threads},
    {check_flash},
    {read_stacks, FALSE, begin_stacks},
    {look_for_faults},
    {poll_watches, TRUE},
    {serve_rtt, TRUE, begin_rtt, finish_rtt},
};

SwoopJobs swoop_jobs_start(SwoopBoard *board, const SwoopJob *own, guint count)
{
    SwoopJobs self = {board, SWOOP_JOB_PIECE_WORDS, 3 * SWOOP_WATCH_BATCH_WORDS,
                      .count = count + G_N_ELEMENTS(shared)};
    g_assert(self.count <= SWOOP_MOST_JOBS);
    gint64 now_us = g_get_monotonic_time();
    for (guint i = 0; i < self.count; i++) {
        self.list[i] = i < count ? &own[i] : &shared[i - count];
        self.due_us[i] = self.list[i]->urgent ? G_MAXINT64 : now_us;
    }
    return self;
}

gboolean swoop_jobs_run_urgent(SwoopJobs *self, GError **error)
{
    for (guint i = 0; i < self->count; i++)
        if (self->list[i]->urgent && !self->list[i]->step(self, &(gint64){0}, error))
            return FALSE;
    return TRUE;
}

static gboolean run_if_late(SwoopJobs *self, guint job, gint64 late_us, GError **error)
{
    gint64 wait_us = 0;
    if (g_get_monotonic_time() - late_us < self->due_us[job])
        return TRUE;
    if (!self->list[job]->step(self, &wait_us, error))
        return FALSE;
    self->due_us[job] = g_get_monotonic_time() + wait_us;
    return TRUE;
}

gboolean swoop_jobs_run_due(SwoopJobs *self, GError **error)
{
    for (guint i = 0; i < self->count; i++)
        if (!run_if_late(self, i, 0, error))
            return FALSE;
    return TRUE;
}

gboolean swoop_jobs_run_one(SwoopJobs *self, gint64 late_us, GError **error)
{
    guint job = 0;
    for (guint other = 1; other < self->count; other++)
        job = self->due_us[other] < self->due_us[job] ? other : job;
    return run_if_late(self, job, late_us, error);
}

gboolean swoop_jobs_begin(SwoopBoard *board, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(shared); i++)
        if (shared[i].begin != NULL && !shared[i].begin(board, error))
            return FALSE;
    return TRUE;
}

gboolean swoop_jobs_finish(SwoopBoard *board, GError **error)
{
    for (gsize i = G_N_ELEMENTS(shared); i-- > 0;)
        if (shared[i].finish != NULL && !shared[i].finish(board, error))
            return FALSE;
    return TRUE;
}
