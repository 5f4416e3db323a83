#include "fuzz/fuzz.h"

#include "import/detect.h"
#include "import/format.h"
#include "model/scratch.h"

#define EDIT_SEEDS 16

const FuzzTarget *fuzz_init(void)
{
    static GArray *targets;
    static const FuzzTarget *const fixed[] = {
        &fuzz_stream,     &fuzz_detect,     &fuzz_session,       &fuzz_elf,
        &fuzz_unwinder,   &fuzz_layout,     &fuzz_stlink,        &fuzz_jlink,
        &fuzz_cmsis_dap,  &fuzz_openocd,    &fuzz_board,         &fuzz_rtt_records,
        &fuzz_symbol,     &fuzz_dwarf_unit, &fuzz_cmsis_dap_hid, &fuzz_zephyr_shell,
        &fuzz_expression, &fuzz_dwarf_data, &fuzz_markers,
    };
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    scratch_init();
    targets = g_array_new(TRUE, TRUE, sizeof(FuzzTarget));
    for (gsize i = 0; i < G_N_ELEMENTS(fixed); i++)
        g_array_append_vals(targets, fixed[i], 1);
    for (const SwoopFormat *const *format = swoop_formats; *format != NULL; format++) {
        FuzzTarget target = fuzz_import;
        target.name = (*format)->id;
        target.data = *format;
        g_array_append_val(targets, target);
    }
    return (void *)targets->data;
}

GPtrArray *fuzz_seeds(const FuzzTarget *target)
{
    GPtrArray *seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    target->seed(target, seeds);
    if (seeds->len == 0)
        g_error("%s has no seed. A format needs one in tests/formats/inputs.c.", target->name);
    return seeds;
}

FuzzInput fuzz_part(FuzzInput *input, gsize size)
{
    FuzzInput part = {input->bytes, MIN(size, input->size)};
    input->bytes += part.size;
    input->size -= part.size;
    return part;
}

guint64 fuzz_number(FuzzInput *input, guint size)
{
    FuzzInput part = fuzz_part(input, size);
    guint64 value = 0;
    for (gsize i = 0; i < part.size; i++)
        value |= (guint64)part.bytes[i] << 8 * i;
    return value;
}

gint64 fuzz_edge(FuzzInput *input)
{
    guint kind = fuzz_number(input, 1);
    if (kind >> 6 == 0)
        return kind;
    if (kind >> 6 == 1)
        return (gint64)fuzz_number(input, kind % 8 + 1);
    guint64 near = (G_GUINT64_CONSTANT(1) << kind % 64) + fuzz_number(input, 1) % 5 - 2;
    return (gint64)(kind >> 6 == 2 ? near : 0 - near);
}

char *fuzz_text(FuzzInput input)
{
    return g_strndup((const char *)input.bytes, input.size);
}

void fuzz_add_seed(GPtrArray *seeds, const void *head, gsize head_size, const void *body,
                   gsize body_size)
{
    GByteArray *bytes = g_byte_array_append(g_byte_array_sized_new(1), head, head_size);
    g_ptr_array_add(seeds, g_byte_array_free_to_bytes(g_byte_array_append(bytes, body, body_size)));
}

void fuzz_seed_edits(const FuzzTarget *self, GPtrArray *seeds)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint8 first = 0; first < EDIT_SEEDS; first++) {
        guint8 bytes[2 * EDIT_SEEDS];
        for (gsize i = 0; i < sizeof bytes; i++)
            bytes[i] = g_rand_int(random);
        fuzz_add_seed(seeds, &first, 1, bytes, 2 * first);
    }
}

const char *fuzz_path(const char *name)
{
    g_autofree char *path = g_build_filename(scratch_root(), name, NULL);
    return g_intern_string(path);
}

SwoopProgram *fuzz_program(void)
{
    static SwoopProgram *program;
    if (program == NULL) {
        g_autoptr(GError) error = NULL;
        g_autoptr(SwoopImage) image = swoop_image_load(FUZZ_ELF, &error);
        g_assert_no_error(error);
        g_assert_true(swoop_program_add(program = swoop_program_new(), image, 0, NULL));
    }
    return program;
}
