/* Reading a command's input, and printing its results. */
#include <errno.h>
#include <stdio.h>

#include "capture/baseline.h"
#include "cli/cli.h"
#include "cli/terminal.h"
#include "model/file/session-file.h"

static void show_progress(double fraction, gpointer terminal)
{
    g_autofree char *text =
        fraction >= 0 ? g_strdup_printf("Reading… %d%%  (Ctrl-C cancels)\n", (int)(fraction * 100))
                      : g_strdup("Reading…  (Ctrl-C cancels)\n");
    swoop_terminal_draw(terminal, text);
}

SwoopSession *swoop_cli_load(const SwoopRequest *request, GError **error)
{
    SwoopTerminal terminal = {0};
    SwoopObserver observer = {.progressed = show_progress, .user_data = &terminal};
    SwoopSession *session = swoop_capture_run(&request->config, &observer, request->stop, error);
    swoop_terminal_draw(&terminal, "");
    return session;
}

SwoopSession *swoop_cli_load_baseline(const SwoopRequest *request, const SwoopProgram *program,
                                      GError **error)
{
    SwoopConfig config = request->config;
    config.file = request->baseline;
    config.elves = request->old_elves;
    config.save_raw = NULL;
    SwoopTerminal terminal = {0};
    SwoopObserver observer = {.progressed = show_progress, .user_data = &terminal};
    SwoopSession *session =
        swoop_capture_baseline(&config, program, &observer, request->stop, error);
    swoop_terminal_draw(&terminal, "");
    if (session != NULL && swoop_capture_shares_images(session, program))
        fputs("note: The baseline has no ELF of its own, so it is taken to be of the same build. "
              "If it is not, give --old-elf.\n",
              stderr);
    return session;
}

gboolean swoop_cli_print(const char *text, GError **error)
{
    /* A reader that has seen enough, such as head, is no failure. */
    return (fputs(text, stdout) >= 0 && fflush(stdout) == 0) || errno == EPIPE ||
           swoop_fail(error, SWOOP_ERROR_FAILED, "Cannot write the result: %s.", g_strerror(errno));
}

void swoop_cli_print_saved(const SwoopRequest *request, SwoopSession *session, const char *what)
{
    g_autofree char *sources = swoop_sources_describe_kept(swoop_session_sources(session));
    fprintf(stderr, "Saved %s%sto %s\n", what, what[0] != '\0' ? " " : "",
            swoop_session_path(session));
    if (!request->config.no_sources &&
        swoop_program_image_count(swoop_session_program(session)) > 0)
        fprintf(stderr, "It holds the ELF and %s. `swoop-cli sources` lists them.\n", sources);
}

void swoop_cli_print_warnings(SwoopProgram *program, GPtrArray *warnings)
{
    g_auto(GStrv) problems = swoop_program_problems(program);
    for (char **problem = problems; *problem != NULL; problem++)
        fprintf(stderr, "note: %s\n", *problem);
    SWOOP_FOR_POINTERS (const SwoopWarning, warning, warnings)
        fprintf(stderr, "warning: %s [%s]\n", warning->message, warning->code);
}
