/* SwoopCore: one running Cortex-M of a device, and a log of every change made through it.
 *
 * Ownership and threading: as its SwoopDevice.
 */
#pragma once

#include "target/device.h"

/* What DHCSR said when it was last read. */
typedef struct {
    gboolean halted;
    gboolean locked_up;
    gboolean resetting;  /* it was reset since the read before, or still is */
    double asleep_share; /* of those reads */
    guint32 control;     /* its C_ bits */
    gboolean is_real;    /* some of the reads were no garbage */
    guint reads;
} SwoopCoreStatus;

/* A halt for a sample; see target/halt.h. */
typedef struct {
    gboolean owed;    /* the core may stand still because of it */
    gboolean foreign; /* but something else stopped it too, so it stays */
    guint32 control;  /* DHCSR's C_ bits and DFSR, as they were found */
    guint32 reasons;
} SwoopPause;

#define SWOOP_MOST_BREAKPOINTS 8

/* See target/breakpoints.h. The sets have a bit for each of the FPB's comparators. */
typedef struct {
    gboolean is_open;
    guint32 control; /* DHCSR's C_DEBUGEN, FP_CTRL and the comparators, as they were found */
    guint32 ctrl;
    guint32 was[SWOOP_MOST_BREAKPOINTS];
    guint ours, written;
    gboolean has_others; /* a debugger's */
    guint32 addresses[SWOOP_MOST_BREAKPOINTS];
    guint count;
    gboolean stands;       /* the core is known to have stopped for one of them */
    gboolean met_own_bkpt; /* or for a BKPT of the firmware's */
} SwoopBreakpoints;

struct SwoopCore {
    SwoopDevice *device;
    guint index; /* among the chip's cores */
    guint port;
    guint32 rom_table; /* the first of that port's, or 0 if the probe does not tell */
    guint part;        /* CPUID's part number */
    guint revision;    /* the n of rnpm */
    const char *name;
    gboolean has_itm;

    SwoopCoreStatus status;
    guint resets;     /* rises whenever one is seen, since reading DHCSR clears its flag */
    guint32 reset_pc; /* where the firmware starts, if the caller knows; else 0 */
    SwoopPause pause;
    SwoopBreakpoints breakpoints;
    guint register_waits; /* reads of DHCSR that a core register takes; 0 until it is known */
    gboolean has_slept;
    gboolean has_retired; /* an instruction has completed since a caller last cleared this */

    GPtrArray *changes;   /* the log; see undo-log.c */
    GPtrArray *seen_bits; /* see ownership.c */
    guint trcena_mark;
    guint trace_users;
};

/* Points the probe at this core. The calls below do so themselves when another was selected. */
gboolean swoop_core_select(SwoopCore *self, GError **error);

/* For sizing transfers: the SWD clock, or a usual one if the probe does not tell. */
guint swoop_core_speed_khz(const SwoopCore *self);

/* "STM32F4, Cortex-M4" */
char *swoop_core_describe(const SwoopCore *self);

gboolean swoop_core_read(SwoopCore *self, guint32 address, guint32 *word, GError **error);

/* As SwoopProbeOps describes them. The last two concern the probe's capture of SWO. */
gboolean swoop_core_read_block(SwoopCore *self, guint32 address, guint32 *words, gsize count,
                               GError **error);
gboolean swoop_core_read_repeatedly(SwoopCore *self, guint32 address, guint32 *words, gsize count,
                                    GError **error);
gboolean swoop_core_access(SwoopCore *self, SwoopAccess *list, gsize count, GError **error);
gboolean swoop_core_write(SwoopCore *self, guint32 address, guint32 word, GError **error);
gboolean swoop_core_write_byte(SwoopCore *self, guint32 address, guint8 byte, GError **error);
gboolean swoop_core_read_registers(SwoopCore *self, guint32 *values, GError **error);
gboolean swoop_core_read_trace(SwoopCore *self, GByteArray *bytes, gboolean *overrun,
                               GError **error);
gboolean swoop_core_stop_capture(SwoopCore *self, GError **error);

/* Lets time pass while the probe is not capturing trace. The status may be read meanwhile. */
gboolean swoop_core_wait(SwoopCore *self, gint64 wait_us, GError **error);

/* Gives the device's `between_steps` a turn. Changing a register and undoing that do so too. */
gboolean swoop_core_give_way(SwoopCore *self, GError **error);

/* For memory that may not exist: a fault clears `*readable` and is no error. */
gboolean swoop_core_try_read(SwoopCore *self, guint32 address, guint32 *words, gsize count,
                             gboolean *readable, GError **error);

/* For a register that may not exist: a fault gives 0 and is no error. */
gboolean swoop_core_peek(SwoopCore *self, guint32 address, guint32 *word, GError **error);

/* Reads DHCSR up to `reads` times in one exchange, and updates `status`.
 * Only a halt reads it otherwise. */
gboolean swoop_core_read_status(SwoopCore *self, guint reads, GError **error);

/* For firmware that reads DHCSR, and so clears the flag of its own reset: sets a bit that a reset
 * clears, which `status` then heeds too. Does nothing on a core without a debug monitor, or whose
 * monitor is in use. */
gboolean swoop_core_plant_canary(SwoopCore *self, GError **error);

/* Lets the core run if `status` says that it is halted. Only for when the user has asked. */
gboolean swoop_core_resume(SwoopCore *self, GError **error);

/* Powers the DWT, which every kind of sampling needs, and unless there is a reason against it,
 * keeps the chip's clocks running while the core sleeps. */
gboolean swoop_core_prepare(SwoopCore *self, GError **error);

/* Whether reading here could spoil the firmware's own work on an external flash chip. */
gboolean swoop_core_spares(const SwoopCore *self, guint32 address);

/* Whether the core's sleep is known to stop its trace and the way to its memory. */
static inline gboolean swoop_core_bus_stops(const SwoopCore *self)
{
    return self->device->unclocked_in_sleep && self->has_slept;
}

/* The same, or it may, since the chip is not known. */
static inline gboolean swoop_core_bus_may_stop(const SwoopCore *self)
{
    return swoop_core_bus_stops(self) || (self->device->chip == NULL && self->has_slept);
}

/* Whether the reads of RAM in one list share an exchange, and follow closely. */
static inline gboolean swoop_core_batches_memory(const SwoopCore *self)
{
    return self->device->probe->batches && !self->device->probe->reads_ram_singly;
}

typedef struct {
    guint32 address; /* 0 if there are none */
    guint32 bits;
} SwoopBits;

typedef enum {
    SWOOP_CHANGE_FLAGS, /* independent bits */
    SWOOP_CHANGE_FIELD, /* one value: left alone on undo if the firmware has rewritten any of it */
    SWOOP_CHANGE_LOCK,  /* a CoreSight block's lock, which `address` is the base of */
    SWOOP_CHANGE_COMMAND, /* a write that starts something, unless `running`; `stop` undoes it */
} SwoopRegisterChangeKind;

typedef struct {
    guint32 address; /* 0 ends a list */
    guint32 mask;
    guint32 value;
    SwoopRegisterChangeKind kind;
    gboolean outlives_reset; /* as everything in the core's private space does anyway */
    gboolean optional;       /* some chips of the family lack the register */
    guint32 key;             /* must be part of every write */
    SwoopBits gate;          /* the register's clock, which is turned on only for the access */
    SwoopBits running;
    SwoopBits stop;
} SwoopRegisterChange;

/* Sets the bits under the mask, and logs it. Writes nothing if they are already so. */
gboolean swoop_core_change(SwoopCore *self, SwoopRegisterChange change, GError **error);

/* For flags that the caller is about to set by other means, in a register that holds `was`. */
void swoop_core_log_change(SwoopCore *self, SwoopRegisterChange change, guint32 was);

/* Turns a clock on, outside the log. Pass what it leaves in `opened` to the second function. */
gboolean swoop_core_open_gate(SwoopCore *self, SwoopBits gate, SwoopBits *opened, GError **error);
gboolean swoop_core_close_gate(SwoopCore *self, SwoopBits opened, GError **error);

/* Whether these bits are as they are because of a change in the log, which will be undone. */
gboolean swoop_core_has_changed(const SwoopCore *self, SwoopBits bits);

/* Says that the firmware has come to rely on these bits, so that undoing leaves them. */
void swoop_core_disown(SwoopCore *self, SwoopBits bits);

/* Undoes the changes since the log was `mark` long, newest first, except those that a reset has
 * wiped and those in a part that the firmware has taken over: whatever those registers hold now is
 * the firmware's. If the link fails, the rest stay in the log. */
guint swoop_core_mark(const SwoopCore *self);
gboolean swoop_core_undo(SwoopCore *self, guint mark, GError **error);
