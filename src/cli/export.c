/* The export command. */
#include "export/export.h"

#include <stdio.h>
#include <unistd.h>

#include "cli/cli.h"
#include "import/inputs.h"

static const SwoopExporter *choose_exporter(const SwoopRequest *request, GError **error)
{
    const SwoopExporter *exporter = request->exporter;
    if (exporter == NULL && request->export_path != NULL)
        exporter = swoop_exporter_guess(request->export_path);

    if (request->export_path == NULL)
        swoop_refuse(error, "Name the file to write with -o FILE, or - for standard output.");
    else if (exporter == NULL)
        swoop_refuse(error, "Choose a format with --to: " SWOOP_EXPORT_IDS ".");
    else if (exporter->binary && g_str_equal(request->export_path, "-") && isatty(STDOUT_FILENO))
        swoop_refuse(error,
                     "This format is binary, so it is not written to a terminal. Give -o FILE.");
    else
        return exporter;
    return NULL;
}

SwoopExit swoop_cli_export(SwoopRequest *request, GError **error)
{
    const SwoopExporter *exporter = choose_exporter(request, error);
    if (exporter == NULL)
        return SWOOP_EXIT_USAGE;
    const char *path = request->export_path, *input = request->config.file;
    g_autoptr(SwoopSink) out = swoop_sink_open(path, request->config.force, request->stop, error);
    if (out == NULL)
        return SWOOP_EXIT_FAILED;

    request->query.detail = SWOOP_DETAIL_LINES;
    request->config.keep_samples |= exporter->replays;
    g_autoptr(SwoopSession) session = swoop_cli_load(request, error);
    g_autoptr(SwoopProfile) profile =
        session != NULL ? swoop_cli_profile(request, session, error) : NULL;
    if (profile == NULL ||
        !swoop_check_spares_inputs(path, input, profile->settings.mode, profile->program, error))
        return SWOOP_EXIT_FAILED;

    g_autofree char *title = g_path_get_basename(g_str_equal(input, "-") ? "capture" : input);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    if (!swoop_export_run(exporter, &(SwoopExport){session, profile, title, out, notes}, error))
        return SWOOP_EXIT_FAILED;
    for (guint i = 0; i < notes->len; i++)
        fprintf(stderr, "note: %s\n", (const char *)notes->pdata[i]);
    swoop_cli_print_warnings(profile->program, profile->warnings);
    return SWOOP_EXIT_DONE;
}
