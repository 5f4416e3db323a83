/* Finds the busy waits that only take up the time that work leaves over, in a comparison. Such a
 * wait grows when the firmware gets faster, as idle code does, though nobody has marked it. */
#pragma once

#include "model/compare/matching.h"
#include "model/profile/profile.h"

/* A new set of the SwoopSite of both profiles, which go by SwoopSide, that lie in such waits. It is
 * empty unless both have SWOOP_DETAIL_LINES. */
GHashTable *swoop_find_spare_time(SwoopProfile *const profiles[2], SwoopMatching *matching);
