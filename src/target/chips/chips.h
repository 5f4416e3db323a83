/* What each chip family needs, beyond the core's own blocks, to get trace to its SWO pin. */
#pragma once

#include "target/core.h"

#define SWOOP_DBG_SLEEP 1U /* of a chip's debug-in-sleep bits, the one for a plain WFI */

/* Lists here end with an entry whose address is 0. A list of conditions holds if it has entries
 * and they all do. */
typedef struct {
    const char *name;
    SwoopBits clock;               /* of the port's registers, if they need one */
    SwoopRegisterChange traced[3]; /* it is set for trace */
    SwoopRegisterChange unused[3]; /* it is as reset left it, and nothing may be reading it */
    SwoopRegisterChange parked[2];
    SwoopRegisterChange claim[6];
} SwoopPin;

typedef gboolean SwoopTraceClockFunc(SwoopCore *core, guint32 clock_hz, guint32 *trace_hz,
                                     GError **error);

struct SwoopChip {
    const char *name;
    gboolean experimental; /* its recipe rests on one source */

    /* What identifies it. What is 0 is not asked. */
    guint maker; /* JEP106: continuation count << 8 | id */
    guint part;  /* the low 12 bits of the part number in TARGETID or the ROM table */
    guint core_part;
    guint second_core_part; /* if it has one of another kind */
    guint32 id_address;
    guint32 id_mask;
    guint32 ids[12]; /* with none, the masked bits are 0 and the maker must be certain */

    struct {
        guint32 start, size;
    } external_flash; /* where it has any below the range that the architecture gives to that */

    /* If its debug-in-sleep bits can make it fetch wrong instructions after a WFI: the number of
     * the flash's wait states, without which that does not happen. */
    SwoopBits wait_states;

    /* If its sleep garbles reads (target/chips/garbled-sleep.h): all the bits of the debug-in-sleep
     * register. */
    guint32 dbgmcu_bits;

    gboolean special_reset; /* SYSRESETREQ and the reset catch do not give a whole, caught reset */
    gboolean no_swo;
    gboolean no_recipe; /* it may have SWO, but Swoop does not know what that needs */
    guint32 swo_block;  /* if one drives the pin in the TPIU's place */
    SwoopRegisterChange
        debug_sleep;               /* keeps the debug logic and the cycle counter running in WFI */
    SwoopRegisterChange enable[6]; /* before the TPIU is touched, since it may have no clock yet */
    SwoopPin pin;

    /* Called after `enable`. NULL if the trace clock is the core's. */
    SwoopTraceClockFunc *trace_clock;
    gboolean
        clock_first; /* before it instead, since `enable` touches blocks that need that clock */
};

/* The table, which ends with a row that has no name. */
extern const SwoopChip swoop_chips[];

/* Whether any of these words, read from its id register, is this chip's. */
gboolean swoop_chip_has_id(const SwoopChip *chip, const guint32 *words, guint count);

/* Whether on some chip these words may be the firmware's code or data, and not registers. */
gboolean swoop_chip_may_hold_firmware(guint32 address, gsize count);

/* Sets the device's chip, which is NULL if no row of the table fits. */
gboolean swoop_chip_identify(SwoopCore *core, GError **error);
