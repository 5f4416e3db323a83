/* The core's messages name command-line options. In the window they name its controls. */
#pragma once

#include <glib.h>

/* The recording options do not apply to a file, so they are renamed only if `recorded`. */
char *swoop_word_for_window(const char *message, gboolean recorded);
