/* The segment that begins with a reset. It is polled, which no change of the clock can break, and
 * goes on in the recording's own mode once the start-up code has done its work. */
#include "capture/board/jobs.h"
#include "capture/board/pace.h"
#include "capture/boot/clock-steps.h"
#include "capture/boot/milestones.h"
#include "capture/poll/run-poll.h"
#include "capture/stacks/signal-hold.h"
#include "elf/code/mentions.h"
#include "target/registers.h"
#include "target/reset.h"

#define START_UP_US 300000       /* until then, the RAM may still hold the last run's data */
#define LONGEST_CLOSE_US 2000000 /* for which the other jobs wait */
#define CALM_US 100000
#define SETTLED_US 500000
#define FIRST_CLOCK_US 1000000 /* for a clock that has yet to change */
#define LONGEST_BOOT_US 5000000

/* A burst outlasts a few looks, so that most of the time is sampled, and no more, so that the
 * moments are known closely. */
#define LOOKS_PER_BURST 3
#define LEAST_BURST_US 1500
#define CLOCKS_PER_READ 46
#define SINGLE_READS 4
#define SET_UP_TURN_US 3000 /* between two bursts, while SWO is set up */

typedef struct {
    SwoopRun *run;
    SwoopPoller *poller;
    SwoopBootMarks marks;
    SwoopMilestones milestones;
    SwoopClockSteps steps;
    gboolean has_counter;
    guint log_mark;    /* before the counter and the comparators */
    gint64 reached_us; /* when the last milestone was seen */
    gint64 look_us;    /* the quickest so far */
} Boot;

static gboolean check_pcsr(SwoopCore *core, GError **error)
{
    guint32 pc;
    return swoop_core_read(core, DWT_PCSR, &pc, error) &&
           (pc != 0 || swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                        "This %s has no PC sample register (DWT_PCSR), which "
                                        "--from-reset needs, so it was not reset.",
                                        core->name));
}

/* If start-up code turned on a counter that Swoop had started, nothing would show it, and undoing
 * would stop it. So a counter that the firmware knows of is only read. */
static gboolean start_counter(Boot *self, guint32 *counter, GError **error)
{
    SwoopBoard *board = &self->run->board;
    g_autoptr(GError) failure = NULL;
    self->has_counter = board->core->has_itm &&
                        (swoop_program_mentions(board->program, DWT_CTRL, DWT_CYCCNT) ||
                         swoop_trace_start_counter(board->core, &failure)) &&
                        swoop_core_read(board->core, DWT_CYCCNT, counter, &failure);
    return swoop_probe_tolerate(failure, SWOOP_PROBE_ERROR_NO_SWO, error);
}

/* Every change is made while the core stands, and so cannot cross one of the firmware's. */
static gboolean restart(Boot *self, SwoopRelease *release, guint32 *counter, GError **error)
{
    SwoopBoard *board = &self->run->board;
    if (!swoop_reset_catch(board->core, error) || !swoop_board_prepare(board, error))
        return FALSE;
    self->log_mark = swoop_core_mark(board->core);
    return start_counter(self, counter, error) &&
           swoop_milestones_arm(&self->milestones, board->core, error) &&
           swoop_reset_release(board->core, release, error);
}

static void pass_first_samples_on(Boot *self, const SwoopRelease *release)
{
    SwoopBurst burst = {.began_us = release->likely_us, .ended_us = release->ended_us};
    for (guint i = 0; i < release->count; i++) {
        guint32 pc = release->pcs[i] & ~1U;
        if (release->pcs[i] != G_MAXUINT32 && pc != 0) /* else it may be yet to leave its halt */
            burst.pcs[burst.count++] =
                swoop_sleep_follows_wait(swoop_board_code(&self->run->board), pc) ? SWOOP_PC_SLEEP
                                                                                  : pc;
    }
    if (burst.count > 0)
        swoop_run_pass_burst_on(self->run, &burst);
}

static gboolean begin(Boot *self, GError **error)
{
    SwoopRun *run = self->run;
    SwoopRelease release;
    guint32 counter = 0;
    run->has_reset = TRUE;
    swoop_signals_hold();
    gboolean runs = restart(self, &release, &counter, error);
    if (!runs)
        swoop_device_restore(&run->board.device, NULL);
    swoop_signals_release();
    if (!runs)
        return FALSE;

    run->resets = run->board.core->resets;
    self->marks =
        (SwoopBootMarks){run->queue, {release.earliest_us, release.latest_us}, release.likely_us};
    gint64 zero_us = release.likely_us;
    const char *mode = run->mode;
    run->mode = "poll";
    swoop_run_poll_watches(run, 0);
    swoop_run_announce(run, NULL, zero_us);
    run->mode = mode;
    swoop_source_queue_mark(run->queue, SWOOP_MARK_BOOT, 0, NULL, zero_us);
    pass_first_samples_on(self, &release);
    swoop_clock_steps_add(&self->steps, &self->marks, counter, self->marks.start, FALSE);
    return TRUE;
}

static gboolean has_sleep(const SwoopBurst *burst)
{
    for (guint i = 0; i < burst->count; i++)
        if (burst->pcs[i] == SWOOP_PC_SLEEP)
            return TRUE;
    return FALSE;
}

/* Reads the counter and the comparators, in one exchange where the probe can. */
static gboolean look(gpointer data, const SwoopBurst *burst, GError **error)
{
    Boot *self = data;
    SwoopCore *core = self->run->board.core;
    SwoopAccess reads[1 + SWOOP_MOST_MILESTONES] = {{SWOOP_ACCESS_READ, DWT_CYCCNT}};
    guint count = self->has_counter + swoop_milestones_ask(&self->milestones, reads + 1);
    SwoopBracket when = {g_get_monotonic_time()};
    if (count > 0 && !swoop_core_access(core, reads + !self->has_counter, count, error))
        return FALSE;
    when.until_us = g_get_monotonic_time();
    gint64 took_us = when.until_us - when.from_us;
    self->look_us = self->look_us == 0 ? took_us : MIN(self->look_us, took_us);

    if (swoop_milestones_heed(&self->milestones, &self->marks, reads + 1, when, burst))
        self->reached_us = when.until_us;
    gboolean stood = core->status.halted || (swoop_core_bus_may_stop(core) &&
                                             (has_sleep(burst) || core->status.asleep_share > 0));
    if (self->has_counter)
        swoop_clock_steps_add(&self->steps, &self->marks, reads[0].value, when, !stood);
    if (self->steps.was_set_back) {
        swoop_trace_leave_counter(core);
        self->run->counter_taken = TRUE;
    }
    return TRUE;
}

static gint64 age_us(const Boot *self)
{
    return g_get_monotonic_time() - self->marks.zero_us;
}

static gboolean has_been_calm(const Boot *self, gint64 length_us)
{
    return !swoop_milestones_are_awaited(&self->milestones) &&
           g_get_monotonic_time() - MAX(self->reached_us, self->steps.changed_us) >= length_us;
}

/* Meanwhile the probe does nothing that can wait, since each pause hides a part of the boot. */
static gboolean is_watched_closely(const Boot *self)
{
    return age_us(self) < START_UP_US ||
           (age_us(self) < LONGEST_CLOSE_US && !has_been_calm(self, CALM_US));
}

static gboolean has_settled(const Boot *self)
{
    return age_us(self) >= LONGEST_BOOT_US ||
           (age_us(self) >= (self->steps.changed_us != 0 ? SETTLED_US : FIRST_CLOCK_US) &&
            has_been_calm(self, SETTLED_US));
}

static guint short_burst(const Boot *self)
{
    const SwoopCore *core = self->run->board.core;
    if (core->device->probe->max_burst == 1)
        return SINGLE_READS;
    double length_us = (double)MAX(LOOKS_PER_BURST * self->look_us, LEAST_BURST_US) *
                       g_random_double_range(0.75, 1.25);
    return (guint)MAX(length_us * swoop_core_speed_khz(core) / 1000 / CLOCKS_PER_READ, 2);
}

/* Variables and faults have their times too, and so cannot wait. */
static gboolean run_jobs(SwoopJobs *jobs, gboolean closely, GError **error)
{
    SwoopBoard *board = jobs->board;
    if (!closely)
        return swoop_jobs_run_urgent(jobs, error) && swoop_jobs_run_due(jobs, error);
    return swoop_watch_poller_step(board->watch_poller, board->core, jobs->watch_words, error) &&
           swoop_fault_monitor_step(board->faults, board->core, error);
}

/* Returns once the boot has settled, or the segment has ended. */
static gboolean poll_boot(Boot *self, GError **error)
{
    SwoopRun *run = self->run;
    SwoopBoard *board = &run->board;
    g_auto(SwoopPace) pace = swoop_run_start_polling_pace(run);
    SwoopJobs jobs = swoop_jobs_start(board, NULL, 0);
    for (gboolean closely = TRUE;
         swoop_board_is_wanted(board) && (closely || !has_settled(self));) {
        if (closely && !(closely = is_watched_closely(self)) && !swoop_jobs_begin(board, error))
            return FALSE;
        guint most = swoop_pace_await(&pace);
        SwoopBurst burst;
        burst.count = 0;

        /* Until the kernel runs, its pointer is the last run's, or names a thread that waits. */
        if (!swoop_milestones_are_awaited(&self->milestones))
            swoop_poller_watch(self->poller, swoop_run_thread_word(run));
        gboolean is_short = closely || swoop_watch_poller_is_busy(board->watch_poller);
        if (most > 0 &&
            !swoop_poller_read(self->poller, is_short ? MIN(most, short_burst(self)) : most, &burst,
                               error))
            return FALSE;
        if (swoop_run_was_reset(run))
            return TRUE;
        swoop_pace_count(&pace, burst.count);
        if (burst.count > 0)
            swoop_run_pass_burst_on(run, &burst);
        if (!look(self, &burst, error))
            return FALSE;
        if (swoop_run_note_stall(run) || swoop_fault_monitor_wants_halt(board->faults))
            return TRUE;
        if ((burst.count > 0 && !swoop_run_sampled(run, error)) || !run_jobs(&jobs, closely, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean goes_on(const SwoopRun *run)
{
    const SwoopCoreStatus *status = &run->board.core->status;
    return swoop_board_is_wanted(&run->board) && !swoop_run_was_reset(run) && !status->halted &&
           !status->locked_up && !swoop_fault_monitor_wants_halt(run->board.faults);
}

/* Setting SWO up takes over a hundred exchanges, which would be as long a gap. */
static gboolean poll_between_steps(gpointer data, GError **error)
{
    Boot *self = data;
    SwoopRun *run = self->run;
    if (g_get_monotonic_time() - run->sampled_us < SET_UP_TURN_US || !goes_on(run))
        return TRUE;
    SwoopBurst burst;
    if (!swoop_poller_read(self->poller, short_burst(self), &burst, error))
        return FALSE;
    if (swoop_run_was_reset(run))
        return TRUE;
    swoop_run_pass_burst_on(run, &burst);
    run->sampled_us = g_get_monotonic_time();
    return TRUE;
}

static gboolean go_on(Boot *self, GError **error)
{
    SwoopRun *run = self->run;
    if (run->board.config->clock_hz == 0)
        run->clock_hz = swoop_clock_steps_hz(&self->steps);
    if (swoop_mode_has(run->mode, SWOOP_TRAIT_SWO) && !swoop_run_rule_swo_out(run, error))
        return FALSE;
    if (swoop_mode_has(run->mode, SWOOP_TRAIT_POLLS))
        return swoop_run_poll_on(run, self->poller, look, self, error);

    swoop_clock_steps_finish(&self->steps, &self->marks);
    SwoopDevice *device = &run->board.device;
    device->between_steps = poll_between_steps;
    device->between_steps_data = self;
    gboolean done =
        swoop_core_undo(run->board.core, self->log_mark, error) && swoop_run_swo(run, error);
    device->between_steps = NULL;
    return done;
}

/* All that could refuse the recording comes before the reset. */
gboolean swoop_run_boot(SwoopRun *self, GError **error)
{
    SwoopBoard *board = &self->board;
    Boot boot = {self, .milestones = swoop_milestones_find(board->program)};
    if (!check_pcsr(board->core, error) ||
        !swoop_thread_registry_check(board->threads, board->core, error) ||
        !swoop_run_choose_timing(self, swoop_mode_has(self->mode, SWOOP_TRAIT_SWO),
                                 &(SwoopTimingChoice){0}, error) ||
        (swoop_mode_has(board->config->mode, SWOOP_TRAIT_SWO) &&
         !swoop_trace_check_path(board->core, error)))
        return FALSE;
    if (!swoop_board_is_wanted(board))
        return TRUE;

    g_autoptr(SwoopPoller) poller = boot.poller =
        swoop_poller_new_untried(board->core, swoop_board_code(board));
    if (!begin(&boot, error))
        return FALSE;
    gboolean done = poll_boot(&boot, error) && (!goes_on(self) || go_on(&boot, error));
    swoop_clock_steps_finish(&boot.steps, &boot.marks);
    return done;
}
