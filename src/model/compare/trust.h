/* Decides whether a profile can support a verdict of the gate, whatever the limits are. */
#pragma once

#include "model/profile/profile.h"

/* Fails with the cause. `what` names the profile, as in "The baseline". `needs_names` is for a
 * verdict on functions. */
gboolean swoop_profile_check_trust(const SwoopProfile *profile, gboolean needs_names,
                                   const char *what, GError **error);

/* The same for any verdict that rests on the ELF's being the firmware that ran. */
gboolean swoop_profile_check_build_trust(const SwoopProfile *profile, GError **error);

/* The same for a verdict on the runs in a lane: fails if their names or times may be wrong. */
gboolean swoop_profile_check_run_trust(const SwoopProfile *profile, const char *lane,
                                       GError **error);

/* A warning that, for some of the profile's time, runs were not seen or the firmware did not work;
 * or NULL. */
const SwoopWarning *swoop_profile_find_break(const SwoopProfile *profile);
