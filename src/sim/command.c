#include "sim/command.h"

#include "sim/lockstep-wire.h"
#include "sim/usb/hidraw.h"
#include "sim/usb/testbed.h"
#include "sim/usb/usbfs.h"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

/* Returns an errno value. */
static int spawn(char **argv, char **environment, const sigset_t *mask, pid_t *child)
{
    posix_spawnattr_t attributes;

    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawnp(child, argv[0], NULL, &attributes, argv, environment);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* Returns TRUE once the child has ended. */
static gboolean take_signal(int signals, pid_t child, int *status)
{
    struct signalfd_siginfo info;
    int wait_status = 0;

    if (read(signals, &info, sizeof info) != sizeof info)
        return FALSE;
    if (info.ssi_signo != SIGCHLD) {
        /* The terminal has sent its Ctrl-C to the child too, and a second might mean "at once". */
        if (info.ssi_signo != SIGINT || info.ssi_code != SI_KERNEL)
            kill(child, info.ssi_signo);
        return FALSE;
    }
    if (waitpid(child, &wait_status, WNOHANG) != child)
        return FALSE;
    *status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
    return TRUE;
}

static gboolean start_lockstep(SimBench *bench, const SimTestbed *testbed, char ***environment,
                               GError **error)
{
    g_autofree char *path = g_strconcat(sim_testbed_socket_path(testbed), "-clock", NULL);

    *environment = g_environ_setenv(*environment, SIM_LOCKSTEP_SOCKET_VARIABLE, path, TRUE);
    bench->lockstep = sim_lockstep_new(bench->board->config, path, error);
    return bench->lockstep != NULL;
}

static gboolean supervise(SimBench *bench, char **argv, int signals, const sigset_t *child_mask,
                          int *status, GError **error)
{
    g_autoptr(SimTestbed) testbed =
        sim_testbed_new(bench->board->config->no_probe ? NULL : bench->probe, error);
    if (testbed == NULL)
        return FALSE;
    g_autoptr(SimUsbfs) usbfs = sim_usbfs_new(bench, sim_testbed_socket_path(testbed), error);
    if (usbfs == NULL)
        return FALSE;
    g_autoptr(SimHidraw) hidraw =
        sim_hidraw_new(bench, sim_testbed_hidraw_socket_path(testbed), error);
    if (hidraw == NULL)
        return FALSE;

    g_auto(GStrv) environment = sim_testbed_environment(testbed);
    if (bench->board->config->lockstep && !start_lockstep(bench, testbed, &environment, error))
        return FALSE;

    pid_t child = 0;
    int spawn_error = spawn(argv, environment, child_mask, &child);
    if (spawn_error != 0) {
        *status = spawn_error == ENOENT ? 127 : 126;
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(spawn_error),
                    "Cannot run %s: %s; check its name and PATH", argv[0], g_strerror(spawn_error));
        return FALSE;
    }

    /* The default slack of 50 us is as long as a whole SWD transfer. */
    prctl(PR_SET_TIMERSLACK, 1000UL);
    struct pollfd fds[1 + SIM_HIDRAW_FDS] = {{signals, POLLIN}};
    do {
        sim_hidraw_prepare(hidraw, fds + 1);
        sim_usbfs_iterate(usbfs, fds, G_N_ELEMENTS(fds));
        sim_hidraw_serve(hidraw, fds + 1);
        if (sim_bench_unplugged(bench))
            sim_testbed_unplug(testbed);
        else if (bench->plug == SIM_REPLUGGED && !bench->board->config->no_probe)
            sim_testbed_replug(testbed, bench->probe);
    } while (fds[0].revents == 0 || !take_signal(signals, child, status));
    return TRUE;
}

gboolean sim_run_command(SimBench *bench, char **argv, int *status, GError **error)
{
    sigset_t handled;
    sigset_t original;

    /* Before umockdev starts its thread, which must not receive them either. They stay blocked, so
     * that a late one cannot cut the truth file short. */
    sigemptyset(&handled);
    sigaddset(&handled, SIGCHLD);
    sigaddset(&handled, SIGHUP);
    sigaddset(&handled, SIGINT);
    sigaddset(&handled, SIGTERM);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &handled, &original);

    int signals = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals < 0) {
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(errno), "Cannot watch for signals: %s",
                    g_strerror(errno));
        return FALSE;
    }
    gboolean ran = supervise(bench, argv, signals, &original, status, error);
    close(signals);
    return ran;
}
