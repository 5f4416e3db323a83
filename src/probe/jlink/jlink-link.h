/* SwoopJlinkLink: a J-Link's commands and replies, which are streams of bytes with no framing.
 *
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "probe/usb/usb.h"

enum {
    JLINK_FIRMWARE = 0x01,
    JLINK_SET_CLOCK = 0x05,
    JLINK_PINS = 0x07,
    JLINK_REGISTER = 0x09,
    JLINK_CLOCKS = 0xC0,
    JLINK_INTERFACE = 0xC7,
    JLINK_SWD_BITS = 0xCF,
    JLINK_FREE_MEMORY = 0xD4,
    JLINK_CAPABILITIES = 0xE8,
    JLINK_SWO = 0xEB,
    JLINK_MORE_CAPABILITIES = 0xED,
    JLINK_HARDWARE = 0xF0,
};

/* A command's bytes and size, as two arguments. */
#define JLINK_COMMAND(...) (const guint8[]){__VA_ARGS__}, sizeof((const guint8[]){__VA_ARGS__})

/* The firmware ends its transfers as a host that reads this much at a time needs them. */
#define JLINK_READ_BYTES 2048

typedef struct {
    SwoopUsb *usb;
    guint8 out_endpoint;
    guint8 in_endpoint;
    GError *failure; /* once replies are out of step, every later command fails with it */
    guint8 input[JLINK_READ_BYTES];
    gsize input_at;
    gsize input_size;
} SwoopJlinkLink;

gboolean swoop_jlink_send(SwoopJlinkLink *self, const guint8 *command, gsize size, GError **error);

/* The next `size` bytes of the reply. */
gboolean swoop_jlink_receive(SwoopJlinkLink *self, guint8 *bytes, gsize size, GError **error);
gboolean swoop_jlink_exchange(SwoopJlinkLink *self, const guint8 *command, gsize size,
                              guint8 *reply, gsize reply_size, GError **error);

/* For a reply of which the log may show only a part. */
gboolean swoop_jlink_receive_unlogged(SwoopJlinkLink *self, guint8 *bytes, gsize size,
                                      GError **error);
void swoop_jlink_log_reply(const SwoopJlinkLink *self, const guint8 *shown, gsize size);

/* For a reply that says no, and for one that makes no sense. Both return FALSE. */
gboolean swoop_jlink_refused(const char *what, GError **error);
gboolean swoop_jlink_reject(SwoopJlinkLink *self, GError **error);
