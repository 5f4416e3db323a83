/* What the options make happen to the board at a set time. */
#pragma once

#include "sim/config.h"
#include "sim/core/bus.h"

/* The time of the next event that has not happened, or SIM_NEVER. */
guint64 sim_events_next_ns(const SimBoard *board);
void sim_events_fire_next(SimBoard *board);
