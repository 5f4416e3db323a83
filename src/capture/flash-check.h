/* SwoopFlashCheck: compares the code on a target with the ELF's, and later with what it was, a
 * small piece at a time.
 *
 * Only functions count: tools patch checksums and headers into the data between them.
 *
 * Ownership: borrows the program. Threading: belongs to the probe's thread. It reads no DWARF.
 */
#pragma once

#include "elf/program.h"
#include "probe/target.h"

#define SWOOP_FLASH_PIECE_WORDS 256

typedef struct SwoopFlashCheck SwoopFlashCheck;

typedef struct {
    gboolean done;
    const SwoopFunction *mismatch; /* the first that is not as in the ELF, or NULL */
    gboolean changed;              /* since before the last restart */
    gboolean refused;              /* the target faulted on code of the ELF */
    guint64 total_bytes;           /* of the ELF's code */
    guint64 compared_bytes;
} SwoopFlashResult;

/* Without an ELF it watches the code behind the vector table, to notice at least a reflash. */
SwoopFlashCheck *swoop_flash_check_new(SwoopProgram *program, guint32 vector_table);
void swoop_flash_check_free(SwoopFlashCheck *self);

/* Reads one piece of at most `words`. Does nothing once it is done. */
gboolean swoop_flash_check_step(SwoopFlashCheck *self, SwoopTarget *target, guint words,
                                GError **error);

/* Starts again, because something may have written the flash. */
void swoop_flash_check_restart(SwoopFlashCheck *self);

/* The same, when what was there before is of no concern: it compares with the ELF anew. */
void swoop_flash_check_forget(SwoopFlashCheck *self);

const SwoopFlashResult *swoop_flash_check_result(const SwoopFlashCheck *self);

/* The mismatch in words, with its remedy. */
char *swoop_flash_check_explain(const SwoopFlashCheck *self);
