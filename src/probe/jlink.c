#include "probe/jlink.h"

#include <libjaylink/libjaylink.h>
#include <string.h>

#include "probe/jlink-wire.h"
#include "probe/log.h"
#include "probe/usb-device.h"

#define VENDOR_SEGGER 0x1366
#define ASSUMED_MAX_KHZ 12000
#define ASSUMED_SWO_BYTES 1024
#define MAX_SWO_BYTES 65536
#define SPARE_BYTES 16

typedef struct {
    SwoopSwd swd;
    SwoopJlinkWire wire;
    struct jaylink_context *context;
    struct jaylink_device_handle *handle;
    guint8 caps[JAYLINK_DEV_EXT_CAPS_SIZE];
    struct jaylink_connection connection; /* its handle is 0 unless registered */
    guint max_khz;
    struct jaylink_swo_speed swo;
    guint32 trace_buffer_bytes; /* 0 unless tracing */
    gboolean dead;              /* more commands would only time out */
} Jlink;

static gboolean check(Jlink *self, int status, const char *what, GError **error)
{
    swoop_probe_log_text("jlink %s: %s", what, jaylink_strerror(status));
    if (status == JAYLINK_OK)
        return TRUE;
    self->dead = status == JAYLINK_ERR_TIMEOUT || status == JAYLINK_ERR_IO || status == JAYLINK_ERR;
    if (self->dead)
        swoop_usb_fail(error, status == JAYLINK_ERR_TIMEOUT ? SWOOP_USB_TIMEOUT : SWOOP_USB_GONE);
    else
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_PROTOCOL,
                         "The J-Link failed to %s (%s). Unplug it and plug it in again.", what,
                         jaylink_strerror(status));
    return FALSE;
}

static gboolean has(const Jlink *self, enum jaylink_device_capability capability)
{
    return jaylink_has_cap(self->caps, capability);
}

static gboolean shift(SwoopJlinkWire *wire, GError **error)
{
    Jlink *self = G_STRUCT_MEMBER_P(wire, -G_STRUCT_OFFSET(Jlink, wire));
    gsize size = (wire->bits + 7) / 8;
    swoop_probe_log_bytes("jlink drive", FALSE, wire->drive, size);
    swoop_probe_log_bytes("jlink swdio", FALSE, wire->out, size);
    if (!check(self, jaylink_swd_io(self->handle, wire->drive, wire->out, wire->in, wire->bits),
               "clock SWD", error))
        return FALSE;
    swoop_probe_log_bytes("jlink swdio", TRUE, wire->in, size);
    return TRUE;
}

/* Leaves `*bytes` alone if the probe cannot tell. */
static gboolean ask_free_memory(Jlink *self, guint32 *bytes, GError **error)
{
    return !has(self, JAYLINK_DEV_CAP_GET_FREE_MEMORY) ||
           check(self, jaylink_get_free_memory(self->handle, bytes), "report its memory", error);
}

/* The SWO buffer comes out of the same memory, so this follows each start and stop. */
static gboolean measure_room(Jlink *self, GError **error)
{
    guint32 bytes = 2 * JLINK_WIRE_MAX_BYTES + SPARE_BYTES;
    if (!ask_free_memory(self, &bytes, error))
        return FALSE;
    if (bytes <= 2 * JLINK_WIRE_MIN_BYTES + SPARE_BYTES)
        return check(self, JAYLINK_ERR_DEV_NO_MEMORY, "make room for SWD", error);
    self->wire.room_bytes = MIN((bytes - SPARE_BYTES) / 2, JLINK_WIRE_MAX_BYTES);
    return TRUE;
}

static gboolean read_voltage(Jlink *self, GError **error)
{
    struct jaylink_hardware_status status;
    if (!check(self, jaylink_get_hardware_status(self->handle, &status), "report its pins", error))
        return FALSE;
    self->swd.probe.target_volts = status.target_voltage / 1000.0;
    return TRUE;
}

static gboolean link_prepare(SwoopSwd *swd, guint speed_khz, GError **error)
{
    Jlink *self = (Jlink *)swd;
    swd->probe.speed_khz = CLAMP(speed_khz, 1, self->max_khz);
    return read_voltage(self, error) &&
           check(self, jaylink_set_speed(self->handle, swd->probe.speed_khz), "set its clock",
                 error);
}

static gboolean link_sequence(SwoopSwd *swd, const guint8 *bytes, gsize size, GError **error)
{
    return swoop_jlink_wire_sequence(&((Jlink *)swd)->wire, bytes, size, error);
}

static gboolean link_select_target(SwoopSwd *swd, guint32 target, GError **error)
{
    return swoop_jlink_wire_select_target(&((Jlink *)swd)->wire, target, error);
}

static SwoopSwdResult link_transfer(SwoopSwd *swd, SwoopSwdTransfer *list, gsize count,
                                    GError **error)
{
    return swoop_jlink_wire_transfer(&((Jlink *)swd)->wire, list, count, error);
}

static const SwoopSwdLink jlink_link = {link_prepare, link_sequence, link_select_target,
                                        link_transfer, .detect_overrun = TRUE};

static guint32 jlink_nearest_baud(SwoopProbe *probe, guint32 baud)
{
    const struct jaylink_swo_speed *swo = &((Jlink *)probe)->swo;
    if (probe->max_baud == 0 || baud == 0)
        return 0;
    guint64 divider = ((guint64)swo->freq + baud / 2) / baud;
    return swo->freq / CLAMP(divider, swo->min_div, swo->max_div);
}

static gboolean jlink_trace_stop(SwoopProbe *probe, GError **error)
{
    Jlink *self = (Jlink *)probe;
    self->trace_buffer_bytes = 0;
    if (!has(self, JAYLINK_DEV_CAP_SWO))
        return TRUE;

    /* A probe that was not capturing may say so. */
    int status = jaylink_swo_stop(self->handle);
    return check(self, status == JAYLINK_ERR_DEV ? JAYLINK_OK : status, "stop SWO", error) &&
           measure_room(self, error);
}

static gboolean jlink_trace_start(SwoopProbe *probe, guint32 baud, GError **error)
{
    Jlink *self = (Jlink *)probe;
    guint32 bytes = 2 * ASSUMED_SWO_BYTES;
    if (!jlink_trace_stop(probe, error) || !ask_free_memory(self, &bytes, error))
        return FALSE;
    bytes = MIN(bytes > 1536 && bytes < 16384 ? bytes - 1024 : bytes / 2, MAX_SWO_BYTES) & ~0xFFU;
    int status = probe->max_baud == 0 || bytes == 0
                     ? JAYLINK_ERR_DEV
                     : jaylink_swo_start(self->handle, JAYLINK_SWO_MODE_UART, baud, bytes);
    if (status == JAYLINK_ERR_DEV)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "The J-Link refused to capture SWO at %u baud. Try a lower --baud.",
                                baud);
    if (!check(self, status, "start SWO", error))
        return FALSE;
    self->trace_buffer_bytes = bytes;
    return measure_room(self, error);
}

static gboolean jlink_trace_read(SwoopProbe *probe, GByteArray *bytes, gboolean *overrun,
                                 GError **error)
{
    Jlink *self = (Jlink *)probe;
    guint before = bytes->len;

    /* Many short reads can make a J-Link drop off the bus, so each asks for the whole buffer. An
     * overrun is reported as an error, though with its data. */
    guint32 count = self->trace_buffer_bytes;
    g_byte_array_set_size(bytes, before + count);
    int status = jaylink_swo_read(self->handle, bytes->data + before, &count);
    *overrun = status == JAYLINK_ERR_DEV;
    gboolean done = check(self, *overrun ? JAYLINK_OK : status, "read SWO", error);
    g_byte_array_set_size(bytes, before + (done ? MIN(count, self->trace_buffer_bytes) : 0));
    swoop_probe_log_bytes("jlink swo", TRUE, bytes->data + before, bytes->len - before);
    return done;
}

static void jlink_close(SwoopProbe *probe)
{
    Jlink *self = (Jlink *)probe;
    struct jaylink_connection others[JAYLINK_MAX_CONNECTIONS];
    size_t count;
    if (!self->dead && self->trace_buffer_bytes > 0)
        jlink_trace_stop(probe, NULL);
    if (!self->dead)
        swoop_swd_release(&self->swd);
    if (!self->dead && self->connection.handle != 0)
        jaylink_unregister(self->handle, &self->connection, others, &count);
    if (self->handle != NULL)
        jaylink_close(self->handle);
    if (self->context != NULL)
        jaylink_exit(self->context);
    g_free(self);
}

static gboolean identify(Jlink *self, GError **error)
{
    char *firmware = NULL;
    size_t length = 0;
    if (!check(self, jaylink_get_firmware_version(self->handle, &firmware, &length),
               "name its firmware", error))
        return FALSE;
    if (length > 0) {
        swoop_probe_log_text("jlink firmware: %.*s", (int)length, firmware);
        free(firmware);
    }
    if (!check(self, jaylink_get_caps(self->handle, self->caps), "list its features", error) ||
        (has(self, JAYLINK_DEV_CAP_GET_EXT_CAPS) &&
         !check(self, jaylink_get_extended_caps(self->handle, self->caps), "list more features",
                error)))
        return FALSE;

    SwoopProbe *probe = &self->swd.probe;
    struct jaylink_hardware_version version;
    g_strlcpy(probe->name, "J-Link", sizeof probe->name);
    if (!has(self, JAYLINK_DEV_CAP_GET_HW_VERSION))
        return TRUE;
    if (!check(self, jaylink_get_hardware_version(self->handle, &version), "name its hardware",
               error))
        return FALSE;
    g_snprintf(probe->name, sizeof probe->name, "J-Link (V%u.%02u)", version.major, version.minor);
    return TRUE;
}

static gboolean register_connection(Jlink *self, GError **error)
{
    struct jaylink_connection own = {.hid = "0.0.0.0"}, all[JAYLINK_MAX_CONNECTIONS];
    size_t count;
    if (!has(self, JAYLINK_DEV_CAP_REGISTER))
        return TRUE;
    if (!check(self, jaylink_register(self->handle, &own, all, &count), "register", error))
        return FALSE;
    for (size_t i = 0; i < MIN(count, JAYLINK_MAX_CONNECTIONS); i++) {
        if (all[i].handle == own.handle) {
            self->connection = own;
            return TRUE;
        }
    }
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_BUSY,
                            "The J-Link takes no more connections. Close the programs that use it, "
                            "or unplug it and plug it in again.");
}

static gboolean select_swd(Jlink *self, GError **error)
{
    guint32 interfaces = 0;
    if (has(self, JAYLINK_DEV_CAP_SELECT_TIF) &&
        !check(self, jaylink_get_available_interfaces(self->handle, &interfaces),
               "list its interfaces", error))
        return FALSE;
    if (!(interfaces >> JAYLINK_TIF_SWD & 1))
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                "This J-Link has only JTAG, and Swoop needs SWD. Use it through "
                                "OpenOCD, with --probe openocd.");
    if (!check(self, jaylink_select_interface(self->handle, JAYLINK_TIF_SWD, NULL), "select SWD",
               error))
        return FALSE;
    g_usleep(3000); /* for its pins to settle */
    return TRUE;
}

static gboolean read_speeds(Jlink *self, GError **error)
{
    struct jaylink_speed speed = {ASSUMED_MAX_KHZ * 1000, 1};
    if (has(self, JAYLINK_DEV_CAP_GET_SPEEDS) &&
        !check(self, jaylink_get_speeds(self->handle, &speed), "list its clocks", error))
        return FALSE;
    guint khz = speed.freq / 1000 / MAX(speed.div, 1);
    self->max_khz = CLAMP(khz, 1, JAYLINK_SPEED_ADAPTIVE_CLOCKING - 1);
    if (!has(self, JAYLINK_DEV_CAP_SWO))
        return TRUE;

    int status = jaylink_swo_get_speeds(self->handle, JAYLINK_SWO_MODE_UART, &self->swo);
    if (status == JAYLINK_OK && self->swo.min_div > 0 && self->swo.max_div >= self->swo.min_div)
        self->swd.probe.max_baud = self->swo.freq / self->swo.min_div;
    return status == JAYLINK_ERR_DEV || check(self, status, "list its SWO rates", error);
}

G_GNUC_PRINTF(3, 0)
static int log_message(const struct jaylink_context *context, enum jaylink_log_level level,
                       const char *format, va_list args, void *data)
{
    if (level <= JAYLINK_LOG_LEVEL_WARNING) {
        g_autofree char *text = g_strdup_vprintf(format, args);
        swoop_probe_log_text("libjaylink: %s", text);
    }
    return 0;
}

/* Finds the probe among those that libjaylink knows. The context must be ended in any case. */
static struct jaylink_device *find(struct jaylink_context **context, const char *serial)
{
    struct jaylink_device **devices, *found = NULL;
    if (jaylink_init(context) != JAYLINK_OK) {
        *context = NULL;
        return NULL;
    }
    jaylink_log_set_callback(*context, log_message, NULL);

    /* Any other flag would make it broadcast on the local network. */
    if (jaylink_discovery_scan(*context, JAYLINK_HIF_USB) != JAYLINK_OK ||
        jaylink_get_devices(*context, &devices, NULL) != JAYLINK_OK)
        return NULL;
    for (gsize i = 0; devices[i] != NULL && found == NULL; i++) {
        guint32 number;
        if (jaylink_device_get_serial_number(devices[i], &number) == JAYLINK_OK
                ? serial != NULL && number == g_ascii_strtoull(serial, NULL, 10)
                : serial == NULL)
            found = jaylink_ref_device(devices[i]);
    }
    jaylink_free_devices(devices, true);
    return found;
}

static SwoopProbe *jlink_open(const SwoopProbeInfo *info, GError **error)
{
    Jlink *self = g_new0(Jlink, 1);
    g_autoptr(SwoopProbe) probe = &self->swd.probe;
    probe->ops = &swoop_jlink_ops;
    swoop_swd_init(&self->swd, &jlink_link);
    self->wire.shift = shift;

    struct jaylink_device *device = find(&self->context, info->serial);
    int status = device != NULL ? jaylink_open(device, &self->handle) : JAYLINK_ERR_IO;
    if (device != NULL)
        jaylink_unref_device(device);

    /* Some probes mind the order. A program that crashed may have left SWO holding the memory. */
    guint32 free_bytes;
    if (check(self, status, "open", error) && identify(self, error) &&
        ask_free_memory(self, &free_bytes, error) && read_voltage(self, error) &&
        register_connection(self, error) && select_swd(self, error) && read_speeds(self, error) &&
        jlink_trace_stop(probe, error) && measure_room(self, error))
        return g_steal_pointer(&probe);
    return NULL;
}

static gboolean is_known(const char *serial)
{
    struct jaylink_context *context;
    struct jaylink_device *device = find(&context, serial);
    if (device != NULL)
        jaylink_unref_device(device);
    if (context != NULL)
        jaylink_exit(context);
    return device != NULL;
}

static void examine(SwoopUsbDevice *device, GPtrArray *infos)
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
    for (guint i = 0; (interface = swoop_usb_device_interface(device, i)) != NULL; i++)
        if (interface->bInterfaceClass == 0xFF && interface->bInterfaceSubClass == 0xFF &&
            interface->bNumEndpoints >= 2)
            break;
    if (interface != NULL)
        swoop_usb_device_try(device, interface->bInterfaceNumber, info);
    if (interface == NULL || (info->state == SWOOP_PROBE_READY && !is_known(info->serial))) {
        info->state = SWOOP_PROBE_UNSUPPORTED;
        info->remedy = g_strdup_printf(
            "This libjaylink, version %s, does not know the J-Link with USB id 1366:%04x. Install "
            "a newer libjaylink, or read SWO from SEGGER's GDB server with --stream "
            "tcp:127.0.0.1:2332.",
            jaylink_version_package_get_string(), info->product_id);
    }
}

static void jlink_list(GPtrArray *infos)
{
    swoop_usb_scan(examine, infos);
}

const SwoopProbeOps swoop_jlink_ops = {
    .id = "jlink",
    .list = jlink_list,
    .open = jlink_open,
    .close = jlink_close,
    SWOOP_SWD_OPS,
    .nearest_baud = jlink_nearest_baud,
    .trace_start = jlink_trace_start,
    .trace_stop = jlink_trace_stop,
    .trace_read = jlink_trace_read,
};
