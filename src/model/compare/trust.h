/* Decides whether a profile can support a verdict of the gate, whatever the limits are. */
#pragma once

#include "model/profile/profile.h"

/* Fails with the cause. `what` names the profile, as in "The baseline". `needs_names` is for a
 * verdict on functions. */
gboolean swoop_profile_check_trust(const SwoopProfile *profile, gboolean needs_names,
                                   const char *what, GError **error);
