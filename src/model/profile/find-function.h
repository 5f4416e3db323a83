/* From what a user typed to a function. */
#pragma once

#include "model/profile/profile.h"

/* Whether `text` is its name, short name, symbol, "FILE:name" or an address within it. */
gboolean swoop_function_matches(SwoopProgram *program, const SwoopFunction *function,
                                const char *text);

/* Of several that match, the only one that has samples is meant; otherwise the error lists them. */
const SwoopFunction *swoop_profile_find_function(const SwoopProfile *profile, const char *text,
                                                 GError **error);

/* Fails if the profile's query names a thread, an idle function or an event that there is not. */
gboolean swoop_profile_check_names(const SwoopProfile *profile, GError **error);
