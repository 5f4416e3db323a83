/* Stops a running core for a moment, to copy its registers and the top of its stacks.
 *
 * From swoop_halt_begin() on, the core is owed a resumption. swoop_halt_end() gives it, and if
 * that fails or is never called, so does swoop_device_restore(). C_DEBUGEN is as it was found
 * between two halts, so the firmware's BKPT instructions do what they did before.
 *
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "target/core.h"

/* As DCRSR numbers them. */
enum {
    SWOOP_REGISTER_SP = 13,
    SWOOP_REGISTER_LR = 14,
    SWOOP_REGISTER_PC = 15,
    SWOOP_REGISTER_XPSR = 16,
    SWOOP_REGISTER_MSP = 17,
    SWOOP_REGISTER_PSP = 18,
};

typedef struct {
    gboolean taken; /* or the core would not stop, was reset, or had been stopped by another */
    gboolean slept; /* DHCSR said so just before */
    guint32 registers[SWOOP_PROBE_REGISTERS];
    guint known;     /* a bit for each */
    gint64 began_us; /* on the monotonic clock; the middle of the exchange that stopped it */
    gint64 ended_us;
} SwoopHalt;

static inline guint swoop_halt_exception(const SwoopHalt *self)
{
    return self->registers[SWOOP_REGISTER_XPSR] & 0x1FF;
}

/* Reads the core's status, and leaves a core alone that is halted, locked up or in reset. */
gboolean swoop_halt_begin(SwoopHalt *self, SwoopCore *core, GError **error);

/* The same with every register, and for a core that has locked up too. That one locks up again when
 * it is resumed. One that is halted already is read as it stands, and is owed nothing. */
gboolean swoop_halt_begin_whole(SwoopHalt *self, SwoopCore *core, GError **error);

/* Carries out some last reads, and resumes the core in the same exchange. If the target refuses
 * one, it resumes all the same and fails with SWOOP_PROBE_ERROR_FAULT. */
gboolean swoop_halt_end(SwoopHalt *self, SwoopCore *core, SwoopAccess *reads, gsize count,
                        GError **error);

/* PC, xPSR, SP and LR, of a core that something else has stopped. */
gboolean swoop_halt_read_place(SwoopHalt *self, SwoopCore *core, GError **error);

/* Resumes the core if that is still owed. */
gboolean swoop_halt_release(SwoopCore *core, GError **error);
