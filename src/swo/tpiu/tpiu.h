/* The TPIU formatter's 16-byte frames (CoreSight Architecture Specification, chapter D4). */
#pragma once

#include <glib.h>

#define SWOOP_TPIU_FRAME_BYTES 16
#define SWOOP_TPIU_IDS 128
#define SWOOP_TPIU_ID_NULL 0
#define SWOOP_TPIU_ID_UNKNOWN 0x7F /* no source may have it: its id byte starts a sync */

typedef struct {
    guint8 bytes[SWOOP_TPIU_FRAME_BYTES];
    guint8 fill;
    guint8 id;
    gboolean partial; /* the start of the present frame was not seen */
} SwoopTpiu;

typedef struct {
    guint8 data[SWOOP_TPIU_FRAME_BYTES];
    guint8 ids[SWOOP_TPIU_FRAME_BYTES]; /* the source of each data byte */
    guint8 count;
    guint8 named[SWOOP_TPIU_FRAME_BYTES / 2]; /* the ids that the frame switched to */
    guint8 named_count;
    gboolean opens_with_source; /* its first byte names a source */
    gboolean synced;            /* this is a full sync, not a frame */
    gboolean slipped;           /* a sync or half a one came where none can be */
} SwoopTpiuFrame;

/* A reader whose first whole frame begins after `skip` frame bytes. */
SwoopTpiu swoop_tpiu_start(guint skip, guint8 id);

/* Reads up to the end of the next frame or full sync, and returns how many bytes it used. `frame`
 * is empty if the bytes ran out first. It returns 0 when it cannot go on without more. */
gsize swoop_tpiu_next(SwoopTpiu *self, const guint8 *bytes, gsize length, SwoopTpiuFrame *frame);

/* Unpacks whole frames to `data` while they hold nothing but the present source's bytes, as most
 * do. `data` needs room for `length` bytes. Returns the number of frames, and sets `count`. */
gsize swoop_tpiu_take_plain(const SwoopTpiu *self, const guint8 *bytes, gsize length, guint8 *data,
                            gsize *count);
