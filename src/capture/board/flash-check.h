/* SwoopFlashCheck: reads the code on a target, a small piece at a time, and notices when it
 * changes.
 *
 * Sampled code comes first, and then the rest of the ELF's. A round reads again what was read
 * before, and goes ahead of both.
 *
 * Ownership: borrows the program. Threading: belongs to the probe's thread. It reads no DWARF.
 */
#pragma once

#include "model/records/flash-copy.h"
#include "target/core.h"

#define SWOOP_FLASH_PIECE_WORDS 256

typedef struct SwoopFlashCheck SwoopFlashCheck;

typedef struct {
    gboolean done;                 /* nothing is left to read, for now */
    gboolean in_round;             /* one has been begun, and is not over */
    const SwoopFunction *mismatch; /* one that is not as in the ELF, or NULL */
    gboolean changed;              /* since it was first read; nothing is read after that */
    gint64 unchanged_us;           /* when what has changed was last seen as it had been */
    gboolean refused;              /* the target faulted on code of the ELF */
    gboolean spared;               /* some of that was not read, by swoop_core_spares() */
    guint64 total_bytes;           /* of the ELF's code */
    guint64 compared_bytes;
} SwoopFlashResult;

typedef enum {
    SWOOP_ROUND_SPOT,    /* the hottest code, and a little of the other sampled code in turn */
    SWOOP_ROUND_SAMPLED, /* all the sampled code */
    SWOOP_ROUND_WHOLE,   /* all of the ELF's too, because something may have written the flash */
} SwoopFlashRound;

/* Without an ELF it watches the code behind the vector table, besides what is sampled. */
SwoopFlashCheck *swoop_flash_check_new(SwoopProgram *program, guint32 vector_table);
void swoop_flash_check_free(SwoopFlashCheck *self);

void swoop_flash_check_note_pc(SwoopFlashCheck *self, guint32 pc);

/* Reads one piece of at most `words`. Does nothing while it is done. */
gboolean swoop_flash_check_step(SwoopFlashCheck *self, SwoopCore *core, guint words,
                                GError **error);

/* Takes the place of a round that is not over. */
void swoop_flash_check_begin_round(SwoopFlashCheck *self, const SwoopCore *core,
                                   SwoopFlashRound round);

/* Starts anew, when what was there before is of no concern. */
void swoop_flash_check_forget(SwoopFlashCheck *self);

/* The SwoopFlashBlock that have been read for the first time since the last call, or NULL. */
GBytes *swoop_flash_check_take_news(SwoopFlashCheck *self);

const SwoopFlashResult *swoop_flash_check_result(const SwoopFlashCheck *self);
