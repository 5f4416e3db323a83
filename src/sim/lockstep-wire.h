/* What the preload and swoop-sim say to each other about time, under --lockstep: one SOCK_SEQPACKET
 * connection for each thread that has opened the probe, and a reply to each request. */
#pragma once

#include <stdint.h>

#define SIM_LOCKSTEP_SOCKET_VARIABLE "SWOOP_SIM_CLOCK"

typedef enum {
    SIM_LOCKSTEP_START, /* the program has taken its time to start */
    SIM_LOCKSTEP_SLEEP, /* for `duration_ns` */
    SIM_LOCKSTEP_AWAIT, /* until the probe has sent something, for at most `duration_ns` */
    SIM_LOCKSTEP_TRY,   /* the same, but only if the probe has something under way */
} SimLockstepKind;

typedef struct {
    uint64_t kind;
    uint64_t duration_ns;
} SimLockstepRequest;

typedef struct {
    uint64_t now_ns; /* since power-on */
    uint64_t seed;   /* for the program's own random numbers */
} SimLockstepReply;
