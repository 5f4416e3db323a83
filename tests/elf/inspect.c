/* Prints what src/elf makes of some images, as tab-separated lines, for the tests and benchmark.
 *
 *   elf-inspect functions IMAGE[@OFFSET]...
 *   elf-inspect frames IMAGE[@OFFSET]...      addresses on standard input
 */
#include "elf/program.h"

#include <stdio.h>
#include <string.h>

static const char *or_empty(const char *text)
{
    return text != NULL ? text : "";
}

static void print_functions(SwoopProgram *program)
{
    for (guint i = 0; i < swoop_program_function_count(program); i++) {
        const SwoopFunction *f = swoop_program_function(program, i);
        SwoopLocation defined = swoop_program_definition(program, f);
        printf("%" G_GINT64_MODIFIER "x\t%" G_GUINT64_FORMAT "\t%s\t%s\t%s\t%d\t%d\t%s\t%u\n",
               f->address, f->size, f->name, f->short_name, f->symbol, f->isr, f->is_section,
               or_empty(defined.file), defined.line);
    }
}

static void print_frames(SwoopProgram *program)
{
    char line[64];
    while (fgets(line, sizeof line, stdin) != NULL) {
        SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
        guint count = swoop_program_frames_at(program, g_ascii_strtoull(line, NULL, 16), frames);
        for (guint i = 0; i < count; i++)
            printf("%s\t%s\t%u\t", frames[i].name, or_empty(frames[i].at.file), frames[i].at.line);
        putchar('\n');
    }
}

static gboolean add_image(SwoopProgram *program, const char *argument, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(argument, "@", 2);
    g_autoptr(SwoopImage) image = swoop_image_load(parts[0], error);
    gint64 offset = parts[1] != NULL ? g_ascii_strtoll(parts[1], NULL, 0) : 0;
    return image != NULL && swoop_program_add(program, image, offset, error);
}

int main(int argc, char **argv)
{
    g_autoptr(SwoopProgram) program = swoop_program_new();
    for (int i = 2; i < argc; i++) {
        g_autoptr(GError) error = NULL;
        if (!add_image(program, argv[i], &error)) {
            fprintf(stderr, "%s\n", error->message);
            return 1;
        }
    }
    if (strcmp(argv[1], "functions") == 0)
        print_functions(program);
    else
        print_frames(program);
    g_auto(GStrv) problems = swoop_program_problems(program);
    for (char **problem = problems; *problem != NULL; problem++)
        fprintf(stderr, "%s\n", *problem);
    return 0;
}
