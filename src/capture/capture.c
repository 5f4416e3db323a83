#include "capture/capture.h"

#include <glib/gstdio.h>
#include <string.h>

#include "capture/recorder.h"
#include "import/inputs.h"

gboolean swoop_capture_is_session(const char *path)
{
    /* Reading from a pipe would eat the start of it. */
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_fopen(path, "rbe") : NULL;
    if (file == NULL)
        return FALSE;
    guint8 head[16];
    gsize size = fread(head, 1, sizeof head, file);
    fclose(file);
    return swoop_session_sniff(head, size);
}

static gboolean is_elf(const char *path)
{
    char magic[4] = {0};
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_fopen(path, "rbe") : NULL;
    gboolean matches = file != NULL && fread(magic, sizeof magic, 1, file) == 1 &&
                       memcmp(magic, "\177ELF", 4) == 0;
    if (file != NULL)
        fclose(file);
    return matches;
}

char **swoop_capture_sort_files(char **paths, const char **other)
{
    g_autoptr(GStrvBuilder) elves = g_strv_builder_new();
    for (; *paths != NULL; paths++) {
        if (is_elf(*paths))
            g_strv_builder_add(elves, *paths);
        else
            *other = *paths;
    }
    return g_strv_builder_end(elves);
}

static SwoopSession *open_session(const SwoopConfig *config, SwoopProgram *program,
                                  GCancellable *stop, GError **error)
{
    if (config->section != NULL) {
        swoop_refuse(error,
                     "--section chooses what is read from a dump, and this is a session. Give the "
                     "dump, or choose the section's time range.");
        return NULL;
    }
    g_autoptr(SwoopSession) session = swoop_session_open(
        config->file, swoop_program_image_count(program) > 0 ? program : NULL, stop, error);
    if (session == NULL)
        return NULL;
    swoop_sources_add_rules(swoop_session_sources(session), &config->source_rules);
    if (config->output != NULL &&
        !swoop_session_save_as(session, config->output, swoop_config_save_flags(config), stop,
                               error))
        return NULL;
    return g_steal_pointer(&session);
}

SwoopSession *swoop_capture_run(const SwoopConfig *config, const SwoopObserver *observer,
                                GCancellable *stop, GError **error)
{
    g_autoptr(SwoopProgram) program = swoop_config_load_program(config, error);
    if (program == NULL || !swoop_check_spares_inputs(config->output, NULL, NULL, program, error) ||
        !swoop_check_spares_inputs(config->save_raw, NULL, NULL, program, error))
        return NULL;

    /* A damaged session should be called that, and not a capture that does not decode. */
    if (config->file != NULL && config->input_format == NULL &&
        (swoop_capture_is_session(config->file) ||
         g_str_has_suffix(config->file, SWOOP_SESSION_SUFFIX)))
        return open_session(config, program, stop, error);
    return swoop_recorder_run(config, program, observer, stop, error);
}
