#include "elf/code/disasm.h"

#include "base/error.h"
#include "elf/code/thumb.h"
#include "elf/image/image-private.h"
#include "elf/object/range-map.h"

#include <capstone.h>
#include <string.h>

static const guint8 nop[] = {0x00, 0xbf};

typedef struct {
    GArray *instructions;
    GStringChunk *strings;
    const SwoopProgram *program;
    guint64 start;        /* of the function */
    const guint8 *bytes;  /* from there on */
    gboolean big_endian;  /* of data: Cortex-M always fetches instructions little-endian */
    GHashTable *literals; /* addresses of the words that the code so far has loaded */
    csh capstone;
    cs_insn *decoded;
} Decoder;

static const guint8 *bytes_at(const Decoder *decoder, guint64 address)
{
    return decoder->bytes + (address - decoder->start);
}

static guint16 halfword_at(const Decoder *decoder, guint64 address)
{
    return swoop_le16(bytes_at(decoder, address));
}

static SwoopInstruction *add(Decoder *decoder, SwoopInstructionKind kind, guint64 address,
                             guint size, const char *mnemonic, const char *operands)
{
    SwoopInstruction item = {
        .address = address,
        .size = size,
        .kind = kind,
        .mnemonic = g_string_chunk_insert_const(decoder->strings, mnemonic),
        .operands = g_string_chunk_insert(decoder->strings, operands),
    };
    if (size == 1)
        g_snprintf(item.raw, sizeof item.raw, "%02x", *bytes_at(decoder, address));
    else
        g_snprintf(item.raw, sizeof item.raw, "%04x", halfword_at(decoder, address));
    if (size == 4)
        g_snprintf(item.raw + 4, sizeof item.raw - 4, " %04x", halfword_at(decoder, address + 2));
    g_array_append_val(decoder->instructions, item);
    return &g_array_index(decoder->instructions, SwoopInstruction, decoder->instructions->len - 1);
}

static void add_number(Decoder *decoder, SwoopInstructionKind kind, guint64 address, guint size,
                       const char *directive, guint32 value)
{
    char text[16];
    g_snprintf(text, sizeof text, "0x%0*x", (int)size * 2, value);
    add(decoder, kind, address, size, directive, text);
}

/* These return the number of bytes that they listed. */
static guint add_data(Decoder *decoder, guint64 address, guint64 room)
{
    static const char *const directives[] = {[1] = ".byte", [2] = ".short", [4] = ".word"};
    guint size = 4;
    while (size > 1 && (size > room || address % size != 0))
        size /= 2;
    add_number(decoder, SWOOP_INSTRUCTION_DATA, address, size, directives[size],
               swoop_read_number(bytes_at(decoder, address), size, decoder->big_endian));
    return size;
}

/* Capstone's operand structures change between its versions, and its text does not. */
static void note_target(Decoder *decoder, SwoopInstruction *item)
{
    const char *number = strrchr(item->operands, '#');
    gboolean branches = g_str_has_prefix(item->mnemonic, "cb") ||
                        (item->mnemonic[0] == 'b' && number == item->operands &&
                         strcmp(item->mnemonic, "bkpt") != 0);
    if (!branches || number == NULL)
        return;
    item->has_target = TRUE;
    item->target = (guint32)g_ascii_strtoll(number + 1, NULL, 0);
    const SwoopFunction *function = swoop_program_function_at(decoder->program, item->target);
    if (function == NULL)
        return;
    guint64 offset = item->target - function->address;
    g_autofree char *name =
        offset == 0 ? g_strdup(function->short_name)
                    : g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", function->short_name, offset);
    item->target_function = function;
    item->target_name = g_string_chunk_insert_const(decoder->strings, name);
}

/* Finds the literal pools of an image that has lost its mapping symbols. */
static void note_literal(Decoder *decoder, const SwoopInstruction *item)
{
    const char *base = strstr(item->operands, "[pc");
    if (base == NULL || strstr(item->mnemonic, "ldr") == NULL)
        return;
    const char *number = strchr(base, '#');
    guint64 address = (item->address + 4) / 4 * 4;
    address += number != NULL ? g_ascii_strtoll(number + 1, NULL, 0) : 0;
    g_hash_table_add(decoder->literals, GUINT_TO_POINTER(address));
    if (item->operands[0] == 'd' || g_str_has_prefix(item->mnemonic, "ldrd"))
        g_hash_table_add(decoder->literals, GUINT_TO_POINTER(address + 4));
}

static gboolean decode(Decoder *decoder, const guint8 *bytes, size_t size, uint64_t address)
{
    return cs_disasm_iter(decoder->capstone, &bytes, &size, &address, decoder->decoded) &&
           size == 0;
}

static guint add_instruction(Decoder *decoder, guint64 address, guint64 room)
{
    if (room < 2 || address % 2 != 0 || swoop_thumb_size(halfword_at(decoder, address)) > room)
        return add_data(decoder, address, room);
    guint32 encoding = halfword_at(decoder, address);
    guint size = swoop_thumb_size(encoding);
    if (size == 4)
        encoding = encoding << 16 | halfword_at(decoder, address + 2);

    if (swoop_thumb_is_recent(encoding) ||
        !decode(decoder, bytes_at(decoder, address), size, address)) {
        add_number(decoder, SWOOP_INSTRUCTION_UNDECODED, address, size,
                   size == 4 ? ".inst.w" : ".inst.n", encoding);
        /* It still uses up its place in an IT block, which capstone keeps count of. */
        decode(decoder, nop, sizeof nop, address);
        return size;
    }
    SwoopInstruction *item = add(decoder, SWOOP_INSTRUCTION_CODE, address, size,
                                 decoder->decoded->mnemonic, decoder->decoded->op_str);
    note_target(decoder, item);
    note_literal(decoder, item);
    return size;
}

static void add_run(Decoder *decoder, guint64 address, guint64 end, gboolean is_data)
{
    while (address < end) {
        if (is_data || g_hash_table_contains(decoder->literals, GUINT_TO_POINTER(address)))
            address += add_data(decoder, address, end - address);
        else
            address += add_instruction(decoder, address, end - address);
    }
}

static gboolean is_mark(const SwoopSymbol *symbol)
{
    return symbol->kind == SWOOP_SYMBOL_CODE_MARK || symbol->kind == SWOOP_SYMBOL_DATA_MARK;
}

static gboolean starts_as_data(const GArray *symbols, guint next)
{
    while (next-- > 0) {
        const SwoopSymbol *symbol = &g_array_index(symbols, SwoopSymbol, next);
        if (is_mark(symbol) || symbol->kind == SWOOP_SYMBOL_FUNCTION)
            return symbol->kind == SWOOP_SYMBOL_DATA_MARK;
    }
    return FALSE;
}

/* Cuts a stretch into runs at the mapping symbols. Its bounds are link addresses. */
static void add_stretch(Decoder *decoder, const SwoopObject *object, gint64 offset, guint64 start,
                        guint64 end, gboolean is_function)
{
    guint i = swoop_object_first_symbol(object, start);
    gboolean is_data = !is_function && starts_as_data(object->symbols, i);
    for (; i < object->symbols->len; i++) {
        const SwoopSymbol *symbol = &g_array_index(object->symbols, SwoopSymbol, i);
        if (symbol->address >= end)
            break;
        if (!is_mark(symbol) && symbol->kind != SWOOP_SYMBOL_DATA)
            continue;
        add_run(decoder, start + offset, symbol->address + offset, is_data);
        start = symbol->address;
        is_data = symbol->kind != SWOOP_SYMBOL_CODE_MARK;
    }
    add_run(decoder, start + offset, end + offset, is_data);
}

static void add_function(Decoder *decoder, const SwoopFunction *function)
{
    gint64 offset;
    const SwoopImage *image = swoop_program_image_of(decoder->program, function, &offset);
    guint64 start = function->address - offset, end = start + function->size;
    if (!function->is_section) {
        add_stretch(decoder, image->named, offset, start, end, TRUE);
        return;
    }
    SWOOP_FOR_ARRAY (const SwoopMappedRange, range, image->function_map->map)
        if (range->start >= start && range->end <= end &&
            swoop_program_function_at(decoder->program, range->start + offset) == function)
            add_stretch(decoder, image->named, offset, range->start, range->end, FALSE);
}

static SwoopListing *refuse(const SwoopImage *image, const SwoopFunction *function,
                            const char *reason, GError **error)
{
    swoop_fail(error, SWOOP_ERROR_FAILED, "Cannot disassemble %s: %s %s", function->short_name,
               image->display_name, reason);
    return NULL;
}

SwoopListing *swoop_disassemble(const SwoopProgram *program, const SwoopFunction *function,
                                GError **error)
{
    if (function->is_plain) {
        swoop_fail(error, SWOOP_ERROR_FAILED, "Cannot disassemble %s: %s", function->short_name,
                   swoop_address_is_real(function->address)
                       ? "only its name was sent. Add the firmware's ELF file."
                       : "the profile has its name, but no addresses.");
        return NULL;
    }
    gint64 offset;
    const SwoopImage *image = swoop_program_image_of(program, function, &offset);
    const guint8 *bytes =
        swoop_function_map_bytes(image->function_map, function->address - offset, function->size);
    if (!image->object->arm)
        return refuse(image, function,
                      "is not for 32-bit Arm, and only Thumb code can be shown. Use the source "
                      "view, or its toolchain's objdump.",
                      error);
    if (bytes == NULL)
        return refuse(image, function,
                      "does not hold its bytes, or holds them compressed. Use the source view, or "
                      "choose the ELF that is flashed.",
                      error);

    Decoder decoder = {.program = program,
                       .start = function->address,
                       .bytes = bytes,
                       .big_endian = image->object->big_endian};

    /* Capstone fills tables of its own on first use, without a lock. */
    G_LOCK_DEFINE_STATIC(capstone);
    G_LOCK(capstone);
    if (cs_open(CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_MCLASS | CS_MODE_V8, &decoder.capstone) !=
        CS_ERR_OK) {
        G_UNLOCK(capstone);
        return refuse(image, function, "needs a capstone library that was built with Arm.", error);
    }
    cs_option(decoder.capstone, CS_OPT_SYNTAX, CS_OPT_SYNTAX_NOREGNAME); /* r9, not sb */
    decoder.instructions = g_array_new(FALSE, FALSE, sizeof(SwoopInstruction));
    decoder.strings = g_string_chunk_new(4096);
    decoder.literals = g_hash_table_new(NULL, NULL);
    decoder.decoded = cs_malloc(decoder.capstone);

    add_function(&decoder, function);

    cs_free(decoder.decoded, 1);
    cs_close(&decoder.capstone);
    G_UNLOCK(capstone);
    g_hash_table_unref(decoder.literals);
    guint count = decoder.instructions->len;
    return SWOOP_NEW(SwoopListing, (void *)g_array_free(decoder.instructions, FALSE), count,
                     decoder.strings);
}

void swoop_listing_free(SwoopListing *self)
{
    g_free((gpointer)self->instructions);
    g_string_chunk_free(self->strings);
    g_free(self);
}
