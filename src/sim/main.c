#include "sim/command.h"
#include "sim/paths.h"
#include "sim/serve.h"
#include "sim/usb/testbed.h"

#include <locale.h>

#define EXIT_USAGE 2

static gboolean simulate(const SimConfig *config, char **argv, int *status, GError **error)
{
    if (config->command != NULL && config->at_ns[SIM_AT_UNPLUG] != SIM_NEVER &&
        !sim_testbed_enable_hotplug(argv, error))
        return FALSE;

    g_autofree char *elf_path = config->elf_path != NULL
                                    ? g_canonicalize_filename(config->elf_path, NULL)
                                    : sim_find_demo_elf(error);
    if (elf_path == NULL)
        return FALSE;
    if (config->print_elf) {
        g_print("%s\n", elf_path);
        return TRUE;
    }

    g_autoptr(SimBench) bench = sim_bench_new(config, elf_path, error);
    if (bench == NULL)
        return FALSE;
    if (!(config->command != NULL ? sim_run_command(bench, config->command, status, error)
                                  : sim_serve(bench, config->serve_fd, elf_path, error)))
        return FALSE;
    return config->truth_path == NULL || sim_truth_save(bench->board, config->truth_path, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_auto(SimConfig) config = {NULL};
    int status = EXIT_SUCCESS;

    setlocale(LC_CTYPE, "");
    if (!sim_config_parse(&config, argv, &error)) {
        g_printerr("swoop-sim: %s\nSee swoop-sim --help.\n", error->message);
        return EXIT_USAGE;
    }
    if (config.print_version) {
        g_print("swoop-sim %s\n", SWOOP_VERSION);
        return EXIT_SUCCESS;
    }
    if (!simulate(&config, argv, &status, &error)) {
        g_printerr("swoop-sim: %s\n", error->message);
        return status != EXIT_SUCCESS ? status : EXIT_FAILURE;
    }
    return status;
}
