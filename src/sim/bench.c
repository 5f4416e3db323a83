#include "sim/bench.h"

#define LONGEST_WAIT_NS SIM_NS_PER_MS

SimBench *sim_bench_new(const SimConfig *config, const char *elf_path, GError **error)
{
    SimBoard *board = sim_board_new(config, elf_path, error);

    if (board == NULL)
        return NULL;

    SimBench *self = g_new0(SimBench, 1);
    self->board = board;
    self->model = *config->probe;
    if (config->usb_product_id != 0)
        self->model.product_id = config->usb_product_id;
    self->probe = self->model.create(&self->model, board);
    self->power_on_ns = sim_host_ns();
    return self;
}

void sim_bench_free(SimBench *self)
{
    sim_probe_free(self->probe);
    sim_board_free(self->board);
    g_clear_pointer(&self->lockstep, sim_lockstep_free);
    g_free(self);
}

static void follow_plug(SimBench *self)
{
    const guint64 *at_ns = self->board->config->at_ns;

    if (self->plug == SIM_PLUGGED && self->now_ns >= at_ns[SIM_AT_UNPLUG]) {
        self->plug = SIM_UNPLUGGED;
        sim_probe_free(self->probe);
        self->probe = self->model.create(&self->model, self->board);
    } else if (self->plug == SIM_UNPLUGGED && self->now_ns >= at_ns[SIM_AT_REPLUG]) {
        self->plug = SIM_REPLUGGED;
    }
}

static void follow_host(SimBench *self, struct pollfd *fds, guint count, guint64 wake_ns)
{
    SimBoard *board = self->board;
    guint64 start_ns = sim_host_ns() - self->power_on_ns;
    guint64 timeout_ns = MIN(LONGEST_WAIT_NS, MAX(wake_ns, start_ns) - start_ns);

    ppoll(fds, count, &(struct timespec){.tv_nsec = timeout_ns}, NULL);
    self->now_ns = sim_host_ns() - self->power_on_ns;

    /* The host answers only for the time in which the simulator stood ready to serve it. */
    guint64 ready_ns = MIN(self->now_ns - start_ns, timeout_ns);
    sim_board_run_until(board, MIN(board->now_ns + ready_ns, self->now_ns));
    board->running_late = TRUE;
    sim_board_run_until(board, self->now_ns);
    board->running_late = FALSE;
}

static guint64 next_wake_ns(const SimBench *self)
{
    guint64 wake_ns = MAX(self->probe->ready_ns, self->probe->wake_ns);

    return wake_ns > self->now_ns ? wake_ns : SIM_NEVER;
}

void sim_bench_step(SimBench *self, guint64 limit_ns)
{
    limit_ns = MIN(limit_ns, self->now_ns + LONGEST_WAIT_NS);
    self->now_ns = MIN(limit_ns, next_wake_ns(self));
    sim_board_run_until(self->board, self->now_ns);
    follow_plug(self);
}

void sim_bench_wait(SimBench *self, struct pollfd *fds, guint count)
{
    guint64 wake_ns = next_wake_ns(self);

    for (guint i = 0; i < count; i++)
        fds[i].revents = 0;
    if (self->lockstep == NULL) {
        follow_host(self, fds, count, wake_ns);
    } else {
        self->now_ns =
            sim_lockstep_wait(self->lockstep, fds, count, self->now_ns,
                              MIN(wake_ns, self->now_ns + LONGEST_WAIT_NS), wake_ns != SIM_NEVER);
        sim_board_run_until(self->board, self->now_ns);
    }
    follow_plug(self);
}

void sim_bench_note_delivery(SimBench *self)
{
    if (self->lockstep != NULL)
        sim_lockstep_note_delivery(self->lockstep);
}

gboolean sim_bench_unplugged(const SimBench *self)
{
    return self->plug == SIM_UNPLUGGED;
}
