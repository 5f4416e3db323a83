/* SwoopProbe: a debug probe, as a way to a core's memory and to its SWO pin.
 *
 * Threading: a probe belongs to one thread. Its calls block.
 */
#pragma once

#include <stdio.h>

#include "probe/error.h"

#define SWOOP_NO_PROBE_ADVICE                                                                      \
    "No debug probe was found. Plug one in, with a cable that carries data, or try the demo "      \
    "board (--probe demo)."

typedef struct SwoopProbe SwoopProbe;
typedef struct SwoopProbeOps SwoopProbeOps;
typedef struct SwoopUsbDevice SwoopUsbDevice;

typedef enum {
    SWOOP_PROBE_READY,
    SWOOP_PROBE_BUSY,
    SWOOP_PROBE_BLOCKED,
    SWOOP_PROBE_UNSUPPORTED,
} SwoopProbeState;

/* A probe that is plugged in. */
typedef struct {
    const SwoopProbeOps *ops;
    char *name;
    char *serial; /* NULL if it could not be read */
    SwoopProbeState state;
    char *remedy; /* unless it is ready: the cause and what to do */
    guint16 vendor_id, product_id, release;
    guint8 bus;
    guint8 address;
    guint8 interface;
    guint8 out_endpoint, in_endpoint; /* where they vary among the driver's probes */
    char *path;                       /* its HID node, if it is reached through one */
    guint16 report_bytes;             /* of that node */
} SwoopProbeInfo;

typedef enum {
    SWOOP_ACCESS_READ, /* one word, into `value` */
    SWOOP_ACCESS_READ_BLOCK,
    SWOOP_ACCESS_WRITE,
    SWOOP_ACCESS_HALT,   /* a write of DHCSR that stops the core for a moment */
    SWOOP_ACCESS_RESUME, /* and one that ends that moment */
} SwoopAccessKind;

typedef struct {
    SwoopAccessKind kind;
    guint32 address;
    guint32 value;
    guint32 count; /* of a block's words */
    guint32 *words;
} SwoopAccess;

/* R0 to R15, xPSR, MSP and PSP, as DCRSR numbers them. */
#define SWOOP_PROBE_REGISTERS 19

struct SwoopProbeOps {
    const char *id; /* stable: typed on the command line */
    void (*examine)(SwoopUsbDevice *device, GPtrArray *infos); /* lists a device of its kind */
    SwoopProbe *(*open)(const SwoopProbeInfo *info, GError **error);
    void (*close)(SwoopProbe *self); /* also frees it */

    /* Brings up SWD at no more than `speed_khz`, without halting or resetting. May be repeated. */
    gboolean (*connect)(SwoopProbe *self, guint speed_khz, GError **error);

    /* Chooses the access port that memory accesses go through. ADIv6 gives its ports addresses
     * instead of numbers: there `port` counts the memory ports from 0. */
    gboolean (*select_port)(SwoopProbe *self, guint port, GError **error);

    /* After SWOOP_PROBE_ERROR_FAULT the next access works again. */
    gboolean (*read)(SwoopProbe *self, guint32 address, guint32 *words, gsize count,
                     GError **error);
    gboolean (*write)(SwoopProbe *self, guint32 address, guint32 word, GError **error);

    gboolean (*write_byte)(SwoopProbe *self, guint32 address, guint8 byte, GError **error);

    /* Reads one address `count` times, as fast as it can. `count` is at most `max_burst`. */
    gboolean (*read_repeatedly)(SwoopProbe *self, guint32 address, guint32 *words, gsize count,
                                GError **error);

    /* Carries out a list in order, in as few exchanges as it can. After a failure, any of it may or
     * may not have been done. */
    gboolean (*access)(SwoopProbe *self, SwoopAccess *list, gsize count, GError **error);

    /* See swoop_probe_scatter(). May be NULL. */
    guint (*scatter)(SwoopProbe *self);

    /* All of a halted core's registers in one exchange. Only if `reads_registers`. */
    gboolean (*read_registers)(SwoopProbe *self, guint32 values[SWOOP_PROBE_REGISTERS],
                               GError **error);

    /* The nearest baud that it can really receive. */
    guint32 (*nearest_baud)(SwoopProbe *self, guint32 baud);
    gboolean (*trace_start)(SwoopProbe *self, guint32 baud, GError **error);
    gboolean (*trace_stop)(SwoopProbe *self, GError **error);

    /* Appends what has arrived. Sets `*overrun` if bytes after these may have been lost. */
    gboolean (*trace_read)(SwoopProbe *self, GByteArray *bytes, gboolean *overrun, GError **error);
};

struct SwoopProbe {
    const SwoopProbeOps *ops;
    char name[96];
    char spec[288];     /* opens this same probe again, after a replug too */
    guint core;         /* set before connect(): which target of a multidrop bus */
    guint32 target_id;  /* after connect(): the debug port's TARGETID, or 0 if unknown */
    guint32 rom_table;  /* after select_port(): the port's BASE register, or 0 if unknown */
    gboolean multidrop; /* after connect(): `core` has picked the core, which is on port 0 */
    guint32 max_baud;   /* 0 if it has no SWO input */
    /* After trace_start(), if not 0: the probe does not report overruns, so trace_read() can only
     * suspect one. A real one costs at least this many bytes. */
    guint silent_loss_bytes;
    guint
        held_bytes;  /* after trace_read(): trace that has arrived, and that the probe holds back */
    guint max_burst; /* 1 if each repeated read takes an exchange of its own */
    gboolean batches;         /* the words of an access() share an exchange, and follow closely */
    gboolean reads_registers; /* after select_port() */
    gboolean has_debugger;    /* which would take a breakpoint of Swoop's for its own */

    /* After select_port(), while the core's data cache is on: each read of RAM takes exchanges of
     * its own, to see through that; or it cannot, and may give stale data. */
    gboolean reads_ram_singly;
    gboolean misses_cache;
    guint speed_khz;     /* after connect() */
    double target_volts; /* after connect(); negative if it cannot tell */
};

/* An M7, or an M52, M55 or M85. */
static inline gboolean swoop_may_have_cache(guint32 cpuid)
{
    guint part = cpuid >> 4 & 0xFFF;
    return part == 0xC27 || (part >= 0xD22 && part <= 0xD24);
}

/* An array of SwoopProbeInfo pointers that owns them. */
GPtrArray *swoop_probe_list(void);

/* For a driver's examine(). */
void swoop_probe_info_set_error(SwoopProbeInfo *info, const GError *error);

/* Sets `error` to why a probe is not ready, and returns FALSE. */
gboolean swoop_probe_info_fail(const SwoopProbeInfo *info, GError **error);

/* For a driver's access(): an exchange or more for each item. */
gboolean swoop_probe_access_singly(SwoopProbe *self, SwoopAccess *list, gsize count,
                                   GError **error);

/* Some probes start every access at the beginning of a USB frame, whenever it is asked for, and so
 * would see firmware with a 1 kHz tick at one point of its period. This makes such a probe carry
 * out the next access at a random point in the frame. Returns the microseconds that this adds
 * before the access, or 0 if the probe starts at once. */
guint swoop_probe_scatter(SwoopProbe *self);

/* What selects this probe: "stlink:SERIAL". */
char *swoop_probe_info_spec(const SwoopProbeInfo *info);
const char *swoop_probe_state_name(SwoopProbeState state);

/* `spec` is "auto", "demo", "openocd[:HOST:PORT]", or a driver's id with an optional ":SERIAL". */
gboolean swoop_probe_check_spec(const char *spec, GError **error);
SwoopProbe *swoop_probe_open(const char *spec, GError **error);
void swoop_probe_close(SwoopProbe *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopProbe, swoop_probe_close)

/* Writes to `log` all that passes through the probes that are opened from now on, in the form that
 * probe/log/replay.h reads. A NULL `log` stops it; until then the file is borrowed. The core's
 * registers, and the words that `is_private` chooses, are given as zeros, unless that function is
 * NULL. Any thread may call it. */
typedef gboolean (*SwoopIsPrivateFunc)(guint32 address, gsize count);
void swoop_probe_set_log(FILE *log, SwoopIsPrivateFunc is_private);

/* Calls `changed` on the calling thread's main context whenever a USB device comes or goes. Never
 * NULL: on a machine without USB it stays silent. */
typedef struct SwoopHotplug SwoopHotplug;
SwoopHotplug *swoop_hotplug_new(void (*changed)(gpointer data), gpointer data);
void swoop_hotplug_free(SwoopHotplug *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopHotplug, swoop_hotplug_free)
