/* From what a user typed to a function. */
#pragma once

#include "elf/image/function-names.h"
#include "model/profile/profile.h"

/* Of several that match, the only one that has samples is meant; otherwise the error lists them. */
const SwoopFunction *swoop_profile_find_function(const SwoopProfile *profile, const char *text,
                                                 GError **error);

/* Fails if the profile's query names a thread, an idle function or an event that there is not. */
gboolean swoop_profile_check_names(const SwoopProfile *profile, GError **error);
