/* The inspect and faults commands. */
#include <stdio.h>

#include "base/units.h"
#include "cli/cli.h"
#include "export/report/faults-report.h"
#include "model/faults/lead-up.h"
#include "model/file/session-file.h"

#define REGISTERS_PER_LINE 4

static void add_summary(GString *out, const SwoopFaultView *view)
{
    g_string_append_printf(out, "%s: %s\n", view->title,
                           view->description != NULL ? view->description : "cause unknown");
    if (view->culprit != NULL) {
        g_autofree char *place = swoop_backtrace_row_describe(view->culprit);
        g_string_append_printf(out, "  In           %s\n  Instruction  0x%08x  %s\n", place,
                               view->culprit->address,
                               view->instruction != NULL ? view->instruction : "");
    }
    if (view->thread != NULL)
        g_string_append_printf(out, "  Thread       %s\n", view->thread);
    for (guint i = 0; i < view->causes->len; i++)
        g_string_append_printf(out, "%s %s%s", i == 0 ? "  Status      " : "",
                               (const char *)view->causes->pdata[i],
                               i + 1 == view->causes->len ? "\n" : "");
    SWOOP_FOR_POINTERS (const char, caveat, view->caveats)
        g_string_append_printf(out, "  %s\n", caveat);
}

static void add_backtrace(GString *out, const GArray *rows)
{
    if (rows->len > 0)
        g_string_append(out, "\nBacktrace\n");
    SWOOP_FOR_ARRAY (const SwoopBacktraceRow, row, rows) {
        g_autofree char *place = swoop_backtrace_row_describe(row);
        g_string_append_printf(out, "  0x%08x  %s%s%s\n", row->address, place,
                               row->is_inlined ? ", inlined" : "",
                               row->was_interrupted ? ", interrupted" : "");
    }
}

static void add_registers(GString *out, const SwoopFault *fault)
{
    if (!(fault->flags & SWOOP_FAULT_INSPECTED))
        return;
    g_string_append(out, "\nRegisters\n");
    for (guint i = 0; i < SWOOP_N_FAULT_REGISTERS; i++) {
        g_string_append_printf(out, "  %4s ", swoop_fault_register_name(i));
        if (fault->known >> i & 1)
            g_string_append_printf(out, "0x%08x", fault->registers[i]);
        else
            g_string_append_printf(out, "%10s", "unknown");
        if ((i + 1) % REGISTERS_PER_LINE == 0 || i + 1 == SWOOP_N_FAULT_REGISTERS)
            g_string_append_c(out, '\n');
    }
}

static void add_lead_up(GString *out, SwoopSession *session, const SwoopFault *fault)
{
    g_autoptr(GArray) rows = swoop_fault_lead_up(session, fault);
    if (rows->len > 0)
        g_string_append(out, "\nBefore it\n");
    SWOOP_FOR_ARRAY (const SwoopLeadUpRow, row, rows)
        g_string_append_printf(out, "  %10s  %-8s  %s\n",
                               swoop_format_instant(row->time_ns, SWOOP_NS_PER_MS / 10).text,
                               swoop_lead_up_kind_name(row->kind), row->text);
}

/* `session` is NULL to leave out what led up to each. */
static void add_faults(GString *out, const GArray *views, SwoopSession *session)
{
    SWOOP_FOR_ARRAY (const SwoopFaultView, view, views) {
        g_string_append(out, out->len > 0 ? "\n" : "");
        add_summary(out, view);
        add_backtrace(out, view->backtrace);
        add_registers(out, view->fault);
        if (session != NULL)
            add_lead_up(out, session, view->fault);
    }
}

static char *table_text(SwoopSession *session, const SwoopProfile *profile, const GArray *views)
{
    GString *out = g_string_new(NULL);
    if (profile->settings.core_state[0] != '\0')
        g_string_append_printf(out, "State: %s (%s)\n", profile->settings.core_state,
                               profile->settings.target);
    add_faults(out, views, session);
    if (views->len == 0)
        g_string_append(out, "No faults.\n");
    return g_string_free(out, FALSE);
}

gboolean swoop_cli_print_first_fault(const SwoopProfile *profile, GError **error)
{
    g_autoptr(GArray) views = swoop_profile_fault_views(profile);
    guint count = views->len;
    if (count == 0)
        return TRUE;
    g_array_set_size(views, 1);
    g_autoptr(GString) out = g_string_new(NULL);
    add_faults(out, views, NULL);
    if (count > 1)
        g_string_append_printf(out, "\nswoop-cli faults lists all %u faults of a session.\n",
                               count);
    return swoop_cli_print("\n", error) && swoop_cli_print(out->str, error);
}

static SwoopExit print(const SwoopRequest *request, SwoopSession *session, GError **error)
{
    g_autoptr(SwoopProfile) profile =
        session != NULL ? swoop_cli_range_profile(request, session, error) : NULL;
    if (profile == NULL)
        return SWOOP_EXIT_FAILED;
    g_autoptr(GArray) views = swoop_profile_fault_views(profile);
    g_autofree char *text =
        request->output == SWOOP_OUTPUT_JSON  ? swoop_faults_json(session, profile, views)
        : request->output == SWOOP_OUTPUT_CSV ? swoop_faults_csv(views)
                                              : table_text(session, profile, views);
    gboolean printed = swoop_cli_print(text, error);
    swoop_cli_print_warnings(profile->program, profile->warnings);
    if (views->len > 0 && swoop_program_image_count(profile->program) == 0)
        fputs("note: The backtrace and its names need the firmware. Give it with --elf.\n", stderr);
    return printed ? SWOOP_EXIT_DONE : SWOOP_EXIT_FAILED;
}

SwoopExit swoop_cli_faults(SwoopRequest *request, GError **error)
{
    g_autoptr(SwoopSession) session = swoop_cli_load(request, error);
    return print(request, session, error);
}

SwoopExit swoop_cli_inspect(SwoopRequest *request, GError **error)
{
    if (request->config.stream != NULL) {
        swoop_refuse(error, "inspect looks at a board through a probe. Leave --stream out.");
        return SWOOP_EXIT_USAGE;
    }
    request->config.only_inspects = TRUE;
    g_autoptr(SwoopSession) session =
        swoop_capture_run(&request->config, &(SwoopObserver){0}, request->stop, error);
    SwoopExit status = print(request, session, error);
    if (status == SWOOP_EXIT_DONE && swoop_session_path(session) != NULL)
        swoop_cli_print_saved(request, session, "");
    return status;
}
