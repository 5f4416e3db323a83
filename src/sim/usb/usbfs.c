#include "sim/usb/usbfs.h"

#include "sim/usb/descriptors.h"
#include "sim/usb/listener.h"
#include "sim/usb/usbfs-wire.h"

#include <sys/eventfd.h>
#include <sys/socket.h>

typedef struct {
    guint64 id;
    SimTransfer transfer;
    guint8 data[];
} Urb;

typedef struct {
    SimBench *bench;
    int socket;
    int doorbell;
    GQueue pending;
} Client;

struct SimUsbfs {
    SimBench *bench;
    int listener;
    GPtrArray *clients;
    Client *holder; /* of the interface */
    guint8 payload[SIM_USBFS_MAX_PAYLOAD];
};

static void ring(const Client *client)
{
    eventfd_t count = 0;

    eventfd_read(client->doorbell, &count);
}

static void client_free(gpointer data)
{
    Client *client = data;

    close(client->socket);
    ring(client);
    close(client->doorbell);
    g_queue_clear_full(&client->pending, g_free);
    g_free(client);
}

/* A client that has died is noticed by the next poll. */
static void tell(const Client *client, SimUsbfsMessage message, guint8 *payload, gsize size)
{
    struct iovec parts[] = {{&message, sizeof message}, {payload, size}};

    sendmsg(client->socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL);
    ring(client);
    sim_bench_note_delivery(client->bench);
}

SimUsbfs *sim_usbfs_new(SimBench *bench, const char *socket_path, GError **error)
{
    int listener = sim_listen(socket_path, error);

    if (listener < 0)
        return NULL;

    SimUsbfs *self = g_new0(SimUsbfs, 1);
    self->bench = bench;
    self->listener = listener;
    self->clients = g_ptr_array_new_with_free_func(client_free);
    return self;
}

void sim_usbfs_free(SimUsbfs *self)
{
    g_ptr_array_unref(self->clients);
    close(self->listener);
    g_free(self);
}

static void send_opened(int socket, int error, int doorbell)
{
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof(int))];
    } control = {.room = {0}};
    SimUsbfsMessage message = {SIM_USBFS_OPENED, error};
    struct msghdr packet = {.msg_iov = &(struct iovec){&message, sizeof message}, .msg_iovlen = 1};

    if (error == 0) {
        control.header.cmsg_len = CMSG_LEN(sizeof doorbell);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(control.room + CMSG_LEN(0), &doorbell, sizeof doorbell);
        packet.msg_control = &control;
        packet.msg_controllen = sizeof control;
    }
    sendmsg(socket, &packet, MSG_NOSIGNAL);
}

static void accept_client(SimUsbfs *self)
{
    const SimConfig *config = self->bench->board->config;
    int socket = accept4(self->listener, NULL, NULL, SOCK_CLOEXEC);
    int error = config->no_permission ? EACCES : 0;

    if (socket < 0)
        return;
    if (config->no_probe || sim_bench_unplugged(self->bench))
        error = ENOENT;

    int doorbell = error == 0 ? eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) : -1;
    send_opened(socket, error == 0 && doorbell < 0 ? errno : error, doorbell);
    if (doorbell < 0)
        close(socket);
    else
        g_ptr_array_add(self->clients,
                        g_memdup2(&(Client){self->bench, socket, doorbell}, sizeof(Client)));
}

static int claim(SimUsbfs *self, Client *client)
{
    if (self->bench->board->config->busy || (self->holder != NULL && self->holder != client))
        return EBUSY;
    self->holder = client;
    return 0;
}

static int release(SimUsbfs *self, const Client *client)
{
    if (self->holder != client)
        return EINVAL;
    self->holder = NULL;
    self->bench->probe->model->released(self->bench->probe);
    return 0;
}

static void complete(Client *client, Urb *urb, int error)
{
    const SimTransfer *transfer = &urb->transfer;
    gboolean in = transfer->endpoint == 0 || (transfer->endpoint & SIM_USB_IN);

    tell(client, (SimUsbfsMessage){SIM_USBFS_COMPLETE, error, urb->id, .length = transfer->actual},
         urb->data, in ? transfer->actual : 0);
    g_queue_remove(&client->pending, urb);
    g_free(urb);
}

static int errno_of(SimUsbStatus status)
{
    if (status == SIM_USB_OK)
        return 0;
    return status == SIM_USB_OVERFLOW ? EOVERFLOW : EPIPE;
}

static void submit(SimUsbfs *self, Client *client, const SimUsbfsMessage *message)
{
    guint32 length = MIN(message->length, SIM_USBFS_MAX_PAYLOAD);
    Urb *urb = g_malloc0(sizeof(Urb) + length);

    urb->id = message->id;
    urb->transfer = (SimTransfer){message->endpoint, urb->data, length};
    g_queue_push_tail(&client->pending, urb);
    if (message->endpoint == 0) {
        complete(
            client, urb,
            errno_of(sim_descriptors_answer(self->bench->probe, self->payload, &urb->transfer)));
        return;
    }
    if (!(message->endpoint & SIM_USB_IN))
        memcpy(urb->data, self->payload, length);
    /* The kernel claims the interface for a program that forgot to. */
    if (self->holder != client)
        sim_truth_violation(self->bench->board, "The interface was used without being claimed");
    if (claim(self, client) != 0)
        complete(client, urb, EBUSY);
}

static void discard(Client *client, guint64 id)
{
    for (GList *link = client->pending.head; link != NULL; link = link->next) {
        if (((Urb *)link->data)->id == id) {
            complete(client, link->data, ENOENT);
            return;
        }
    }
}

/* Transfers on one endpoint finish in order, and one that waits holds up no other endpoint. */
static void offer_transfers(SimUsbfs *self, Client *client)
{
    gboolean waiting[G_MAXUINT8 + 1] = {FALSE};

    for (GList *link = client->pending.head; link != NULL;) {
        Urb *urb = link->data;
        guint8 endpoint = urb->transfer.endpoint;

        link = link->next;
        if (waiting[endpoint])
            continue;
        SimUsbStatus status =
            sim_probe_transfer(self->bench->probe, &urb->transfer, self->bench->now_ns);
        if (status == SIM_USB_PENDING)
            waiting[endpoint] = TRUE;
        else
            complete(client, urb, errno_of(status));
    }
}

/* Returns FALSE once the client has gone. */
static gboolean take_message(SimUsbfs *self, Client *client)
{
    SimUsbfsMessage message;
    struct iovec parts[] = {{&message, sizeof message}, {self->payload, sizeof self->payload}};
    gssize size =
        recvmsg(client->socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_DONTWAIT);

    if (size < (gssize)sizeof message)
        return size < 0 && errno == EAGAIN;
    if (message.kind == SIM_USBFS_CLAIM)
        tell(client, (SimUsbfsMessage){SIM_USBFS_RESULT, claim(self, client)}, NULL, 0);
    else if (message.kind == SIM_USBFS_RELEASE)
        tell(client, (SimUsbfsMessage){SIM_USBFS_RESULT, release(self, client)}, NULL, 0);
    else if (message.kind == SIM_USBFS_SUBMIT)
        submit(self, client, &message);
    else if (message.kind == SIM_USBFS_DISCARD)
        discard(client, message.id);
    return TRUE;
}

void sim_usbfs_iterate(SimUsbfs *self, struct pollfd *other_fds, guint other_count)
{
    guint count = self->clients->len;
    g_autofree struct pollfd *fds = g_new(struct pollfd, count + 1 + other_count);

    for (guint i = 0; i < count; i++)
        fds[i] = (struct pollfd){((Client *)self->clients->pdata[i])->socket, POLLIN};
    fds[count] = (struct pollfd){self->listener, POLLIN};
    memcpy(fds + count + 1, other_fds, other_count * sizeof *fds);
    sim_bench_wait(self->bench, fds, count + 1 + other_count);
    memcpy(other_fds, fds + count + 1, other_count * sizeof *fds);

    if (sim_bench_unplugged(self->bench)) {
        self->holder = NULL;
        g_ptr_array_set_size(self->clients, 0);
    }
    for (guint i = self->clients->len; i-- > 0;) {
        Client *client = self->clients->pdata[i];

        /* First, so that a transfer which the simulator was late for is not discarded instead. */
        offer_transfers(self, client);
        if (fds[i].revents == 0)
            continue;
        if (take_message(self, client)) {
            offer_transfers(self, client);
        } else {
            release(self, client);
            g_ptr_array_remove_index(self->clients, i);
        }
    }
    if (fds[count].revents != 0)
        accept_client(self);
}
