/* The core's messages name options by their keys. The window spells those as its controls. */
#pragma once

#include <glib.h>

/* An option that the window has no control for stays as it is typed on the command line. */
char *swoop_word_for_window(const char *message);
