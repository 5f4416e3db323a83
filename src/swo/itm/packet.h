/* The ITM/DWT packet grammar (Armv7-M ARM, appendix D4; Armv8-M ARM, chapter F1). */
#pragma once

#include <glib.h>

#include "base/bytes.h"

#define SWOOP_LONGEST_PACKET 7
#define SWOOP_HEADER_PC 0x17
#define SWOOP_HEADER_SLEEP 0x15

typedef enum {
    SWOOP_PACKET_PC, /* value */
    SWOOP_PACKET_SLEEP,
    SWOOP_PACKET_PROHIBITED, /* a sample that the core may not show */
    SWOOP_PACKET_OVERFLOW,
    SWOOP_PACKET_SYNC,
    SWOOP_PACKET_PADDING,     /* the start of a long run of zeros */
    SWOOP_PACKET_LOCAL_TIME,  /* value: ticks since the last one; id: 0 exact, else how late */
    SWOOP_PACKET_GLOBAL_LOW,  /* value: `size` groups of 7 bits */
    SWOOP_PACKET_GLOBAL_HIGH, /* value: time bits 26 to 57; id: those above */
    SWOOP_PACKET_EXTENSION,   /* value; id: 1 if from hardware */
    SWOOP_PACKET_STIMULUS,    /* id: the port; `size` bytes of value */
    SWOOP_PACKET_COUNTER,     /* value: a bit for each DWT counter that wrapped */
    SWOOP_PACKET_EXCEPTION,   /* id: its number; value: a SwoopExceptionStep */
    SWOOP_PACKET_PMU,         /* value: a bit for each PMU counter that overflowed */
    SWOOP_PACKET_DATA_PC,     /* these four have the comparator in id, and `size` bytes of value */
    SWOOP_PACKET_DATA_ADDRESS,
    SWOOP_PACKET_DATA_READ,
    SWOOP_PACKET_DATA_WRITE,
    SWOOP_PACKET_RESERVED, /* against the grammar */
    SWOOP_PACKET_DAMAGE,   /* from the decoder, not the wire. value: bytes skipped here */
    SWOOP_PACKET_BREAK,    /* likewise: the frames slipped, so the next packet does not follow on */
    SWOOP_PACKET_SEEN,     /* likewise. value: what comparator `id` watches, as read over SWD */

    /* From the collector. value: the thread that runs from here, or 0. `size` is 1 for a true
     * switch, and 0 where only what is known has changed. */
    SWOOP_PACKET_SWITCH,

    SWOOP_PACKET_LAST_RUN, /* from here on, some beginnings and ends of runs are not sent */

    /* From timing by halting. id: the function's place in the routes. */
    SWOOP_PACKET_CALLED,
    SWOOP_PACKET_RETURNED, /* value: the cycles since; size: SwoopHaltedCall */
    SWOOP_N_PACKET_KINDS,
} SwoopPacketKind;

typedef enum {
    SWOOP_EXCEPTION_ENTERED = 1,
    SWOOP_EXCEPTION_EXITED = 2,
    SWOOP_EXCEPTION_RESUMED = 3,
} SwoopExceptionStep;

typedef struct {
    guint32 value;
    guint16 id;
    guint8 size;
    guint8 kind; /* SwoopPacketKind */
} SwoopPacket;

/* Returns the length of the packet at `bytes`, or 0 if it runs past `length`. */
gsize swoop_packet_parse(const guint8 *bytes, gsize length, SwoopPacket *packet);

/* Whether it was put into the stream by Swoop, between the packets that came over the wire. */
static inline gboolean swoop_packet_is_note(const SwoopPacket *packet)
{
    return packet->kind >= SWOOP_PACKET_SEEN;
}
