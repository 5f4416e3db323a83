/* Faults: spoils a fake device's sound replies, as an input says.
 *
 * Time is faked too, for all of Swoop's code in this program: it passes only with replies, sleeps
 * and looks at the clock. So a run never waits, and a loop without a deadline shows as a hang.
 */
#pragma once

#include "fuzz/fuzz.h"

/* The input is a list of faults, each after some sound replies. One may stick for good. */
void faults_start(FuzzInput input);

/* `reply` has `*size` bytes, and `room` for more. Returns 0, or a number that chooses a failure. */
guint faults_apply(guint8 *reply, gsize *size, gsize room);
