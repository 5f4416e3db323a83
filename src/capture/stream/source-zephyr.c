/* Drives Zephyr's `perf` shell command: record, print, and again. All that the shell says goes to
 * the queue, where it is read like a terminal's log. */
#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "capture/source.h"
#include "capture/stream/connection.h"
#include "elf/image/data.h"
#include "import/format.h"
#include "import/zephyr/zephyr-text.h"
#include "model/records/warning.h"

#define DEFAULT_BAUD 115200
#define DEFAULT_RATE_HZ 99 /* out of step with work that runs every so many milliseconds */
#define USUAL_TICK_HZ 10000
#define MAX_RATE_HZ 1000000
#define DEFAULT_CAPACITY 2048
#define USUAL_SAMPLE_WORDS 9
#define FILL 0.8

/* A recording cannot be stopped, so this is how long a stop may take. */
#define FIRST_BATCH_MS 500
#define LONGEST_BATCH_MS 2000
#define FEWEST_SAMPLES 10

#define REPLY_MS 4000
#define RETRY_MS 250
#define PATIENCE_AFTER_STOP_MS 8000
#define PATIENCE_AFTER_DURATION_S 120 /* a large buffer is slow to print */

#define BIT(kind) (1U << SWOOP_ZEPHYR_##kind)
#define NO_COMMAND (1U << 29)
#define BAD_USAGE (1U << 30)
#define BOOTED (1U << 31)

typedef struct {
    const SwoopConfig *config;
    SwoopSourceQueue *queue;
    SwoopConnection *connection;
    SwoopLines *lines;
    guint64 thread;
    guint64 default_hz;

    guint seen; /* the kinds of line that have come since the last command */
    guint64 used, capacity, length, words;
    double words_per_tick;
    guint batches;
    gint64 give_up_us;
    gboolean lost, has_dump;
} Shell;

static guint classify_text(const char *text)
{
    if (strstr(text, ": command not found") != NULL)
        return NO_COMMAND;
    if (strstr(text, "wrong parameter count") != NULL ||
        strstr(text, "unknown parameter") != NULL || strstr(text, "Subcommands:") != NULL)
        return BAD_USAGE;
    return strstr(text, "*** Booting ") != NULL ? BOOTED : 0;
}

static void on_said(const SwoopZephyrLine *said, gpointer data)
{
    Shell *self = data;
    self->seen |= 1U << said->kind;
    self->words += said->kind == SWOOP_ZEPHYR_WORD;
    if (said->kind == SWOOP_ZEPHYR_LENGTH) {
        self->length = said->numbers[0];
        self->words = 0;
        self->has_dump = TRUE;
    } else if (said->kind == SWOOP_ZEPHYR_INFO) {
        self->used = said->numbers[0] + said->numbers[2];
        self->capacity = MAX(said->numbers[1], 1);
    } else if (said->kind == SWOOP_ZEPHYR_OTHER) {
        self->seen |= classify_text(said->text);
    }
}

static gboolean is_over(Shell *self)
{
    gint64 now_us = g_get_monotonic_time();
    gint64 patience_us = self->batches > 0 ? PATIENCE_AFTER_STOP_MS * 1000 : 0;
    if (g_cancellable_is_cancelled(swoop_source_queue_stop(self->queue)))
        self->give_up_us = MIN(self->give_up_us, now_us + patience_us);
    return self->lost || now_us >= self->give_up_us;
}

/* Returns those of the `wanted` kinds that have come. */
static guint await(Shell *self, guint wanted, gint64 timeout_ms)
{
    gint64 until_us = g_get_monotonic_time() + timeout_ms * 1000;
    while ((self->seen & wanted) == 0 && !is_over(self) && g_get_monotonic_time() < until_us) {
        guint8 bytes[4096];
        gssize count = swoop_read_briefly(self->connection->fd, bytes, sizeof bytes);
        self->lost = count == 0 || (count < 0 && errno != EAGAIN);
        if (count > 0) {
            swoop_source_queue_bytes(self->queue, g_bytes_new(bytes, count));
            swoop_lines_push(self->lines, bytes, count, NULL); /* the reader reports it */
        }
    }
    return self->seen & wanted;
}

static guint ask(Shell *self, const char *command, guint wanted)
{
    g_autofree char *line = g_strconcat(command, "\r\n", NULL);
    self->seen = 0;
    if (!is_over(self) && !swoop_connection_write(self->connection, line))
        self->lost = TRUE;
    return await(self, wanted, REPLY_MS);
}

static gboolean fail(const Shell *self, GError **error, const char *problem)
{
    return swoop_fail(error, SWOOP_ERROR_FAILED, "%s: %s", self->connection->name, problem);
}

/* The first try may be spoilt by what someone left half typed. Early firmware has no `info`. */
static gboolean greet(Shell *self, GError **error)
{
    guint reply = 0;
    for (int tries = 0; tries < 2 && (reply & ~NO_COMMAND) == 0; tries++)
        reply = ask(self, "perf info", BIT(INFO) | NO_COMMAND | BAD_USAGE);
    if (reply == NO_COMMAND)
        return fail(self, error,
                    "The shell has no perf command. Build with CONFIG_PROFILING=y and "
                    "CONFIG_PROFILING_PERF=y.");
    if (reply == 0)
        return fail(self, error,
                    "No Zephyr shell answers. Check the port and --baud, that the firmware runs, "
                    "and that it has CONFIG_SHELL=y.");

    /* What an earlier recording left is of another time, and perhaps of another thread. */
    gboolean stale = self->used > 0 || (self->seen & BIT(RUNNING));
    while (stale && swoop_source_queue_is_wanted(self->queue) &&
           ask(self, "perf clear", BIT(CLEARED) | BIT(RUNNING)) == BIT(RUNNING))
        await(self, 0, RETRY_MS);
    return TRUE;
}

static guint64 rate_of(const Shell *self)
{
    guint64 asked_hz = swoop_control_asked_rate(self->config->control);
    guint64 rate_hz = asked_hz > 0 ? asked_hz : self->config->rate_hz;
    return rate_hz > 0 ? MIN(rate_hz, MAX_RATE_HZ) : self->default_hz;
}

static gint64 batch_ms(const Shell *self, guint64 rate_hz)
{
    const SwoopConfig *config = self->config;
    double fitting_ms = FILL * self->capacity / self->words_per_tick / rate_hz * 1000;
    gint64 longest_ms = MAX(self->batches > 0 ? LONGEST_BATCH_MS : FIRST_BATCH_MS,
                            FEWEST_SAMPLES * 1000 / (gint64)rate_hz);
    gint64 ms = config->batch_ns > 0 ? config->batch_ns / SWOOP_NS_PER_MS
                                     : (gint64)MIN(fitting_ms, (double)longest_ms);
    if (config->duration_ns > 0)
        ms = MIN(ms,
                 (config->duration_ns - swoop_source_queue_time_ns(self->queue)) / SWOOP_NS_PER_MS +
                     1);
    return CLAMP(ms, 1, G_MAXINT32);
}

/* An emulated target's clock may be slow, so it is asked before it is given up. */
static guint await_end(Shell *self, gint64 ms)
{
    const guint ends = BIT(DONE) | BIT(OVERFLOW) | BOOTED;
    guint end = await(self, ends, ms + REPLY_MS);
    while (end == 0 && ask(self, "perf info", BIT(INFO) | BAD_USAGE | ends) != 0)
        end = self->seen & (BIT(RUNNING) | ends) ? await(self, ends, REPLY_MS) : BIT(DONE);
    return end;
}

static gboolean print(Shell *self)
{
    /* The last line of a recording is printed just before it counts as ended. */
    guint reply;
    while ((reply = ask(self, "perf printbuf", BIT(LENGTH) | BIT(RUNNING))) == BIT(RUNNING))
        await(self, 0, RETRY_MS);
    do
        self->seen = 0;
    while (reply != 0 && self->words < self->length && await(self, BIT(WORD), REPLY_MS) != 0);
    return reply != 0;
}

static gboolean give_up(Shell *self, GError **error)
{
    gboolean stopped = !self->lost && is_over(self);
    const char *why = self->lost
                          ? "The recording ended early: the connection to the shell was lost."
                      : stopped ? "The last batch is left out: the target had not finished it."
                                : "The recording ended early: the shell stopped answering.";
    if (!self->has_dump)
        return fail(self, error, why);
    swoop_source_queue_warning(self->queue,
                               stopped ? SWOOP_WARNING_TRUNCATED : SWOOP_WARNING_PROBE_LOST, why);
    return FALSE;
}

static gboolean run_batch(Shell *self, GError **error)
{
    guint64 rate_hz = rate_of(self);
    gint64 ms = batch_ms(self, rate_hz), began_us = g_get_monotonic_time();
    g_autoptr(GString) command = g_string_new(NULL);
    g_string_printf(command, "perf record %" G_GINT64_FORMAT " %" G_GUINT64_FORMAT, ms, rate_hz);
    if (self->thread != 0)
        g_string_append_printf(command, " 0x%" G_GINT64_MODIFIER "x", self->thread);

    self->batches++;
    guint reply =
        ask(self, command->str, BIT(ENABLED) | BIT(RUNNING) | BIT(FULL) | BAD_USAGE | BOOTED);
    if (reply == BAD_USAGE)
        return fail(self, error,
                    self->thread != 0
                        ? "This version of Zephyr cannot sample one thread. Leave the thread out."
                        : "The shell's perf command does not take “record MILLISECONDS HZ”.");
    if (reply == BIT(FULL))
        return ask(self, "perf clear", BIT(CLEARED) | BAD_USAGE) == BIT(CLEARED) ||
               fail(self, error,
                    "The perf buffer is full, and cannot be cleared. Reset the target.");
    if (reply == BIT(RUNNING))
        return await(self, 0, RETRY_MS) == 0;

    guint end = reply != 0 ? await_end(self, ms) : 0;
    if (end & BOOTED) {
        swoop_source_queue_break(self->queue, SWOOP_MARK_RESET);
        swoop_source_queue_warning(
            self->queue, SWOOP_WARNING_TARGET_RESET,
            "The target restarted, and the batch that it was recording is lost.");
        return await(self, 0, RETRY_MS) == 0;
    }
    if (end == 0 || !print(self))
        return give_up(self, error);

    double ticks = MAX((double)ms * rate_hz / 1000, 1);
    self->words_per_tick = end & BIT(OVERFLOW)
                               ? MIN(self->words_per_tick * 2, 1e6)
                               : MAX(self->length / ticks, self->words_per_tick / 2 + 1);
    swoop_control_report_rates(self->config->control, rate_hz, MAX(rate_hz, USUAL_TICK_HZ),
                               ticks * 1e6 / MAX(g_get_monotonic_time() - began_us, 1));
    return !self->lost || give_up(self, error);
}

/* The kernel rounds the timer's period up to whole ticks, so on a slow tick 99 Hz would halve. */
static guint64 default_rate(const SwoopProgram *program)
{
    guint64 tick_hz;
    gboolean slow =
        swoop_program_find_constant(program, "CONFIG_SYS_CLOCK_TICKS_PER_SEC", &tick_hz) &&
        tick_hz > 0 && tick_hz < 4 * DEFAULT_RATE_HZ;
    return slow ? tick_hz : DEFAULT_RATE_HZ;
}

static gboolean find_thread(const char *text, SwoopProgram *program, guint64 *address,
                            GError **error)
{
    const char *end = text;
    if (text == NULL || swoop_program_find_symbol(program, text, address, NULL) ||
        (swoop_read_hex(&end, address) >= 4 && *end == '\0'))
        return TRUE;
    return swoop_refuse(
        error,
        "“%s” is neither an address nor a variable of the ELF. Give the thread's struct "
        "k_thread, such as z_main_thread, or an address from `kernel thread list`.",
        text);
}

gboolean swoop_source_zephyr(const SwoopConfig *config, SwoopProgram *program,
                             SwoopSourceQueue *queue, GError **error)
{
    Shell self = {config, queue, .default_hz = default_rate(program), .capacity = DEFAULT_CAPACITY,
                  .words_per_tick = USUAL_SAMPLE_WORDS};
    if (!find_thread(config->target_thread, program, &self.thread, error))
        return FALSE;
    g_autoptr(SwoopConnection) connection = self.connection =
        swoop_connection_open(config->stream, config->baud > 0 ? config->baud : DEFAULT_BAUD, TRUE,
                              swoop_source_queue_stop(queue), error);
    if (connection == NULL)
        return FALSE;
    g_autoptr(SwoopZephyrParser) parser = swoop_zephyr_parser_new(on_said, &self);
    g_autoptr(SwoopLines) lines = self.lines = swoop_lines_new(swoop_zephyr_parser_push, parser);

    SwoopSettings settings = {.baud = connection->baud};
    g_strlcpy(settings.mode, swoop_format_zephyr.id, sizeof settings.mode);
    swoop_copy_text(settings.source, sizeof settings.source, connection->name);
    swoop_source_queue_settings(queue, &settings);
    self.give_up_us = config->duration_ns > 0
                          ? g_get_monotonic_time() + config->duration_ns / 1000 +
                                PATIENCE_AFTER_DURATION_S * G_TIME_SPAN_SECOND
                          : G_MAXINT64;
    if (!greet(&self, error))
        return FALSE;

    guint64 rate_hz = rate_of(&self);
    swoop_control_report_rates(config->control, rate_hz, MAX(rate_hz, USUAL_TICK_HZ), 0);
    g_autoptr(GError) failure = NULL;
    while (run_batch(&self, &failure) && swoop_source_queue_is_wanted(queue))
        continue;
    return swoop_pass_on(error, failure);
}
