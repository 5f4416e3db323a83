/* The dialogue with Zephyr's shell, which the linker puts in place of the link. An input says which
 * commands get the answer to another question, and then which answers to spoil.
 */
#include <errno.h>

#include "capture/source.h"
#include "capture/stream/connection.h"
#include "fuzz/faults.h"

#define DURATION_S 3
#define LONGEST_S 600 /* by the faked clock */
#define WAKE_US 100000
#define ENDLESS 0x80
#define DUMP "Perf buf length 3\r\n0000000000000002\r\n0000000008000200\r\n0000000008000300\r\n"

static const struct {
    const char *command, *text;
} answers[] = {
    {"perf info", "Perf buf: 0/2048\r\n"},
    {"perf record", "Enabled perf\r\nPerf done!\r\n"},
    {"perf printbuf", DUMP},
    {"perf clear", "Perf buffer cleared\r\n"},
    {NULL, ""},
    {NULL, "Perf is running\r\nPerf buf: 9/2048\r\n"},
    {NULL, "Perf buf: 18446744073709551615/18446744073709551615 (full)\r\n"},
    {NULL, "Perf buffer is full\r\n"},
    {NULL, "Enabled perf\r\n"},
    {NULL, "Enabled perf\r\nPerf buf overflow!\r\n"},
    {NULL, "Perf buf length 18446744073709551615\r\n"},
    {NULL, "Perf buf length 9\r\n0000000000000001\r\n"},
    {NULL, "0000000008000200\r\n"},
    {NULL, "*** Booting Zephyr OS ***\r\n"},
    {NULL, "perf: command not found\r\n"},
    {NULL, "record: wrong parameter count\r\n"},
};

static struct {
    FuzzInput script;
    guint choice; /* 0 for the right answer. An endless one is also given unasked. */
    GString *unread;
    gboolean gone;
    guint dumps;
    gint64 began_us;
} shell;

__typeof__(swoop_connection_open) __wrap_swoop_connection_open;
__typeof__(swoop_connection_write) __wrap_swoop_connection_write;
__typeof__(swoop_read_briefly) __wrap_swoop_read_briefly;

SwoopConnection *__wrap_swoop_connection_open(const char *spec, guint64 baud, gboolean writable,
                                              GCancellable *stop, GError **error)
{
    return g_memdup2(&(SwoopConnection){-1, spec}, sizeof(SwoopConnection));
}

static void say(const char *text)
{
    guint8 bytes[256];
    gsize size = g_strlcpy((char *)bytes, text, sizeof bytes);
    shell.gone = faults_apply(bytes, &size, sizeof bytes) > 0 || shell.gone;
    g_string_append_len(shell.unread, (char *)bytes, (gssize)size);
}

gboolean __wrap_swoop_connection_write(SwoopConnection *self, const char *text)
{
    if (!(shell.choice & ENDLESS))
        shell.choice = fuzz_number(&shell.script, 1);
    shell.dumps += g_str_has_prefix(text, "perf printbuf");
    guint index = shell.choice % G_N_ELEMENTS(answers);
    while (shell.choice == 0 && !g_str_has_prefix(text, answers[index].command))
        index++;
    say(answers[index].text);
    return !shell.gone;
}

gssize __wrap_swoop_read_briefly(int fd, guint8 *buffer, gsize size)
{
    g_usleep(WAKE_US);
    g_assert_cmpint(g_get_monotonic_time() - shell.began_us, <, LONGEST_S * G_TIME_SPAN_SECOND);
    if (shell.choice & ENDLESS)
        say(answers[shell.choice % G_N_ELEMENTS(answers)].text);
    size = MIN(size, shell.unread->len);
    memcpy(buffer, shell.unread->str, size);
    g_string_erase(shell.unread, 0, (gssize)size);
    errno = EAGAIN;
    return size > 0 || shell.gone ? (gssize)size : -1;
}

static void run_shell(const FuzzTarget *self, FuzzInput input)
{
    guint variant = fuzz_number(&input, 1);
    gboolean spoilt = input.size > 0;
    shell = (__typeof__(shell)){fuzz_part(&input, variant % 16), .unread = g_string_new(NULL),
                                .began_us = g_get_monotonic_time()};
    faults_start(input);

    g_autoptr(SwoopControl) control = swoop_control_new();
    SwoopConfig config = {.stream = "fake",
                          .duration_ns = DURATION_S * SWOOP_NS_PER_S,
                          .rate_hz = (guint64[]){0, 1, 5000, G_MAXUINT64}[variant >> 6],
                          .target_thread = variant & 32 ? "0x20000000" : NULL,
                          .control = control};
    g_autoptr(SwoopSourceQueue) queue = swoop_source_queue_new(TRUE, config.duration_ns);
    g_autoptr(GError) error = NULL;
    gboolean done = swoop_source_zephyr(&config, fuzz_program(), queue, &error);
    g_assert_true(done ? error == NULL : error != NULL);
    g_assert_true(spoilt || (done && shell.dumps > 1));
    g_string_free(shell.unread, TRUE);
}

const FuzzTarget fuzz_zephyr_shell = {"zephyr-shell", run_shell, fuzz_seed_edits, 500};
