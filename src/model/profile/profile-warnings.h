/* Finds the reasons why a new profile may mislead. For profile.c only. */
#pragma once

#include "model/profile/profile.h"
#include "model/records/tally.h"

void swoop_profile_add_warnings(SwoopProfile *self, SwoopSession *session, const SwoopTally *tally);
