#include "sim/serve.h"

#include "sim/bytes.h"

#include <signal.h>
#include <sys/socket.h>

#define REQUEST_SIZE 12
#define REPLY_SIZE 8
#define MAX_TRANSFER_BYTES (1024 * 1024)
#define PAUSE_ENDPOINT 0
#define LEAST_REQUEST_NS 10000
#define MOST_REQUEST_NS 50000

/* In lockstep the board stands still while it waits for the client. */
static void await_client(SimBench *bench, struct pollfd *watch)
{
    if (bench->board->config->lockstep)
        poll(watch, 1, -1);
    else
        sim_bench_wait(bench, watch, 1);
}

/* Lets a little of the board's time pass. Returns FALSE once the client is gone. */
static gboolean pass_time(SimBench *bench, int fd, guint64 limit_ns)
{
    struct pollfd watch = {fd, POLLRDHUP};

    if (bench->board->config->lockstep) {
        sim_bench_step(bench, limit_ns);
        poll(&watch, 1, 0);
    } else {
        sim_bench_wait(bench, &watch, 1);
    }
    return watch.revents == 0;
}

static void pause_for(SimBench *bench, int fd, guint64 ns)
{
    for (guint64 end_ns = bench->now_ns + ns;
         bench->now_ns < end_ns && pass_time(bench, fd, end_ns);)
        continue;
}

/* These two return FALSE once the client is gone. */
static gboolean receive(SimBench *bench, int fd, guint8 *bytes, gsize size)
{
    while (size != 0) {
        struct pollfd watch = {fd, POLLIN};

        await_client(bench, &watch);
        if (watch.revents == 0)
            continue;
        gssize count = recv(fd, bytes, size, MSG_DONTWAIT);
        if (count == 0 || (count < 0 && errno != EAGAIN))
            return FALSE;
        bytes += MAX(count, 0);
        size -= MAX(count, 0);
    }
    return TRUE;
}

static gboolean send_all(SimBench *bench, int fd, const guint8 *bytes, gsize size)
{
    while (size != 0) {
        gssize count = send(fd, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);

        if (count < 0 && errno != EAGAIN)
            return FALSE;
        if (count < 0)
            await_client(bench, &(struct pollfd){fd, POLLOUT});
        bytes += MAX(count, 0);
        size -= MAX(count, 0);
    }
    return TRUE;
}

static gboolean greet(SimBench *bench, int fd, const char *elf_path)
{
    guint8 header[12];

    sim_put_le(header, 4, bench->probe->model->vendor_id);
    sim_put_le(header + 4, 4, bench->probe->model->product_id);
    sim_put_le(header + 8, 4, strlen(elf_path));
    return send_all(bench, fd, header, sizeof header) &&
           send_all(bench, fd, (const guint8 *)elf_path, strlen(elf_path));
}

static SimUsbStatus carry_out(SimBench *bench, int fd, SimTransfer *transfer, guint32 timeout_ms)
{
    guint64 deadline_ns = timeout_ms != 0 ? bench->now_ns + timeout_ms * SIM_NS_PER_MS : SIM_NEVER;

    while (!sim_bench_unplugged(bench)) {
        SimUsbStatus status = sim_probe_transfer(bench->probe, transfer, bench->now_ns);

        if (status != SIM_USB_PENDING)
            return status;
        if (bench->now_ns >= deadline_ns)
            return SIM_USB_TIMEOUT;
        if (!pass_time(bench, fd, deadline_ns))
            break;
    }
    return SIM_USB_GONE;
}

static gboolean answer(SimBench *bench, int fd, const guint8 *request)
{
    guint32 length = sim_get_le(request + 4, 4);
    g_autofree guint8 *reply = g_malloc(REPLY_SIZE + length);
    SimTransfer transfer = {request[0], reply + REPLY_SIZE, length};
    gboolean in = (transfer.endpoint & SIM_USB_IN) != 0;

    if (!in && !receive(bench, fd, transfer.data, length))
        return FALSE;
    if (transfer.endpoint == PAUSE_ENDPOINT) {
        pause_for(bench, fd, sim_get_le(request + 8, 4) * SIM_NS_PER_MS);
        sim_put_le(reply, 4, SIM_USB_OK);
        sim_put_le(reply + 4, 4, bench->now_ns / 1000);
        return send_all(bench, fd, reply, REPLY_SIZE);
    }
    if (bench->board->config->lockstep)
        pause_for(bench, fd, g_random_int_range(LEAST_REQUEST_NS, MOST_REQUEST_NS));
    sim_put_le(reply, 4, carry_out(bench, fd, &transfer, sim_get_le(request + 8, 4)));
    sim_put_le(reply + 4, 4, transfer.actual);
    return send_all(bench, fd, reply, REPLY_SIZE + (in ? transfer.actual : 0));
}

gboolean sim_serve(SimBench *bench, int fd, const char *elf_path, GError **error)
{
    guint8 request[REQUEST_SIZE];

    /* Ctrl-C reaches the whole process group, and the client needs the probe to clean up. */
    signal(SIGINT, SIG_IGN);
    g_random_set_seed(bench->board->config->seed);

    gboolean connected = greet(bench, fd, elf_path);
    while (connected && receive(bench, fd, request, sizeof request)) {
        if (sim_get_le(request, 4) > G_MAXUINT8 ||
            sim_get_le(request + 4, 4) > MAX_TRANSFER_BYTES) {
            g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                        "The client sent a request that names no endpoint or exceeds 1 MiB; check "
                        "that it is from the same version of Swoop");
            return FALSE;
        }
        connected = answer(bench, fd, request);
    }
    if (!sim_bench_unplugged(bench))
        bench->probe->model->released(bench->probe);
    return TRUE;
}
