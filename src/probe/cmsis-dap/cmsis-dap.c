#include "probe/cmsis-dap/cmsis-dap.h"

#include <string.h>

#include "base/bytes.h"
#include "probe/cmsis-dap/cmsis-dap-link.h"
#include "probe/log/log.h"

#define INFO_CAPABILITIES 0xF0
#define INFO_PACKET_COUNT 0xFE
#define INFO_PACKET_SIZE 0xFF
#define CAN_SWO_UART 0x04
#define CAN_STREAM_SWO 0x40
#define SMALLEST_PACKET 64
#define TRIAL_DELAY_US 5000
#define TRIAL_TIMEOUT_MS 1000
#define RASPBERRY_PI_PROBE 0x2E8A000C
#define RASPBERRY_PI_QUEUES 0x0200 /* before this release, it may run two commands together */
#define LONGEST_SLOW_BURST 48      /* each read may take a frame; see swoop_dap_scatter() */

/* A probe is known by its strings. These are for one that may not be opened to read them. */
static const guint32 known_ids[] = {0x0D280204, 0x1A868011, 0x1A868012, 0x1FC90090,
                                    0x1FC90143, 0x2E8A000C, 0xC2512750};

/* The USB id of the last probe that lost or mixed up commands that were sent together. */
static guint32 unfit_for_queues;

static gboolean says_dap(const char *text)
{
    return text != NULL && (strstr(text, "CMSIS-DAP") != NULL || strstr(text, "CMSIS_DAP") != NULL);
}

static gboolean hid_fits(const struct libusb_interface_descriptor *interface)
{
    /* Keyboards and mice have a boot protocol. */
    return interface->bInterfaceClass == LIBUSB_CLASS_HID && interface->bInterfaceProtocol == 0;
}

/* With `by_name`, the interface's own string must say so. */
static const struct libusb_interface_descriptor *find_interface(SwoopUsbDevice *device,
                                                                gboolean bulk, gboolean by_name)
{
    const struct libusb_interface_descriptor *interface;
    for (guint i = 0; (interface = swoop_usb_device_interface(device, i)) != NULL; i++) {
        if (!(bulk ? swoop_dap_bulk_fits : hid_fits)(interface))
            continue;
        g_autofree char *name = by_name ? swoop_usb_device_interface_name(device, interface) : NULL;
        if (by_name ? says_dap(name)
                    : !bulk || (interface->bInterfaceClass == 0xFF &&
                                interface->bInterfaceSubClass == 0))
            break;
    }
    return interface;
}

static gboolean has_known_id(const SwoopUsbDevice *device)
{
    for (gsize i = 0; i < G_N_ELEMENTS(known_ids); i++)
        if (known_ids[i] >> 16 == device->descriptor.idVendor &&
            (known_ids[i] & 0xFFFF) == device->descriptor.idProduct)
            return TRUE;
    return FALSE;
}

static void dap_examine(SwoopUsbDevice *device, GPtrArray *infos)
{
    /* Version 2 is the faster, where a probe has both. */
    const struct libusb_interface_descriptor *interface = find_interface(device, TRUE, TRUE);
    if (interface == NULL)
        interface = find_interface(device, FALSE, TRUE);
    gboolean named = interface != NULL;
    if (interface == NULL && (interface = find_interface(device, TRUE, FALSE)) == NULL &&
        (interface = find_interface(device, FALSE, FALSE)) == NULL)
        return;
    g_autofree char *product = swoop_usb_device_product(device);
    if (!named && !says_dap(product) && !has_known_id(device))
        return;

    SwoopProbeInfo *info = swoop_usb_device_add(device, infos, &swoop_cmsis_dap_ops,
                                                product != NULL ? product : "CMSIS-DAP probe");
    info->serial = swoop_usb_device_serial(device);
    if (hid_fits(interface))
        swoop_dap_hid_examine(device, interface, info);
    else
        swoop_usb_device_try(device, interface->bInterfaceNumber, info);
}

/* Gives 0 for what the probe does not say. */
static gboolean read_number(SwoopDap *self, guint8 id, guint *number, GError **error)
{
    if (!swoop_dap_exchange(self, DAP_COMMAND(DAP_INFO, id), 2, error))
        return FALSE;
    guint length = self->reply[1];
    if (2 + length > self->reply_bytes)
        return swoop_dap_reject(self, error);
    *number = length >= 2 ? swoop_le16(self->reply + 2) : length == 1 ? self->reply[2] : 0;
    return TRUE;
}

static gboolean read_limits(SwoopDap *self, guint most_depth, GError **error)
{
    guint size = 0, count = 0, capabilities = 0;
    if (!read_number(self, INFO_PACKET_SIZE, &size, error))
        return FALSE;
    if (size < SMALLEST_PACKET)
        return swoop_dap_reject(self, error);
    self->pipe->packet_bytes = MIN(size, DAP_MAX_PACKET);
    if (!read_number(self, INFO_PACKET_COUNT, &count, error) ||
        !read_number(self, INFO_CAPABILITIES, &capabilities, error))
        return FALSE;
    self->depth = CLAMP(MIN(count, most_depth), 1, DAP_MAX_DEPTH);
    self->streams = capabilities & CAN_STREAM_SWO && self->pipe->read_stream != NULL;
    return !(capabilities & CAN_SWO_UART) || swoop_dap_trace_init(self, error);
}

/* Some probes claim to hold more commands than they do. So the queue is filled, behind a delay,
 * while a loss still costs nothing. */
static gboolean try_queue(SwoopDap *self, GError **error)
{
    if (self->depth == 1)
        return TRUE;
    self->pipe->timeout_ms = TRIAL_TIMEOUT_MS;
    gboolean sound = swoop_dap_send(self, DAP_COMMAND(DAP_DELAY, LE16(TRIAL_DELAY_US)), NULL);
    for (guint i = 1; i < self->depth && sound; i++)
        sound = swoop_dap_send(self, DAP_COMMAND(DAP_INFO, INFO_PACKET_COUNT), NULL);
    self->can_delay = sound && swoop_dap_receive(self, DAP_DELAY, 2, NULL) && self->reply[1] == 0 &&
                      self->pipe->is_hid;
    for (guint i = 1; i < self->depth && self->failure == NULL; i++)
        swoop_dap_receive(self, DAP_INFO, 2, NULL);
    self->pipe->timeout_ms = SWOOP_USB_TIMEOUT_MS;
    return swoop_pass_on(error, self->failure);
}

static gboolean is_out_of_step(const GError *failure)
{
    return failure != NULL && (failure->code == SWOOP_PROBE_ERROR_TIMEOUT ||
                               failure->code == SWOOP_PROBE_ERROR_PROTOCOL);
}

static void dap_close(SwoopProbe *probe)
{
    SwoopDap *self = (SwoopDap *)probe;
    if (self->tracing)
        swoop_dap_trace_stop(probe, NULL);
    swoop_swd_release(&self->swd);
    if (self->connected)
        swoop_dap_command(self, DAP_COMMAND(DAP_DISCONNECT), NULL);
    if (self->depth > 1 && is_out_of_step(self->failure))
        g_atomic_int_set(&unfit_for_queues, self->pipe->usb_id);
    self->pipe->close(self->pipe);
    g_clear_error(&self->failure);
    g_rand_free(self->random);
    g_free(self);
}

SwoopProbe *swoop_cmsis_dap_open(SwoopDapPipe *pipe, const char *name, guint most_depth,
                                 guint32 seed, GError **error)
{
    SwoopDap *self = g_new0(SwoopDap, 1);
    g_autoptr(SwoopProbe) probe = &self->swd.probe;
    probe->ops = &swoop_cmsis_dap_ops;
    g_strlcpy(probe->name, name, sizeof probe->name);
    swoop_swd_init(&self->swd, &swoop_dap_link);
    self->pipe = pipe;
    self->random = g_rand_new_with_seed(seed);
    pipe->timeout_ms = SWOOP_USB_TIMEOUT_MS;
    swoop_probe_log_words(
        "open-cmsis-dap",
        (guint32[]){pipe->packet_bytes, pipe->is_hid, pipe->read_stream != NULL, most_depth, seed},
        5);
    if (!read_limits(self, most_depth, error) || !try_queue(self, error))
        return NULL;
    if (pipe->is_hid && !self->can_delay)
        probe->max_burst = LONGEST_SLOW_BURST;
    return g_steal_pointer(&probe);
}

static guint32 usb_id_of(const SwoopProbeInfo *info)
{
    return (guint32)info->vendor_id << 16 | info->product_id;
}

static guint most_depth_of(const SwoopProbeInfo *info)
{
    guint32 id = usb_id_of(info);
    gboolean unfit = id == (guint32)g_atomic_int_get(&unfit_for_queues) ||
                     (id == RASPBERRY_PI_PROBE && info->release < RASPBERRY_PI_QUEUES);
    return unfit ? 1 : DAP_MAX_DEPTH;
}

static SwoopProbe *open_once(const SwoopProbeInfo *info, GError **error)
{
    SwoopDapPipe *pipe =
        (info->path != NULL ? swoop_dap_hid_open : swoop_dap_bulk_open)(info, error);
    if (pipe == NULL)
        return NULL;
    pipe->usb_id = usb_id_of(info);
    return swoop_cmsis_dap_open(pipe, info->name, most_depth_of(info), g_random_int(), error);
}

static SwoopProbe *dap_open(const SwoopProbeInfo *info, GError **error)
{
    guint depth = most_depth_of(info);
    g_autoptr(GError) failure = NULL;
    SwoopProbe *probe = open_once(info, &failure);
    if (probe == NULL && most_depth_of(info) < depth)
        return open_once(info, error);
    swoop_pass_on(error, failure);
    return probe;
}

const SwoopProbeOps swoop_cmsis_dap_ops = {
    .id = "cmsis-dap",
    .examine = dap_examine,
    .open = dap_open,
    .close = dap_close,
    SWOOP_SWD_OPS,
    .scatter = swoop_dap_scatter,
    .nearest_baud = swoop_dap_nearest_baud,
    .trace_start = swoop_dap_trace_start,
    .trace_stop = swoop_dap_trace_stop,
    .trace_read = swoop_dap_trace_read,
};
