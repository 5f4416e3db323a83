#include "cli/keyboard.h"

#include <poll.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#define LINE_MODES ((tcflag_t)(ICANON | ECHO))

static GMutex lock;
static gboolean taken;
static struct termios found;

/* A job in the background is suspended if it reads from the terminal or changes it. A terminal that
 * does not control this program has no foreground to be in. */
static gboolean is_in_front(void)
{
    pid_t front = tcgetpgrp(STDIN_FILENO);
    return front <= 0 || front == getpgrp();
}

/* The program behind a pipe may be a pager, which has keys of its own. */
static gboolean feeds_a_program(void)
{
    struct stat out;
    return fstat(STDOUT_FILENO, &out) != 0 || S_ISFIFO(out.st_mode) || S_ISSOCK(out.st_mode);
}

gboolean swoop_keys_take(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    struct termios modes;
    if (!is_in_front() || feeds_a_program() || tcgetattr(STDIN_FILENO, &modes) != 0)
        return FALSE;
    if (taken && (modes.c_lflag & LINE_MODES) == 0)
        return TRUE;
    found = modes;
    modes.c_lflag &= ~LINE_MODES;
    modes.c_cc[VMIN] = 0;
    modes.c_cc[VTIME] = 0;
    taken = tcsetattr(STDIN_FILENO, TCSANOW, &modes) == 0;
    return taken;
}

char swoop_keys_next(void)
{
    char key = 0;
    struct pollfd input = {STDIN_FILENO, POLLIN};
    if (!is_in_front() || poll(&input, 1, 0) != 1 || read(STDIN_FILENO, &key, 1) != 1)
        return 0;
    return key;
}

void swoop_keys_release(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (taken && is_in_front())
        tcsetattr(STDIN_FILENO, TCSANOW, &found);
    taken = FALSE;
}
