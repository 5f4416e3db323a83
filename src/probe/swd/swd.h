/* SwoopSwd: Arm's debug interface, for probes that leave it to the host. A driver supplies a link
 * that moves register transfers, and gets the target's half of SwoopProbeOps.
 *
 * Ownership: the first member of a driver's own struct. Threading: belongs to the probe's thread.
 */
#pragma once

#include "probe/probe.h"

/* A request is these flags and a register's address bits 2 and 3. */
enum {
    SWD_AP = 1,
    SWD_READ = 2,

    SWD_DPIDR = 0x0,
    SWD_ABORT = 0x0,
    SWD_CTRL_STAT = 0x4,
    SWD_SELECT = 0x8,
    SWD_RDBUFF = 0xC,
    SWD_TARGETSEL = 0xC,
};

#define SWD_ABORT_OVERRUN 0x10 /* clears that flag */

typedef struct {
    guint8 request;
    guint32 value; /* what to write, or what was read */
} SwoopSwdTransfer;

typedef enum {
    SWOOP_SWD_BROKEN, /* the probe itself failed: only this one sets the error */
    SWOOP_SWD_OK,
    SWOOP_SWD_WAIT, /* still, after many tries */
    SWOOP_SWD_FAULT,
    SWOOP_SWD_SILENT,
    SWOOP_SWD_GARBLED,
} SwoopSwdResult;

typedef struct SwoopSwd SwoopSwd;

typedef struct {
    /* Gets ready to clock at no more than `speed_khz`; sets the probe's speed and voltage. */
    gboolean (*prepare)(SwoopSwd *self, guint speed_khz, GError **error);

    /* Drives up to 32 bytes onto SWDIO, lowest bit first. */
    gboolean (*sequence)(SwoopSwd *self, const guint8 *bytes, gsize size, GError **error);

    /* Writes TARGETSEL, which nobody acknowledges. */
    gboolean (*select_target)(SwoopSwd *self, guint32 target, GError **error);

    /* Each read gets its own value, however the wire delays it, and the last write is known to
     * have worked. After a failure no value may be used. */
    SwoopSwdResult (*transfer)(SwoopSwd *self, SwoopSwdTransfer *list, gsize count, GError **error);

    gboolean detect_overrun; /* it clocks on whatever the target answers */
} SwoopSwdLink;

#define SWOOP_SWD_MAX_PORTS 16

struct SwoopSwd {
    SwoopProbe probe;
    const SwoopSwdLink *link;

    /* The rest is private to swd-port.c and swd-memory.c. */
    gboolean attached;                           /* else the next access starts with a line reset */
    guint version;                               /* the debug port's; 3 is ADIv6 */
    guint32 port_addresses[SWOOP_SWD_MAX_PORTS]; /* ADIv6 only */
    guint port_count;
    guint32 requested_power; /* the request bits of CTRL/STAT that were found clear */
    guint32 select;          /* reaches the chosen port's CSW, TAR and DRW */
    guint32 csw;             /* 0 if that port leads to no memory */
};

void swoop_swd_init(SwoopSwd *self, const SwoopSwdLink *link);

/* Hands the debug port back as other debuggers expect to find it. */
void swoop_swd_release(SwoopSwd *self);

/* Whether the request's value comes from an access port, and so perhaps from memory. */
static inline gboolean swoop_swd_reads_port(guint8 request)
{
    return request & SWD_READ && (request & SWD_AP || request == (SWD_READ | SWD_RDBUFF));
}

/* The byte that starts a transfer on the wire. */
guint8 swoop_swd_header(guint8 request);

/* What a transfer's acknowledgement means. */
SwoopSwdResult swoop_swd_answer(guint ack);

/* Runs transfers, explains a failure, and clears up after it. */
gboolean swoop_swd_run(SwoopSwd *self, SwoopSwdTransfer *list, gsize count, GError **error);

gboolean swoop_swd_connect(SwoopProbe *probe, guint speed_khz, GError **error);
gboolean swoop_swd_select_port(SwoopProbe *probe, guint port, GError **error);
gboolean swoop_swd_read(SwoopProbe *probe, guint32 address, guint32 *words, gsize count,
                        GError **error);
gboolean swoop_swd_write(SwoopProbe *probe, guint32 address, guint32 word, GError **error);
gboolean swoop_swd_write_byte(SwoopProbe *probe, guint32 address, guint8 byte, GError **error);
gboolean swoop_swd_read_repeatedly(SwoopProbe *probe, guint32 address, guint32 *words, gsize count,
                                   GError **error);
gboolean swoop_swd_access(SwoopProbe *probe, SwoopAccess *list, gsize count, GError **error);

gboolean swoop_swd_writes_memory(const SwoopSwdTransfer *list, gsize count);

/* For a link that may carry out a part of a list although the part before it was abandoned. Gives
 * the writes of SELECT, CSW and TAR that must be repeated before the `count` transfers at `at`, so
 * that none of their writes can go astray. Returns how many there are. */
#define SWOOP_SWD_MAX_RESTATED 4
gsize swoop_swd_restate(const SwoopSwdTransfer *list, gsize at, gsize count,
                        SwoopSwdTransfer restated[SWOOP_SWD_MAX_RESTATED]);

#define SWOOP_SWD_MAX_BURST 1024

#define SWOOP_SWD_OPS                                                                              \
    .connect = swoop_swd_connect, .select_port = swoop_swd_select_port, .read = swoop_swd_read,    \
    .write = swoop_swd_write, .write_byte = swoop_swd_write_byte,                                  \
    .read_repeatedly = swoop_swd_read_repeatedly, .access = swoop_swd_access
