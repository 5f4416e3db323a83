/* libFuzzer's way into the target that SWOOP_FUZZ_TARGET names. tools/fuzz runs it. */
#include <stdio.h>

#include "fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const guint8 *bytes, size_t size);

static const FuzzTarget *target;

static void write_seeds(const char *folder)
{
    g_autoptr(GPtrArray) seeds = fuzz_seeds(target);
    for (guint i = 0; i < seeds->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/seed-%u", folder, i);
        g_assert_true(g_file_set_contents(path, g_bytes_get_data(seeds->pdata[i], NULL),
                                          (gssize)g_bytes_get_size(seeds->pdata[i]), NULL));
    }
}

/* Without a target, it lists them. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    const char *name = g_getenv("SWOOP_FUZZ_TARGET"), *corpus = g_getenv("SWOOP_FUZZ_CORPUS");
    for (target = fuzz_init(); target->name != NULL; target++) {
        if (name == NULL)
            puts(target->name);
        else if (g_str_equal(name, target->name))
            break;
    }
    if (target->name == NULL)
        exit(name == NULL ? EXIT_SUCCESS : EXIT_FAILURE);
    if (corpus != NULL)
        write_seeds(corpus);
    return 0;
}

int LLVMFuzzerTestOneInput(const guint8 *bytes, size_t size)
{
    target->run(target, (FuzzInput){bytes, size});
    return 0;
}
