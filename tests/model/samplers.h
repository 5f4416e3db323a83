/* Made-up firmware, and samplers that time their samples as Swoop's do. */
#pragma once

#include "made-up.h"
#include "model/profile/rows.h"

#define US G_GINT64_CONSTANT(1000)

/* The function that runs at a time: 0 for a, 1 for b, 2 for c, or SLEEP. `run` tells runs apart. */
typedef guint (*Firmware)(gint64 time_ns, guint32 run);
#define SLEEP 3

/* Jobs of 30 µs, chosen at random: a takes 31 %, b 10 % and c 0.2 %. */
guint firmware_random(gint64 time_ns, guint32 run);

/* The same shares, in a period of 1 ms, of 20 ms, and of 32 µs, which divides SWO's interval. */
guint firmware_tick(gint64 time_ns, guint32 run);
guint firmware_frames(gint64 time_ns, guint32 run);
guint firmware_paced(gint64 time_ns, guint32 run);

/* As the random one, but a takes 51 % in even seconds and 11 % in odd ones. */
guint firmware_phases(gint64 time_ns, guint32 run);

/* Only a in even seconds, and only b in odd ones. */
guint firmware_turns(gint64 time_ns, guint32 run);

typedef enum {
    SAMPLER_SWO, /* with its grid shifted about every 10 ms */
    SAMPLER_FIXED,
    SAMPLER_POLL,
    SAMPLER_STACKS,
} Sampler;

/* Adds the samples of a range, and sets the settings. `slowness` divides the usual rate. */
void sample_firmware(SwoopSession *session, Firmware firmware, guint32 run, Sampler sampler,
                     SwoopRange range, guint slowness);

/* A session of that length, without a store. */
SwoopSession *record_firmware(Firmware firmware, guint32 run, Sampler sampler, gint64 length_ns);

SwoopProfile *whole_profile(SwoopSession *session);

/* Of one of the letters, whether or not it has samples. */
SwoopShare function_share(const SwoopProfile *profile, char function);
