#include "sim/usb/hidraw.h"

#include "sim/usb/listener.h"

#include <sys/socket.h>

#define CLIENTS (SIM_HIDRAW_FDS - 1)
#define MAX_WRITE 4096

/* Places in a HID model's list of endpoints. */
enum {
    IN_ENDPOINT,
    OUT_ENDPOINT
};

struct SimHidraw {
    SimBench *bench;
    int listener;
    int clients[CLIENTS]; /* -1 for a free place */
    guint client_count;
};

SimHidraw *sim_hidraw_new(SimBench *bench, const char *socket_path, GError **error)
{
    int listener = sim_listen(socket_path, error);

    if (listener < 0)
        return NULL;

    SimHidraw *self = g_new0(SimHidraw, 1);
    self->bench = bench;
    self->listener = listener;
    memset(self->clients, -1, sizeof self->clients);
    return self;
}

static void drop_client(SimHidraw *self, guint index)
{
    if (self->clients[index] < 0)
        return;
    close(self->clients[index]);
    self->clients[index] = -1;
    self->client_count--;
}

void sim_hidraw_free(SimHidraw *self)
{
    for (guint i = 0; i < CLIENTS; i++)
        drop_client(self, i);
    close(self->listener);
    g_free(self);
}

void sim_hidraw_prepare(const SimHidraw *self, struct pollfd *fds)
{
    for (guint i = 0; i < CLIENTS; i++)
        fds[i] = (struct pollfd){self->clients[i], POLLIN};
    fds[CLIENTS] = (struct pollfd){self->listener, POLLIN};
}

static int refusal(const SimHidraw *self)
{
    const SimConfig *config = self->bench->board->config;

    if (!self->bench->model.hid || config->no_probe || sim_bench_unplugged(self->bench))
        return ENOENT;
    if (config->no_permission)
        return EACCES;
    if (config->busy)
        return EBUSY;
    return self->client_count == CLIENTS ? EMFILE : 0;
}

static void accept_client(SimHidraw *self)
{
    int socket = accept4(self->listener, NULL, NULL, SOCK_CLOEXEC);
    int error = refusal(self);
    guint place = 0;

    if (socket < 0)
        return;
    send(socket, &error, sizeof error, MSG_NOSIGNAL);
    if (error != 0) {
        close(socket);
        return;
    }
    while (self->clients[place] >= 0)
        place++;
    self->clients[place] = socket;
    self->client_count++;
}

static void take_report(SimHidraw *self, guint index)
{
    SimProbe *probe = self->bench->probe;
    guint8 report[MAX_WRITE];
    gssize size = recv(self->clients[index], report, sizeof report, MSG_DONTWAIT);

    if (size > 0) {
        /* The kernel strips a report number of 0, and sends any other as part of the report. */
        guint skip = report[0] == 0;
        SimTransfer transfer = {probe->model->endpoints[OUT_ENDPOINT], report + skip, size - skip};

        if (skip == 0)
            sim_truth_violation(probe->board, "A report was written without a report number of 0");
        sim_probe_transfer(probe, &transfer, self->bench->now_ns);
    } else if (size == 0 || errno != EAGAIN) {
        drop_client(self, index);
        if (self->client_count == 0)
            probe->model->released(probe);
    }
}

/* Nothing claims a hidraw node: every program that has it open gets every report. */
static void deliver_reports(SimHidraw *self)
{
    SimProbe *probe = self->bench->probe;
    guint8 report[MAX_WRITE];

    while (self->client_count != 0) {
        SimTransfer transfer = {probe->model->endpoints[IN_ENDPOINT], report,
                                sim_probe_packet_size(probe->model)};

        if (sim_probe_transfer(probe, &transfer, self->bench->now_ns) != SIM_USB_OK)
            return;
        sim_bench_note_delivery(self->bench);
        for (guint i = 0; i < CLIENTS; i++) {
            if (self->clients[i] >= 0)
                send(self->clients[i], report, transfer.actual, MSG_DONTWAIT | MSG_NOSIGNAL);
        }
    }
}

void sim_hidraw_serve(SimHidraw *self, const struct pollfd *fds)
{
    for (guint i = 0; i < CLIENTS; i++) {
        if (sim_bench_unplugged(self->bench))
            drop_client(self, i);
        else if (fds[i].revents != 0)
            take_report(self, i);
    }
    deliver_reports(self);
    if (fds[CLIENTS].revents != 0)
        accept_client(self);
}
