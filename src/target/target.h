/* SwoopTarget: a running Cortex-M behind a probe, and a log of every change made to it.
 *
 * Ownership: borrows the probe. Threading: belongs to the probe's thread.
 */
#pragma once

#include "probe/probe.h"

typedef struct SwoopChip SwoopChip;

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

typedef struct {
    SwoopProbe *probe;
    guint core;
    guint port;
    guint speed_limit_khz;
    guint core_part;     /* CPUID's part number */
    guint core_revision; /* the n of rnpm */
    const char *core_name;
    gboolean has_itm;
    const SwoopChip *chip; /* NULL if it is not known */

    SwoopCoreStatus status;
    guint resets;     /* rises whenever one is seen, since reading DHCSR clears the news */
    guint32 reset_pc; /* where the firmware starts, if the caller knows; else 0 */
    SwoopPause pause;
    guint register_waits; /* reads of DHCSR that a core register takes; 0 until it is known */
    gboolean has_slept;
    gboolean has_retired;        /* an instruction, since whoever asks last cleared this */
    gboolean clocked_in_sleep;   /* the vendor's debug-in-sleep bits are set */
    gboolean unclocked_in_sleep; /* the chip needs them, and they are not */
    gboolean sleep_garbles;      /* reads; see target/chips/garbled-sleep.h */
    gboolean kept_awake;         /* that has been prevented */

    /* The caller's to set. Both say why, and what the user can do; or are NULL. */
    const char *why_unclocked;     /* the debug-in-sleep bits are to be left alone */
    const char *why_flash_is_busy; /* external flash is not to be read */

    /* Work that cannot be put off for as long as swoop_target_wait() takes; or NULL. */
    gboolean (*while_waiting)(gpointer data, gint64 until_us, GError **error);
    gpointer while_waiting_data;

    GArray *changes;
    GArray *seen_bits;
    guint trcena_mark;
    guint trace_users;
} SwoopTarget;

/* Connects and identifies, writing nothing to the target. `core` counts the chip's cores from 0. */
SwoopTarget *swoop_target_attach(SwoopProbe *probe, guint core, GError **error);

/* The same after the link was lost, perhaps through a new probe. The log of changes is kept. */
gboolean swoop_target_reattach(SwoopTarget *self, SwoopProbe *probe, GError **error);

/* For sizing transfers: the SWD clock, or a usual one if the probe does not tell. */
guint swoop_target_speed_khz(const SwoopTarget *self);

/* Lowers the SWD clock of the next reattachment. */
void swoop_target_slow_down(SwoopTarget *self);

/* Does not undo: call swoop_target_restore() first. */
void swoop_target_free(SwoopTarget *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopTarget, swoop_target_free)

/* "STM32F4, Cortex-M4" */
char *swoop_target_describe(const SwoopTarget *self);

gboolean swoop_target_read(SwoopTarget *self, guint32 address, guint32 *word, GError **error);

/* As SwoopProbeOps describes them. The last two concern the probe's capture of SWO. */
gboolean swoop_target_read_block(SwoopTarget *self, guint32 address, guint32 *words, gsize count,
                                 GError **error);
gboolean swoop_target_read_repeatedly(SwoopTarget *self, guint32 address, guint32 *words,
                                      gsize count, GError **error);
gboolean swoop_target_access(SwoopTarget *self, SwoopAccess *list, gsize count, GError **error);
gboolean swoop_target_read_trace(SwoopTarget *self, GByteArray *bytes, gboolean *overrun,
                                 GError **error);
gboolean swoop_target_stop_capture(SwoopTarget *self, GError **error);

/* Lets time pass while the probe is not capturing trace. The status may be read meanwhile. */
gboolean swoop_target_wait(SwoopTarget *self, gint64 wait_us, GError **error);

/* For a register that may not exist: a fault gives 0 and is no error. */
gboolean swoop_target_peek(SwoopTarget *self, guint32 address, guint32 *word, GError **error);

/* Reads DHCSR up to `reads` times in one exchange, and updates `status`.
 * Only a halt reads it otherwise. */
gboolean swoop_target_read_status(SwoopTarget *self, guint reads, GError **error);

/* For firmware that reads DHCSR, and so clears the news of its own reset: sets a bit that a reset
 * clears, which `status` then heeds too. Does nothing on a core without a debug monitor, or whose
 * monitor is in use. */
gboolean swoop_target_plant_canary(SwoopTarget *self, GError **error);

/* Lets the core run if `status` says that it is halted. Only for when the user has asked. */
gboolean swoop_target_resume(SwoopTarget *self, GError **error);

/* Powers the DWT, which every kind of sampling needs, and unless there is a reason against it,
 * keeps the chip's clocks running while the core sleeps. */
gboolean swoop_target_prepare(SwoopTarget *self, GError **error);

/* Whether reading here could spoil the firmware's own work on an external flash chip. */
gboolean swoop_target_spares(const SwoopTarget *self, guint32 address);

/* Whether the core's sleep is known to stop its trace and the way to its memory. */
static inline gboolean swoop_target_bus_stops(const SwoopTarget *self)
{
    return self->unclocked_in_sleep && self->has_slept;
}

/* Undoes every change, those of swoop_target_prepare() and a sample's halt included. */
gboolean swoop_target_restore(SwoopTarget *self, GError **error);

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
gboolean swoop_target_change(SwoopTarget *self, SwoopRegisterChange change, GError **error);
gboolean swoop_target_change_all(SwoopTarget *self, const SwoopRegisterChange *list,
                                 GError **error);

/* For flags that the caller is about to set by other means, in a register that holds `was`. */
void swoop_target_log_change(SwoopTarget *self, SwoopRegisterChange change, guint32 was);

/* Turns a clock on, outside the log. Pass what it leaves in `opened` to the second function. */
gboolean swoop_target_open_gate(SwoopTarget *self, SwoopBits gate, SwoopBits *opened,
                                GError **error);
gboolean swoop_target_close_gate(SwoopTarget *self, SwoopBits opened, GError **error);

/* Whether these bits are as they are because of a change in the log, which will be undone. */
gboolean swoop_target_has_changed(const SwoopTarget *self, SwoopBits bits);

/* Says that the firmware has come to rely on these bits, so that undoing leaves them. */
void swoop_target_disown(SwoopTarget *self, SwoopBits bits);

/* Undoes the changes since the log was `mark` long, newest first, except those that a reset has
 * wiped and those in a part that the firmware has taken over: whatever those registers hold now is
 * the firmware's. If the link fails, the rest stay in the log. */
guint swoop_target_mark(const SwoopTarget *self);
gboolean swoop_target_undo(SwoopTarget *self, guint mark, GError **error);
