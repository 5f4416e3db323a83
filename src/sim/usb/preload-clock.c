#undef _FORTIFY_SOURCE /* it would define poll() inline */

#include "sim/usb/preload-clock.h"

#include "sim/lockstep-wire.h"
#include "sim/usb/preload-hidraw.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define NS_PER_US 1000
#define NS_PER_MS 1000000
#define SHORT_TIMEOUT_MS 20
#define LEAVE_AFTER_US 2000000

int64_t g_get_monotonic_time(void);
void g_usleep(unsigned long microseconds);
double g_random_double(void);
double g_random_double_range(double begin, double end);
int32_t g_random_int_range(int32_t begin, int32_t end);

static _Thread_local struct {
    bool joined;
    int socket;
    int probes;          /* that it has open */
    int64_t asked_us;    /* when the simulator last answered it, on the host's clock */
    int64_t power_on_us; /* on the thread's clock, which goes on from the host's */
    SimLockstepReply last;
    unsigned short random[3]; /* its own, since other threads draw at the host's pace */
} board;

static struct {
    int64_t (*get_monotonic_time)(void);
    void (*usleep)(unsigned long);
    double (*random_double)(void);
    int32_t (*random_int_range)(int32_t, int32_t);
    int (*poll)(struct pollfd *, nfds_t, int);
} next;

/* Other libraries' constructors may call in before these have run. */
__attribute__((constructor)) static void find_next_poll(void)
{
    if (next.poll == NULL)
        next.poll = dlsym(RTLD_NEXT, "poll");
}

__attribute__((constructor)) static void find_next_clock(void)
{
    if (next.get_monotonic_time != NULL)
        return;
    next.random_double = dlsym(RTLD_NEXT, "g_random_double");
    next.random_int_range = dlsym(RTLD_NEXT, "g_random_int_range");
    next.usleep = dlsym(RTLD_NEXT, "g_usleep");
    next.get_monotonic_time = dlsym(RTLD_NEXT, "g_get_monotonic_time");
}

/* A simulator that has gone leaves the thread to the host's clock. */
static void ask(SimLockstepKind kind, uint64_t duration_ns)
{
    SimLockstepRequest request = {kind, duration_ns};

    board.joined =
        TEMP_FAILURE_RETRY(send(board.socket, &request, sizeof request, MSG_NOSIGNAL)) > 0 &&
        TEMP_FAILURE_RETRY(recv(board.socket, &board.last, sizeof board.last, 0)) > 0;
    find_next_clock();
    board.asked_us = next.get_monotonic_time != NULL ? next.get_monotonic_time() : 0;
}

void sim_preload_clock_join(void)
{
    if (board.joined || getenv(SIM_LOCKSTEP_SOCKET_VARIABLE) == NULL)
        return;
    board.socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (sim_preload_connect(board.socket, SIM_LOCKSTEP_SOCKET_VARIABLE))
        ask(SIM_LOCKSTEP_START, 0);
    if (!board.joined) {
        close(board.socket);
    } else if (dlsym(RTLD_NEXT, "g_usleep") != NULL) {
        board.random[1] = board.last.seed;
        board.random[2] = board.last.seed >> 16;
        find_next_clock();
        board.power_on_us = next.get_monotonic_time() - (int64_t)(board.last.now_ns / NS_PER_US);
    }
}

void sim_preload_clock_count_probes(int change)
{
    board.probes += change;
}

/* A pool's thread that has listed the probes goes on to other work, whose time must pass. */
int64_t g_get_monotonic_time(void)
{
    find_next_clock();
    if (board.joined && board.probes <= 0 &&
        next.get_monotonic_time() - board.asked_us > LEAVE_AFTER_US) {
        board.joined = false;
        close(board.socket);
    }
    return board.joined ? board.power_on_us + (int64_t)(board.last.now_ns / NS_PER_US)
                        : next.get_monotonic_time();
}

void g_usleep(unsigned long microseconds)
{
    find_next_clock();
    if (board.joined)
        ask(SIM_LOCKSTEP_SLEEP, (uint64_t)microseconds * NS_PER_US);
    else
        next.usleep(microseconds);
}

double g_random_double(void)
{
    find_next_clock();
    return board.joined ? erand48(board.random) : next.random_double();
}

double g_random_double_range(double begin, double end)
{
    return begin + (end - begin) * g_random_double();
}

int32_t g_random_int_range(int32_t begin, int32_t end)
{
    find_next_clock();
    return board.joined ? begin + (int32_t)(((double)end - begin) * erand48(board.random))
                        : next.random_int_range(begin, end);
}

static bool awaits_probe(const struct pollfd *fds, nfds_t count)
{
    for (nfds_t i = 0; i < count; i++) {
        if (sim_preload_is_probe(fds[i].fd))
            return true;
    }
    return false;
}

/* The other descriptors are looked at after each millisecond of the board's. */
int poll(struct pollfd *fds, nfds_t nfds, int timeout)
{
    find_next_poll();
    if (!board.joined || timeout == 0 || !awaits_probe(fds, nfds))
        return next.poll(fds, nfds, timeout);

    uint64_t end_ns = timeout < 0 ? UINT64_MAX : board.last.now_ns + (uint64_t)timeout * NS_PER_MS;
    int ready = next.poll(fds, nfds, 0);
    uint64_t began_ns = board.last.now_ns;
    ask(SIM_LOCKSTEP_TRY, ready != 0 ? 0 : NS_PER_MS);

    /* libusb's timeouts follow the host's clock. Where nothing is under way, a short one gets to
     * expire with the board standing still. */
    bool idle = board.last.now_ns == began_ns;
    ready = next.poll(fds, nfds, idle ? SHORT_TIMEOUT_MS : 0);
    while (ready == 0 && board.joined && board.last.now_ns < end_ns) {
        ask(SIM_LOCKSTEP_AWAIT, NS_PER_MS);
        ready = next.poll(fds, nfds, 0);
    }
    return ready;
}
