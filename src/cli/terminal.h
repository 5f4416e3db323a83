/* A few lines on standard error that are redrawn in place, if that is a terminal. */
#pragma once

#include <glib.h>

typedef struct {
    guint lines; /* now on the screen */
} SwoopTerminal;

gboolean swoop_terminal_is_present(void);
guint swoop_terminal_height(void);

/* Replaces what was drawn before. "" clears it. */
void swoop_terminal_draw(SwoopTerminal *self, const char *text);
