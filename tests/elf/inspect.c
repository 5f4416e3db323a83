/* Prints what src/elf makes of some images, as tab-separated lines, for the tests and benchmark.
 *
 *   elf-inspect COMMAND IMAGE[@OFFSET]...
 *
 * Problems go to standard error.
 */
#include "elf/code/call-bounds.h"
#include "elf/code/disasm.h"
#include "elf/image/data.h"
#include "elf/image/markers.h"
#include "elf/unwind/unwind.h"
#include "elf/variables/expression.h"
#include "elf/variables/place.h"
#include "elf/variables/watch.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define HEX "%" G_GINT64_MODIFIER "x"

static const char *or_empty(const char *text)
{
    return text != NULL ? text : "";
}

static gboolean read_hex(guint64 *number)
{
    char line[64];
    if (fgets(line, sizeof line, stdin) == NULL)
        return FALSE;
    *number = g_ascii_strtoull(line, NULL, 16);
    return TRUE;
}

static void print_functions(SwoopProgram *program)
{
    for (guint i = 0; i < swoop_program_function_count(program); i++) {
        const SwoopFunction *f = swoop_program_function(program, i);
        SwoopLocation defined = swoop_program_definition(program, f);
        printf(HEX "\t" HEX "\t%s\t%s\t%s\t%d\t%d\t%s\t%u\n", f->address, f->size, f->name,
               f->short_name, f->symbol, f->isr, f->is_section, or_empty(defined.file),
               defined.line);
    }
}

/* The same, after the vector table whose words are on standard input. */
static void print_live_functions(SwoopProgram *program)
{
    guint32 words[1024];
    guint count = 0;
    for (guint64 word; count < G_N_ELEMENTS(words) && read_hex(&word);)
        words[count++] = word;
    swoop_program_set_vectors(program, words, count);
    print_functions(program);
}

static void print_functions_after_lines(SwoopProgram *program)
{
    swoop_program_read_ahead(program, NULL);
    print_functions(program);
}

static void describe(SwoopProgram *program, guint64 address, GString *text)
{
    SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
    guint count = swoop_program_frames_at(program, address, frames);
    for (guint i = 0; i < count; i++) {
        char digits[16], *first = digits + sizeof digits;
        *--first = '\t';
        for (guint line = frames[i].at.line; line > 0 || *first == '\t'; line /= 10)
            *--first = (char)('0' + line % 10); /* printf would show in the benchmark */
        g_string_append_c(g_string_append(text, frames[i].name), '\t');
        g_string_append_c(g_string_append(text, or_empty(frames[i].at.file)), '\t');
        g_string_append_len(text, first, digits + sizeof digits - first);
    }
    g_string_append_c(text, '\n');
}

/* A line for each address on standard input. */
static void print_frames(SwoopProgram *program)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint64 address; read_hex(&address);) {
        describe(program, address, g_string_truncate(text, 0));
        fputs(text->str, stdout);
    }
}

typedef struct {
    SwoopProgram *program;
    guint64 first;
    guint count;
} Sweep;

static gpointer sweep(gpointer data)
{
    const Sweep *job = data;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < job->count; i++)
        describe(job->program, job->first + 2 * i, text);
    return g_string_free(text, FALSE);
}

/* Every halfword of the first code section, as each of four threads sees it. */
static void print_frames_from_threads(SwoopProgram *program)
{
    const SwoopCode *code = &g_array_index(swoop_program_code(program), SwoopCode, 0);
    Sweep job = {program, code->address, code->size / 2};
    GThread *threads[4];
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("sweep", sweep, &job);
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++) {
        g_autofree char *text = g_thread_join(threads[i]);
        fputs(text, stdout);
    }
}

/* Empties the first image's file in place, as a linker does, before any DWARF has been read. */
static void print_frames_after_rebuild(SwoopProgram *program)
{
    g_assert_no_errno(truncate(swoop_image_path(swoop_program_image(program, 0, NULL)), 0));
    print_frames(program);
}

/* From a second image made of the first one's bytes, under a path that leads nowhere. */
static void print_frames_from_bytes(SwoopProgram *program)
{
    SwoopImage *first = swoop_program_image(program, 0, NULL);
    g_autoptr(SwoopImage) image = swoop_image_new("/nowhere/kept.elf", swoop_image_bytes(first),
                                                  swoop_image_debug_bytes(first), 0, NULL);
    g_autoptr(SwoopProgram) second = swoop_program_new();
    g_assert_true(swoop_program_add(second, image, 0, NULL));
    print_frames(second);
}

static void print_code(SwoopProgram *program)
{
    SWOOP_FOR_ARRAY (const SwoopCode, code, swoop_program_code(program))
        printf(HEX "\t" HEX "\t" HEX "\t%d\n", code->address, code->load_address, code->size,
               code->bytes != NULL);
}

static void print_instructions(SwoopProgram *program)
{
    static const char *const kinds[] = {"code", "data", "undecoded"};
    for (guint i = 0; i < swoop_program_function_count(program); i++) {
        const SwoopFunction *function = swoop_program_function(program, i);
        g_autoptr(GError) error = NULL;
        g_autoptr(SwoopListing) listing = swoop_disassemble(program, function, &error);
        if (listing == NULL)
            fprintf(stderr, "%s\n", error->message);
        for (guint j = 0; listing != NULL && j < listing->count; j++) {
            const SwoopInstruction *item = &listing->instructions[j];
            printf(HEX "\t%u\t%s\t%s\t%s\t%s\t%s\t" HEX "\t%s\n", item->address, item->size,
                   function->name, kinds[item->kind], item->raw, item->mnemonic, item->operands,
                   item->target, or_empty(item->target_name));
        }
    }
}

/* For each path on standard input: its symbol's address and size, then what DWARF says. */
static void print_members(SwoopProgram *program)
{
    static const char *const kinds[] = {"other", "integer", "pointer", "array", "struct"};
    for (char path[256]; fgets(path, sizeof path, stdin) != NULL; putchar('\n')) {
        guint64 address = 0, size = 0;
        swoop_program_find_symbol(program, g_strchomp(path), &address, &size);
        printf(HEX "\t" HEX, address, size);
        SwoopMember member;
        if (!swoop_program_find_member(program, path, &member))
            continue;
        printf("\t%s\t" HEX "\t" HEX "\t" HEX, kinds[member.kind], member.size, member.element_size,
               member.address);
        for (guint i = 0; i < member.hops; i++)
            printf("\t" HEX, member.hop_offsets[i]);
        printf("\t" HEX, member.offset);
    }
}

static void print_markers(SwoopProgram *program)
{
    static const char *const kinds[] = {"begin", "end", "value"};
    for (guint port = 0; port < 32; port++) {
        for (guint id = 0; swoop_program_marker_ports(program) >> port & 1 && id <= 0xFFFF; id++) {
            const SwoopMarker *marker = swoop_program_marker(program, port, id);
            if (marker != NULL)
                printf("%u\t%u\t%s\t%s\t%s\n", port, id, kinds[marker->kind], marker->name,
                       marker->type != NULL ? marker->type->name : "");
        }
    }
}

static void print_watch(const SwoopWatch *watch)
{
    static const char *const encodings[] = {"unsigned", "signed", "float", "boolean", "pointer"};
    printf("%s|%s|%s|%u|%u|%d|%u", watch->name, watch->type->name, encodings[watch->type->encoding],
           watch->type->bits, watch->first_bit, watch->is_raw_address, watch->address);
    for (guint i = 0; i < watch->hops; i++)
        printf(" %u", watch->hop_offsets[i]);
    printf(" %u|", watch->offset);
    SWOOP_FOR_ARRAY (const SwoopEnumerator, enumerator, watch->type->enumerators)
        printf(" %s=%" G_GUINT64_FORMAT, enumerator->name, enumerator->value);
    putchar('\t');
}

/* A line for each on standard input, whose expressions have semicolons between them: the watches
 * that they make, and then any error. */
static void print_watches(SwoopProgram *program)
{
    for (char line[4096]; fgets(line, sizeof line, stdin) != NULL;) {
        g_auto(GStrv) expressions = g_strsplit(line, ";", -1);
        g_autoptr(GPtrArray) watches = swoop_watches_new();
        g_autoptr(GError) error = NULL;
        for (guint i = 0; error == NULL && expressions[i] != NULL; i++)
            swoop_watches_add(watches, program, expressions[i], &error);
        SWOOP_FOR_POINTERS (const SwoopWatch, watch, watches)
            print_watch(watch);
        puts(error != NULL ? error->message : "");
    }
}

/* Each with its type, and then its parts with theirs. */
static void print_globals(SwoopProgram *program)
{
    g_autoptr(SwoopGlobals) globals = swoop_globals_new(program);
    SWOOP_FOR_ARRAY (const SwoopGlobal, global, swoop_globals_list(globals)) {
        printf("%s\t%s", global->expression, or_empty(global->type));
        g_autoptr(GArray) parts = swoop_place_parts(globals, global->expression, 3);
        SWOOP_FOR_ARRAY (const SwoopPart, part, parts)
            printf("\t%s|%s", part->expression, part->type);
        putchar('\n');
    }
}

/* For each line of C on standard input: the expression after its "@". */
static void print_pointed_at(SwoopProgram *program)
{
    for (char line[256]; fgets(line, sizeof line, stdin) != NULL;) {
        gsize at = strcspn(line, "@");
        g_autoptr(GString) code = g_string_erase(g_string_new(line), at, 1);
        g_autofree char *expression = swoop_expression_in_line(code->str, at);
        puts(or_empty(expression));
    }
}

static void print_ends(const SwoopCallEnds *ends)
{
    printf("\t%s%s", ends->is_complete ? "complete" : "", ends->at_handler_exit ? " handler" : "");
    SWOOP_FOR_ARRAY (const SwoopCallEnd, end, ends->ends)
        printf(" %x%s%s", end->address, end->is_conditional ? "?" : "", end->is_shared ? "+" : "");
}

/* For each function's name on standard input: its bounds, or an error. */
static void print_call_bounds(SwoopProgram *program)
{
    for (char name[256]; fgets(name, sizeof name, stdin) != NULL; putchar('\n')) {
        g_autoptr(GError) error = NULL;
        g_autoptr(SwoopCallBounds) bounds =
            swoop_call_bounds_new(program, g_strchomp(name), &error);
        if (bounds == NULL) {
            fputs(error->message, stdout);
            continue;
        }
        printf("%s\t" HEX "\t%s%s%s", bounds->name, bounds->function->address,
               bounds->loops_to_entry ? " loops" : "", bounds->may_recurse ? " recurses" : "",
               bounds->has_copies ? " copies" : "");
        print_ends(&bounds->returns);
        print_ends(&bounds->landings);
    }
}

/* For each exception number on standard input. */
static void print_handlers(SwoopProgram *program)
{
    for (guint64 number; read_hex(&number);) {
        const SwoopFunction *function = swoop_program_handler(program, number);
        puts(function != NULL ? function->name : "");
    }
}

/* For each line on standard input: PC, LR, R7, IPSR, FPCCR.TS, the number of words on the main
 * stack, those words, and then those on the process stack. */
static void print_stacks(SwoopProgram *program)
{
    static const char *const ends[] = {"finished",  "short",    "no-rule",
                                       "bad-stack", "security", "too-deep"};
    static char line[1 << 16];
    static guint32 numbers[1 << 13];
    g_autoptr(SwoopUnwinder) unwinder = swoop_unwinder_new(program);
    for (; fgets(line, sizeof line, stdin) != NULL; putchar('\n')) {
        guint count = 0;
        for (char *at = line; *at != '\n' && count < G_N_ELEMENTS(numbers);)
            numbers[count++] = g_ascii_strtoull(at, &at, 16);
        SwoopHaltedCore core = {
            {[SWOOP_PC] = numbers[0],
             [SWOOP_LR] = numbers[1],
             [7] = numbers[2],
             [SWOOP_SP] = 0x20001000},
            .known = G_MAXUINT16,
            .exception = numbers[3],
            .secure_fp = numbers[4] != 0,
            .stack = {0x20001000, numbers[5], numbers + 6},
            .process_stack = {0x20002000, count - 6 - numbers[5], numbers + 6 + numbers[5]},
        };
        SwoopUnwound result;
        swoop_unwind(unwinder, &core, &result);
        fputs(ends[result.end], stdout);
        for (guint i = 0; i < result.count; i++)
            printf("\t%x", result.frames[i].address);
    }
}

/* All that can be asked of an image, for those that may be damaged. */
static void print_everything(SwoopProgram *program)
{
    print_frames(program);
    print_functions(program);
    print_instructions(program);
}

static const struct {
    const char *name;
    void (*print)(SwoopProgram *program);
} commands[] = {
    {"functions", print_functions},
    {"functions-after-lines", print_functions_after_lines},
    {"live-functions", print_live_functions},
    {"frames", print_frames},
    {"frames-from-threads", print_frames_from_threads},
    {"frames-after-rebuild", print_frames_after_rebuild},
    {"frames-from-bytes", print_frames_from_bytes},
    {"everything", print_everything},
    {"members", print_members},
    {"markers", print_markers},
    {"watches", print_watches},
    {"globals", print_globals},
    {"pointed-at", print_pointed_at},
    {"call-bounds", print_call_bounds},
    {"handlers", print_handlers},
    {"unwind", print_stacks},
    {"code", print_code},
    {"instructions", print_instructions},
};

static gboolean add_image(SwoopProgram *program, const char *argument, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(argument, "@", 2);
    g_autoptr(SwoopImage) image = swoop_image_load(parts[0], error);
    gint64 offset = parts[1] != NULL ? g_ascii_strtoll(parts[1], NULL, 0) : 0;
    return image != NULL && swoop_program_add(program, image, offset, error);
}

int main(int argc, char **argv)
{
    gsize command = 0;
    while (command < G_N_ELEMENTS(commands) && g_strcmp0(argv[1], commands[command].name) != 0)
        command++;
    if (command == G_N_ELEMENTS(commands)) {
        fputs("usage: elf-inspect COMMAND IMAGE[@OFFSET]...\n", stderr);
        return 2;
    }

    g_autoptr(SwoopProgram) program = swoop_program_new();
    for (int i = 2; i < argc; i++) {
        g_autoptr(GError) error = NULL;
        if (!add_image(program, argv[i], &error)) {
            fprintf(stderr, "%s\n", error->message);
            return 1;
        }
    }
    commands[command].print(program);

    g_auto(GStrv) problems = swoop_program_problems(program);
    for (char **problem = problems; *problem != NULL; problem++)
        fprintf(stderr, "%s\n", *problem);
    return 0;
}
