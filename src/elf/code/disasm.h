/* SwoopListing: the instructions of one function.
 *
 * Ownership: the caller frees it. It holds its own text, but each `target_function` belongs to the
 *   program.
 * Threading: any thread may make one, and it never changes. Making one reads no DWARF.
 */
#pragma once

#include "elf/image/program.h"

typedef enum {
    SWOOP_INSTRUCTION_CODE,
    SWOOP_INSTRUCTION_DATA,      /* a literal pool or a jump table: ".word", ".short" or ".byte" */
    SWOOP_INSTRUCTION_UNDECODED, /* ".inst.n" or ".inst.w", with the encoding as its operand */
} SwoopInstructionKind;

typedef struct {
    guint64 address;
    guint size;
    SwoopInstructionKind kind;
    char raw[10]; /* halfwords in the order they are fetched: "f000 f874" */
    const char *mnemonic;
    const char *operands; /* may be empty */

    /* Of a direct branch or call. */
    gboolean has_target;
    guint64 target;
    const SwoopFunction *target_function; /* NULL without a target inside the program */
    const char *target_name;              /* "fir" or "fir+0x1c"; NULL likewise */
} SwoopInstruction;

typedef struct {
    const SwoopInstruction *instructions; /* by address */
    guint count;
    GStringChunk *strings; /* holds their text */
} SwoopListing;

/* Covers every byte of the function; of a section's row, the bytes that no function owns. Fails
 * if the image is not for 32-bit Arm or lacks the bytes. */
SwoopListing *swoop_disassemble(const SwoopProgram *program, const SwoopFunction *function,
                                GError **error);
void swoop_listing_free(SwoopListing *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopListing, swoop_listing_free)
