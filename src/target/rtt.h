/* SwoopRtt: SEGGER's Real-Time Transfer, which is a control block in the target's RAM that lists
 * ring buffers. Those that go up carry bytes to the host; those that go down, to the target.
 *
 * Reading a ring writes its read offset, so no other program gets those bytes.
 *
 * Ownership: borrows the core. Threading: belongs to the probe's thread.
 */
#pragma once

#include "target/core.h"

#define SWOOP_RTT_SYMBOL "_SEGGER_RTT"
#define SWOOP_RTT_MAX_RINGS 32 /* in each direction */

/* How to share the probe with a trace that must be polled in time. */
typedef struct {
    guint words;                                        /* the most in one access */
    gboolean (*between)(gpointer data, GError **error); /* called after each; may be NULL */
    gpointer data;
} SwoopRttShare;

typedef struct {
    char name[48];
    guint32 size; /* 0 if it is not in use */

    /* A look sets these, and whoever has dealt with them clears them. */
    gboolean fresh; /* it was found for the first time, or set up anew */
    gboolean taken; /* something else has moved the host's offset */

    guint32 descriptor;
    guint32 name_address;
    guint32 buffer;
    guint32 write_offset;
    guint32 read_offset;
    guint32 stored_offset; /* the host's offset, as the target is last known to have had it */
} SwoopRttRing;

typedef struct {
    SwoopCore *core;
    SwoopRttShare share; /* the caller's to set, before the calls that use the probe */
    guint32 address;     /* of the control block; 0 until a scan finds it */
    gboolean address_is_given;
    gboolean present; /* at the last look */
    guint up_count;
    guint down_count;
    SwoopRttRing up[SWOOP_RTT_MAX_RINGS];
    SwoopRttRing down[SWOOP_RTT_MAX_RINGS];

    /* The last look saw all that was written before it began, and nothing after it ended. */
    gint64 look_began_us;
    gint64 look_ended_us;
    guint resets; /* the core's count, as of the last look */
    guint64 bytes_read;

    guint scans;           /* that went through all of RAM in vain */
    guint32 scan_bases[2]; /* 0 where there is nothing to scan */
    guint32 scanned;
} SwoopRtt;

/* `address` is 0 if the control block has to be scanned for. */
SwoopRtt *swoop_rtt_new(SwoopCore *core, guint32 address);

/* Scans the next piece of RAM. Sets `address` if the control block is in it. */
gboolean swoop_rtt_scan(SwoopRtt *self, GError **error);

/* Reads the control block. It is no error if it is not there, as before the firmware's start-up. */
gboolean swoop_rtt_look(SwoopRtt *self, GError **error);

/* How many bytes were waiting at the last look, and still are. */
guint32 swoop_rtt_backlog(const SwoopRttRing *ring);

/* Appends up to `most` of an up ring's backlog, and frees their room. With `bytes` NULL it throws
 * them away. If the target turns out to have been reset, `present` is cleared instead. */
gboolean swoop_rtt_read(SwoopRtt *self, SwoopRttRing *ring, guint32 most, GByteArray *bytes,
                        GError **error);

/* Puts a byte into a down ring, and says whether there was room. */
gboolean swoop_rtt_write(SwoopRtt *self, SwoopRttRing *ring, guint8 byte, gboolean *written,
                         GError **error);

/* Reads RAM in pieces. A fault is no error: it clears `*readable`. */
gboolean swoop_rtt_read_words(SwoopRtt *self, guint32 address, guint32 *words, gsize count,
                              gboolean *readable, GError **error);

/* Whether these six words begin a control block. */
#define SWOOP_RTT_HEADER_WORDS 6
#define SWOOP_RTT_FIRST_WORD 0x47474553 /* "SEGG" */
gboolean swoop_rtt_is_header(const guint32 *words);
