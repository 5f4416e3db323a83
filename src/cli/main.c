#include <glib-unix.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "capture/stacks/signal-hold.h"
#include "cli/cli.h"
#include "cli/keyboard.h"

/* A second Ctrl-C sooner than this is an impatient finger, not a wish to skip the clean-up. */
#define PATIENCE_US (3 * G_USEC_PER_SEC)

#define QUERY (SWOOP_TAKES_IMAGE | SWOOP_TAKES_RANGE | SWOOP_TAKES_IDLE | SWOOP_TAKES_FORMAT)

static const SwoopCommand commands[] = {
    {"probes", "", "List the debug probes that are plugged in", 0, SWOOP_TAKES_FORMAT,
     swoop_cli_probes},
    {"doctor", "", "Check the probe, the target, the ELF and SWO, step by step", 0,
     SWOOP_TAKES_IMAGE | SWOOP_TAKES_LIVE | SWOOP_TAKES_LOG, swoop_cli_doctor},
    {"record", "", "Record until --duration or Ctrl-C, then print the profile", 0,
     QUERY | SWOOP_TAKES_ROWS | SWOOP_TAKES_LIMIT | SWOOP_TAKES_LIVE | SWOOP_TAKES_SESSION |
         SWOOP_TAKES_DEADLINES,
     swoop_cli_record},
    {"inspect", "", "Say whether the board has crashed, and if so where and why", 0,
     SWOOP_TAKES_IMAGE | SWOOP_TAKES_LIVE | SWOOP_TAKES_SESSION | SWOOP_TAKES_FORMAT,
     swoop_cli_inspect},
    {"import", "FILE -o FILE.swoop", "Turn a capture into a session", 1,
     SWOOP_TAKES_IMAGE | SWOOP_TAKES_SESSION | SWOOP_TAKES_IDLE | SWOOP_TAKES_DEADLINES,
     swoop_cli_import},
    {"report", "FILE", "Print the profile of a session or a capture (- is standard input)", 1,
     QUERY | SWOOP_TAKES_ROWS | SWOOP_TAKES_LIMIT, swoop_cli_report},
    {"annotate", "FILE FUNCTION", "Print a function's source or instructions with their samples", 2,
     QUERY | SWOOP_TAKES_ASM, swoop_cli_annotate},
    {"events", "FILE", "Print how often handlers, functions and threads ran, and for how long", 1,
     QUERY | SWOOP_TAKES_LIMIT | SWOOP_TAKES_DEADLINES | SWOOP_TAKES_RUNS, swoop_cli_events},
    {"variables", "FILE", "Print the watched variables, or the values of one", 1,
     QUERY | SWOOP_TAKES_LIMIT | SWOOP_TAKES_VALUES, swoop_cli_variables},
    {"stack-use", "FILE", "Print how much of each stack was used", 1, QUERY | SWOOP_TAKES_LIMIT,
     swoop_cli_stack_use},
    {"faults", "FILE", "Print a session's faults, with their backtraces and what led up to them", 1,
     SWOOP_TAKES_IMAGE | SWOOP_TAKES_RANGE | SWOOP_TAKES_FORMAT, swoop_cli_faults},
    {"sources", "FILE.swoop", "List the source files that a session holds", 1, SWOOP_TAKES_FORMAT,
     swoop_cli_sources},
    {"export", "FILE --to FORMAT -o OUT", "Write a profile in another tool's format", 1,
     SWOOP_TAKES_IMAGE | SWOOP_TAKES_RANGE | SWOOP_TAKES_IDLE | SWOOP_TAKES_EXPORT,
     swoop_cli_export},
    {"diff", "OLD [NEW]", "Compare two sessions, or two ranges of one, function by function", 2,
     QUERY | SWOOP_TAKES_LIMIT | SWOOP_TAKES_BASELINE | SWOOP_TAKES_GRAPH | SWOOP_TAKES_DEADLINES,
     swoop_cli_diff, 1},
    {"check", "FILE", "Exit with 3 if the load, a function, a run or a stack is above its limit", 1,
     QUERY | SWOOP_TAKES_BASELINE | SWOOP_TAKES_LIMITS, swoop_cli_check},
};

typedef struct {
    const SwoopCommand *command;
    SwoopRequest request;
    GMainLoop *loop;
    SwoopExit status;
    gint64 stopped_us;
} Job;

static void print_usage(FILE *out)
{
    fputs("Usage: swoop-cli COMMAND [OPTION...]\n\n"
          "Shows where a Cortex-M spends its cycles.\n\nCommands:\n",
          out);
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\nExamples:\n"
          "  swoop-cli record --elf app.elf -o run.swoop\n"
          "  swoop-cli record --probe demo --duration 5s\n"
          "  swoop-cli report run.swoop --by line\n\n"
          "swoop-cli COMMAND --help lists a command's options, and --version gives the version.\n",
          out);
}

static gboolean quit_loop(gpointer loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_REMOVE;
}

static gpointer run_job(gpointer data)
{
    Job *job = data;
    g_autoptr(GError) error = NULL;
    job->status = job->command->run(&job->request, &error);
    if (error != NULL)
        fprintf(stderr, "swoop-cli: %s\n", error->message);
    if (error != NULL && error->domain == G_OPTION_ERROR)
        job->status = SWOOP_EXIT_USAGE;
    g_idle_add(quit_loop, job->loop);
    return NULL;
}

static gboolean on_signal(gpointer data)
{
    Job *job = data;
    if (job->stopped_us == 0)
        job->stopped_us = g_get_monotonic_time();
    if (g_get_monotonic_time() - job->stopped_us > PATIENCE_US) {
        swoop_keys_release();
        _exit(SWOOP_EXIT_FAILED);
    }
    g_cancellable_cancel(job->request.stop);
    return G_SOURCE_CONTINUE;
}

/* The command blocks, so it runs beside a loop that turns signals into a request to stop. */
static SwoopExit run(Job *job)
{
    job->loop = g_main_loop_new(NULL, FALSE);
    g_unix_signal_add(SIGINT, on_signal, job);
    g_unix_signal_add(SIGTERM, on_signal, job);
    swoop_signals_redirect();
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* unless under nohup */
        g_unix_signal_add(SIGHUP, on_signal, job);

    GThread *thread = g_thread_new("swoop-command", run_job, job);
    g_main_loop_run(job->loop);
    g_thread_join(thread);
    g_main_loop_unref(job->loop);
    return job->status;
}

int main(int argc, char **argv)
{
    if (setlocale(LC_CTYPE, "") == NULL || !g_get_charset(NULL))
        setlocale(LC_CTYPE, "C.UTF-8");

    /* Dying of a closed pipe or a file size limit would leave the target set up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    const char *word = argc > 1 ? argv[1] : "";
    if (g_str_equal(word, "--version"))
        return puts("swoop-cli " SWOOP_VERSION) < 0;
    if (g_str_equal(word, "--help") || g_str_equal(word, "-h") || g_str_equal(word, "help")) {
        print_usage(stdout);
        return SWOOP_EXIT_DONE;
    }

    Job job = {0};
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(commands[i].name, word))
            job.command = &commands[i];
    if (job.command == NULL) {
        if (argc > 1)
            fprintf(stderr, "swoop-cli: “%s” is not a command.\n\n", word);
        print_usage(stderr);
        return SWOOP_EXIT_USAGE;
    }

    g_autoptr(GError) error = NULL;
    SwoopExit status = SWOOP_EXIT_USAGE;
    if (swoop_request_parse(&job.request, job.command, argv + 1, &error))
        status = job.request.help ? SWOOP_EXIT_DONE : run(&job);
    else
        fprintf(stderr, "swoop-cli: %s\nSee swoop-cli %s --help.\n", error->message, word);
    swoop_request_clear(&job.request);
    return status;
}
