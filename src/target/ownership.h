/* Tells which parts of the trace set-up the firmware has taken over while Swoop was using them.
 *
 * A bit that the firmware sets after Swoop has looks the same as before. But firmware seldom sets
 * up a part exactly as Swoop does, so any other bit of the part that changes shows that it has.
 *
 * Ownership and threading: part of a SwoopCore, for undo-log.c.
 */
#pragma once

#include "target/core.h"

typedef enum {
    SWOOP_PART_POWER = 1 << 0,    /* TRCENA */
    SWOOP_PART_SLEEP = 1 << 1,    /* the register with the vendor's debug-in-sleep bits */
    SWOOP_PART_COUNTER = 1 << 2,  /* the cycle counter, and the DWT's lock */
    SWOOP_PART_SAMPLING = 1 << 3, /* PC sampling and its pace */
    SWOOP_PART_PORT = 1 << 4,     /* the ITM, and the TPIU or SWO block */
    SWOOP_PART_RECIPE = 1 << 5,   /* the vendor's enables and clocks */
    SWOOP_PART_PIN = 1 << 6,
} SwoopParts;

SwoopParts swoop_parts_of(const SwoopCore *self, const SwoopRegisterChange *change);

/* Around each change, with its gate open, whether or not it writes. `word` is what was read. */
gboolean swoop_ownership_note_before(SwoopCore *self, const SwoopRegisterChange *change,
                                     guint32 word, GError **error);
gboolean swoop_ownership_note_after(SwoopCore *self, const SwoopRegisterChange *change,
                                    GError **error);

/* These bits are about to be written, and say nothing until swoop_ownership_note_after() has read
 * them. */
void swoop_ownership_ignore(SwoopCore *self, SwoopBits bits);

/* Finds the parts that are now the firmware's, reading only what bears on those in `asked`.
 * `changed` has every part with a change in the log. */
gboolean swoop_ownership_find_taken(SwoopCore *self, SwoopParts asked, SwoopParts changed,
                                    SwoopParts *taken, GError **error);

/* Forgets what was first seen with the log at least `mark` long, or what a reset wipes. */
void swoop_ownership_forget(SwoopCore *self, guint mark);
void swoop_ownership_forget_peripherals(SwoopCore *self);
