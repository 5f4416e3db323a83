/* Finding what a misspelt name was meant to be. */
#pragma once

#include <glib.h>

/* A sentence to append to a message, with a space before it: " The nearest names are a, b and c."
 * It is empty if `names` is. They are strings, and may repeat. */
char *swoop_nearest_names(const char *wanted, const GPtrArray *names);
