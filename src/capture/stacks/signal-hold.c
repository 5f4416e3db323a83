#include "capture/stacks/signal-hold.h"

#include <signal.h>
#include <unistd.h>

static GMutex lock;
static guint holders;
static gboolean taken[NSIG];
static int came[NSIG]; /* atomic */
static int holding;    /* atomic */

/* A mask would not do: the signal would go to another thread. */
static void on_signal(int number)
{
    __atomic_store_n(&came[number], TRUE, __ATOMIC_SEQ_CST);
    if (!__atomic_load_n(&holding, __ATOMIC_SEQ_CST) &&
        __atomic_exchange_n(&came[number], FALSE, __ATOMIC_SEQ_CST))
        kill(getpid(), number); /* the release has gone by meanwhile */
}

/* A fault cannot be put off, and the last four do no harm. */
static gboolean can_wait(int number)
{
    static const int others[] = {SIGKILL, SIGSTOP, SIGSEGV, SIGBUS,  SIGFPE, SIGILL,
                                 SIGTRAP, SIGSYS,  SIGCHLD, SIGCONT, SIGURG, SIGWINCH};
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++)
        if (others[i] == number)
            return FALSE;
    return TRUE;
}

void swoop_signals_hold(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (holders++ > 0)
        return;
    g_atomic_int_set(&holding, TRUE);
    struct sigaction ours = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, found;
    for (int number = 1; number < NSIG; number++)
        taken[number] = can_wait(number) && sigaction(number, NULL, &found) == 0 &&
                        found.sa_handler == SIG_DFL && sigaction(number, &ours, NULL) == 0;
}

gboolean swoop_signals_are_waiting(void)
{
    for (int number = 1; number < NSIG; number++)
        if (__atomic_load_n(&came[number], __ATOMIC_SEQ_CST))
            return TRUE;
    return FALSE;
}

void swoop_signals_release(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (--holders > 0)
        return;
    struct sigaction found;
    for (int number = 1; number < NSIG; number++)
        if (taken[number] && sigaction(number, NULL, &found) == 0 && found.sa_handler == on_signal)
            signal(number, SIG_DFL);
    g_atomic_int_set(&holding, FALSE);
    /* To this very thread: while another was still waking up to die, this one could halt again. */
    for (int number = 1; number < NSIG; number++)
        if (__atomic_exchange_n(&came[number], FALSE, __ATOMIC_SEQ_CST))
            raise(number);
}

static void terminate(int number)
{
    kill(getpid(), SIGTERM);
}

void swoop_signals_redirect(void)
{
    static const int numbers[] = {SIGQUIT, SIGALRM, SIGXCPU, SIGPWR};
    struct sigaction ours = {.sa_handler = terminate, .sa_flags = SA_RESTART}, found;
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (sigaction(numbers[i], NULL, &found) == 0 && found.sa_handler == SIG_DFL)
            sigaction(numbers[i], &ours, NULL);
}
