#include <stdio.h>

#include "base/units.h"
#include "cli/cli.h"
#include "cli/keyboard.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "model/file/session-file.h"
#include "model/records/warning.h"

#define LINES_AROUND_ROWS 10
#define LINES_OF_STRETCHES 2

typedef struct {
    const SwoopRequest *request;
    SwoopTerminal terminal;
    gboolean announced;
    char *told; /* the last news of the session's file */
} View;

/* Obeys the keys that were pressed, and adds the line that offers them. The keyboard is left alone
 * while no key would do anything. */
static void steer(SwoopControl *control, GString *screen)
{
    SwoopControlState state = swoop_control_state(control);
    if (state.max_rate_hz == 0 && !state.halted && !state.can_inspect) {
        swoop_keys_release();
        return;
    }
    if (!swoop_keys_take())
        return;
    for (char key; (key = swoop_keys_next()) != 0;)
        if (key == 'r' || key == 'R')
            swoop_control_resume(control);
        else if (key == 'i' || key == 'I')
            swoop_control_inspect(control);
        else if (key == '+' || key == '=' || key == '-')
            swoop_control_step_rate(control, key != '-');

    if (state.halted)
        g_string_append(screen, "The core is halted. Press r to resume it.\n");
    else if (state.can_inspect)
        g_string_append(screen, "Press i to halt the core briefly, and inspect the fault.\n");
    else
        g_string_append_printf(screen, "Rate %s/s of at most %s, getting %s. Press + or -.\n",
                               swoop_format_count(state.rate_hz).text,
                               swoop_format_count(state.max_rate_hz).text,
                               swoop_format_count((guint64)(state.achieved_hz + 0.5)).text);
}

/* Says that the recording has gone to another file. On a terminal, the live warnings do. */
static void tell_of_file(View *view, const SwoopSession *session)
{
    const char *news = swoop_session_warning(session, SWOOP_WARNING_SAVED_ELSEWHERE);
    if (news == NULL || g_strcmp0(news, view->told) == 0)
        return;
    fprintf(stderr, "warning: %s [" SWOOP_WARNING_SAVED_ELSEWHERE "]\n", news);
    g_free(view->told);
    view->told = g_strdup(news);
}

static void show_live(SwoopSession *session, gpointer data)
{
    View *view = data;
    if (!view->announced) {
        g_autofree char *source = swoop_settings_details(swoop_session_settings(session));
        fprintf(stderr, "Recording from %s. Ctrl-C stops.\n", source);
        view->announced = TRUE;
    }
    if (!swoop_terminal_is_present()) {
        tell_of_file(view, session);
        return;
    }

    SwoopQuery query = view->request->query;
    query.from_ns = query.until_ns = SWOOP_NO_TIME;
    g_autoptr(GError) trouble = NULL;
    g_autoptr(SwoopProfile) profile = swoop_profile_new(session, &query, &trouble);
    if (profile == NULL && swoop_query_has_stretches(&query)) { /* the first run may yet come */
        query.during = NULL;
        query.when = NULL;
        profile = swoop_profile_new(session, &query, NULL);
    }
    if (profile == NULL)
        return; /* the disk failed, which the recording reports */
    g_autoptr(GArray) rows = swoop_cli_rows(view->request, profile);

    guint height = swoop_terminal_height(),
          reserved = LINES_AROUND_ROWS + profile->warnings->len +
                     (swoop_query_has_stretches(&view->request->query) ? LINES_OF_STRETCHES : 0);
    guint limit = height > reserved ? height - reserved : 1;
    if (view->request->limit > 0)
        limit = MIN(limit, view->request->limit);
    g_autofree char *table = swoop_table_text(profile, rows, view->request->by, limit);
    g_autoptr(GString) screen = g_string_new(table);
    SWOOP_FOR_POINTERS (const SwoopWarning, warning, profile->warnings)
        g_string_append_printf(screen, "warning: %s\n", warning->message);
    if (trouble != NULL)
        g_string_append_printf(screen, "Not filtered yet: %s\n", trouble->message);
    steer(view->request->config.control, screen);
    swoop_terminal_draw(&view->terminal, screen->str);
}

static void caution(const SwoopConfig *config)
{
    fputs("warning: " SWOOP_STACKS_CAUTION "\n", stderr);
    if (config->rate_hz > SWOOP_STACKS_MAX_HZ)
        fprintf(stderr, "note: --rate is lowered to %d, the most that --mode stacks takes.\n",
                SWOOP_STACKS_MAX_HZ);
}

SwoopExit swoop_cli_record(SwoopRequest *request, GError **error)
{
    View view = {request};
    if (swoop_mode_has(request->config.mode, SWOOP_TRAIT_HALTS))
        caution(&request->config);
    if (request->config.time_by_halting && request->config.timed != NULL)
        fputs("warning: " SWOOP_TIMING_CAUTION "\n", stderr);
    request->config.control = swoop_control_new();
    g_autoptr(GError) failure = NULL;
    g_autoptr(SwoopSession) session = swoop_capture_run(
        &request->config, &(SwoopObserver){.recorded = show_live, .user_data = &view},
        request->stop, &failure);
    swoop_keys_release();
    g_free(view.told);
    swoop_terminal_draw(&view.terminal, "");

    if (session != NULL) {
        swoop_cli_print_report(request, session, failure == NULL ? &failure : NULL);
        swoop_cli_save_deadlines(request, session, failure == NULL ? &failure : NULL);
        swoop_cli_print_timed(request, session, failure == NULL ? &failure : NULL);
        swoop_cli_print_variables(request, session, failure == NULL ? &failure : NULL);
        swoop_cli_print_stack_use(request, session, failure == NULL ? &failure : NULL);
    }
    if (session != NULL && swoop_session_path(session) != NULL) {
        swoop_cli_save_idle_marks(request, session, failure == NULL ? &failure : NULL);
        swoop_cli_print_saved(request, session, "");
    }
    return swoop_pass_on(error, failure) ? SWOOP_EXIT_DONE : SWOOP_EXIT_FAILED;
}
