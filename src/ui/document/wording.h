/* The core's messages name command-line options. In the window they name its controls. */
#pragma once

#include <glib.h>

/* Options that do not apply to a file are renamed only if `recorded`. */
char *swoop_word_for_window(const char *message, gboolean recorded);
