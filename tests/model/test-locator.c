#include "model/sources/locator.h"
#include "scratch.h"

/* Lists are separated by "|", and "@" stands for the test's own folder. The ELF is in
 * @/fw/build. */
typedef struct {
    const char *name;
    const char *files;
    const char *maps;
    const char *roots;
    const char *recorded;
    const char *found;
    gboolean weak;
} Case;

static const Case cases[] = {
    {"as-recorded", "@/x/a.c", "", "", "@/x/a.c", "@/x/a.c"},
    {"missing", "@/x/b.c", "", "@/x", "/ci/a.c", ""},
    {"relative-to-elf", "@/fw/src/a.c", "", "", "../src/a.c", "@/fw/src/a.c"},
    {"near-elf", "@/fw/src/a.c|@/fw/a.c", "", "", "/ci/job/src/a.c", "@/fw/src/a.c"},
    {"name-alone-near-elf", "@/fw/a.c", "", "", "/ci/job/src/a.c", "@/fw/a.c", TRUE},
    {"name-alone-beside-elf", "@/fw/build/a.c", "", "", "/ci/job/src/a.c", "@/fw/build/a.c"},
    {"name-alone-far-from-elf", "@/a.c", "", "", "/ci/job/src/a.c", ""},
    {"map", "@/x/src/a.c", "/ci/job=@/x", "", "/ci/job/src/a.c", "@/x/src/a.c"},
    {"map-takes-whole-names", "@/x/s/a.c", "/ci/job=@/x", "", "/ci/jobs/a.c", ""},
    {"longest-map", "@/x/lib/a.c|@/y/a.c", "/ci=@/x|/ci/lib=@/y", "", "/ci/lib/a.c", "@/y/a.c"},
    {"map-before-root", "@/x/a.c|@/y/ci/a.c", "/ci=@/x", "@/y", "/ci/a.c", "@/x/a.c"},
    {"root-before-recorded", "@/x/a.c|@/y/a.c", "", "@/y", "@/x/a.c", "@/y/a.c"},
    {"drive-letter-map", "@/x/Src/a.c", "c:\\work\\=@/x", "", "C:/Work/Src/a.c", "@/x/Src/a.c"},
    {"mixed-slashes", "@/x/core/src/a.c", "", "@/x", "D:\\p//core\\src/a.c", "@/x/core/src/a.c"},
    {"network-share", "@/x/src/a.c", "\\\\nas\\fw=@/x", "", "//nas/fw/src/a.c", "@/x/src/a.c"},
    {"letter-case", "@/x/Core/Main.C", "", "@/x", "c:/p/CORE/main.c", "@/x/Core/Main.C"},
    {"case-breaks-a-tie", "@/x/A.c|@/x/a.c", "", "@/x", "/ci/a.c", "@/x/a.c"},
    {"dot-dot", "@/x/src/a.c|@/x/out/a.c", "", "@/x", "/ci/out/../src/./a.c", "@/x/src/a.c"},
    {"spaces", "@/my fw/a b.c", "C:/My Files=@/my fw", "", "C:/My Files/a b.c", "@/my fw/a b.c"},
    {"non-ascii", "@/x/größe/温度.c", "", "@/x", "C:/GRÖßE/温度.c", "@/x/größe/温度.c"},
    {"decomposed", "@/x/caf\303\251.c", "", "@/x", "/Users/cafe\314\201.c", "@/x/caf\303\251.c"},
    {"deep-in-root", "@/x/p/q/uart/a.c|@/x/spi/a.c", "", "@/x", "/ci/uart/a.c", "@/x/p/q/uart/a.c"},
    {"hidden-folder", "@/x/.pio/lib/a.c", "", "@/x", "/ci/.pio/lib/a.c", "@/x/.pio/lib/a.c"},
    {"tie", "@/x/p/src/a.c|@/x/q/src/a.c", "", "@/x", "/ci/src/a.c", "@/x/p/src/a.c|@/x/q/src/a.c"},
    {"tie-across-roots", "@/x/a.c|@/y/a.c", "", "@/x|@/y", "/ci/a.c", "@/x/a.c|@/y/a.c"},
    {"nested-roots-are-no-tie", "@/x/y/a.c", "", "@/x|@/x/y", "/ci/a.c", "@/x/y/a.c"},
    {"folder-is-no-source", "@/x/a.c/b", "", "@/x", "/ci/a.c", ""},
    {"device-is-no-source", "", "", "", "/dev/null", ""},
};

static char *expand(const char *text)
{
    GString *expanded = g_string_new(text);
    g_string_replace(expanded, "@", scratch_folder(), 0);
    return g_string_free(expanded, FALSE);
}

static char **expand_list(const char *text)
{
    g_autofree char *expanded = expand(text);
    return g_strsplit(expanded, "|", -1);
}

static void test_case(gconstpointer data)
{
    const Case *test = data;
    g_auto(GStrv) files = expand_list(test->files);
    g_auto(GStrv) elf_folders = expand_list("@/fw/build");
    g_assert_no_errno(g_mkdir_with_parents(elf_folders[0], 0700));
    for (char **file = files; *file != NULL; file++) {
        g_autofree char *folder = g_path_get_dirname(*file);
        g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
        g_assert_true(g_file_set_contents_full(*file, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    }

    g_auto(SwoopSourceRules) rules = {expand_list(test->maps), expand_list(test->roots)};
    g_autoptr(SwoopLocator) locator = swoop_locator_new(&rules, elf_folders);
    g_autofree char *recorded = expand(test->recorded);
    gboolean weak;
    g_auto(GStrv) found = swoop_locator_find(locator, recorded, &weak);
    g_auto(GStrv) wanted = expand_list(test->found);
    g_assert_cmpstrv(found, wanted);
    g_assert_cmpint(weak, ==, test->weak);
}

static void test_inferred_maps(void)
{
    static const char *const inferred[][3] = {
        {"/ci/job/fw/src/a.c", "/home/me/fw/src/a.c", "/ci/job=/home/me"},
        {"C:\\Work\\Src\\a.c", "/home/me/src/a.c", "C:/Work=/home/me"},
        {"src/a.c", "/home/me/src/a.c", ".=/home/me"},
        {"/src/a.c", "/home/me/src/a.c", "/=/home/me"},
        {"/ci/a.c", "/home/me/renamed.c", "/ci/a.c=/home/me/renamed.c"},
        {"/ci/a.c", "/ci/a.c", "/=/"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(inferred); i++) {
        g_autofree char *map = swoop_source_map_infer(inferred[i][0], inferred[i][1]);
        g_assert_cmpstr(map, ==, inferred[i][2]);
    }
}

int main(int argc, char **argv)
{
    scratch_init();
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = g_strconcat("/locator/", cases[i].name, NULL);
        g_test_add_data_func(name, &cases[i], test_case);
    }
    g_test_add_func("/locator/inferred-maps", test_inferred_maps);
    return g_test_run();
}
