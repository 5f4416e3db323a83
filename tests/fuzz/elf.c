/* Loading an ELF, and unwinding. An ELF's input is a list of edits to the demo firmware. */
#include <elf.h>

#include "elf/code/call-bounds.h"
#include "elf/code/disasm.h"
#include "elf/image/data.h"
#include "elf/unwind/unwind.h"
#include "elf/variables/watch.h"
#include "fuzz/fuzz.h"

#define FUNCTIONS 6 /* that each run looks into */
#define STACK_ADDRESS 0x20001000
#define STACK_WORDS 2200

/* Mostly words that an unwinder would follow. */
static guint32 take_word(SwoopProgram *program, FuzzInput *input)
{
    guint kind = fuzz_number(input, 1), count = swoop_program_function_count(program);
    if (kind % 4 == 0 && count > 0) {
        const SwoopFunction *function =
            swoop_program_function(program, fuzz_number(input, 1) % count);
        return (function->address + fuzz_number(input, 1) * 2 % MAX(function->size, 1)) |
               (kind >> 7 ^ 1);
    }
    if (kind % 4 == 1)
        return 0xFFFFFF00 | fuzz_number(input, 1); /* EXC_RETURN */
    return kind % 4 == 2 ? STACK_ADDRESS + fuzz_number(input, 1) * 4 : (guint32)fuzz_edge(input);
}

static void unwind(SwoopUnwinder *unwinder, SwoopProgram *program, FuzzInput input)
{
    guint choice = fuzz_number(&input, 1);
    SwoopHaltedCore core = {.known = (choice & 1 ? 0xFFFF : 0xE000) | choice << 4,
                            .exception = choice & 2 ? 15 : 0,
                            .secure_fp = choice & 4};
    core.registers[15] = take_word(program, &input) & ~1U;
    core.registers[14] = take_word(program, &input);
    core.registers[13] = choice & 8 ? take_word(program, &input) : STACK_ADDRESS;
    core.registers[7] = take_word(program, &input);

    /* A stack that repeats itself is deep enough for the limit. */
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(guint32));
    while (input.size > 0)
        g_array_append_vals(stack, &(guint32){take_word(program, &input)}, 1);
    for (guint i = 0; choice >> 4 == 15 && i < stack->len && stack->len < STACK_WORDS; i++)
        g_array_append_vals(stack, &(guint32){g_array_index(stack, guint32, i)}, 1);
    g_autofree guint32 *words = g_memdup2(stack->data, stack->len * sizeof *words);
    core.stack = (SwoopStackCopy){core.registers[13], stack->len, words};
    core.process_stack = (SwoopStackCopy){core.registers[7], stack->len, words};

    SwoopUnwound result;
    swoop_unwind(unwinder, &core, &result);
    g_assert_cmpuint(result.count - 1, <, SWOOP_UNWIND_MAX_FRAMES);
}

static void run_unwinder(const FuzzTarget *self, FuzzInput input)
{
    static SwoopUnwinder *unwinder;
    if (unwinder == NULL)
        unwinder = swoop_unwinder_new(fuzz_program());
    unwind(unwinder, fuzz_program(), input);
}

const FuzzTarget fuzz_unwinder = {"unwinder", run_unwinder, fuzz_seed_edits, 2000};

static void ask_function(SwoopProgram *program, const SwoopFunction *function)
{
    g_assert_true(g_utf8_validate(function->name, -1, NULL));
    g_assert_true(g_utf8_validate(function->short_name, -1, NULL));
    swoop_program_definition(program, function);
    SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
    guint depth = swoop_program_frames_at(program, function->address + function->size / 2, frames);
    for (guint i = 0; i < depth; i++)
        g_assert_true(g_utf8_validate(frames[i].name, -1, NULL));
    if (function->size < 4096) {
        G_GNUC_UNUSED g_autoptr(SwoopListing) listing = swoop_disassemble(program, function, NULL);
    }
}

static void ask_program(SwoopProgram *program, guint first)
{
    guint count = swoop_program_function_count(program);
    g_autoptr(SwoopUnwinder) unwinder = swoop_unwinder_new(program);
    for (guint i = 0; i < MIN(count, FUNCTIONS); i++) {
        guint index = (first + i) % count;
        ask_function(program, swoop_program_function(program, index));
        guint8 halt[] = {1, 0, index, first, 0, index + 1, 9, 2, 8, 0, i, 5, 0, index, 7, 1, 0xF9};
        unwind(unwinder, program, (FuzzInput){halt, sizeof halt});
    }
    swoop_program_handler(program, 15);
    swoop_program_variable_at(program, 0x20000000 + first, NULL);
    swoop_program_find_member(program, "pxCurrentTCB->pcTaskName", &(SwoopMember){0});
    g_autoptr(GPtrArray) watches = swoop_watches_new();
    swoop_watches_add(watches, program, "*pxCurrentTCB", NULL);
    const char *timed = count > 0 ? swoop_program_function(program, first % count)->name : "";
    G_GNUC_UNUSED g_autoptr(SwoopCallBounds) bounds = swoop_call_bounds_new(program, timed, NULL);
    g_array_unref(swoop_program_ram(program));
    g_strfreev(swoop_program_problems(program));
}

typedef struct {
    gsize offset, size;
} Region;

/* The first byte of an input. DWARF starts a reader, which is slow, so few inputs keep it. */
enum {
    WITH_DWARF,
    CUT_SHORT,
    MOVED,
    WITH_EXIDX,
    ONLY_DWARF,
    N_CHOICES = 16
};

/* The headers, and then each section. Sections are hidden or made by changing their names. */
static GArray *find_regions(guint8 *bytes, guint choice)
{
    const Elf32_Ehdr *header = (void *)bytes;
    Elf32_Shdr *sections = (void *)(bytes + header->e_shoff);
    Region headers[] = {{0, sizeof *header},
                        {header->e_phoff, header->e_phnum * sizeof(Elf32_Phdr)},
                        {header->e_shoff, header->e_shnum * sizeof *sections}};
    GArray *regions = g_array_new(FALSE, FALSE, sizeof(Region));
    g_array_append_vals(regions, headers, G_N_ELEMENTS(headers));
    for (Elf32_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        char *name = (char *)bytes + sections[header->e_shstrndx].sh_offset + section->sh_name;
        if (choice == WITH_EXIDX && g_str_equal(name, ".ARM.attributes")) {
            static const guint32 entries[] = {0x08000000, 0x8001A8B0, 0x08000400,
                                              4,          0x8101B108, 0xB281013F};
            name[strlen(".ARM")] = '\0';
            memcpy(bytes + section->sh_offset, entries, sizeof entries);
            section->sh_size = sizeof entries;
        }
        if (choice == ONLY_DWARF && section->sh_type == SHT_SYMTAB)
            section->sh_type = SHT_NOBITS;
        if (choice != WITH_DWARF && choice != ONLY_DWARF && g_str_has_prefix(name, ".debug"))
            name[1] = '-';
        else if (section->sh_size > 0 && section->sh_type != SHT_NOBITS)
            g_array_append_vals(regions, &(Region){section->sh_offset, section->sh_size}, 1);
    }
    return regions;
}

static void run_elf(const FuzzTarget *self, FuzzInput input)
{
    gint64 offset;
    gsize size;
    const void *sound =
        g_bytes_get_data(swoop_image_bytes(swoop_program_image(fuzz_program(), 0, &offset)), &size);
    guint8 *bytes = g_memdup2(sound, size);

    guint choice = fuzz_number(&input, 1) % N_CHOICES, first = fuzz_number(&input, 1);
    g_autoptr(GArray) regions = find_regions(bytes, choice);
    offset = choice == MOVED ? fuzz_edge(&input) : 0;
    gsize kept = choice == CUT_SHORT ? size - fuzz_number(&input, 2) % size : size;
    while (input.size > 0) {
        Region region = g_array_index(regions, Region, fuzz_number(&input, 1) % regions->len);
        gsize at = fuzz_number(&input, 2) % region.size, width = 1 << fuzz_number(&input, 1) % 4;
        guint64 value = GUINT64_TO_LE(fuzz_edge(&input));
        at -= at % MIN(width, 4);
        memcpy(bytes + region.offset + at, &value, MIN(width, region.size - at));
    }

    g_autoptr(GBytes) edited = g_bytes_new_take(g_realloc(bytes, kept), kept);
    g_autoptr(GError) error = NULL;
    g_autoptr(SwoopImage) image = swoop_image_new("edited.elf", edited, NULL, 0, &error);
    g_assert_true((image == NULL) == (error != NULL));
    g_autoptr(SwoopProgram) program = swoop_program_new();
    if (image != NULL && swoop_program_add(program, image, offset, NULL))
        ask_program(program, first);
}

const FuzzTarget fuzz_elf = {"elf", run_elf, fuzz_seed_edits, 80};
