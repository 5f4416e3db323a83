#include "capture/doctor.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>

#include "base/output.h"
#include "base/text.h"
#include "base/units.h"
#include "capture/stacks/signal-hold.h"
#include "capture/swo/swo-link.h"
#include "probe/log/replay.h"
#include "target/chips/chips.h"
#include "target/coresight/clock.h"
#include "target/halt.h"

#define TRIAL_US 400000
#define MOST_FLASH_US (10 * G_USEC_PER_SEC)
#define MOST_LOG_BYTES (256 << 20)
#define CLOCK_TOLERANCE 0.02
#define ENOUGH_RECEIVED 0.9

typedef struct {
    SwoopBoard board;
    SwoopStepFunc on_step;
    gpointer user_data;
    FILE *log;
    gboolean logs_all;
    const char *title;
    gboolean is_private; /* what this step says may name the user's probe, files or functions */
    gboolean failed;
    GError *elf_failure;
    guint32 clock_hz; /* as measured, or 0 */
    gboolean swo_works;
} Doctor;

/* The cautions name functions. */
static gboolean is_private(const Doctor *self, const char *detail)
{
    const SwoopCautions *cautions = &self->board.cautions;
    return self->is_private ||
           (cautions->erratum != NULL && strstr(detail, cautions->erratum) != NULL) ||
           (cautions->busy_flash != NULL && strstr(detail, cautions->busy_flash) != NULL);
}

static gboolean G_GNUC_PRINTF(3, 4)
    say(Doctor *self, SwoopStepResult result, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *detail = g_strdup_vprintf(format, args);
    va_end(args);
    self->failed |= result == SWOOP_STEP_FAILED;
    if (self->log != NULL) {
        g_autofree char *line = swoop_clean_text(detail, -1, FALSE);
        fprintf(self->log, "# %s: %s\n", self->title,
                !is_private(self, detail) || self->logs_all ? line
                : result == SWOOP_STEP_PASSED               ? "passed"
                : result == SWOOP_STEP_WARNED               ? "warned"
                                                            : "failed");
    }
    self->on_step(self->title, result, detail, self->user_data);
    return TRUE;
}

/* Reports a failure that the later steps can do without, and passes any other on. */
static gboolean bear(Doctor *self, SwoopProbeError code, SwoopStepResult result, GError *failure,
                     GError **error)
{
    if (g_error_matches(failure, SWOOP_PROBE_ERROR, code))
        return say(self, result, "%s", failure->message);
    return swoop_pass_on(error, failure);
}

static gboolean mode_has(const Doctor *self, SwoopTraits traits)
{
    return swoop_mode_has(self->board.config->mode, traits);
}

static gboolean check_probe(Doctor *self, GError **error)
{
    if (swoop_board_open_probe(&self->board, error))
        return say(self, SWOOP_STEP_PASSED, "%s", self->board.device.probe->name);
    self->is_private = (*error)->code == SWOOP_PROBE_ERROR_NOT_FOUND ||
                       (*error)->code == SWOOP_PROBE_ERROR_SEVERAL;
    return FALSE;
}

static gboolean check_target(Doctor *self, GError **error)
{
    if (!swoop_board_attach(&self->board, error) ||
        (self->board.config->resume && !swoop_core_resume(self->board.core, error)) ||
        !swoop_board_prepare(&self->board, error))
        return FALSE;
    const SwoopCore *core = self->board.core;
    if (core->status.halted || core->status.locked_up)
        return swoop_fail(
            error, SWOOP_ERROR_FAILED, "The %s is %s", core->name,
            core->status.halted
                ? "halted. Resume it in the debugger or with --resume, or reset the board."
                : "locked up by a fault in a fault handler. Reset it.");
    if (core->device->probe->speed_khz == 0)
        return say(self, SWOOP_STEP_PASSED, "%s, running", core->name);
    return say(
        self, SWOOP_STEP_PASSED, "%s, running; SWD at %s", core->name,
        swoop_format_rate(core->device->probe->speed_khz * G_GUINT64_CONSTANT(1000), "Hz").text);
}

static gboolean check_chip(Doctor *self, GError **error)
{
    const SwoopChip *chip = self->board.device.chip;
    if (chip == NULL)
        return say(self, SWOOP_STEP_WARNED, "Swoop does not know this chip, and polls it.");
    if (chip->experimental)
        return say(self, SWOOP_STEP_WARNED, "%s, whose SWO set-up is experimental", chip->name);
    return say(self, SWOOP_STEP_PASSED, "%s", chip->name);
}

static gboolean check_elf(Doctor *self, GError **error)
{
    SwoopBoard *board = &self->board;
    self->is_private = self->elf_failure != NULL;
    if (self->elf_failure != NULL)
        return say(self, SWOOP_STEP_FAILED, "%s", self->elf_failure->message);
    if (swoop_program_image_count(board->program) == 0)
        return say(self, SWOOP_STEP_WARNED,
                   "None was given, so addresses will have no names. Add it with --elf.");
    if (swoop_core_bus_stops(board->core))
        return say(
            self, SWOOP_STEP_WARNED,
            "It was not compared with the flash, which cannot be read while the core sleeps. %s",
            board->device.why_unclocked);
    const SwoopFlashResult *result = swoop_flash_check_result(board->flash);
    for (gint64 end_us = g_get_monotonic_time() + MOST_FLASH_US;
         !result->done && result->mismatch == NULL && swoop_board_is_wanted(board) &&
         g_get_monotonic_time() < end_us;)
        if (!swoop_flash_check_step(board->flash, board->core, SWOOP_FLASH_PIECE_WORDS, error))
            return FALSE;

    if (result->mismatch != NULL) {
        g_autofree char *message = swoop_flash_explain_mismatch(result->mismatch);
        self->is_private = TRUE;
        return say(self, SWOOP_STEP_FAILED, "%s", message);
    }
    if (result->spared)
        return say(self, SWOOP_STEP_WARNED, "%s", board->device.why_flash_is_busy);
    if (result->done && result->compared_bytes < result->total_bytes)
        return say(self, SWOOP_STEP_WARNED,
                   "Only %s of its %s bytes of code could be read from the board. It may be built "
                   "for another chip, or the flash may be protected.",
                   swoop_format_count(result->compared_bytes).text,
                   swoop_format_count(result->total_bytes).text);
    return say(self, SWOOP_STEP_PASSED, "%s%s bytes of code match the flash",
               result->done ? "" : "The first ", swoop_format_count(result->compared_bytes).text);
}

static gboolean check_clock(Doctor *self, GError **error)
{
    SwoopCore *core = self->board.core;
    guint64 given_hz = self->board.config->clock_hz;
    g_autoptr(GError) failure = NULL;
    if (swoop_core_bus_stops(core))
        return say(self, SWOOP_STEP_WARNED,
                   "It cannot be measured, since it stops while the core sleeps.");
    if (!swoop_trace_start_counter(core, &failure) ||
        !swoop_clock_measure(core, &self->clock_hz, &failure))
        return bear(self, SWOOP_PROBE_ERROR_NO_SWO, SWOOP_STEP_WARNED, failure, error);
    if (given_hz != 0 && fabs((double)self->clock_hz / given_hz - 1) > CLOCK_TOLERANCE)
        return say(
            self, SWOOP_STEP_FAILED, "The core runs at %s, but --clock says %s. Leave --clock out.",
            swoop_format_rate(self->clock_hz, "Hz").text, swoop_format_rate(given_hz, "Hz").text);
    return say(self, SWOOP_STEP_PASSED, "The core runs at %s",
               swoop_format_rate(self->clock_hz, "Hz").text);
}

static gboolean try_swo(Doctor *self, SwoopTraceSetup *setup, double *received, GError **error)
{
    SwoopBoard *board = &self->board;
    if (!swoop_swo_may_shift_grid(board, &setup->shifts_grid, error))
        return FALSE;
    g_autoptr(SwoopSwoLink) link = swoop_swo_link_open(board, setup, NULL, error);
    if (link == NULL)
        return FALSE;
    SwoopSlice slice = {0};
    double samples = 0, expected = 0;
    for (gint64 end_us = g_get_monotonic_time() + TRIAL_US;
         !swoop_swo_link_has_ended(link) && slice.trouble == SWOOP_SWO_GOOD &&
         (slice.verdict != SWOOP_SWO_GOOD || g_get_monotonic_time() < end_us);) {
        if (!swoop_swo_link_read(link, &slice, error))
            return FALSE;
        samples += slice.traffic.samples;
        expected += slice.expected;
    }
    *received = samples / MAX(expected, 1);
    if (!swoop_swo_link_stop(link, error))
        return FALSE;
    if (slice.trouble == SWOOP_SWO_GOOD)
        return TRUE;
    guint32 clock_hz = 0;
    if (board->config->clock_hz == 0 || swoop_swo_find_new_clock(board, setup, &clock_hz, error))
        swoop_swo_explain(board, setup, slice.trouble, clock_hz, error);
    return FALSE;
}

/* Where SWO is wired and expected, its absence is what the user came to have explained. A chip or
 * a probe that has none is merely polled. */
static SwoopStepResult swo_failure(const Doctor *self)
{
    gboolean possible =
        swoop_trace_check_path(self->board.core, NULL) && !swoop_core_bus_stops(self->board.core) &&
        (swoop_trace_has_recipe(self->board.core) || self->board.config->claim_swo_pin);
    return mode_has(self, SWOOP_TRAIT_SWO) || (possible && !mode_has(self, SWOOP_TRAIT_HOST_PACED))
               ? SWOOP_STEP_FAILED
               : SWOOP_STEP_WARNED;
}

static gboolean check_swo(Doctor *self, GError **error)
{
    SwoopCore *core = self->board.core;
    SwoopTraceSetup setup = swoop_board_trace_setup(&self->board);
    if (setup.clock_hz == 0)
        setup.clock_hz = self->clock_hz;
    guint mark = swoop_core_mark(core);
    double received = 0;
    g_autoptr(GError) failure = NULL;
    self->swo_works = try_swo(self, &setup, &received, &failure);
    if (!self->swo_works)
        return bear(self, SWOOP_PROBE_ERROR_NO_SWO, swo_failure(self), failure, error) &&
               swoop_core_undo(core, mark, error);
    if (!swoop_core_undo(core, mark, error))
        return FALSE;
    if (!swoop_board_is_wanted(&self->board))
        return TRUE;

    if (!setup.shifts_grid && swoop_config_lets_swo_yield(self->board.config))
        return say(
            self, SWOOP_STEP_PASSED,
            "%s, for events. The samples are polled, since the cycle counter that would pace "
            "them is in use",
            swoop_format_rate(setup.baud, "baud").text);
    g_autofree char *aliasing = swoop_swo_explain_aliasing(&self->board, &setup);
    if (aliasing != NULL)
        return say(self, SWOOP_STEP_WARNED, "%s", aliasing);
    return say(self, received >= ENOUGH_RECEIVED ? SWOOP_STEP_PASSED : SWOOP_STEP_WARNED,
               "%s, every %u cycles; %s of the samples arrived%s",
               swoop_format_rate(setup.baud, "baud").text, setup.interval_cycles,
               swoop_format_share(MIN(received, 1), 0).text,
               received >= ENOUGH_RECEIVED ? "" : ". Sample less often (--interval).");
}

static gboolean check_polling(Doctor *self, GError **error)
{
    SwoopStepResult lack =
        mode_has(self, SWOOP_TRAIT_HALTS) || (self->swo_works && !mode_has(self, SWOOP_TRAIT_POLLS))
            ? SWOOP_STEP_WARNED
            : SWOOP_STEP_FAILED;
    g_autoptr(GError) failure = NULL;
    g_autoptr(SwoopPoller) poller = swoop_board_new_poller(&self->board, &failure);
    if (poller == NULL)
        return bear(self, SWOOP_PROBE_ERROR_UNSUPPORTED, lack, failure, error);

    guint64 samples = 0;
    guint32 first = 0;
    gboolean moved = FALSE;
    gint64 began_us = g_get_monotonic_time();
    while (g_get_monotonic_time() - began_us < TRIAL_US) {
        SwoopBurst burst;
        if (!swoop_poller_read(poller, G_MAXUINT, &burst, error))
            return FALSE;
        for (guint i = 0; i < burst.count; i++) {
            if (burst.pcs[i] == SWOOP_PC_UNAVAILABLE)
                continue;
            first = samples++ == 0 ? burst.pcs[i] : first;
            moved |= burst.pcs[i] != first;
        }
    }
    if (samples == 0)
        return say(self, lack,
                   "The core's PC cannot be read: it is halted, or runs secure code that may not "
                   "be sampled.");
    if (!moved)
        return say(self, SWOOP_STEP_WARNED, "The PC never changed: the core is %s.",
                   first == SWOOP_PC_SLEEP ? "asleep all the time" : "stuck in a loop");
    return say(
        self, SWOOP_STEP_PASSED, "%s samples/s",
        swoop_format_count(samples * G_USEC_PER_SEC / (g_get_monotonic_time() - began_us)).text);
}

static gboolean check_timing(Doctor *self, GError **error)
{
    SwoopBoard *board = &self->board;
    SwoopFreeComparators free = {0};
    SwoopTraceSetup setup = swoop_board_trace_setup(board);
    setup.clock_hz = setup.clock_hz != 0 ? setup.clock_hz : self->clock_hz;
    if (swoop_board_timing_methods(board, self->swo_works).comparators &&
        (!swoop_comparators_find_free(board->core, &free, error) ||
         (free.for_code != 0 &&
          !swoop_match_check(board->core, &setup, g_bit_nth_msf(free.for_code, -1), &board->matches,
                             error))))
        return FALSE;
    g_autofree char *ways =
        swoop_board_explain_timing(board, swoop_board_timing_methods(board, self->swo_works));
    return say(self, board->matches == SWOOP_MATCHES_FAIL ? SWOOP_STEP_WARNED : SWOOP_STEP_PASSED,
               "%s", ways);
}

/* One halt, and only for a user who has asked for halts. */
static gboolean check_halting(Doctor *self, GError **error)
{
    if (!mode_has(self, SWOOP_TRAIT_HALTS))
        return TRUE;
    SwoopCore *core = self->board.core;
    SwoopHalt halt;
    swoop_signals_hold();
    gboolean done =
        swoop_halt_begin(&halt, core, error) && swoop_halt_end(&halt, core, NULL, 0, error);
    swoop_halt_release(core, NULL);
    swoop_signals_release();
    if (done && !halt.taken)
        return say(self, SWOOP_STEP_FAILED,
                   "The core does not halt. It may run secure code that may not be debugged.");
    return done && say(self, SWOOP_STEP_PASSED, "Reading the registers halts the core for %s. %s",
                       swoop_format_time((halt.ended_us - halt.began_us) * 1000).text,
                       SWOOP_STACKS_CAUTION);
}

/* A step that returns FALSE ends the check, and its error is its result. */
static const struct {
    const char *title;
    gboolean (*check)(Doctor *self, GError **error);
} steps[] = {
    {"Probe", check_probe},     {"Target", check_target}, {"Chip", check_chip},
    {"ELF", check_elf},         {"Clock", check_clock},   {"SWO", check_swo},
    {"Polling", check_polling}, {"Timing", check_timing}, {"Halting", check_halting},
};

static void run_steps(Doctor *self)
{
    g_autoptr(GError) error = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(steps) && swoop_board_is_wanted(&self->board); i++) {
        self->title = steps[i].title;
        self->is_private = FALSE;
        if (!steps[i].check(self, &error)) {
            say(self, SWOOP_STEP_FAILED, "%s", error->message);
            break;
        }
    }
    self->title = "Clean-up";
    g_clear_error(&error);
    if (self->board.core != NULL && !swoop_device_restore(&self->board.device, &error))
        say(self, SWOOP_STEP_FAILED, "The set-up could not be undone; a power cycle clears it. %s",
            error->message);
}

gboolean swoop_doctor_run(const SwoopConfig *config, const char *log_path, gboolean logs_all,
                          SwoopStepFunc on_step, gpointer user_data, GCancellable *stop)
{
    Doctor self = {{config, NULL, stop}, on_step, user_data, .logs_all = logs_all, .title = "Log"};
    g_autoptr(GError) refusal = NULL;
    if (log_path != NULL && swoop_output_is_taken(log_path) &&
        !swoop_output_check(log_path, config->force, &refusal)) {
        say(&self, SWOOP_STEP_FAILED, "%s", refusal->message);
        return FALSE;
    }
    if (log_path != NULL && (self.log = g_fopen(log_path, config->force ? "we" : "wxe")) == NULL) {
        int code = errno;
        say(&self, SWOOP_STEP_FAILED, "Cannot write %s: %s. Choose another name%s.", log_path,
            g_strerror(code), code == EEXIST ? ", or replace it with --force" : "");
        return FALSE;
    }
    if (self.log != NULL) {
        fprintf(self.log, "# Swoop %s\n", SWOOP_VERSION);
        swoop_probe_set_log(self.log, logs_all ? NULL : swoop_chip_may_hold_firmware);
    }

    /* A bad ELF is reported in its turn, so that it does not hide the steps before it. */
    self.board.program = swoop_config_load_program(config, &self.elf_failure);
    if (self.board.program == NULL)
        self.board.program = swoop_program_new();
    run_steps(&self);
    swoop_board_clear(&self.board);
    swoop_program_unref(self.board.program);
    g_clear_error(&self.elf_failure);

    if (self.log != NULL) {
        swoop_probe_set_log(NULL, NULL);
        gboolean written = ferror(self.log) == 0;
        written &= fclose(g_steal_pointer(&self.log)) == 0;
        self.title = "Log";
        if (!written)
            say(&self, SWOOP_STEP_FAILED, "%s is incomplete. Check the disk's free space.",
                log_path);
    }
    return !self.failed && !g_cancellable_is_cancelled(stop);
}

char *swoop_doctor_replay(const char *log_path, GError **error)
{
    g_autofree char *name = g_filename_display_name(log_path), *bytes = NULL;
    GStatBuf info;
    gsize size;
    if (g_stat(log_path, &info) == 0 && (!S_ISREG(info.st_mode) || info.st_size > MOST_LOG_BYTES)) {
        swoop_fail(error, SWOOP_ERROR_FAILED,
                   "%s is no log: that is a plain file of at most 256 MiB.", name);
        return NULL;
    }
    if (!g_file_get_contents(log_path, &bytes, &size, error))
        return NULL;
    g_autofree char *text = swoop_tidy_text(bytes, size);
    SwoopReplayed replayed;
    if (!swoop_probe_replay(text, &replayed, error)) {
        g_prefix_error(error, "%s: ", name);
        return NULL;
    }
    return g_strdup_printf("The driver did as the log says: %s calls%s%s, of which %s failed.\n",
                           swoop_format_count(replayed.calls).text,
                           replayed.probe[0] != '\0' ? " to the " : "", replayed.probe,
                           swoop_format_count(replayed.failures).text);
}
