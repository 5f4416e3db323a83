/* The debug port: waking it, powering it up, and recovering from its errors. */
#include "probe/swd/swd.h"

#define ABORT_TRANSFER 0x01
#define ABORT_FLAGS 0x1E
#define CTRL_ORUNDETECT 0x01U
#define CTRL_WDATAERR 0x80U
#define POWER_REQUESTS 0x50000000U
#define POWER_ACKS 0xA0000000U
#define BANK_DPIDR1 1
#define BANK_TARGETID 2
#define BANK_SELECT1 5
#define DESIGNER_ARM 0x477
#define WAKE_ROUNDS 3
#define WAKE_PAUSE_US 10000
#define POWER_POLLS 100
#define STALL_TRIES 80
#define STALL_PAUSE_US 50000

#define HIGH 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF
#define LINE_RESET HIGH, 0x00

/* A multidrop bus cannot be searched: only a target that is called by its id answers. */
static const struct {
    guint32 target_id;
    guint32 dpidr;
    guint cores;
} multidrop_chips[] = {
    {0x01002927, 0x0BC12477, 2}, /* RP2040. Its instance 15 is a rescue port that resets it. */
};

void swoop_swd_init(SwoopSwd *self, const SwoopSwdLink *link)
{
    self->link = link;
    self->probe.max_burst = SWOOP_SWD_MAX_BURST;
    self->probe.batches = TRUE;
    self->probe.target_volts = -1;
}

SwoopSwdResult swoop_swd_answer(guint ack)
{
    switch (ack) {
    case 1:
        return SWOOP_SWD_OK;
    case 2:
        return SWOOP_SWD_WAIT;
    case 4:
        return SWOOP_SWD_FAULT;
    case 0: /* an unpowered target holds the line low */
    case 7:
        return SWOOP_SWD_SILENT;
    default:
        return SWOOP_SWD_GARBLED;
    }
}

guint8 swoop_swd_header(guint8 request)
{
    return 0x81 | request << 1 | __builtin_parity(request) << 5;
}

static gboolean explain(SwoopSwdResult result, GError **error)
{
    switch (result) {
    case SWOOP_SWD_WAIT:
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_WAIT, SWOOP_WAIT_ADVICE);
    case SWOOP_SWD_FAULT:
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_FAULT,
                                "The target refused a memory access.");
    case SWOOP_SWD_SILENT:
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_TARGET, SWOOP_NO_TARGET_ADVICE);
    case SWOOP_SWD_GARBLED:
        return swoop_probe_fail(
            error, SWOOP_PROBE_ERROR_LINK,
            "An SWD transfer was garbled. Check the wiring, and keep it short.");
    default:
        return result == SWOOP_SWD_OK;
    }
}

/* While the firmware erases a flash sector, a read of the flash stands still for up to seconds.
 * Aborting it would leave the access port in a state that is not defined. */
static SwoopSwdResult transfer_patiently(SwoopSwd *self, SwoopSwdTransfer *list, gsize count,
                                         GError **error)
{
    SwoopSwdResult result = self->link->transfer(self, list, count, error);
    for (guint i = 0;
         result == SWOOP_SWD_WAIT && i < STALL_TRIES && !swoop_swd_writes_memory(list, count);
         i++) {
        g_usleep(STALL_PAUSE_US);
        SwoopSwdTransfer poll[] = {{SWD_ABORT, SWD_ABORT_OVERRUN}, {SWD_READ | SWD_RDBUFF}};
        result = self->link->transfer(self, poll, G_N_ELEMENTS(poll), error);
        if (result == SWOOP_SWD_OK)
            result = self->link->transfer(self, list, count, error);
    }
    return result;
}

static gboolean run(SwoopSwd *self, SwoopSwdTransfer *list, gsize count, GError **error)
{
    SwoopSwdResult result = transfer_patiently(self, list, count, error);
    if (result == SWOOP_SWD_OK)
        return TRUE;

    SwoopSwdTransfer clear[] = {
        {SWD_READ | SWD_CTRL_STAT},
        {SWD_ABORT, ABORT_FLAGS | (result == SWOOP_SWD_WAIT ? ABORT_TRANSFER : 0)}};
    SwoopSwdResult cleared = result == SWOOP_SWD_WAIT || result == SWOOP_SWD_FAULT
                                 ? self->link->transfer(self, clear, G_N_ELEMENTS(clear), error)
                                 : result;
    if (cleared != SWOOP_SWD_OK) {
        self->attached = FALSE;
        return explain(cleared == SWOOP_SWD_FAULT ? SWOOP_SWD_GARBLED : cleared, error);
    }

    /* A write with bad parity, and a port that lost its power, both look like a fault. */
    if (result == SWOOP_SWD_FAULT &&
        (clear[0].value & (CTRL_WDATAERR | POWER_ACKS)) != POWER_ACKS) {
        self->attached = FALSE;
        result = SWOOP_SWD_GARBLED;
    }
    return explain(result, error);
}

/* After a line reset, a port answers nothing until its DPIDR has been read. */
static SwoopSwdResult greet(SwoopSwd *self, guint32 *dpidr, GError **error)
{
    SwoopSwdTransfer read = {SWD_READ | SWD_DPIDR};
    SwoopSwdResult result = self->link->transfer(self, &read, 1, error);
    *dpidr = read.value;
    if (result == SWOOP_SWD_OK)
        return read.value & 1 ? SWOOP_SWD_OK : SWOOP_SWD_GARBLED;
    return result == SWOOP_SWD_BROKEN || result == SWOOP_SWD_SILENT ? result : SWOOP_SWD_GARBLED;
}

static SwoopSwdResult wake_from_jtag(SwoopSwd *self, guint32 *dpidr, GError **error)
{
    static const guint8 to_swd[] = {HIGH, 0x9E, 0xE7, LINE_RESET};
    return self->link->sequence(self, to_swd, sizeof to_swd, error) ? greet(self, dpidr, error)
                                                                    : SWOOP_SWD_BROKEN;
}

/* `target` is 0 unless the bus is multidrop. */
static SwoopSwdResult wake_from_dormant(SwoopSwd *self, guint32 target, guint32 *dpidr,
                                        GError **error)
{
    static const guint8 to_dormant[] = {0xFF, 0x75, 0x77, 0x77, 0x67};
    static const guint8 to_swd[] = {0xFF, 0x92, 0xF3, 0x09, 0x62, 0x95, 0x2D,
                                    0x85, 0x86, 0xE9, 0xAF, 0xDD, 0xE3, 0xA2,
                                    0x0E, 0xBC, 0x19, 0xA0, 0xF1, 0xFF, LINE_RESET};
    if (!self->link->sequence(self, to_dormant, sizeof to_dormant, error) ||
        !self->link->sequence(self, to_swd, sizeof to_swd, error) ||
        (target != 0 && !self->link->select_target(self, target, error)))
        return SWOOP_SWD_BROKEN;
    return greet(self, dpidr, error);
}

static SwoopSwdResult wake_multidrop(SwoopSwd *self, guint32 *dpidr, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(multidrop_chips); i++) {
        guint core = self->probe.core, cores = multidrop_chips[i].cores;
        guint32 id = multidrop_chips[i].target_id;
        SwoopSwdResult result =
            wake_from_dormant(self, id | (core < cores ? core : 0) << 28, dpidr, error);

        /* A port that knows nothing of multidrop answers to any name. */
        SwoopSwdTransfer ask[] = {
            {SWD_ABORT, ABORT_FLAGS}, {SWD_SELECT, BANK_TARGETID}, {SWD_READ | SWD_CTRL_STAT}};
        if (result == SWOOP_SWD_OK && *dpidr == multidrop_chips[i].dpidr)
            result = self->link->transfer(self, ask, G_N_ELEMENTS(ask), error);
        if (result == SWOOP_SWD_BROKEN)
            return result;
        if (result != SWOOP_SWD_OK || (ask[2].value & 0x0FFFFFFF) != id)
            continue;
        self->probe.multidrop = TRUE;
        if (core < cores)
            return SWOOP_SWD_OK;
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_BAD_SPEC,
                         "This chip has no core %u. Choose one from 0 to %u.", core, cores - 1);
        return SWOOP_SWD_BROKEN;
    }
    return SWOOP_SWD_SILENT;
}

/* Ports of a multidrop bus that are already awake all answer at once, with their ids mixed. */
static gboolean may_be_multidrop(guint32 dpidr)
{
    for (gsize i = 0; i < G_N_ELEMENTS(multidrop_chips); i++)
        if (dpidr == multidrop_chips[i].dpidr)
            return TRUE;
    return (dpidr >> 12 & 15) == 2 && (dpidr & 0xFFF) != DESIGNER_ARM;
}

static gboolean is_final(SwoopSwdResult result)
{
    return result == SWOOP_SWD_OK || result == SWOOP_SWD_BROKEN;
}

static SwoopSwdResult wake(SwoopSwd *self, guint32 *dpidr, GError **error)
{
    SwoopSwdResult result = SWOOP_SWD_SILENT;
    if (self->probe.multidrop && is_final(result = wake_multidrop(self, dpidr, error)))
        return result;

    self->probe.multidrop = FALSE;
    SwoopSwdResult first = wake_from_jtag(self, dpidr, error);
    if (first == SWOOP_SWD_BROKEN || (first == SWOOP_SWD_OK && !may_be_multidrop(*dpidr)))
        return first;
    if (is_final(result = wake_multidrop(self, dpidr, error)))
        return result;
    result = wake_from_dormant(self, 0, dpidr, error);
    if (result == SWOOP_SWD_SILENT && first == SWOOP_SWD_OK)
        return wake_from_jtag(self, dpidr, error);
    return result == SWOOP_SWD_SILENT ? first : result;
}

static gboolean power_up(SwoopSwd *self, GError **error)
{
    SwoopSwdTransfer list[] = {
        {SWD_ABORT, ABORT_FLAGS},
        {SWD_SELECT, 0},
        {SWD_READ | SWD_CTRL_STAT},
        {SWD_CTRL_STAT, POWER_REQUESTS | (self->link->detect_overrun ? CTRL_ORUNDETECT : 0)}};
    if (!run(self, list, G_N_ELEMENTS(list), error))
        return FALSE;
    self->requested_power |= POWER_REQUESTS & ~list[2].value;
    for (guint poll = 0; poll < POWER_POLLS; poll++) {
        SwoopSwdTransfer status = {SWD_READ | SWD_CTRL_STAT};
        if (!run(self, &status, 1, error))
            return FALSE;
        if ((status.value & POWER_ACKS) == POWER_ACKS)
            return TRUE;
        g_usleep(1000);
    }
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_TARGET, SWOOP_NO_POWER_ADVICE);
}

static gboolean read_banked(SwoopSwd *self, guint bank, guint8 address, guint32 *value,
                            GError **error)
{
    SwoopSwdTransfer list[] = {{SWD_SELECT, bank}, {SWD_READ | address}, {SWD_SELECT, 0}};
    gboolean done = run(self, list, G_N_ELEMENTS(list), error);
    *value = done ? list[1].value : 0;
    return done;
}

/* With more than 32 address bits, the upper ones are whatever the last debugger left. */
static gboolean clear_upper_address(SwoopSwd *self, GError **error)
{
    guint32 dpidr1;
    SwoopSwdTransfer list[] = {{SWD_SELECT, BANK_SELECT1}, {SWD_CTRL_STAT, 0}, {SWD_SELECT, 0}};
    return read_banked(self, BANK_DPIDR1, SWD_DPIDR, &dpidr1, error) &&
           ((dpidr1 & 0x7F) <= 32 || run(self, list, G_N_ELEMENTS(list), error));
}

static gboolean attach(SwoopSwd *self, GError **error)
{
    guint32 dpidr = 0;
    SwoopSwdResult result = wake(self, &dpidr, error);
    for (guint round = 1; round < WAKE_ROUNDS && !is_final(result); round++) {
        g_usleep(WAKE_PAUSE_US);
        result = wake(self, &dpidr, error);
    }
    self->version = dpidr >> 12 & 15;
    self->probe.target_id = 0;
    self->attached = explain(result, error) && power_up(self, error) &&
                     (self->version < 2 || read_banked(self, BANK_TARGETID, SWD_CTRL_STAT,
                                                       &self->probe.target_id, error)) &&
                     (self->version < 3 || clear_upper_address(self, error));
    return self->attached;
}

gboolean swoop_swd_run(SwoopSwd *self, SwoopSwdTransfer *list, gsize count, GError **error)
{
    return (self->attached || attach(self, error)) && run(self, list, count, error);
}

gboolean swoop_swd_connect(SwoopProbe *probe, guint speed_khz, GError **error)
{
    SwoopSwd *self = (SwoopSwd *)probe;
    self->attached = FALSE;
    self->port_count = 0;
    self->csw = 0;
    return self->link->prepare(self, speed_khz, error) && attach(self, error) &&
           swoop_swd_select_port(probe, self->version >= 3 ? probe->core : 0, error);
}

void swoop_swd_release(SwoopSwd *self)
{
    /* While the request stands, an nRF draws more current and only pretends to switch off. */
    SwoopSwdTransfer list[] = {{SWD_SELECT, 0},
                               {SWD_CTRL_STAT, POWER_REQUESTS & ~self->requested_power}};
    if (self->attached)
        run(self, list, G_N_ELEMENTS(list), NULL);
}
