/* SwoopFlashCopy: what a board's memory held, as far as it was read, so that any ELF can be held
 * against it later.
 *
 * Only functions count: tools patch checksums and headers into the data between them.
 */
#pragma once

#include "elf/image/program.h"
#include "model/store/db.h"

#define SWOOP_FLASH_BLOCK_BYTES 64

typedef struct {
    guint32 address; /* a multiple of its size */
    guint8 bytes[SWOOP_FLASH_BLOCK_BYTES];
} SwoopFlashBlock;

typedef struct SwoopFlashCopy SwoopFlashCopy;

SwoopFlashCopy *swoop_flash_copy_new(void);
void swoop_flash_copy_free(SwoopFlashCopy *self);

gboolean swoop_flash_copy_is_empty(const SwoopFlashCopy *self);
void swoop_flash_copy_add(SwoopFlashCopy *self, const SwoopFlashBlock *block);

/* FALSE unless all of these bytes are known. */
gboolean swoop_flash_copy_read(const SwoopFlashCopy *self, guint64 address, guint8 *bytes,
                               gsize size);

/* The first function that is not as in the copy, or NULL. */
const SwoopFunction *swoop_flash_copy_compare(const SwoopFlashCopy *self,
                                              const SwoopProgram *program);

/* Whether the code that runs at this address is known, there or where the program stores it. */
gboolean swoop_flash_copy_covers(const SwoopFlashCopy *self, const SwoopProgram *program,
                                 guint64 address);

/* The table `flash` of a session's file. */
void swoop_flash_copy_save(const SwoopFlashCopy *self, SwoopDb *db);
void swoop_flash_copy_load(SwoopFlashCopy *self, SwoopDb *db);

/* Fills in what the program stores at the block's address. Returns a bit for each halfword that is
 * part of a function. */
guint32 swoop_flash_block_expect(SwoopFlashBlock *block, const SwoopProgram *program);

/* A bit for each halfword that differs, but for those that hold a debugger's breakpoint. */
guint32 swoop_flash_block_differences(const SwoopFlashBlock *one, const SwoopFlashBlock *other);

/* The first function that is stored in this block, and is not as the block has it; or NULL. */
const SwoopFunction *swoop_flash_block_compare(const SwoopFlashBlock *block,
                                               const SwoopProgram *program);

/* Where the program stores the code that runs at `address`, which is mostly the same. */
guint64 swoop_flash_load_address(const SwoopProgram *program, guint64 address);

/* A mismatch in words, with its remedy. */
char *swoop_flash_explain_mismatch(const SwoopFunction *function);
