#include "cli/terminal.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

gboolean swoop_terminal_is_present(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

guint swoop_terminal_height(void)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return size.ws_row > 0 ? size.ws_row : 24;
}

void swoop_terminal_draw(SwoopTerminal *self, const char *text)
{
    if (!swoop_terminal_is_present() || (self->lines == 0 && text[0] == '\0'))
        return;

    /* Wrapping is off while drawing, so that a line of text is a line of the screen. */
    g_autoptr(GString) out = g_string_new("\033[?7l\r");
    if (self->lines > 0)
        g_string_append_printf(out, "\033[%uA", self->lines);
    self->lines = 0;
    for (; *text != '\0'; text++) {
        self->lines += *text == '\n';
        if (*text == '\n')
            g_string_append(out, "\033[K");
        g_string_append_c(out, *text);
    }
    g_string_append(out, "\033[J\033[?7h");
    fputs(out->str, stderr);
}
