/* SwoopTrackChunk: a run of spans and readings, and its encoding in a session file
 * (docs/session-format.md). A reading is kept as a span without an end in the lane
 * SWOOP_LANE_SERIES or SWOOP_LANE_VARIABLES, with a value.
 */
#pragma once

#include "model/records/span-tally.h"

/* A timeline decodes up to 256 chunks, so this bounds its work at any zoom. */
#define SWOOP_TRACK_CHUNK_RECORDS 16384
#define SWOOP_TRACK_CHUNK_KINDS 1024
#define SWOOP_MAX_ARGUMENTS_BYTES (16 << 20)

typedef struct SwoopTrackChunk SwoopTrackChunk;

SwoopTrackChunk *swoop_track_chunk_new(void);
SwoopTrackChunk *swoop_track_chunk_ref(SwoopTrackChunk *self);
void swoop_track_chunk_unref(SwoopTrackChunk *self);

/* Copies the record. Returns whether there is room for another. */
gboolean swoop_track_chunk_add(SwoopTrackChunk *self, const SwoopSpan *span, SwoopTrackValue value);
guint swoop_track_chunk_length(const SwoopTrackChunk *self);

/* Encodes the records from `first` on, and appends a SwoopTrackSummary for each kind among them.
 * The summaries borrow their strings from the chunk, and own their `runs`. */
GBytes *swoop_track_chunk_encode(const SwoopTrackChunk *self, guint first, GArray *summaries);

/* Gives the records in the order in which they were added. Returns FALSE at the first damage. */
typedef void (*SwoopTrackFunc)(const SwoopSpan *span, SwoopTrackValue value, gpointer data);
gboolean swoop_track_chunk_decode(GBytes *blob, const GArray *summaries, SwoopTrackFunc func,
                                  gpointer data);
