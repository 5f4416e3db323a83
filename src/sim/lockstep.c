#include "sim/lockstep.h"

#include "sim/lockstep-wire.h"
#include "sim/usb/listener.h"

#include <sys/socket.h>

#define START_UP_NS (100 * SIM_NS_PER_MS)
#define START_UP_SPREAD_NS (10 * SIM_NS_PER_MS)
#define WAKE_UP_NS 10000
#define WAKE_UP_SPREAD_NS 40000
#define TIMER_SLACK_NS 50000
#define MOST_BETWEEN_STALLS_NS (400 * SIM_NS_PER_MS)

struct SimLockstep {
    const SimConfig *config;
    GRand *random;
    GArray *sockets;  /* struct pollfd: the listener, then the programs */
    guint64 stall_ns; /* when the host next stalls */
    gboolean delivered;

    int waiter; /* the socket of the request that is being served, or -1 */
    guint64 began_ns;
    guint64 until_ns;
    gboolean ends_on_delivery;
    gboolean needs_busy_probe;
    gboolean waking; /* its wait is over, and the host is about to run it */
};

static guint64 up_to(SimLockstep *self, guint64 most)
{
    return (guint64)(g_rand_double(self->random) * (double)most);
}

static void socket_clear(gpointer watch)
{
    close(((struct pollfd *)watch)->fd);
}

static void add_socket(SimLockstep *self, int socket)
{
    if (socket >= 0)
        g_array_append_val(self->sockets, ((struct pollfd){socket, POLLIN}));
}

SimLockstep *sim_lockstep_new(const SimConfig *config, const char *socket_path, GError **error)
{
    int listener = sim_listen(socket_path, error);

    if (listener < 0)
        return NULL;

    SimLockstep *self = g_new0(SimLockstep, 1);
    self->config = config;
    self->random = g_rand_new_with_seed(config->seed);
    self->sockets = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
    g_array_set_clear_func(self->sockets, socket_clear);
    add_socket(self, listener);
    self->stall_ns = START_UP_NS + up_to(self, MOST_BETWEEN_STALLS_NS);
    self->waiter = -1;
    return self;
}

void sim_lockstep_free(SimLockstep *self)
{
    g_array_unref(self->sockets);
    g_rand_free(self->random);
    g_free(self);
}

void sim_lockstep_note_delivery(SimLockstep *self)
{
    self->delivered = TRUE;
}

/* Returns FALSE once the program has gone. */
static gboolean take_request(SimLockstep *self, int socket, guint64 now_ns)
{
    SimLockstepRequest request;

    if (recv(socket, &request, sizeof request, MSG_DONTWAIT) != sizeof request)
        return FALSE;
    self->waiter = socket;
    self->waking = FALSE;
    self->ends_on_delivery = request.kind == SIM_LOCKSTEP_AWAIT || request.kind == SIM_LOCKSTEP_TRY;
    self->needs_busy_probe = request.kind == SIM_LOCKSTEP_TRY;
    self->began_ns = now_ns;
    self->until_ns = now_ns + request.duration_ns;
    if (request.kind == SIM_LOCKSTEP_START)
        self->until_ns += START_UP_NS + up_to(self, START_UP_SPREAD_NS);
    else if (request.kind == SIM_LOCKSTEP_SLEEP)
        self->until_ns += TIMER_SLACK_NS;
    return TRUE;
}

static void await_request(SimLockstep *self, struct pollfd *fds, guint count, guint64 now_ns)
{
    guint own = self->sockets->len;
    g_autofree struct pollfd *all = g_new(struct pollfd, own + count);

    memcpy(all, self->sockets->data, own * sizeof *all);
    memcpy(all + own, fds, count * sizeof *all);
    poll(all, own + count, -1);
    memcpy(fds, all + own, count * sizeof *all);

    for (guint i = own - 1; i > 0 && self->waiter < 0; i--) {
        if (all[i].revents != 0 && !take_request(self, all[i].fd, now_ns))
            g_array_remove_index(self->sockets, i);
    }
    if (all[0].revents != 0)
        add_socket(self, accept4(all[0].fd, NULL, NULL, SOCK_CLOEXEC));
}

static void begin_waking(SimLockstep *self, guint64 now_ns)
{
    self->waking = TRUE;
    /* Whether a program polls once more for nothing is a race within it, which must not count. */
    if (self->ends_on_delivery && !self->delivered && self->until_ns == self->began_ns)
        return;
    self->until_ns = now_ns + WAKE_UP_NS + up_to(self, WAKE_UP_SPREAD_NS);
    if (now_ns >= self->stall_ns) {
        self->until_ns += up_to(self, self->config->host_stall_ns);
        self->stall_ns = self->until_ns + up_to(self, MOST_BETWEEN_STALLS_NS);
    }
}

guint64 sim_lockstep_wait(SimLockstep *self, struct pollfd *fds, guint count, guint64 now_ns,
                          guint64 limit_ns, gboolean probe_busy)
{
    if (self->waiter >= 0 && self->waking && now_ns >= self->until_ns) {
        SimLockstepReply reply = {now_ns, self->config->seed};

        send(self->waiter, &reply, sizeof reply, MSG_NOSIGNAL);
        self->waiter = -1;
        self->delivered = FALSE;
    }
    if (self->waiter < 0) {
        await_request(self, fds, count, now_ns);
        return now_ns;
    }
    if (!self->waking && poll(fds, count, 0) > 0)
        return now_ns;
    if (!self->waking && self->needs_busy_probe && !probe_busy && now_ns == self->began_ns)
        self->until_ns = now_ns;
    if (!self->waking && (now_ns >= self->until_ns || (self->ends_on_delivery && self->delivered)))
        begin_waking(self, now_ns);
    return MIN(self->until_ns, limit_ns);
}
