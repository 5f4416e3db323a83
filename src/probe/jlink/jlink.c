#include "probe/jlink/jlink.h"

#include <string.h>

#include "base/bytes.h"
#include "probe/jlink/jlink-wire.h"
#include "probe/log/log.h"
#include "probe/usb/usb-device.h"

#define VENDOR_SEGGER 0x1366
#define ASSUMED_MAX_KHZ 12000
#define HIGHEST_KHZ 0xFFFE /* one more means adaptive clocking */
#define ASSUMED_SWO_BYTES 1024
#define ASSUMED_FREE_BYTES 4112
#define MAX_SWO_BYTES 65536
#define SPARE_BYTES 16

#define INTERFACE_SWD 1
#define INTERFACE_LIST 0xFF
#define REGISTER_REPLY_BYTES 76 /* at least */
#define REGISTER_HEADER_BYTES 8
#define CONNECTION_BYTES 16
#define CONNECTION_HANDLE_AT 10
#define MOST_CONNECTIONS 16
#define SWO_SPEEDS_BYTES 28
#define SWO_FAILED 0x80000000U

/* These follow JLINK_REGISTER and JLINK_SWO. */
enum {
    START = 0x64,
    STOP = 0x65,
    SWO_READ = 0x66,
    SWO_SPEEDS = 0x6E,
};

/* SWO's commands take a list of these, which a 0 ends. */
#define SWO_MODE_UART 4, 1, LE32(0)
#define SWO_BAUD(baud) 4, 2, LE32(baud)
#define SWO_READ_SIZE(size) 4, 3, LE32(size)
#define SWO_BUFFER_SIZE(size) 4, 4, LE32(size)

typedef enum {
    CAN_NAME_HARDWARE = 1,
    CAN_LIST_CLOCKS = 9,
    CAN_TELL_MEMORY = 11,
    CAN_SELECT_INTERFACE = 17,
    CAN_SWO = 23,
    CAN_REGISTER = 27,
    CAN_DO_MORE = 31,
} Capability;

typedef struct {
    SwoopJlinkWire wire; /* first, since it begins with the SwoopProbe */
    SwoopJlinkLink link;
    guint32 capabilities;
    guint16 handle; /* 0 unless registered */
    guint max_khz;
    guint32 swo_hz, least_swo_divider, most_swo_divider;
    guint32 trace_buffer_bytes; /* 0 unless tracing */
} Jlink;

static gboolean has(const Jlink *self, Capability capability)
{
    return (self->capabilities >> capability & 1) != 0;
}

static gboolean ask_word(Jlink *self, const guint8 *command, gsize size, guint32 *word,
                         GError **error)
{
    guint8 reply[4];
    if (!swoop_jlink_exchange(&self->link, command, size, reply, sizeof reply, error))
        return FALSE;
    *word = swoop_le32(reply);
    return TRUE;
}

/* Leaves `*bytes` alone if the probe cannot tell. */
static gboolean ask_free_memory(Jlink *self, guint32 *bytes, GError **error)
{
    return !has(self, CAN_TELL_MEMORY) ||
           ask_word(self, JLINK_COMMAND(JLINK_FREE_MEMORY), bytes, error);
}

/* The SWO buffer comes out of the same memory, so this follows each start and stop. */
static gboolean measure_room(Jlink *self, GError **error)
{
    guint32 bytes = ASSUMED_FREE_BYTES;
    if (!ask_free_memory(self, &bytes, error))
        return FALSE;
    if (bytes <= 2 * JLINK_WIRE_MIN_BYTES + SPARE_BYTES)
        return swoop_jlink_refused("make room for SWD", error);
    self->wire.room_bytes = MIN((bytes - SPARE_BYTES) / 2, JLINK_WIRE_MAX_BYTES);
    return TRUE;
}

static gboolean read_voltage(Jlink *self, GError **error)
{
    guint8 reply[8];
    if (!swoop_jlink_exchange(&self->link, JLINK_COMMAND(JLINK_PINS), reply, sizeof reply, error))
        return FALSE;
    self->wire.swd.probe.target_volts = swoop_le16(reply) / 1000.0;
    return TRUE;
}

static gboolean link_prepare(SwoopSwd *swd, guint speed_khz, GError **error)
{
    Jlink *self = (Jlink *)swd;
    swd->probe.speed_khz = CLAMP(speed_khz, 1, self->max_khz);
    return read_voltage(self, error) &&
           swoop_jlink_send(&self->link, JLINK_COMMAND(JLINK_SET_CLOCK, LE16(swd->probe.speed_khz)),
                            error);
}

static const SwoopSwdLink jlink_link = {link_prepare, swoop_jlink_wire_sequence,
                                        swoop_jlink_wire_select_target, swoop_jlink_wire_transfer,
                                        .detect_overrun = TRUE};

static guint32 jlink_nearest_baud(SwoopProbe *probe, guint32 baud)
{
    const Jlink *self = (Jlink *)probe;
    if (probe->max_baud == 0 || baud == 0)
        return 0;
    guint64 divider = ((guint64)self->swo_hz + baud / 2) / baud;
    return self->swo_hz / CLAMP(divider, self->least_swo_divider, self->most_swo_divider);
}

static gboolean jlink_trace_stop(SwoopProbe *probe, GError **error)
{
    Jlink *self = (Jlink *)probe;
    guint32 status; /* a probe that was not capturing may say so */
    self->trace_buffer_bytes = 0;
    return !has(self, CAN_SWO) ||
           (ask_word(self, JLINK_COMMAND(JLINK_SWO, STOP, 0), &status, error) &&
            measure_room(self, error));
}

static gboolean jlink_trace_start(SwoopProbe *probe, guint32 baud, GError **error)
{
    Jlink *self = (Jlink *)probe;
    guint32 bytes = 2 * ASSUMED_SWO_BYTES, status = SWO_FAILED;
    if (!jlink_trace_stop(probe, error) || !ask_free_memory(self, &bytes, error))
        return FALSE;
    bytes = MIN(bytes > 1536 && bytes < 16384 ? bytes - 1024 : bytes / 2, MAX_SWO_BYTES) & ~0xFFU;
    if (probe->max_baud > 0 && bytes > 0 &&
        !ask_word(self,
                  JLINK_COMMAND(JLINK_SWO, START, SWO_MODE_UART, SWO_BAUD(baud),
                                SWO_BUFFER_SIZE(bytes), 0),
                  &status, error))
        return FALSE;
    if (status != 0)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "The J-Link refused to capture SWO at %u baud. Try a lower --baud.",
                                baud);
    self->trace_buffer_bytes = bytes;
    return measure_room(self, error);
}

/* Many short reads can make a J-Link drop off the bus, so each asks for the whole buffer. */
static gboolean jlink_trace_read(SwoopProbe *probe, GByteArray *bytes, gboolean *overrun,
                                 GError **error)
{
    Jlink *self = (Jlink *)probe;
    guint8 header[8];
    if (!swoop_jlink_exchange(
            &self->link,
            JLINK_COMMAND(JLINK_SWO, SWO_READ, SWO_READ_SIZE(self->trace_buffer_bytes), 0), header,
            sizeof header, error))
        return FALSE;
    guint32 count = swoop_le32(header + 4), before = bytes->len;
    if (count > self->trace_buffer_bytes)
        return swoop_jlink_reject(&self->link, error);
    *overrun = swoop_le32(header) != 0;
    g_byte_array_set_size(bytes, before + count);
    if (count == 0 || swoop_jlink_receive(&self->link, bytes->data + before, count, error))
        return TRUE;
    g_byte_array_set_size(bytes, before);
    return FALSE;
}

/* Joins or leaves the probe's list of the programs that use it. Sets `handle` to 0 unless it is on
 * the list afterwards. */
static gboolean change_registration(Jlink *self, guint8 change, GError **error)
{
    g_autofree guint8 *reply =
        g_malloc(REGISTER_HEADER_BYTES + MOST_CONNECTIONS * CONNECTION_BYTES + (gsize)G_MAXUINT16);
    if (!swoop_jlink_exchange(
            &self->link,
            JLINK_COMMAND(JLINK_REGISTER, change, LE32(0), LE32(0), 0, 0, LE16(self->handle)),
            reply, REGISTER_REPLY_BYTES, error))
        return FALSE;
    gsize count = swoop_le16(reply + 2);
    if (count > MOST_CONNECTIONS || swoop_le16(reply + 4) != CONNECTION_BYTES)
        return swoop_jlink_reject(&self->link, error);
    gsize size = REGISTER_HEADER_BYTES + count * CONNECTION_BYTES + swoop_le16(reply + 6);
    if (size > REGISTER_REPLY_BYTES &&
        !swoop_jlink_receive(&self->link, reply + REGISTER_REPLY_BYTES, size - REGISTER_REPLY_BYTES,
                             error))
        return FALSE;
    self->handle = 0;
    for (const guint8 *entry = reply + REGISTER_HEADER_BYTES; count > 0;
         count--, entry += CONNECTION_BYTES)
        if (swoop_le16(entry + CONNECTION_HANDLE_AT) == swoop_le16(reply))
            self->handle = swoop_le16(reply);
    return TRUE;
}

static void jlink_close(SwoopProbe *probe)
{
    Jlink *self = (Jlink *)probe;
    if (self->trace_buffer_bytes > 0)
        jlink_trace_stop(probe, NULL);
    swoop_swd_release(&self->wire.swd);
    if (self->handle != 0)
        change_registration(self, STOP, NULL);
    self->link.usb->close(self->link.usb);
    g_clear_error(&self->link.failure);
    g_free(self);
}

static gboolean read_firmware(Jlink *self, GError **error)
{
    guint8 length[2];
    if (!swoop_jlink_exchange(&self->link, JLINK_COMMAND(JLINK_FIRMWARE), length, sizeof length,
                              error))
        return FALSE;
    g_autofree char *text = g_malloc0(swoop_le16(length) + 1);
    if (!swoop_jlink_receive(&self->link, (guint8 *)text, swoop_le16(length), error))
        return FALSE;
    g_autofree char *printable = g_strescape(text, NULL);
    swoop_probe_log_text("# %s", printable);
    return TRUE;
}

static gboolean identify(Jlink *self, GError **error)
{
    SwoopProbe *probe = &self->wire.swd.probe;
    guint8 more[32];
    guint32 version = 0; /* in decimal: its type, and two digits each for major, minor, revision */
    if (!read_firmware(self, error) ||
        !ask_word(self, JLINK_COMMAND(JLINK_CAPABILITIES), &self->capabilities, error))
        return FALSE;
    if (has(self, CAN_DO_MORE)) {
        if (!swoop_jlink_exchange(&self->link, JLINK_COMMAND(JLINK_MORE_CAPABILITIES), more,
                                  sizeof more, error))
            return FALSE;
        self->capabilities = swoop_le32(more);
    }
    if (has(self, CAN_NAME_HARDWARE) &&
        !ask_word(self, JLINK_COMMAND(JLINK_HARDWARE), &version, error))
        return FALSE;
    if (version == 0)
        g_strlcpy(probe->name, "J-Link", sizeof probe->name);
    else
        g_snprintf(probe->name, sizeof probe->name, "J-Link (V%u.%02u)", version / 10000 % 100,
                   version / 100 % 100);
    return TRUE;
}

static gboolean register_connection(Jlink *self, GError **error)
{
    return !has(self, CAN_REGISTER) ||
           (change_registration(self, START, error) &&
            (self->handle != 0 ||
             swoop_probe_fail(error, SWOOP_PROBE_ERROR_BUSY,
                              "The J-Link takes no more connections. Close the programs that use "
                              "it, or unplug it and plug it in again.")));
}

static gboolean select_swd(Jlink *self, GError **error)
{
    guint32 interfaces = 0, previous;
    if (has(self, CAN_SELECT_INTERFACE) &&
        !ask_word(self, JLINK_COMMAND(JLINK_INTERFACE, INTERFACE_LIST), &interfaces, error))
        return FALSE;
    if (!(interfaces >> INTERFACE_SWD & 1))
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                "This J-Link has only JTAG, and Swoop needs SWD. Use it through "
                                "OpenOCD, with --probe openocd.");
    if (!ask_word(self, JLINK_COMMAND(JLINK_INTERFACE, INTERFACE_SWD), &previous, error))
        return FALSE;
    g_usleep(3000); /* for its pins to settle */
    return TRUE;
}

static gboolean read_clocks(Jlink *self, GError **error)
{
    guint8 reply[6] = {LE32(ASSUMED_MAX_KHZ * 1000), LE16(1)};
    if (has(self, CAN_LIST_CLOCKS) &&
        !swoop_jlink_exchange(&self->link, JLINK_COMMAND(JLINK_CLOCKS), reply, sizeof reply, error))
        return FALSE;
    guint khz = swoop_le32(reply) / 1000 / MAX(swoop_le16(reply + 4), 1);
    self->max_khz = CLAMP(khz, 1, HIGHEST_KHZ);
    return TRUE;
}

static gboolean read_bauds(Jlink *self, GError **error)
{
    guint32 size = SWO_FAILED;
    guint8 reply[SWO_SPEEDS_BYTES - sizeof size];
    if (has(self, CAN_SWO) &&
        !ask_word(self, JLINK_COMMAND(JLINK_SWO, SWO_SPEEDS, SWO_MODE_UART, 0), &size, error))
        return FALSE;
    if (size & SWO_FAILED)
        return TRUE;
    if (size != SWO_SPEEDS_BYTES)
        return swoop_jlink_reject(&self->link, error);
    if (!swoop_jlink_receive(&self->link, reply, sizeof reply, error))
        return FALSE;
    self->swo_hz = swoop_le32(reply + 4);
    self->least_swo_divider = swoop_le32(reply + 8);
    self->most_swo_divider = swoop_le32(reply + 12);
    if (self->least_swo_divider > 0 && self->most_swo_divider >= self->least_swo_divider)
        self->wire.swd.probe.max_baud = self->swo_hz / self->least_swo_divider;
    return TRUE;
}

SwoopProbe *swoop_jlink_open(SwoopUsb *usb, guint8 out_endpoint, guint8 in_endpoint, GError **error)
{
    Jlink *self = g_new0(Jlink, 1);
    g_autoptr(SwoopProbe) probe = &self->wire.swd.probe;
    probe->ops = &swoop_jlink_ops;
    swoop_swd_init(&self->wire.swd, &jlink_link);
    self->link = (SwoopJlinkLink){usb, out_endpoint, in_endpoint};
    self->wire.link = &self->link;
    swoop_probe_log_words("open-jlink", (guint32[]){usb->product_id, out_endpoint, in_endpoint}, 3);
    swoop_usb_drain(usb, in_endpoint);

    /* Some probes mind the order. A program that crashed may have left SWO holding the memory. */
    guint32 free_bytes;
    if (identify(self, error) && ask_free_memory(self, &free_bytes, error) &&
        read_voltage(self, error) && register_connection(self, error) && select_swd(self, error) &&
        read_clocks(self, error) && read_bauds(self, error) && jlink_trace_stop(probe, error) &&
        measure_room(self, error))
        return g_steal_pointer(&probe);
    return NULL;
}

static SwoopProbe *jlink_open(const SwoopProbeInfo *info, GError **error)
{
    SwoopUsb *usb = swoop_usb_open(info, error);
    return usb != NULL ? swoop_jlink_open(usb, info->out_endpoint, info->in_endpoint, error) : NULL;
}

/* SEGGER gives each mix of interfaces a product id of its own, so only the interface tells. */
static gboolean take_interface(const struct libusb_interface_descriptor *interface,
                               SwoopProbeInfo *info)
{
    info->in_endpoint = info->out_endpoint = 0;
    if (interface->bInterfaceClass != 0xFF || interface->bInterfaceSubClass != 0xFF)
        return FALSE;
    for (guint i = 0; i < interface->bNumEndpoints; i++) {
        guint8 address = interface->endpoint[i].bEndpointAddress;
        *(address & LIBUSB_ENDPOINT_IN ? &info->in_endpoint : &info->out_endpoint) = address;
    }
    return info->in_endpoint != 0 && info->out_endpoint != 0;
}

static void jlink_examine(SwoopUsbDevice *device, GPtrArray *infos)
{
    if (device->descriptor.idVendor != VENDOR_SEGGER)
        return;
    SwoopProbeInfo *info = swoop_usb_device_add(device, infos, &swoop_jlink_ops, "J-Link");

    /* Only the last ten digits count, and the label shows no leading zeros. */
    g_autofree char *digits = swoop_usb_device_serial(device);
    if (digits != NULL)
        info->serial = g_strdup_printf(
            "%u", (guint32)g_ascii_strtoull(digits + MAX(strlen(digits), 10) - 10, NULL, 10));

    const struct libusb_interface_descriptor *interface;
    for (guint i = 0; (interface = swoop_usb_device_interface(device, i)) != NULL; i++) {
        if (take_interface(interface, info)) {
            swoop_usb_device_try(device, interface->bInterfaceNumber, info);
            return;
        }
    }
    info->state = SWOOP_PROBE_UNSUPPORTED;
    info->remedy = g_strdup_printf("The SEGGER device with USB id 1366:%04x has no J-Link "
                                   "interface. Turn that on with SEGGER's J-Link Configurator.",
                                   info->product_id);
}

const SwoopProbeOps swoop_jlink_ops = {
    .id = "jlink",
    .examine = jlink_examine,
    .open = jlink_open,
    .close = jlink_close,
    SWOOP_SWD_OPS,
    .nearest_baud = jlink_nearest_baud,
    .trace_start = jlink_trace_start,
    .trace_stop = jlink_trace_stop,
    .trace_read = jlink_trace_read,
};
