/* Loaded into every program under swoop-sim. It answers the usbfs calls that libusb makes on the
 * probe's device node, by way of the simulator, and passes everything else on.
 *
 * libusb polls the node for POLLOUT. It gets an eventfd instead, which is kept full, and so not
 * writable, while there is nothing to reap.
 *
 * Threading: any thread may call in; one lock guards the open devices. Uses only libc.
 */
#undef _FILE_OFFSET_BITS /* both would rename the functions defined here */
#undef _FORTIFY_SOURCE

#include "sim/usb/hidraw-wire.h"
#include "sim/usb/preload-clock.h"
#include "sim/usb/preload-hidraw.h"
#include "sim/usb/usbfs-wire.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/fcntl.h>
#include <linux/usbdevice_fs.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define MAX_DEVICES 16
#define MAX_URBS 256
#define SETUP_SIZE 8
#define EVENTFD_FULL (UINT64_MAX - 1)

int open(const char *path, int flags, ...);
int open64(const char *path, int flags, ...);
int __open_2(const char *path, int flags);
int __open64_2(const char *path, int flags);

typedef struct {
    struct usbdevfs_urb *urb; /* NULL for a free slot */
    uint64_t id;
    uint64_t finished; /* its place in the order of completion, or 0 */
} Slot;

typedef struct {
    /* 0 while unused. Read without the lock: close() must stay safe after fork and in handlers. */
    atomic_int fd_plus_one;
    int socket;
    bool gone;
    uint64_t counter;
    Slot slots[MAX_URBS];
} Device;

static Device devices[MAX_DEVICES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    int (*open)(const char *, int, ...);
    int (*open64)(const char *, int, ...);
    int (*close)(int);
    int (*ioctl)(int, unsigned long, ...);
} next;

/* Other libraries' constructors may call in before this one has run. */
__attribute__((constructor)) static void find_next(void)
{
    if (next.ioctl != NULL)
        return;
    next.open = dlsym(RTLD_NEXT, "open");
    next.open64 = dlsym(RTLD_NEXT, "open64");
    next.close = dlsym(RTLD_NEXT, "close");
    next.ioctl = dlsym(RTLD_NEXT, "ioctl");
}

static int result_of(int error)
{
    if (error == 0)
        return 0;
    errno = error;
    return -1;
}

static Device *find_device(int fd)
{
    for (int i = 0; i < MAX_DEVICES; i++) {
        if (devices[i].fd_plus_one - 1 == fd)
            return &devices[i];
    }
    return NULL;
}

bool sim_preload_is_probe(int fd)
{
    return fd >= 0 && (find_device(fd) != NULL || sim_preload_is_hidraw(fd));
}

/* Returns an errno value. */
static int connect_to_simulator(int socket, int *doorbell)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    SimUsbfsMessage message;
    struct msghdr packet = {.msg_iov = &(struct iovec){&message, sizeof message},
                            .msg_iovlen = 1,
                            .msg_control = control,
                            .msg_controllen = sizeof control};

    if (!sim_preload_connect(socket, SIM_USBFS_SOCKET_VARIABLE) ||
        TEMP_FAILURE_RETRY(recvmsg(socket, &packet, MSG_CMSG_CLOEXEC)) != sizeof message)
        return ENOENT;
    if (message.error != 0)
        return message.error;
    if (packet.msg_controllen < CMSG_LEN(sizeof(int)))
        return EMFILE;
    memcpy(doorbell, control + CMSG_LEN(0), sizeof *doorbell);
    return 0;
}

static int open_device(void)
{
    int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    int doorbell = -1;

    if (connection < 0)
        return -1;

    pthread_mutex_lock(&lock);
    Device *device = find_device(-1);
    int error = device != NULL ? connect_to_simulator(connection, &doorbell) : EMFILE;
    if (error == 0) {
        eventfd_write(doorbell, EVENTFD_FULL);
        memset(device->slots, 0, sizeof device->slots);
        device->socket = connection;
        device->gone = false;
        device->fd_plus_one = doorbell + 1;
    } else {
        next.close(connection);
    }
    pthread_mutex_unlock(&lock);
    return error == 0 ? doorbell : result_of(error);
}

static int open_path(bool large, const char *path, int flags, mode_t mode)
{
    bool usbfs = path != NULL &&
                 (strcmp(path, SIM_USBFS_NODE) == 0 || strcmp(path, SIM_USBFS_SECOND_NODE) == 0);

    find_next();
    if (!usbfs && (path == NULL || strcmp(path, SIM_HIDRAW_NODE) != 0))
        return (large ? next.open64 : next.open)(path, flags, mode);
    sim_preload_clock_join();
    int fd = usbfs ? open_device() : sim_preload_hidraw_open();
    if (fd >= 0)
        sim_preload_clock_count_probes(1);
    return fd;
}

static bool takes_mode(int flags)
{
    return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
}

int open(const char *path, int flags, ...)
{
    va_list args;

    va_start(args, flags);
    mode_t mode = takes_mode(flags) ? va_arg(args, mode_t) : 0;
    va_end(args);
    return open_path(false, path, flags, mode);
}

int open64(const char *path, int flags, ...)
{
    va_list args;

    va_start(args, flags);
    mode_t mode = takes_mode(flags) ? va_arg(args, mode_t) : 0;
    va_end(args);
    return open_path(true, path, flags, mode);
}

int __open_2(const char *path, int flags)
{
    return open_path(false, path, flags, 0);
}

int __open64_2(const char *path, int flags)
{
    return open_path(true, path, flags, 0);
}

int close(int fd)
{
    Device *device = fd >= 0 ? find_device(fd) : NULL;

    find_next();
    if (sim_preload_is_probe(fd))
        sim_preload_clock_count_probes(-1);
    sim_preload_hidraw_forget(fd);
    if (device != NULL) {
        next.close(device->socket);
        device->fd_plus_one = 0;
    }
    return next.close(fd);
}

static int tell(const Device *device, SimUsbfsMessage message, void *payload, size_t size)
{
    struct iovec parts[] = {{&message, sizeof message}, {payload, size}};
    struct msghdr packet = {.msg_iov = parts, .msg_iovlen = 2};

    return TEMP_FAILURE_RETRY(sendmsg(device->socket, &packet, MSG_NOSIGNAL)) < 0 ? ENODEV : 0;
}

static void finish(Device *device, Slot *slot, int error, uint32_t length)
{
    slot->urb->status = -error;
    slot->urb->actual_length = length;
    slot->finished = ++device->counter;
}

/* Takes one message, if there is one. The end of the connection is the probe being unplugged. */
static bool listen_once(Device *device, int flags, SimUsbfsMessage *message)
{
    static char payload[SIM_USBFS_MAX_PAYLOAD];
    struct iovec parts[] = {{message, sizeof *message}, {payload, sizeof payload}};
    struct msghdr packet = {.msg_iov = parts, .msg_iovlen = 2};
    ssize_t size = TEMP_FAILURE_RETRY(recvmsg(device->socket, &packet, flags));

    if (size < 0 && errno == EAGAIN)
        return false;
    device->gone = size < (ssize_t)sizeof *message;
    for (Slot *slot = device->slots; slot < device->slots + MAX_URBS; slot++) {
        if (slot->urb == NULL || slot->finished != 0)
            continue;
        if (device->gone) {
            finish(device, slot, ESHUTDOWN, 0);
        } else if (message->kind == SIM_USBFS_COMPLETE && message->id == slot->id) {
            size_t skip = slot->urb->type == USBDEVFS_URB_TYPE_CONTROL ? SETUP_SIZE : 0;

            /* memcpy, so that AddressSanitizer sees a buffer that is too short. */
            if (size > (ssize_t)sizeof *message)
                memcpy((char *)slot->urb->buffer + skip, payload, size - sizeof *message);
            finish(device, slot, message->error, message->length);
        }
    }
    return !device->gone;
}

static int ask(Device *device, SimUsbfsKind kind, unsigned interface)
{
    SimUsbfsMessage message = {kind};

    if (interface != 0)
        return ENOENT;
    tell(device, message, NULL, 0);
    while (listen_once(device, 0, &message)) {
        if (message.kind == SIM_USBFS_RESULT)
            return message.error;
    }
    return ENODEV;
}

static Slot *find_slot(Device *device, const struct usbdevfs_urb *urb)
{
    for (Slot *slot = device->slots; slot < device->slots + MAX_URBS; slot++) {
        if (slot->urb == urb)
            return slot;
    }
    return NULL;
}

static int submit(Device *device, struct usbdevfs_urb *urb)
{
    Slot *slot = find_slot(device, NULL);
    SimUsbfsMessage message = {SIM_USBFS_SUBMIT, .id = ++device->counter, .endpoint = urb->endpoint,
                               .length = urb->buffer_length};
    size_t size = urb->endpoint & 0x80 ? 0 : message.length;

    if (slot == NULL || message.length > SIM_USBFS_MAX_PAYLOAD)
        return ENOMEM;
    if (urb->type == USBDEVFS_URB_TYPE_CONTROL) {
        if (message.length < SETUP_SIZE)
            return EINVAL;
        message.endpoint = 0;
        message.length -= SETUP_SIZE;
        size = SETUP_SIZE;
    }
    int error = tell(device, message, urb->buffer, size);
    if (error == 0)
        *slot = (Slot){urb, message.id};
    return error;
}

static int discard(Device *device, const struct usbdevfs_urb *urb)
{
    const Slot *slot = find_slot(device, urb);

    if (slot == NULL || slot->finished != 0)
        return EINVAL;
    return tell(device, (SimUsbfsMessage){SIM_USBFS_DISCARD, .id = slot->id}, NULL, 0);
}

/* The eventfd is filled before looking, and the simulator empties it after sending, so no
 * completion can slip between the two. */
static int reap(Device *device, int fd, struct usbdevfs_urb **urb)
{
    SimUsbfsMessage message;
    Slot *first = NULL;
    eventfd_t count = 0;

    eventfd_write(fd, EVENTFD_FULL);
    while (listen_once(device, MSG_DONTWAIT, &message))
        continue;
    for (Slot *slot = device->slots; slot < device->slots + MAX_URBS; slot++) {
        if (slot->finished != 0 && (first == NULL || slot->finished < first->finished))
            first = slot;
    }
    if (first == NULL)
        return device->gone ? ENODEV : EAGAIN;
    eventfd_read(fd, &count);
    *urb = first->urb;
    *first = (Slot){NULL};
    return 0;
}

static int serve_ioctl(Device *device, int fd, unsigned request, void *argument)
{
    if (request == USBDEVFS_REAPURBNDELAY)
        return reap(device, fd, argument);
    if (device->gone)
        return ENODEV;

    switch (request) {
    case USBDEVFS_SUBMITURB:
        return submit(device, argument);
    case USBDEVFS_DISCARDURB:
        return discard(device, argument);
    case USBDEVFS_CLAIMINTERFACE:
    case USBDEVFS_DISCONNECT_CLAIM: /* its structure starts with the interface's number */
        return ask(device, SIM_USBFS_CLAIM, *(unsigned *)argument);
    case USBDEVFS_RELEASEINTERFACE:
        return ask(device, SIM_USBFS_RELEASE, *(unsigned *)argument);
    case USBDEVFS_GET_CAPABILITIES:
        *(uint32_t *)argument = USBDEVFS_CAP_NO_PACKET_SIZE_LIM | USBDEVFS_CAP_BULK_SCATTER_GATHER |
                                USBDEVFS_CAP_REAP_AFTER_DISCONNECT;
        return 0;
    case USBDEVFS_GETDRIVER:
    case USBDEVFS_IOCTL:
        return ENODATA; /* no kernel driver is bound */
    case USBDEVFS_SETCONFIGURATION:
    case USBDEVFS_SETINTERFACE:
    case USBDEVFS_CLEAR_HALT:
    case USBDEVFS_RESET:
        return 0;
    default:
        return ENOTTY;
    }
}

int ioctl(int fd, unsigned long request, ...)
{
    Device *device = fd >= 0 ? find_device(fd) : NULL;
    va_list args;

    va_start(args, request);
    void *argument = va_arg(args, void *);
    va_end(args);

    find_next();
    if (sim_preload_is_hidraw(fd))
        return sim_preload_hidraw_ioctl(request, argument);
    if (device == NULL)
        return next.ioctl(fd, request, argument);

    pthread_mutex_lock(&lock);
    int error = serve_ioctl(device, fd, request, argument);
    pthread_mutex_unlock(&lock);
    return result_of(error);
}
