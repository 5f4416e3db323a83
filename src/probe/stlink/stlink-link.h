/* An ST-LINK's commands and replies, and what its firmware can do.
 *
 * Replies carry no tag, so one missed read shifts all the later ones: keep to one command at a
 * time.
 */
#pragma once

#include "probe/usb/usb.h"

#define STLINK_COMMAND_BYTES 16
#define STLINK_COMMAND(...) ((const guint8[STLINK_COMMAND_BYTES]){__VA_ARGS__})

enum {
    STLINK_VERSION = 0xF1,
    STLINK_DEBUG = 0xF2,
    STLINK_DFU = 0xF3,
    STLINK_SWIM = 0xF4,
    STLINK_MODE = 0xF5,
    STLINK_VOLTAGE = 0xF7,
    STLINK_VERSION_V3 = 0xFB,
};

/* These follow STLINK_DEBUG. */
enum {
    STLINK_READ_BLOCK = 0x07,
    STLINK_WRITE_BLOCK = 0x08,
    STLINK_WRITE_BYTES = 0x0D,
    STLINK_LEAVE = 0x21,
    STLINK_ENTER = 0x30,
    STLINK_WRITE_WORD = 0x35,
    STLINK_READ_WORD = 0x36,
    STLINK_READ_CORE_REGISTERS = 0x3A,
    STLINK_BLOCK_STATUS = 0x3E,
    STLINK_TRACE_START = 0x40,
    STLINK_TRACE_STOP = 0x41,
    STLINK_TRACE_COUNT = 0x42,
    STLINK_SET_DIVISOR = 0x43,
    STLINK_READ_REGISTER = 0x45,
    STLINK_WRITE_REGISTER = 0x46,
    STLINK_OPEN_PORT = 0x4B,
    STLINK_CLOSE_PORT = 0x4C,
    STLINK_RUN_BATCH = 0x51,
    STLINK_FETCH_BATCH = 0x52,
    STLINK_READ_FIXED = 0x54,
    STLINK_SET_CLOCK = 0x61,
    STLINK_LIST_CLOCKS = 0x62,
};

typedef struct {
    SwoopUsb *usb;
    guint8 command_endpoint;
    guint8 trace_endpoint;
    guint8 command[2]; /* the start of the last one */
    guint major;
    guint firmware; /* the J number; a V3's counts from 1 again */
} SwoopStlinkLink;

/* Clears what an earlier program left unread, and reads the version. */
gboolean swoop_stlink_link_init(SwoopStlinkLink *self, SwoopUsb *usb, GError **error);

/* Whether the firmware has what a V2 got in J`v2` and a V3 in J`v3`. What a probe does with a
 * command that it lacks is not known, so never find out by trying. */
gboolean swoop_stlink_has(const SwoopStlinkLink *self, guint v2, guint v3);

gboolean swoop_stlink_receive(SwoopStlinkLink *self, guint8 endpoint, guint8 *bytes, gsize size,
                              GError **error);

/* For commands whose reply has no status. `size` may be 0. */
gboolean swoop_stlink_exchange(SwoopStlinkLink *self, const guint8 *command, guint8 *reply,
                               gsize size, GError **error);

/* For commands whose reply starts with a status. These retry while the target says WAIT, and clear
 * the sticky error that a fault leaves. */
gboolean swoop_stlink_command(SwoopStlinkLink *self, const guint8 *command, guint8 *reply,
                              gsize size, GError **error);
gboolean swoop_stlink_block(SwoopStlinkLink *self, const guint8 *command, guint8 *bytes, gsize size,
                            gboolean write, GError **error);

/* Carries out accesses from the start of `list` in one batch, up to the first block or as many as
 * fit, and says how many in `*taken`. It needs V2J32 or V3J2. */
gboolean swoop_stlink_batch(SwoopStlinkLink *self, guint port, SwoopAccess *list, gsize count,
                            gsize *taken, GError **error);
