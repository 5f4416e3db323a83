#include "import/inputs.h"

#include "base/error.h"
#include "base/output.h"
#include "import/format.h"
#include "import/nrf/nrf-dataset.h"

static gboolean is_of_dataset(const char *output, const char *input)
{
    g_autofree char *csv = swoop_dataset_path(input, ".csv");
    g_autofree char *json = swoop_dataset_path(input, ".json");
    return swoop_same_file(output, csv) || swoop_same_file(output, json);
}

static gboolean is_of_program(const char *output, const SwoopProgram *program)
{
    for (guint i = 0; i < swoop_program_image_count(program); i++) {
        const SwoopImage *image = swoop_program_image(program, i, NULL);
        const char *debug_path = swoop_image_debug_path(image);
        if (swoop_same_file(output, swoop_image_path(image)) ||
            (debug_path != NULL && swoop_same_file(output, debug_path)))
            return TRUE;
    }
    return FALSE;
}

gboolean swoop_check_spares_inputs(const char *output, const char *input, const char *mode,
                                   const SwoopProgram *program, GError **error)
{
    if (output == NULL || g_str_equal(output, "-"))
        return TRUE;
    gboolean is_dataset = input != NULL && g_strcmp0(mode, swoop_format_nrf_profiler.id) == 0;
    gboolean is_input = (input != NULL &&
                         swoop_same_file(output, g_str_equal(input, "-") ? "/dev/stdin" : input)) ||
                        (is_dataset && is_of_dataset(output, input)) ||
                        (program != NULL && is_of_program(output, program));
    return !is_input || swoop_fail(error, SWOOP_ERROR_BAD_VALUE, SWOOP_REPLACES_INPUT);
}
