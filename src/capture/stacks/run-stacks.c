/* A segment of sampling by halting the core. */
#include <string.h>

#include "capture/board/jobs.h"
#include "capture/board/pace.h"
#include "capture/board/run.h"
#include "capture/stacks/halt-gaps.h"
#include "capture/stacks/signal-hold.h"
#include "capture/stacks/stack-records.h"
#include "elf/code/mentions.h"
#include "target/coresight/clock.h"
#include "target/halt.h"
#include "target/registers.h"

#define LONGEST_NAP_US 20000
#define MOST_FAILURES 4
#define RATE_TOLERANCE 1.2

typedef struct {
    SwoopRun *run;
    SwoopCore *core;
    SwoopStackMap *map;
    gboolean secure_fp;
    guint32 *words; /* room for two stacks */
    SwoopHalt halt; /* the last one */
    guint failures; /* in a row */
    SwoopHaltGaps gaps;
    SwoopJobs jobs;
    gboolean paced_by_peripherals; /* which run on during a halt, unlike SysTick */
} Sampler;

/* The gap's random part starts after the work that is done between any two halts. Else that work's
 * length would be the gap's at high rates, and firmware could lock to it. */
static gboolean await_turn(Sampler *self, SwoopPace *pace, GError **error)
{
    SwoopBoard *board = &self->run->board;
    const double chance[] = {g_random_double(), g_random_double()};
    if (!swoop_jobs_run_urgent(&self->jobs, error) || !swoop_jobs_run_due(&self->jobs, error))
        return FALSE;
    for (gint64 free_us = g_get_monotonic_time(); swoop_board_is_wanted(board);) {
        swoop_pace_count(pace, 0);
        SwoopHaltGap gap = swoop_halt_gaps_next(&self->gaps, pace->rate_hz, chance);
        gint64 left_us = MAX(self->halt.ended_us + gap.least_us, free_us) + gap.random_us -
                         g_get_monotonic_time();
        if (left_us <= LONGEST_NAP_US) {
            g_usleep(MAX(left_us, 0));
            break;
        }
        if (!swoop_jobs_run_due(&self->jobs, error))
            return FALSE;
        g_usleep(MIN(left_us / 2, LONGEST_NAP_US));
        if (!swoop_jobs_run_urgent(&self->jobs, error))
            return FALSE;
    }
    return TRUE;
}

/* The halt itself wakes the core, which then stands behind its WFI. DHCSR is read a moment earlier,
 * and would count short work as sleep, so it decides only where there is no WFI to see. */
static gboolean find_activity(Sampler *self, SwoopActivity *activity, GError **error)
{
    const SwoopHalt *halt = &self->halt;
    SwoopCodeCopy code = swoop_board_code(&self->run->board);
    guint32 pc = halt->registers[SWOOP_REGISTER_PC] & ~1U, scr = 0;
    gboolean asleep = swoop_sleep_follows_wait(code, pc);
    if (!asleep && halt->slept && swoop_halt_exception(halt) == 0) {
        if (!swoop_core_peek(self->core, SCR, &scr, error))
            return FALSE;
        asleep = scr & SCR_SLEEPONEXIT || code.read(code.data, pc) == 0;
    }
    *activity = asleep ? SWOOP_ACTIVITY_SLEEP : SWOOP_ACTIVITY_CODE;
    return TRUE;
}

static SwoopHaltedCore describe_core(const Sampler *self)
{
    const SwoopHalt *halt = &self->halt;
    guint32 sp = halt->registers[SWOOP_REGISTER_SP], psp = halt->registers[SWOOP_REGISTER_PSP];
    SwoopHaltedCore halted = {
        .known = halt->known & ((1U << SWOOP_CORE_REGISTERS) - 1),
        .exception = swoop_halt_exception(halt),
        .secure_fp = self->secure_fp,
        .stack = {sp, swoop_stack_map_reach(self->map, sp, TRUE)},
        .process_stack = {psp},
    };
    if (halted.exception != 0)
        halted.process_stack.count = swoop_stack_map_reach(self->map, psp, FALSE);
    memcpy(halted.registers, halt->registers, sizeof halted.registers);
    return halted;
}

static gboolean rate_is_default(const SwoopConfig *config)
{
    return config->rate_hz == 0 && swoop_control_asked_rate(config->control) == 0;
}

/* An interrupt that is pending at the end of a halt in thread mode has come during it. */
static gboolean looks_for_interrupt(const Sampler *self)
{
    return !self->paced_by_peripherals && rate_is_default(self->run->board.config) &&
           self->halt.taken && swoop_halt_exception(&self->halt) == 0;
}

/* A stack that the target refuses to show still leaves the PC. */
static gboolean copy_memory(Sampler *self, SwoopStackSample *sample, GError **error)
{
    SwoopHaltedCore *halted = &sample->core;
    SwoopThreadRegistry *threads = self->halt.taken ? self->run->board.threads : NULL;
    SwoopVariable pointer = swoop_thread_registry_pointer(threads);
    SwoopAccess reads[4];
    gsize count = 0;
    if (halted->stack.count > 0)
        reads[count++] = (SwoopAccess){SWOOP_ACCESS_READ_BLOCK, halted->stack.address,
                                       .count = halted->stack.count, .words = self->words};
    if (halted->process_stack.count > 0)
        reads[count++] = (SwoopAccess){SWOOP_ACCESS_READ_BLOCK, halted->process_stack.address,
                                       .count = halted->process_stack.count,
                                       .words = self->words + halted->stack.count};
    const SwoopAccess *icsr = looks_for_interrupt(self) ? &reads[count] : NULL;
    if (icsr != NULL)
        reads[count++] = (SwoopAccess){SWOOP_ACCESS_READ, ICSR};
    if (pointer.size != 0)
        reads[count++] = (SwoopAccess){SWOOP_ACCESS_READ, pointer.address & ~3U};

    g_autoptr(GError) failure = NULL;
    if (swoop_halt_end(&self->halt, self->core, reads, count, &failure)) {
        self->paced_by_peripherals |=
            icsr != NULL && ICSR_PENDING_EXCEPTION(icsr->value) > EXCEPTION_SYSTICK;
        if (pointer.size != 0)
            sample->thread = swoop_thread_registry_note(
                threads, swoop_variable_in(pointer, reads[count - 1].value));
        return TRUE;
    }
    halted->stack.count = halted->process_stack.count = 0;
    if (failure->code == SWOOP_PROBE_ERROR_FAULT && !self->core->pause.owed) {
        swoop_stack_map_distrust(self->map);
        return TRUE;
    }
    return swoop_pass_on(error, failure);
}

/* Not every probe reads MSP, but SP is one of the two. */
static void note_stack_pointers(const Sampler *self)
{
    const guint32 *registers = self->halt.registers;
    guint32 sp = registers[SWOOP_REGISTER_SP], psp = registers[SWOOP_REGISTER_PSP];
    guint32 msp = self->halt.known & 1U << SWOOP_REGISTER_MSP ? registers[SWOOP_REGISTER_MSP]
                  : sp != psp                                 ? sp
                                                              : 0;
    swoop_stack_monitor_note_pointers(self->run->board.stacks, msp, psp);
}

static gboolean halt_and_copy(Sampler *self, SwoopStackSample *sample, GError **error)
{
    if (!swoop_halt_begin(&self->halt, self->core, error) ||
        (self->halt.taken && !find_activity(self, &sample->activity, error)))
        return FALSE;
    if (self->halt.taken)
        note_stack_pointers(self);
    if (sample->activity == SWOOP_ACTIVITY_CODE) {
        sample->core = describe_core(self);
        swoop_board_note_pc(&self->run->board, self->halt.registers[SWOOP_REGISTER_PC] & ~1U);
    }
    return copy_memory(self, sample, error);
}

/* A garbled transfer costs only its sample, provided that the core could be resumed. */
static gboolean take_sample(Sampler *self, SwoopStackSample *sample, GError **error)
{
    g_autoptr(GError) failure = NULL;
    *sample = (SwoopStackSample){SWOOP_ACTIVITY_UNAVAILABLE};
    swoop_signals_hold();
    gboolean taken = halt_and_copy(self, sample, &failure);
    gboolean running = taken || swoop_halt_release(self->core, NULL);
    swoop_signals_release();

    self->failures = taken ? 0 : self->failures + 1;
    if (taken)
        return TRUE;
    *sample = (SwoopStackSample){SWOOP_ACTIVITY_UNAVAILABLE};
    self->halt.ended_us = g_get_monotonic_time();
    if (running && self->failures < MOST_FAILURES &&
        (failure->code == SWOOP_PROBE_ERROR_LINK || failure->code == SWOOP_PROBE_ERROR_FAULT))
        return TRUE;
    return swoop_pass_on(error, failure);
}

static void pass_on(Sampler *self, SwoopStackSample sample, gint64 since_us)
{
    gsize size = (sample.core.stack.count + sample.core.process_stack.count) * sizeof *self->words;
    sample.halted_ns = (self->halt.ended_us - self->halt.began_us) * 1000;
    sample.elapsed_ns = (self->halt.ended_us - since_us) * 1000;
    SwoopStackSample *whole = g_malloc(sizeof sample + size);
    *whole = sample;
    memcpy(whole->words, self->words, size);
    swoop_source_queue_stack(self->run->queue, g_bytes_new_take(whole, sizeof sample + size),
                             self->halt.began_us);
}

static void adjust_pace(Sampler *self, SwoopPace *pace, const SwoopStackSample *sample,
                        gint64 turn_us)
{
    const SwoopHalt *halt = &self->halt;
    if (swoop_halt_gaps_add(&self->gaps,
                            sample->core.stack.count + sample->core.process_stack.count,
                            halt->ended_us - halt->began_us, halt->ended_us - turn_us))
        swoop_source_queue_mark(self->run->queue, SWOOP_MARK_RATE, 1, NULL, halt->ended_us);

    /* The work of a peripheral's timer is crowded into the time between halts, and inflates its
     * share by as much as they take. */
    guint64 gentle_hz = MIN(swoop_halt_gaps_gentle_rate(&self->gaps), SWOOP_STACKS_DEFAULT_HZ);
    if (self->paced_by_peripherals &&
        MAX(gentle_hz, pace->default_hz) > RATE_TOLERANCE * MIN(gentle_hz, pace->default_hz))
        pace->default_hz = gentle_hz;
    swoop_pace_count(pace, 1);
}

/* Firmware without a tick may poll a peripheral's timer, which no interrupt would show. */
static gboolean look_for_tick(Sampler *self, GError **error)
{
    guint32 tick_cycles;
    if (!swoop_clock_read_tick(self->core, &tick_cycles, error))
        return FALSE;
    self->paced_by_peripherals =
        tick_cycles == 0 &&
        swoop_program_loads(self->run->board.program, PERIPHERALS, EXTERNAL_MEMORY - 1);
    return TRUE;
}

static gboolean start_instruments(SwoopRun *self, GError **error)
{
    swoop_run_poll_watches(self, 0);
    return swoop_run_choose_timing(self, FALSE, &(SwoopTimingChoice){0}, error);
}

gboolean swoop_run_stacks(SwoopRun *self, GError **error)
{
    SwoopBoard *board = &self->board;
    guint32 fpccr = 0;
    if (PART_IS_V8(board->core->part) && !swoop_core_peek(board->core, FPCCR, &fpccr, error))
        return FALSE;
    g_autofree guint32 *words = g_malloc(2 * SWOOP_STACK_MAX_BYTES);
    gint64 now_us = g_get_monotonic_time();
    Sampler sampler = {self,
                       board->core,
                       swoop_source_queue_stack_map(self->queue),
                       (fpccr & FPCCR_TS) != 0,
                       words,
                       {.began_us = now_us, .ended_us = now_us},
                       .jobs = swoop_jobs_start(board, NULL, 0)};
    if (!look_for_tick(&sampler, error) || !start_instruments(self, error))
        return FALSE;
    swoop_stack_map_reset(sampler.map, board->program);
    swoop_run_announce(self, NULL, now_us);

    g_auto(SwoopPace) pace =
        swoop_pace_start(board->config, self->queue, SWOOP_STACKS_DEFAULT_HZ, SWOOP_STACKS_MAX_HZ);
    for (;;) {
        SwoopStackSample sample;
        gint64 since_us = sampler.halt.ended_us;
        if ((swoop_run_adopt_instruments(self) && !start_instruments(self, error)) ||
            !await_turn(&sampler, &pace, error))
            return FALSE;
        if (!swoop_board_is_wanted(board) || swoop_fault_monitor_wants_halt(board->faults))
            return TRUE;
        gint64 turn_us = g_get_monotonic_time();
        if (!take_sample(&sampler, &sample, error))
            return FALSE;
        if (swoop_run_was_reset(self) || swoop_run_note_stall(self))
            return TRUE;
        pass_on(&sampler, sample, since_us);
        adjust_pace(&sampler, &pace, &sample, turn_us);
        if (!swoop_run_sampled(self, error))
            return FALSE;
    }
}
