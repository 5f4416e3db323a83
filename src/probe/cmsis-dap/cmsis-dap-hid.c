/* CMSIS-DAP over HID reports. */
#include <errno.h>
#include <hidapi.h>
#include <string.h>

#include "probe/cmsis-dap/cmsis-dap-pipe.h"

#define STALE_TIMEOUT_MS 5
#define SMALLEST_REPORT 64

typedef struct {
    SwoopDapPipe pipe;
    hid_device *device;
} Hid;

static gboolean hid_pipe_send(SwoopDapPipe *pipe, const guint8 *bytes, gsize size, GError **error)
{
    guint8 report[1 + DAP_MAX_PACKET] = {0}; /* it starts with the report's id */
    memcpy(report + 1, bytes, size);
    if (hid_write(((Hid *)pipe)->device, report, 1 + pipe->packet_bytes) >= 0)
        return TRUE;
    swoop_usb_fail(error, SWOOP_USB_GONE);
    return FALSE;
}

static gssize hid_pipe_receive(SwoopDapPipe *pipe, guint8 *bytes, GError **error)
{
    int size;
    do {
        errno = 0;
        size =
            hid_read_timeout(((Hid *)pipe)->device, bytes, DAP_MAX_PACKET, (int)pipe->timeout_ms);
    } while (size < 0 && errno == EINTR); /* Ctrl-C must not cost the link that undoes the set-up */
    return size > 0 ? size : swoop_usb_fail(error, size == 0 ? SWOOP_USB_TIMEOUT : SWOOP_USB_GONE);
}

static void hid_pipe_close(SwoopDapPipe *pipe)
{
    hid_close(((Hid *)pipe)->device);
    g_free(pipe);
}

/* hidapi keeps its last error in a global. */
static GMutex lock;

static hid_device *open_path(const SwoopProbeInfo *info, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (info->path == NULL) {
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_BUSY,
                         "The %s has no /dev/hidraw node. Close any debugger that has taken it "
                         "over through libusb. If there is none, plug the probe in again.",
                         info->name);
        return NULL;
    }
    errno = 0;
    hid_device *device = hid_open_path(info->path);
    int cause = errno;
    if (device != NULL)
        return device;
    if (cause == EACCES || cause == EPERM || cause == EBUSY)
        swoop_usb_explain(cause == EBUSY ? LIBUSB_ERROR_BUSY : LIBUSB_ERROR_ACCESS, info, error);
    else
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_GONE,
                         "Cannot open the %s at %s: %s. Unplug it and plug it in again.",
                         info->name, info->path,
                         cause != 0 ? g_strerror(cause) : "hidapi gives no cause");
    return NULL;
}

static gboolean has_serial(const struct hid_device_info *node, const char *serial)
{
    if (serial == NULL || node->serial_number == NULL || node->serial_number[0] == 0)
        return TRUE;
    gsize i = 0;
    while (serial[i] != '\0' && node->serial_number[i] != 0 &&
           (serial[i] == '?' || node->serial_number[i] == (wchar_t)serial[i]))
        i++;
    return serial[i] == '\0' && node->serial_number[i] == 0;
}

void swoop_dap_hid_examine(const SwoopUsbDevice *device,
                           const struct libusb_interface_descriptor *interface,
                           SwoopProbeInfo *info)
{
    info->interface = interface->bInterfaceNumber;
    info->report_bytes = SMALLEST_REPORT;
    for (guint i = 0; i < interface->bNumEndpoints; i++)
        info->report_bytes = CLAMP(interface->endpoint[i].wMaxPacketSize & 0x7FF,
                                   info->report_bytes, DAP_MAX_PACKET);

    g_mutex_lock(&lock);
    struct hid_device_info *nodes = hid_enumerate(device->descriptor.idVendor, info->product_id);
    g_mutex_unlock(&lock);
    for (const struct hid_device_info *node = nodes; node != NULL; node = node->next)
        if (info->path == NULL && has_serial(node, info->serial) &&
            (node->interface_number == info->interface || node->interface_number < 0))
            info->path = g_strdup(node->path);
    hid_free_enumeration(nodes);

    g_autoptr(GError) error = NULL;
    hid_device *opened = open_path(info, &error);
    if (opened != NULL)
        hid_close(opened);
    else
        swoop_probe_info_set_error(info, error);
}

SwoopDapPipe *swoop_dap_hid_open(const SwoopProbeInfo *info, GError **error)
{
    hid_device *device = open_path(info, error);
    if (device == NULL)
        return NULL;
    Hid *self = SWOOP_NEW(
        Hid, {hid_pipe_send, hid_pipe_receive, hid_pipe_close, info->report_bytes, TRUE}, device);

    /* Replies carry no tag, so those that an earlier program left would shift all of ours. */
    guint8 stale[DAP_MAX_PACKET];
    for (guint i = 0; i < 256; i++)
        if (hid_read_timeout(device, stale, sizeof stale, STALE_TIMEOUT_MS) <= 0)
            break;
    return &self->pipe;
}
