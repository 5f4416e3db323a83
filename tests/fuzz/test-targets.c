/* Runs each fuzz target on its seeds, on what once broke it, and on seeded mutations. */
#include "fuzz/fuzz.h"

/* An exact copy, so that a sanitizer sees a read past its end. */
static void run(const FuzzTarget *target, const void *bytes, gsize size)
{
    g_autofree guint8 *copy = memcpy(g_malloc(MAX(size, 1)), bytes, size);
    target->run(target, (FuzzInput){copy, size});
}

static void mutate(GString *bytes, GRand *random)
{
    gssize at = g_rand_int_range(random, 0, bytes->len + 1), left = bytes->len - at;
    gssize length = g_rand_int_range(random, 1, 9);
    g_autofree char *run = g_memdup2(bytes->str + at, MIN(left, 4 * length) + 1);
    switch (g_rand_int_range(random, 0, 5)) {
    case 0:
        g_string_erase(bytes, at, MIN(left, length));
        break;
    case 1:
        g_string_insert_len(bytes, g_rand_int_range(random, 0, at + 1), run, MIN(left, 4 * length));
        break;
    case 2:
        while (length-- > 0)
            g_string_insert_c(bytes, at, (char)g_rand_int(random));
        break;
    default:
        g_string_overwrite_len(bytes, at, &(char){(char)g_rand_int(random)}, 1);
    }
}

static void run_findings(const FuzzTarget *target)
{
    g_autofree char *folder = g_build_filename(FUZZ_FINDINGS, target->name, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *bytes = NULL;
        gsize size;
        g_test_message("%s", name);
        g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
        run(target, bytes, size);
    }
}

static void test_target(gconstpointer data)
{
    const FuzzTarget *target = data;
    g_autoptr(GPtrArray) seeds = fuzz_seeds(target);
    g_autoptr(GRand) random = g_rand_new_with_seed(10);
    run_findings(target);
    for (guint i = 0; i < seeds->len + target->quick_runs; i++) {
        GBytes *seed = seeds->pdata[i % seeds->len];
        g_autoptr(GString) bytes =
            g_string_new_len(g_bytes_get_data(seed, NULL), (gssize)g_bytes_get_size(seed));
        for (int count = i < seeds->len ? 0 : g_rand_int_range(random, 1, 6); count > 0; count--)
            mutate(bytes, random);
        run(target, bytes->str, bytes->len);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (const FuzzTarget *target = fuzz_init(); target->name != NULL; target++) {
        g_autofree char *path = g_strconcat("/", target->name, NULL);
        g_test_add_data_func(path, target, test_target);
    }
    return g_test_run();
}
